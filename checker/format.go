package checker

import (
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
	Fields          Format = "fields" // any YAML or JSON with durations or references that a .clustercfg.yaml lists
	Firewall        Format = "firewall"
)

// A format is one row of the table: how to recognise a kind of document, how to
// check it, and its rules.
type format struct {
	name Format // empty for an object that only says something about other documents
	noun string // for the summary

	// A file is looked at only if it holds one of the marks, or if named takes its
	// path. A mark has at least shortestMark bytes.
	marks []string
	named func(path string) bool

	// isText recognises a whole file, or a whole value of a ConfigMap.
	isText func(*document) bool
	// isObject recognises a YAML document, or an item of a List.
	isObject func(*yamltree.Node) bool
	// headers are patterns that all match a YAML document of this format, even if
	// it is too broken to parse.
	headers []string
	// ownsFile says that the format's reader takes a whole file of documents,
	// among which may be those of the format absorbs.
	ownsFile bool
	absorbs  Format

	// read parses a document, and tells its cluster what others need to know.
	// The check that it returns runs once the whole cluster is read, and may be nil.
	read  func(*group, *document) (check func() errtypes.Report, err error)
	rules func() []errtypes.RuleInfo
}

// formats returns the table. The first row that recognises a document gets it.
func formats() []*format { return table() }

var table = sync.OnceValue(func() []*format {
	return []*format{
		kubeadmFormat(), clusterAPIFormat(), machinesFormat(), kindFormat(),
		componentConfigFormat(), componentPodFormat(), kubeconfigFormat(), certificateFormat(),
		corefileFormat(), dnsWorkloadFormat(), configMapFormat(), securityGroupsFormat(), firewallFormat(), k3sFormat(), fieldsFormat(),
	}
})

func formatWhere(match func(*format) bool) *format {
	if i := slices.IndexFunc(formats(), match); i >= 0 {
		return formats()[i]
	}
	return nil
}

func formatNamed(name Format) *format {
	return formatWhere(func(f *format) bool { return f.name == name })
}

func isNamedLikeOurs(path string) bool {
	return formatWhere(func(f *format) bool { return f.named != nil && f.named(path) }) != nil
}

// header returns the pattern of a top-level key, in YAML or JSON, whose value
// starts with what the pattern value matches.
func header(key, value string) string {
	return `(?m)(^` + key + `|"` + key + `" *):[\s\x{A0}]*["']?(` + value + `)`
}
