package rules

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// httpPlugins are the plugins that serve HTTP, with their default addresses.
var httpPlugins = [...]struct{ name, address string }{{"health", ":8080"}, {"ready", ":8181"}, {"prometheus", "localhost:9153"}}

// httpPorts holds where the blocks so far serve HTTP.
type httpPorts struct {
	first  map[string]httpUse // by address
	served map[string]bool    // by port
	opaque bool               // some address is not known
}

type httpUse struct {
	plugin string
	word   *syntax.Token
}

// checkHTTPPorts warns of endpoints that share a port. All of them listen, and
// the kernel deals the requests out among them.
func (c *checker) checkHTTPPorts(ports *httpPorts, s *server) {
	for _, plugin := range httpPlugins {
		for _, l := range s.uses(plugin.name) {
			address := plugin.address
			if len(l.args) > 0 {
				address, ports.opaque = l.args[0].Text, ports.opaque || l.args[0].Opaque
			}
			host, port, err := net.SplitHostPort(address)
			if err != nil {
				continue
			}
			ports.served[port] = true
			address = net.JoinHostPort(canonicalHost(strings.Replace(host, "localhost", "127.0.0.1", 1)), port)
			if first, taken := ports.first[address]; !taken {
				ports.first[address] = httpUse{l.name, l.word}
			} else if first.plugin != l.name || l.name == "health" {
				c.warn(l.field, l.word, ruleSharedPort, l.name+" shares its address with an earlier "+first.plugin, "give it another port, or remove one").relate(first.word)
			}
		}
	}
}

// checkProbes warns of a probe's port that is not served.
func (c *checker) checkProbes(ports *httpPorts) {
	for _, port := range c.ProbePorts {
		switch at := c.source.At(0, 0); {
		case ports.served[strconv.Itoa(int(port))] || c.source.Part != syntax.Whole:
		case !ports.opaque:
			message := fmt.Sprintf("nothing serves port %d, so its probe will fail", port)
			c.warnOfFile(at, ruleProbeNotServed, message, "add health for 8080, or ready for 8181")
		default:
			c.found.Skips(errtypes.Skip{Position: at, What: fmt.Sprintf("the probe of port %d", port), Why: "the address of an HTTP plugin is not known"})
		}
	}
}

var (
	ruleProbeNotServed = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/probe-not-served", Reason: errtypes.Required, Whole: true,
		Summary: "A liveness or readiness probe uses a port on which no plugin listens.",
		Detail:  "The pod is then restarted, or never becomes ready. Add the health or ready plugin.",
		Bad:     errtypes.Example{"coredns.yaml": fmt.Sprintf(probedExample, "errors")},
		Good:    errtypes.Example{"coredns.yaml": fmt.Sprintf(probedExample, "health")},
	})
	ruleSharedPort = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/shared-port", Reason: faults.ReasonSharedPort,
		Summary: "Two HTTP endpoints listen on one address.",
		Detail:  "Both start, and each gets only some of the requests, so probes fail at random.",
		Bad:     faults.Example(".:53 {\n    health :8080\n    ready :8080\n    forward . 10.0.0.2\n}\n"),
		Good:    faults.Example(".:53 {\n    health :8080\n    ready :8181\n    forward . 10.0.0.2\n}\n"),
	})
)

const probedExample = `apiVersion: v1
kind: ConfigMap
metadata: {name: coredns}
data:
  Corefile: |
    .:53 {
        %s
        forward . 10.0.0.2
    }
---
apiVersion: v1
kind: Pod
metadata: {name: coredns}
spec:
  containers:
  - name: coredns
    image: coredns/coredns:1.11.4
    livenessProbe: {httpGet: {path: /health, port: 8080}}
    volumeMounts: [{name: config, mountPath: /etc/coredns}]
  volumes: [{name: config, configMap: {name: coredns}}]
`
