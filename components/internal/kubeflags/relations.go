package kubeflags

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

var (
	ruleConflictingFlags = rules.Add(errtypes.RuleInfo{
		Rule: "components/conflicting-flags", Reason: errtypes.Conflict, Former: []errtypes.Rule{"kubeadm/contradicting-arg"},
		Summary: "The program refuses to start with these two settings together.",
		Bad:     apiServerWith("enable-admission-plugins=NodeRestriction,Priority", "disable-admission-plugins=Priority"),
		Good:    apiServerWith("enable-admission-plugins=NodeRestriction,Priority"),
	})
	ruleMissingFlag = rules.Add(errtypes.RuleInfo{
		Rule: "components/missing-flag", Reason: errtypes.Required, Whole: true,
		Summary: "A flag or feature gate that the program or another flag needs is not set.",
		Bad:     apiServerWith("oidc-issuer-url=https://id.example.com"),
		Good:    apiServerWith("oidc-issuer-url=https://id.example.com", "oidc-client-id=kubernetes"),
	})
)

// A relation is a demand that one setting makes on another. A setting is the name
// of a flag that has a value, or name=item for a flag that lists the item.
type relation struct {
	// component is empty if all of them have the relation.
	component cluster.Component
	// settings holds those that make the demand, with spaces between them.
	settings string
	// One of these is set: another setting that must be there, one that must not,
	// or a gate that must be on.
	needs, excludes, gate string
	// unless is a setting that lifts the demand.
	unless string
	during cluster.Lifetime
}

const oidcDetails = "oidc-ca-file oidc-username-claim oidc-username-prefix oidc-groups-claim oidc-groups-prefix oidc-signing-algs oidc-required-claim"

// relations leaves out what kubeadm and k3s supply, such as a certificate's key.
var relations = []relation{
	{component: cluster.APIServer, settings: "oidc-issuer-url", needs: "oidc-client-id"},
	{component: cluster.APIServer, settings: "oidc-client-id", needs: "oidc-issuer-url"},
	{component: cluster.APIServer, settings: oidcDetails, needs: "oidc-issuer-url", during: since(29)},
	{component: cluster.APIServer, settings: "oidc-issuer-url oidc-client-id " + oidcDetails, excludes: "authentication-config"},
	{component: cluster.APIServer, settings: "authorization-mode=Webhook", needs: "authorization-webhook-config-file"},
	{component: cluster.APIServer, settings: "authorization-mode=ABAC", needs: "authorization-policy-file"},
	{component: cluster.APIServer, settings: "authorization-webhook-config-file", needs: "authorization-mode=Webhook"},
	{component: cluster.APIServer, settings: "authorization-policy-file", needs: "authorization-mode=ABAC"},
	{component: cluster.APIServer, settings: "authorization-mode authorization-webhook-config-file", excludes: "authorization-config"},
	{component: cluster.APIServer, settings: enablePlugins + " " + disablePlugins, excludes: oldPlugins},
	{component: cluster.APIServer, settings: "service-account-signing-key-file service-account-key-file", excludes: "service-account-signing-endpoint"},
	{component: cluster.APIServer, settings: "encryption-provider-config-automatic-reload", needs: "encryption-provider-config"},
	{component: cluster.APIServer, settings: "authentication-config", gate: "StructuredAuthenticationConfiguration"},
	{component: cluster.APIServer, settings: "authorization-config", gate: "StructuredAuthorizationConfiguration"},
	{component: cluster.APIServer, settings: "peer-ca-file peer-advertise-ip peer-advertise-port", gate: "UnknownVersionInteroperabilityProxy"},
	{component: cluster.APIServer, settings: "requestheader-uid-headers", gate: "RemoteRequestHeaderUID"},
	{component: cluster.APIServer, settings: "service-account-signing-endpoint", gate: "ExternalServiceAccountTokenSigner"},
	{
		component: cluster.APIServer, settings: "max-requests-inflight=0", excludes: "max-mutating-requests-inflight=0",
		unless: "enable-priority-and-fairness=false", during: since(29),
	},
	{component: cluster.Kubelet, settings: "kube-reserved-cgroup system-reserved-cgroup", excludes: "reserved-cpus"},
	{component: cluster.Kubelet, settings: "exit-on-lock-contention", needs: "lock-file"},
	{component: cluster.KubeProxy, settings: "proxy-mode=nftables", gate: "NFTablesProxyMode"},
	{component: cluster.KubeProxy, settings: "proxy-mode=ipvs", gate: "KubeProxyIPVS", during: since(37)},
	{component: cluster.KubeProxy, settings: "detect-local-mode=BridgeInterface", needs: "pod-bridge-interface"},
	{component: cluster.KubeProxy, settings: "detect-local-mode=InterfaceNamePrefix", needs: "pod-interface-name-prefix"},
	{component: cluster.Etcd, settings: "discovery discovery-srv discovery-endpoints", excludes: "initial-cluster"},
	{component: cluster.Etcd, settings: "discovery-token", needs: "discovery-endpoints"},
	{component: cluster.Etcd, settings: "discovery-endpoints", needs: "discovery-token"},
	{component: cluster.Etcd, settings: "cipher-suites tls-max-version=TLS1.2", excludes: "tls-min-version=TLS1.3"},
	{settings: "vmodule", excludes: "logging-format=json", during: since(23)},
}

func flagOf(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}

// holds reports whether the arguments have a setting.
func (j *judge) holds(setting string) bool {
	name, item, isItem := strings.Cut(setting, "=")
	arg, given := j.given[name]
	switch {
	case name == "leader-elect": // It is on by default, unless a config file decides.
		on, _ := strconv.ParseBool(j.text(name))
		return (on || !given || j.args[arg].Bare) && j.text("config") == ""
	case !given:
		return false
	}
	switch class := j.history(factfile.Flag, name).fact.Class; {
	case isItem && class == "strings": // Each use of such a flag adds to the list.
		return slices.Contains(itemsOf(j.args, name), item)
	case class == "bool":
		on, _ := strconv.ParseBool(j.text(name))
		return (on || j.args[arg].Bare) == (item != "false")
	case isItem:
		return j.text(name) == item
	}
	return j.text(name) != ""
}

// settled reports whether the flag of a setting is one that the release has, and its
// value, if it is given, is well typed and final.
func (j *judge) settled(setting string) bool {
	name := flagOf(setting)
	h := j.history(factfile.Flag, name)
	return h.status == present && AllNamed(j.args) && !slices.ContainsFunc(j.args, func(a Arg) bool {
		return a.Flag() == name && (!a.Final() || !a.Bare && parseAs(h.fact, a.Value) != nil)
	})
}

func (j *judge) relations() {
	if j.Singly || j.ignoresFlags() {
		return
	}
	for _, r := range relations {
		for _, setting := range strings.Fields(r.settings) {
			if cmp.Or(r.component, j.Component) == j.Component && r.during.Has(j.Release) && j.holds(setting) && j.settled(setting) {
				j.relation(r, setting)
			}
		}
	}
	j.requiredFlags()
	j.defaults()
	switch j.Component {
	case cluster.APIServer:
		j.pluginsOverlap()
		j.nodePort()
	case cluster.ControllerManager, cluster.Scheduler:
		if j.holds("leader-elect") && j.settled("leader-elect") {
			j.ordered(durationOf, "leader-elect-renew-deadline", "10s", "leader-elect-lease-duration", "15s")
		}
	case cluster.Etcd:
		j.etcdRelations()
	case cluster.Kubelet: // A config file may hold the other threshold, so neither has a default.
		j.ordered(numberOf, "image-gc-low-threshold", "", "image-gc-high-threshold", "")
	}
}

func (j *judge) relation(r relation, setting string) {
	p := Problem{Arg: j.given[flagOf(setting)], Rule: ruleMissingFlag, Severity: j.severity(r.during)}
	switch {
	case r.unless != "" && (j.holds(r.unless) || !j.settled(r.unless)):
		return
	case r.needs != "" && j.settled(r.needs) && !j.holds(r.needs):
		p.Message = fmt.Sprintf("%s refuses --%s without --%s", j.Program, setting, r.needs)
	case r.excludes != "" && j.settled(r.excludes) && j.holds(r.excludes):
		p.Rule, p.Related = ruleConflictingFlags, []int{j.given[flagOf(r.excludes)]}
		p.Message, p.Hint = fmt.Sprintf("%s refuses --%s together with --%s", j.Program, setting, r.excludes), "keep only one of them"
	case r.gate != "" && j.gateOff(r.gate) && j.text("emulated-version") == "":
		p.Message = fmt.Sprintf("%s refuses --%s while the feature gate %s is off", j.Program, setting, r.gate)
		p.Hint = fmt.Sprintf("add %s=true to --feature-gates", r.gate)
	default:
		return
	}
	j.add(p)
}

func (j *judge) pluginsOverlap() {
	if !j.settled(enablePlugins) || !j.settled(disablePlugins) {
		return
	}
	for _, name := range j.facts().Names(cluster.APIServer, factfile.Plugin) {
		if j.holds(disablePlugins+"="+name) && j.holds(enablePlugins+"="+name) {
			j.add(Problem{
				Arg: j.given[disablePlugins], Related: []int{j.given[enablePlugins]}, Rule: ruleConflictingFlags,
				Message: fmt.Sprintf("%s refuses to both enable and disable the admission plugin %s", j.Program, name),
				Hint:    "remove it from one of the two lists",
			})
		}
	}
}

// nodePort demands that the node port of the API server's own Service be in range.
func (j *judge) nodePort() {
	const flag, rangeFlag = "kubernetes-service-node-port", "service-node-port-range"
	port, text := numberOf(j.text(flag)), j.textOr(rangeFlag, "30000-32767")
	ports, err := cluster.ParsePortRange(text)
	if port <= 0 || port > 65535 || err != nil || !j.settled(flag) || !j.settled(rangeFlag) {
		return
	}
	if port < int64(ports.First) || port > int64(ports.Last) {
		j.add(Problem{
			Arg: j.given[flag], Rule: ruleConflictingFlags, Severity: j.severity(cluster.Lifetime{}),
			Message: fmt.Sprintf("%s needs --%s to lie in --%s, which is %s", j.Program, flag, rangeFlag, ports),
		})
	}
}

// ordered demands that one flag be less than another. Each has a default, or "".
func (j *judge) ordered(number func(string) int64, lower, lowerDefault, higher, higherDefault string) {
	low, high := j.textOr(lower, lowerDefault), j.textOr(higher, higherDefault)
	if low == "" || high == "" || !j.settled(lower) || !j.settled(higher) || number(low) < number(high) {
		return
	}
	arg, ok := j.given[lower]
	if !ok {
		arg = j.given[higher]
	}
	j.add(Problem{
		Arg: arg, Rule: ruleConflictingFlags, Severity: j.severity(cluster.Lifetime{}),
		Message: fmt.Sprintf("%s needs --%s, which is %s, to be less than --%s, which is %s", j.Program, lower, phrase.Quote(low), higher, phrase.Quote(high)),
	})
}

// textOr returns the last value of a flag. If there is none, and nothing else can add
// one, it returns the program's default.
func (j *judge) textOr(flag, fallback string) string {
	if j.Open {
		return j.text(flag)
	}
	return cmp.Or(j.text(flag), fallback)
}

func durationOf(value string) int64 {
	d, _ := time.ParseDuration(value)
	return int64(d)
}

func numberOf(value string) int64 {
	n, _ := strconv.ParseInt(value, 0, 64)
	return n
}
