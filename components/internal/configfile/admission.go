package configfile

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const podSecurityPlugin = "PodSecurity"

// configurablePlugins are the admission plugins that read a config.
var configurablePlugins = []string{
	podSecurityPlugin, "EventRateLimit", "ImagePolicyWebhook", "MutatingAdmissionWebhook", "PodNodeSelector",
	"PodTolerationRestriction", "ResourceQuota", "ValidatingAdmissionWebhook",
}

// admission looks for entries that no plugin will ask for. The API server refuses none.
func (r *run) admission() {
	seen := distinct{}
	for plugin := range r.field("plugins").items() {
		name := plugin.key("name")
		if meant := phrase.Closest(name.text(), configurablePlugins); meant != "" && !slices.Contains(configurablePlugins, name.text()) {
			name.invalid("there is no such plugin", "did you mean "+meant+"?").tolerated("the entry is ignored")
		} else if first, ok := seen[name.text()]; ok && name.given() {
			name.invalid(first.name()+" names the same plugin", "merge the two").tolerated("this entry is ignored")
		} else {
			seen[name.text()] = name
		}
	}
}

// otherPluginKinds gives, for the other plugins that are on by default, the kind of their
// config in the API server's group, and the kind that it had in a group of its own.
var otherPluginKinds = map[string][2]string{
	"ResourceQuota":              {"ResourceQuotaConfiguration", "Configuration"},
	"MutatingAdmissionWebhook":   {"WebhookAdmissionConfiguration", "WebhookAdmission"},
	"ValidatingAdmissionWebhook": {"WebhookAdmissionConfiguration", "WebhookAdmission"},
}

// pluginConfigs checks PodSecurity's config, and the headers of others that are certain to be read.
func (c *check) pluginConfigs() {
	unread := map[string]bool{}
	for _, name := range strings.Split(c.flag("disable-admission-plugins"), ",") {
		unread[name] = true
	}
	for _, plugin := range c.root.Key("plugins").Items() {
		config, name := plugin.Key("configuration"), plugin.Key("name").Node().Text()
		var fault *errtypes.Finding
		switch kinds, onByDefault := otherPluginKinds[name]; {
		case config.Node().Kind() == yamltree.KindNull, schema.Unfilled(config.Node()), unread[name]:
		case name == podSecurityPlugin:
			if fault = PodSecurity.format().headerFault(config); fault == nil {
				c.found.Merge(Check(config, PodSecurity, c.Options))
			}
		default:
			if onByDefault && header(config.Node(), "kind").Text() != kinds[1] {
				fault = (&format{kind: Kind(kinds[0]), program: c.program, apiVersion: Admission.APIVersion()}).headerFault(config)
			}
			c.found.Skip(config.Position(), "the fields in the config of an admission plugin", "only those of PodSecurity are known")
		}
		if fault != nil && !c.Partial {
			c.found.Add(*fault)
		}
		unread[name] = true // Only its first entry counts.
	}
}

var policyVersion = lazy.Regexp(`^(latest|v1\.(0|[1-9]\d*))$`)

// podSecurity follows admission/api/validation of k8s.io/pod-security-admission.
func (r *run) podSecurity() {
	for _, mode := range []string{"enforce", "audit", "warn"} {
		r.field("defaults."+mode).oneOf("privileged", "baseline", "restricted")
		if version := r.field("defaults." + mode + "-version"); version.text() != "" && !policyVersion().MatchString(version.text()) {
			version.invalid(phrase.Quote(version.text())+" is not a version of the policy", "write latest, or a minor release such as v1.34")
		}
	}
	for _, list := range []struct {
		name  string
		judge schema.Judge
	}{{"namespaces", kubevalue.DNSLabel}, {"runtimeClasses", kubevalue.DNSSubdomain}, {"usernames", nil}} {
		seen := distinct{}
		for item := range r.field("exemptions." + list.name).items() {
			if seen.add(item.required("remove the item")); list.judge != nil {
				item.judge(list.judge)
			}
		}
	}
}
