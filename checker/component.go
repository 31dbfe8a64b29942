package checker

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The formats of the files that the flags of a component name.
const (
	AuditPolicy              Format = "audit-policy"
	EncryptionConfig         Format = "encryption-config"
	AdmissionConfig          Format = "admission-config"
	PodSecurityConfig        Format = "pod-security-config"
	AuthenticationConfig     Format = "authentication-config"
	AuthorizationConfig      Format = "authorization-config"
	SchedulerConfig          Format = "scheduler-config"
	CredentialProviderConfig Format = "credential-provider-config" //nolint:gosec // It is the name of a format.
)

// A namedFormat is the format of one of [components.ConfigKinds].
type namedFormat struct {
	name Format
	kind string
	// words are those that the file's name usually has. Such a file is looked at even
	// without a mark, in case a flag names it.
	words []string
}

func namedFormats() []namedFormat {
	return []namedFormat{
		{AuditPolicy, "Policy", []string{"audit"}},
		{EncryptionConfig, "EncryptionConfiguration", []string{"encrypt"}},
		{AdmissionConfig, "AdmissionConfiguration", []string{"admission"}},
		{PodSecurityConfig, "PodSecurityConfiguration", []string{"podsecurity", "pod-security", "psa", "pss"}},
		{AuthenticationConfig, "AuthenticationConfiguration", []string{"authn", "authentication"}},
		{AuthorizationConfig, "AuthorizationConfiguration", []string{"authz", "authorization"}},
		{SchedulerConfig, "KubeSchedulerConfiguration", []string{"scheduler"}},
		{CredentialProviderConfig, "CredentialProviderConfig", []string{"credential"}},
	}
}

func configKind(kind string) components.ConfigKind {
	kinds := components.ConfigKinds()
	return kinds[slices.IndexFunc(kinds, func(k components.ConfigKind) bool { return k.Kind == kind })]
}

// componentConfigFormats returns a row for the configs of the kubelet and kube-proxy,
// and one for each of the other kinds.
func componentConfigFormats() []*format {
	kubelet, proxy := configKind("KubeletConfiguration"), configKind("KubeProxyConfiguration")
	rows := []*format{{
		name: ComponentConfig, noun: "kubelet or kube-proxy config",
		marks:    []string{kubelet.Kind, path.Dir(kubelet.APIVersion), proxy.Kind, path.Dir(proxy.APIVersion)},
		isObject: func(n *yamltree.Node) bool { return isConfigOf(kubelet, n) || isConfigOf(proxy, n) },
		headers:  []string{header("kind", kubelet.Kind+"|"+proxy.Kind), header("apiVersion", "kube")},
		ownsName: func(name string) bool { return strings.HasSuffix("/"+name, "/var/lib/kubelet/config.yaml") },
		read:     componentConfigReader(""),
		rules:    components.CheckRules(),
	}}
	for _, f := range namedFormats() {
		kind := configKind(f.kind)
		group := path.Dir(kind.APIVersion)
		row := &format{
			name: f.name, noun: strings.ReplaceAll(string(f.name), "-", " "),
			marks: []string{group},
			named: func(name string) bool {
				return hasYAMLName(name) && slices.ContainsFunc(f.words, func(word string) bool { return strings.Contains(path.Base(name), word) })
			},
			isObject: func(n *yamltree.Node) bool { return isConfigOf(kind, n) },
			headers:  []string{header("kind", kind.Kind+`\b`), header("apiVersion", regexp.QuoteMeta(group))},
			read:     componentConfigReader(kind.Kind),
		}
		if f.name != AuditPolicy { // Too many other things are a Policy.
			row.marks = append(row.marks, strings.TrimSuffix(kind.Kind, "uration"))
		}
		rows = append(rows, row)
	}
	return rows
}

func isConfigOf(kind components.ConfigKind, n *yamltree.Node) bool {
	if n.Get("kind") == nil { // Most mappings are no object, and need no search for a mistyped key.
		return kind.Matches(n.Get("apiVersion").Text(), "")
	}
	return kind.Matches(apiVersionOf(n), n.Get("kind").Text())
}

// hasSeveralKinds reports whether a text has several objects, and so is no program's own file.
func hasSeveralKinds(text []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) { // A string in JSON may hold YAML.
		return true
	}
	_, rest, found := bytes.Cut(text, []byte("kind:"))
	return !found || bytes.Contains(rest, []byte("kind:"))
}

// componentConfigReader returns the reader of a kind, or with "" of the kind that a document names.
func componentConfigReader(kind string) reader {
	return func(g *group, d *document) (func() errtypes.Report, error) {
		text, err := d.text()
		if d.object.Path() == "" && !hasSeveralKinds(d.whole.Content()) { // The program is given all of it.
			text = d.whole
		}
		if d.isObject() && d.object.Node().Get("kind").Text() == "KubeletConfiguration" {
			g.tellFacts(d, components.ConfigDocument{Program: components.Program{Component: components.Kubelet}, At: components.Place(d.object)}.Facts(), false)
		}
		// A drop-in, or a patch for kubeadm, has only some of the fields.
		open := d.open || strings.HasSuffix(path.Dir(d.name), ".d") || strings.HasPrefix(d.base(), "kubeletconfiguration")
		var by reference
		if d.namedBy != nil {
			by = *d.namedBy
		}
		return func() errtypes.Report {
			return g.forRelease(d, 0, by.forRelease(g, func(kubernetes string) errtypes.Report {
				program := components.Program{Release: cluster.ReleaseOf(kubernetes)}
				report, err := program.CheckConfigText(text, components.ConfigOptions{Kind: kind, Partial: open, Args: by.args})
				faults := reportOf(err)
				for i := range faults.Findings {
					if d.namedBy != nil {
						faults.Findings[i].Related = append(faults.Findings[i].Related, by.at)
					}
				}
				report.Add(faults)
				return report
			}))
		}, err
	}
}
