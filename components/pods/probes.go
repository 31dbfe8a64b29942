package pods

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var ruleFailingProbe = rules.Add(errtypes.RuleInfo{
	Rule: "pod/failing-probe", Reason: errtypes.Conflict, Whole: true, Former: []errtypes.Rule{"kubeadm/failing-probe"},
	Summary: "A health probe cannot pass with the program's flags.",
	Detail: "The program starts, and the kubelet then restarts it every few minutes. In a manifest, a probe of another port or address " +
		"is only a warning, because a proxy on the node may answer there. Probes are anonymous: from 1.32, an authentication-config file can limit anonymous requests to /livez and /readyz.",
	Bad:  scheduler("", "    livenessProbe:\n      httpGet: {path: /livez, port: 10259}\n"),
	Good: scheduler("", "    livenessProbe:\n      httpGet: {path: /livez, port: 10259, scheme: HTTPS}\n"),
})

// A Probe is where the kubelet asks whether a program is healthy.
type Probe struct {
	Port int
	// Host is not valid if it is not known.
	Host netip.Addr
	// OnNodeAddress says that the host is an address of the node other than loopback.
	OnNodeAddress bool
	// PortAt and HostAt are where those are written, if they are.
	PortAt, HostAt errtypes.Position
	// PortHint says what to do about a program that listens on another port.
	PortHint string
}

// Equal reports whether two probes are the same.
func (p Probe) Equal(other Probe) bool { return p == other }

// A probeFailure says why a probe cannot pass.
type probeFailure struct {
	// field is the probe's field at fault, "port" or "host". It is empty if the request is refused.
	field       string
	flag        components.Flag
	cause, hint string
}

// securePorts holds the default of --secure-port.
var securePorts = map[components.Component]string{components.APIServer: "6443", components.ControllerManager: "10257", components.Scheduler: "10259"}

// failures returns why a program that gets the arguments fails the probe. It listens on
// defaultPort unless they give another.
func (p Probe) failures(args *components.Args, defaultPort string, anonymous bool) []probeFailure {
	var all []probeFailure
	program, port, listen := args.Program().Component, args.Lookup("secure-port"), args.Lookup("bind-address")
	if serves, _ := strconv.Atoi(cmp.Or(port.Value, defaultPort)); port.Known && p.Port != 0 && serves != p.Port && (serves > 0 || port.Value == "0") {
		all = append(all, probeFailure{
			"port", port, fmt.Sprintf("the health probe asks port %d and %s listens on %d", p.Port, program, serves),
			cmp.Or(p.PortHint, "make the probe's port and --secure-port equal"),
		})
	}
	if on, err := netip.ParseAddr(listen.Value); err == nil && listen.Set && !on.IsUnspecified() {
		if p.OnNodeAddress && on.IsLoopback() || p.Host.IsValid() && on.Unmap() != p.Host.Unmap() {
			all = append(all, probeFailure{
				"host", listen, fmt.Sprintf("the health probe asks another address than %s, where %s listens", on, program),
				"remove bind-address, or make it the address that is probed",
			})
		}
	}
	if !anonymous || program != components.APIServer {
		return all
	}
	auth, modes := args.Lookup("anonymous-auth"), args.Lookup("authorization-mode")
	if on, err := strconv.ParseBool(auth.Value); err == nil && !on {
		all = append(all, probeFailure{
			"", auth, "--anonymous-auth=false refuses the health probe",
			"remove anonymous-auth",
		})
	} else if slices.Contains(strings.Split(modes.Value, ","), "AlwaysAllow") {
		all = append(all, probeFailure{"", modes, "the mode AlwaysAllow refuses the anonymous health probe", "write Node,RBAC"})
	}
	return all
}

func restarts(program components.Component) string {
	return ", so the kubelet keeps restarting " + string(program)
}

// noPlainPorts is the first release in which no control-plane program serves plain HTTP.
const noPlainPorts cluster.Release = 23

// checkProbes reports the container's probes that its program cannot pass.
func (c container) checkProbes(found *collect.Collector, args *components.Args) {
	port := args.Lookup("secure-port")
	if securePorts[c.component] == "" || !port.Known || port.Value == "0" {
		return
	}
	for _, key := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		outcome, fatal := restarts(c.component), key != "readinessProbe"
		if !fatal {
			outcome = ", so the pod is never ready"
		}
		at := c.Key(key, "httpGet")
		isHTTP, scheme := at.Node() != nil, cmp.Or(at.Key("scheme").Node().Text(), "HTTP")
		if !isHTTP {
			at = c.Key(key, "tcpSocket")
		}
		host, _ := netip.ParseAddr(at.Key("host").Node().Text())
		probe := Probe{Port: c.portOf(at.Key("port")), Host: host}
		failures := probe.failures(args, securePorts[c.component], isHTTP && at.Key("httpHeaders").Node() == nil)
		switch {
		case probe.Port == 0:
		case len(failures) > 0 && failures[0].field != "":
			if f := failures[0]; c.alone() && (scheme == "HTTPS" || args.Program().Release >= noPlainPorts) {
				found.Warn(ruleFailingProbe, at.Key(f.field).Breaks(ruleFailingProbe, f.cause+outcome, f.hint))
			}
		case isHTTP && scheme == "HTTP":
			found.Record(ruleFailingProbe, collect.ErrorIf(fatal),
				at.Key("scheme").Breaks(ruleFailingProbe, "the probe speaks plain HTTP to a port that serves HTTPS"+outcome, "write scheme: HTTPS"))
		case len(failures) > 0:
			f := failures[0]
			found.Record(ruleFailingProbe, collect.ErrorIf(fatal), relate(at.Breaks(ruleFailingProbe, f.cause+outcome, "use a tcpSocket probe, or "+f.hint), f.flag.Position))
		}
	}
}

// portOf returns the number of a probe's port, which may be given by name, or 0.
func (c container) portOf(at yamltree.Place) int {
	port := at.Node()
	if port.Kind() == yamltree.KindString && !schema.Unfilled(port) {
		for _, named := range c.Key("ports").Node().Items() {
			if named.Get("name").Text() == at.Node().Text() {
				port = named.Get("containerPort")
			}
		}
	}
	number, _ := strconv.Atoi(port.Text())
	return number
}
