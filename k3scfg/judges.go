package k3scfg

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
)

func boolean(text string) *errtypes.Finding {
	if _, err := strconv.ParseBool(text); err != nil {
		return kubevalue.IsNot(text, "a boolean", "write true or false")
	}
	return nil
}

func integer(text string) *errtypes.Finding {
	if _, err := strconv.ParseInt(text, 0, 64); err != nil {
		return kubevalue.IsNot(text, "a whole number", "")
	}
	return nil
}

// port allows 0, which stands for the default.
func port(text string) *errtypes.Finding {
	if _, err := strconv.ParseUint(text, 0, 16); err != nil {
		return &errtypes.Finding{Reason: errtypes.InvalidPort, Message: phrase.Quote(text) + " is not a port", Hint: "give a number up to 65535"}
	}
	return nil
}

func address(text string) *errtypes.Finding {
	if _, err := netip.ParseAddr(text); err != nil {
		return kubevalue.IsNot(text, "an IP address", "write it like 10.0.0.2 or fd00::2, without spaces")
	}
	return nil
}

func cidr(text string) *errtypes.Finding {
	if _, err := netip.ParsePrefix(text); err != nil {
		return kubevalue.IsNot(text, "an address range", "write it like 10.42.0.0/16 or fd00:42::/56, without spaces")
	}
	return nil
}

func parseSAN(text string) (hostport.Host, error) {
	return hostport.ParseHost(text, hostport.Options{Wildcard: true, Resolvable: true})
}

// san gives a warning, because the programs start with any name.
func san(text string) *errtypes.Finding {
	if _, err := parseSAN(text); err != nil {
		return warning(&errtypes.FindingsOf(err)[0])
	}
	return nil
}

func domain(text string) *errtypes.Finding {
	if host, err := hostport.ParseHost(text, hostport.Options{Resolvable: true}); err != nil || host.Addr().IsValid() {
		return kubevalue.IsNot(text, "a DNS name", "write it like cluster.local")
	}
	return nil
}

func flannelBackend(text string) *errtypes.Finding {
	name, _, _ := strings.Cut(text, "=") // Older releases take options after it.
	if name == "ipsec" || name == "wireguard" {
		return &errtypes.Finding{
			Severity: errtypes.Warning, Reason: errtypes.InvalidValue, Message: "only old releases of k3s have the backend " + name, Hint: "use wireguard-native",
		}
	}
	if name == "tailscale" { // It is chosen through vpn-auth.
		return nil
	}
	return schema.OneOf("vxlan", "host-gw", "wireguard-native", "none")(name)
}

func joinURL(text string) *errtypes.Finding {
	if u, err := url.Parse(text); err != nil || u.Scheme != "https" || u.Hostname() == "" {
		return &errtypes.Finding{
			Reason: errtypes.InvalidURL, Message: phrase.QuoteAddress(text) + " is not an https URL",
			Hint: "write it like https://HOST:6443 for k3s, or https://HOST:9345 for RKE2",
		}
	}
	return nil
}

// ingressController gives a warning: by its release, RKE2 stops or installs none.
func ingressController(text string) *errtypes.Finding {
	return warning(schema.OneOf("ingress-nginx", "traefik", "none")(text))
}

func staticPods() []string {
	return []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "cloud-controller-manager", "etcd"}
}

// podResource and podProbe follow pkg/podtemplate of RKE2.
func podResource(text string) *errtypes.Finding {
	name, amount, ok := strings.Cut(text, "=")
	if !ok {
		return kubevalue.IsNot(text, "a name and an amount", "write it like kube-apiserver-cpu=500m")
	}
	// RKE2 only logs an amount that it cannot read.
	return cmp.Or(podSetting(name, []string{"cpu", "memory"}), warning(schema.Optional(kubevalue.Quantity)(amount)))
}

func podProbe(text string) *errtypes.Finding {
	name, number, _ := strings.Cut(text, "=")
	if n, err := strconv.ParseInt(number, 10, 32); err != nil || n < 0 {
		return kubevalue.IsNot(text, "a name and a whole number", "write it like etcd-startup-initial-delay-seconds=30")
	}
	return podSetting(name, []string{"liveness", "readiness", "startup"}, []string{"initial-delay-seconds", "timeout-seconds", "failure-threshold", "period-seconds"})
}

// podSetting warns of a name that is not a static pod's followed by one word of each list.
func podSetting(name string, lists ...[]string) *errtypes.Finding {
	names := staticPods()
	for _, words := range lists {
		var longer []string
		for _, start := range names {
			for _, word := range words {
				longer = append(longer, start+"-"+word)
			}
		}
		names = longer
	}
	if slices.Contains(names, name) {
		return nil
	}
	hint := "write a name such as " + names[0]
	if meant := phrase.Closest(name, names); meant != "" {
		hint = "did you mean " + meant + "?"
	}
	return warning(kubevalue.IsNot(name, "a setting that RKE2 reads, so it has no effect", hint))
}

func warning(f *errtypes.Finding) *errtypes.Finding {
	if f != nil {
		f.Severity = errtypes.Warning
	}
	return f
}
