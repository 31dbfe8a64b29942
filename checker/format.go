package checker

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Format is a kind of document.
type Format string

// The formats.
const (
	Kubeadm         Format = "kubeadm"
	ClusterAPI      Format = "cluster-api"      // a KubeadmControlPlane or KubeadmConfig, or a template of one
	KindCluster     Format = "kind"             // the config of the tool kind, which runs Kubernetes in containers
	K3s             Format = "k3s"              // the config.yaml of k3s or RKE2, or one of its drop-ins
	ComponentConfig Format = "component-config" // of a kubelet or kube-proxy, outside a kubeadm config
	ComponentPod    Format = "component-pod"    // a static pod of the control plane, or kube-proxy's DaemonSet
	Kubeconfig      Format = "kubeconfig"
	Certificate     Format = "certificate"
	Corefile        Format = "corefile"
	SecurityGroups  Format = "security-groups"
	Fields          Format = "fields" // any YAML or JSON with durations or references that a .clustercfg.yaml or the options list
	Firewall        Format = "firewall"
)

// A format is one row of the table: how to recognise a kind of document, how to
// check it, and its rules. Only read is required.
type format struct {
	name Format // empty for an object that only says something about other documents
	noun string // for the summary

	// A file is looked at only if it holds one of the marks or mentions outside a comment,
	// or if named takes its path. A mark has at least shortestMark bytes.
	marks    []string
	mentions mentions
	named    func(path string) bool

	// isText recognises a whole text.
	isText func(*document) bool
	// isObject recognises a YAML document, or a mapping that a container hands on.
	isObject func(*yamltree.Node) bool
	// ownsFile says that the format's reader takes a whole file of documents,
	// among which may be those of the format absorbs.
	ownsFile bool
	absorbs  Format
	// holdsOthers says that its reader leaves the documents inside it to the search.
	holdsOthers bool
	// standsFor lists the formats that a caller who asks for this one gets too.
	standsFor []Format

	// These three recognise a document that cannot be read or parsed, which is then an
	// error. All of headers match its text, or ownsName takes its path, or presume
	// returns its file.
	headers  []string
	ownsName func(path string) bool
	presume  func(*run) []*file

	// partners returns the paths of the files that are read together with one that
	// the caller has named.
	partners func(fsys fs.FS, path string, demanded bool) []string

	// read parses a document, and tells its group what others need to know. The check
	// that it returns runs once the whole group is read, and may be nil.
	read func(*group, *document) (check func() errtypes.Report, err error)
	// finish runs once for each group after those checks, for documents that are
	// checked together.
	finish func(*group)
	rules  []errtypes.RuleInfo
}

// formats returns the table. The first row that recognises a document gets it.
func formats() []*format { return formatTable() }

var formatTable func() []*format

// The rows' functions refer to the table, so a plain initialiser would be a cycle.
func init() {
	formatTable = sync.OnceValue(func() []*format {
		return append(componentConfigFormats(),
			kubeadmFormat(),
			clusterAPIFormat(),
			kindFormat(),
			holderFormat(Talos, "Talos config"),
			holderFormat(K0s, "k0s config", "k0sproject.io/"),
			holderFormat(Kamaji, "Kamaji control plane", "TenantControlPlane", "KamajiControlPlane"),
			holderFormat(ClusterAPIK3s, "k3s or RKE2 object", "KThreesCon", "RKE2Con"),
			machinesFormat(),
			componentPodFormat(),
			kubeconfigFormat(),
			certificateFormat(),
			corefileFormat(),
			pluginFormat(),
			dnsWorkloadFormat(),
			configMapFormat(),
			containerdFormat(),
			registriesFormat(),
			securityGroupsFormat(),
			firewallFormat(),
			k3sFormat(),
			commandLineFormat(),
			fieldsFormat(),
		)
	})
}

func formatWhere(match func(*format) bool) *format {
	if i := slices.IndexFunc(formats(), match); i >= 0 {
		return formats()[i]
	}
	return nil
}

func formatNamed(name Format) *format {
	return formatWhere(func(f *format) bool { return name != "" && f.name == name })
}

func formatOfObject(n *yamltree.Node) *format {
	return formatWhere(func(f *format) bool { return f.isObject != nil && f.isObject(n) })
}

// formatOwning returns the format that a file's name alone shows, or nil.
func formatOwning(path string) *format {
	return formatWhere(func(f *format) bool { return f.ownsName != nil && f.ownsName(path) })
}

func isNamedLikeOurs(path string) bool {
	return formatWhere(func(f *format) bool { return f.named != nil && f.named(path) }) != nil
}

// header returns the pattern of a key, in YAML or JSON, whose value starts with
// what the pattern value matches.
func header(key, value string) string {
	return `(?m)(^[ -]*` + key + `|"` + key + `" *):[\s\x{A0}]*["']?(` + value + `)`
}

// headerPatterns holds the compiled headers of each format.
var headerPatterns = sync.OnceValue(func() map[*format][]*regexp.Regexp {
	patterns := map[*format][]*regexp.Regexp{}
	for _, f := range formats() {
		for _, pattern := range f.headers {
			patterns[f] = append(patterns[f], regexp.MustCompile(pattern))
		}
	}
	return patterns
})

func (f *format) hasHeadersIn(text []byte) bool {
	return f.headers != nil && f.hasMarkIn(text) && !slices.ContainsFunc(headerPatterns()[f], func(p *regexp.Regexp) bool { return !p.Match(text) })
}

func (f *format) hasMarkIn(text []byte) bool {
	return containsAny(text, f.marks...) || containsAny(text, f.mentions.words...)
}

// baseMatches returns a test of whether a path's last part matches one of the patterns.
func baseMatches(patterns ...string) func(string) bool {
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, path.Base(name)) // The patterns are constants.
			return ok
		})
	}
}
