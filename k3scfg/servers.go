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

// A shared is a key that must be the same on all servers.
type shared struct {
	key   string
	usual string // its default, where that does not depend on other keys
	only  Distro // empty if both programs' documentation lists it
}

func sharedKeys() []shared {
	return []shared{
		{key: "agent-token"}, {key: keyPods}, {key: keyServices}, {key: keyDNS}, {keyDomain, "cluster.local", ""},
		{"disable-cloud-controller", "false", ""}, {"egress-selector-mode", "agent", ""}, {"disable-kube-proxy", "false", RKE2},
		{"disable-helm-controller", "false", K3s}, {"disable-network-policy", "false", K3s}, {"disable", "false", K3s},
		{"embedded-registry", "false", K3s}, {"flannel-backend", "vxlan", K3s}, {"flannel-external-ip", "false", K3s},
		{"flannel-ipv6-masq", "false", K3s}, {"secrets-encryption", "false", K3s}, {"secrets-encryption-provider", "aescbc", K3s},
	}
}

// meaning returns a text that two servers share if they agree on a key. It is
// false if the key has a fault or a placeholder.
func (f *File) meaning(s shared) (string, bool) {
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
	return joined(values), true
}

// against reports the settings on which this server and another disagree.
func (c *checker) against(peer *File) {
	for _, s := range sharedKeys() {
		own, other := c.given(s.key), peer.given(s.key)
		if len(own)+len(other) == 0 || s.only != "" && s.only != c.distro && (c.distro != "" || flags()[s.key].only == "") {
			continue
		}
		here, sound := c.meaning(s)
		there, peerSound := peer.meaning(s)
		if both := slices.Concat(own, other); !sound || !peerSound {
			if slices.ContainsFunc(both, value.isTemplate) {
				c.skip(both[0], "that the servers agree on "+s.key, placeholder.Why)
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
		Rule: ruleServersDisagree, Reason: errtypes.Conflict, Field: here.Field, Position: here.Position, Related: []errtypes.Position{there.Position},
		Message: fmt.Sprintf("%s is %s here, but %s at %s", key, phrase.Quote(here.Value), phrase.Quote(there.Value), there.Position),
		Hint:    "give every server the same value, or a new one cannot join",
	}
	switch key {
	case "agent-token":
		f.Message = "agent-token is not the same as at " + there.Position.String()
	case "disable":
		f.Message = "servicelb is disabled on only one of this server and the one at " + there.Position.String()
	}
	if here.Default || there.Default { // It may be on the command line, or the node may be an agent after all.
		f.Severity = errtypes.Warning
	}
	c.add(&f)
}
