package podcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// securePorts holds the default of --secure-port.
var securePorts = map[kubeflags.Component]string{kubeflags.APIServer: "6443", kubeflags.ControllerManager: "10257", kubeflags.Scheduler: "10259"}

// noPlainPorts is the first release in which none of the three serves plain HTTP.
const noPlainPorts cluster.Release = 23

// probes reports the probes that the program cannot pass.
func (r *run) probes() {
	flag, _ := kubeflags.Last(r.Args, "secure-port")
	serves, err := strconv.Atoi(cmp.Or(flag.Value, securePorts[r.Component]))
	if err != nil || serves <= 0 || !kubeflags.AllNamed(r.Args) {
		return
	}
	refusal, refuses := r.refusesAnonymous()
	for _, key := range []string{"startupProbe", "livenessProbe", "readinessProbe"} {
		outcome, fatal := "the kubelet keeps restarting "+string(r.Component), key != "readinessProbe"
		if !fatal {
			outcome = "the pod is never ready"
		}
		fails := func(at yamltree.Place, certain bool, cause, hint string, related ...errtypes.Position) {
			f := at.Broken(ruleFailingProbe, errtypes.Conflict, cause+", so it fails and "+outcome, hint)
			f.Related = related
			r.add(f, errorIf(certain && fatal))
		}
		probe := r.Place.Key(key, "httpGet")
		isHTTP, scheme := probe.Node() != nil, cmp.Or(probe.Key("scheme").Node().Text(), "HTTP")
		if !isHTTP {
			probe = r.Place.Key(key, "tcpSocket")
		}
		switch port := r.portOf(probe.Key("port")); {
		case port == 0:
		case port != serves:
			if r.alone && (scheme == "HTTPS" || r.Release >= noPlainPorts) {
				fails(probe.Key("port"), false, fmt.Sprintf("the probe asks port %d and %s listens on %d", port, r.Component, serves),
					"make the probe's port and --secure-port equal")
			}
		case isHTTP && scheme == "HTTP":
			fails(probe.Key("scheme"), true, "the probe speaks plain HTTP to a port that serves HTTPS", "write scheme: HTTPS")
		case isHTTP && refuses && probe.Key("httpHeaders").Node() == nil:
			fails(probe, true, "the probe is anonymous and --"+refusal.Name+"="+refusal.Value+" refuses anonymous requests",
				"use a tcpSocket probe, or remove that flag; from 1.32, an authentication-config file can limit anonymous requests to /livez and /readyz",
				refusal.Position())
		}
	}
}

// portOf returns the number of a probe's port, which may be given by name, or 0.
func (r *run) portOf(at yamltree.Place) int {
	port := at.Node()
	if port.Kind() == yamltree.KindString && !schema.Unfilled(port) {
		for _, named := range r.Place.Key("ports").Node().Items() {
			if named.Get("name").Text() == at.Node().Text() {
				port = named.Get("containerPort")
			}
		}
	}
	number, _ := strconv.Atoi(port.Text())
	return number
}

// refusesAnonymous returns the flag that turns the API server's anonymous requests off.
func (r *run) refusesAnonymous() (kubeflags.Arg, bool) {
	if r.Component != kubeflags.APIServer {
		return kubeflags.Arg{}, false
	}
	flag, _ := kubeflags.Last(r.Args, "anonymous-auth")
	if on, err := strconv.ParseBool(flag.Value); err == nil && !on {
		return flag, true
	}
	flag, _ = kubeflags.Last(r.Args, "authorization-mode")
	return flag, slices.Contains(strings.Split(flag.Value, ","), "AlwaysAllow")
}
