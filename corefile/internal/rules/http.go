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
				c.warn(l.field, l.word, faults.SharedPort, l.name+" listens on the same address as an earlier "+first.plugin+", and each gets only some of the requests",
					"give it another port, or remove one").relate(first.word)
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
			message := fmt.Sprintf("nothing in the file serves HTTP on port %d, so its probe will fail", port)
			c.add(faults.New(faults.ProbeNotServed, at, message, "add health (port 8080) or ready (port 8181)"), nil).warnIf(true)
		default:
			c.Skipped = append(c.Skipped, errtypes.Skip{Position: at, What: fmt.Sprintf("the probe of port %d", port), Why: "the address of an HTTP plugin is not known"})
		}
	}
}
