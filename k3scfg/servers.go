package k3scfg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var ruleServersDisagree = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/servers-disagree", Reason: errtypes.Conflict,
	Summary: "Two k3s or RKE2 servers differ in a setting that must be the same on all.",
	Detail: "With embedded etcd the second cannot join. With an external datastore it joins, and the cluster misbehaves. " +
		"Source: CriticalControlArgs in pkg/daemons/config/types.go of k3s, and the server reference of each program.",
	Bad: errtypes.Example{
		"first/rancher/k3s/config.yaml":  "cluster-init: true\ncluster-cidr: 10.60.0.0/16\n",
		"second/rancher/k3s/config.yaml": "server: https://10.40.0.5:6443\ncluster-cidr: 10.61.0.0/16\n",
		".clustercfg.yaml":               "clusters: [{name: lab, paths: [first/, second/]}]\n",
	},
	Good: errtypes.Example{
		"first/rancher/k3s/config.yaml":  "cluster-init: true\ncluster-cidr: 10.60.0.0/16\n",
		"second/rancher/k3s/config.yaml": "server: https://10.40.0.5:6443\ncluster-cidr: 10.60.0.0/16\n",
		".clustercfg.yaml":               "clusters: [{name: lab, paths: [first/, second/]}]\n",
	},
})

// A sharedKey must be the same on all servers.
type sharedKey struct {
	key   string
	usual string // its default, where that does not depend on other keys
	only  Distro // empty if it counts on both programs
}

func sharedKeys() []sharedKey {
	return []sharedKey{
		{key: "agent-token"}, {key: keyPods}, {key: keyServices}, {key: keyDNS}, {keyDomain, "cluster.local", ""},
		{"disable-cloud-controller", "false", ""}, {"egress-selector-mode", "agent", ""}, {"disable-kube-proxy", "false", RKE2},
		{"disable-helm-controller", "false", K3s}, {"disable-network-policy", "false", K3s}, {"disable", "false", K3s},
		{"embedded-registry", "false", ""}, {"supervisor-metrics", "false", ""}, {"flannel-backend", "vxlan", K3s}, {"flannel-external-ip", "false", K3s},
		{"flannel-ipv6-masq", "false", K3s}, {"secrets-encryption", "false", K3s}, {"secrets-encryption-provider", "aescbc", ""},
	}
}

// meaning returns a text that two servers share if they agree on a key. It is
// false if the key has a fault or a placeholder.
func (f *File) meaning(s sharedKey) (string, bool) {
	values, err := f.sound(s.key)
	if err != nil || slices.ContainsFunc(values, value.isTemplate) {
		return "", false
	}
	switch {
	case s.key == keyPods:
		pods, _ := f.PodSubnets()
		return phrase.List(pods.Value, len(pods.Value)), true
	case s.key == keyServices:
		services, _ := f.ServiceSubnets()
		return phrase.List(services.Value, len(services.Value)), true
	case s.key == keyDNS:
		dns := f.clusterDNS()
		return phrase.List(dns.Value, len(dns.Value)), dns.Known()
	case s.key == "disable": // Any other packaged component may differ.
		return strconv.FormatBool(slices.ContainsFunc(values, func(v value) bool { return strings.TrimSpace(v.text) == "servicelb" })), true
	case len(values) == 0:
		return s.usual, true
	case s.usual == "false":
		return strconv.FormatBool(f.isOn(s.key)), true
	}
	return values[0].text, true
}

// against reports the settings on which this server and another disagree.
func (c *checker) against(peer *File) {
	for _, s := range sharedKeys() {
		own, other := c.given(s.key), peer.given(s.key)
		if len(own)+len(other) == 0 || s.only != "" && s.only != c.program && (c.program != "" || flags()[s.key].only == "") {
			continue
		}
		here, sound := c.meaning(s)
		there, peerSound := peer.meaning(s)
		if both := slices.Concat(own, other); !sound || !peerSound {
			if slices.ContainsFunc(both, value.isTemplate) {
				c.Skip(both[0].position(), "that the servers agree on "+s.key, placeholder.Why)
			}
		} else if here != there {
			c.disagree(s.key, c.placed(s.key, here), peer.placed(s.key, there))
		}
	}
}

func (f *File) placed(key, text string) cluster.Setting[string] {
	if values := f.given(key); len(values) > 0 {
		return settingAt(values[0], text)
	}
	return byDefault(f, key, text)
}

func (c *checker) disagree(key string, here, there cluster.Setting[string]) {
	f := errtypes.Finding{
		Field: here.Field, Position: here.Position, Related: []errtypes.Position{there.Position},
		Message: fmt.Sprintf("%s is %s here, but %s at %s", key, phrase.Quote(here.Value), phrase.Quote(there.Value), there.Position),
		Hint:    "give every server the same value",
	}
	switch key {
	case "agent-token":
		f.Message = "agent-token is not the same as at " + there.Position.String()
	case "disable":
		f.Message = "servicelb is disabled on only one of this server and the one at " + there.Position.String()
	}
	switch {
	case !here.Default && !there.Default:
		c.Error(ruleServersDisagree, &f)
	case !c.Open: // It may be on the command line, or the node may be an agent after all.
		c.Warn(ruleServersDisagree, &f)
	}
}
