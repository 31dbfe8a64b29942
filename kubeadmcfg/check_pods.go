package kubeadmcfg

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A staticPod is one of the pods that kubeadm writes for the control plane.
type staticPod struct {
	name       string // for messages
	program    kubeflags.Component
	field      string // of the ClusterConfiguration
	phase      string // of "kubeadm init"
	port       int    // that kubeadm's probes ask, unless it is the bind port
	kubeconfig string // the one file of /etc/kubernetes that is mounted
}

var (
	apiServerPod         = staticPod{name: "the API server", program: kubeflags.APIServer, field: "apiServer", phase: "control-plane/apiserver"}
	controllerManagerPod = staticPod{
		name: "the controller manager", program: kubeflags.ControllerManager, field: "controllerManager",
		phase: "control-plane/controller-manager", port: 10257, kubeconfig: "controller-manager.conf",
	}
	schedulerPod = staticPod{
		name: "the scheduler", program: kubeflags.Scheduler, field: "scheduler",
		phase: "control-plane/scheduler", port: 10259, kubeconfig: "scheduler.conf",
	}
	etcdPod = staticPod{name: "etcd", field: "etcd", phase: "etcd/local"}
)

// addForPod adds a finding that holds only if the pod runs as kubeadm writes it.
// Patches can change any part of a pod, and are named in the node's document. So
// without that document the finding is a warning, and with patches it is not made.
func (c *checker) addForPod(s setup, pod staticPod, at yamltree.Place, f *errtypes.Finding) {
	switch what := "whether a setting suits the pod of " + pod.name; {
	case lookup(s.node().Place, "patches", "directory").set:
		c.skip(at, what, "the patches directory may change that pod")
	case s.skips(pod.phase):
		c.skip(at, what, "skipPhases stops kubeadm from writing that pod")
	case !s.init.present() || c.completed != nil:
		c.addAt(at, warning(f))
	default:
		c.addAt(at, f)
	}
}

// probes reports arguments with which a component fails the health probes of its
// pod. The kubelet then restarts it every few minutes.
func (c *checker) probes(s setup) {
	fails := func(pod staticPod, flag, other given, cause, hint string) {
		c.addForPod(s, pod, flag.Place, against(other, broken(ruleFailingProbe, errtypes.Conflict,
			cause+", so they fail and the kubelet keeps restarting "+pod.name, hint)))
	}
	for _, pod := range []staticPod{controllerManagerPod, schedulerPod} {
		if port := s.args(pod.field).flag("secure-port"); differsFrom(port, pod.port) {
			fails(pod, port, given{}, fmt.Sprintf("kubeadm's health probes always use port %d", pod.port), "remove secure-port, or patch the probes")
		}
	}

	args := s.args("apiServer")
	if port, bind := args.flag("secure-port"), s.bindPort(); bind.number() != 0 && port.number() != 0 && differsFrom(port, bind.number()) {
		fails(apiServerPod, port, bind, fmt.Sprintf("kubeadm's health probes use the bind port, %d", bind.number()),
			"remove secure-port, and set localAPIEndpoint.bindPort")
	}
	listen, address := args.flag("bind-address"), s.advertiseAddress()
	if on := listen.addr(); on.IsValid() && !on.IsUnspecified() && (on.IsLoopback() || address.addr().IsValid() && on != address.addr()) {
		fails(apiServerPod, listen, address, "kubeadm's health probes use the advertise address and not this one",
			"remove bind-address, or make it equal to localAPIEndpoint.advertiseAddress")
	}
	const anonymous = "kubeadm's health probes are anonymous"
	if flag, modes := args.flag("anonymous-auth"), args.listFlag("authorization-mode"); flag.is(false) {
		fails(apiServerPod, flag, given{}, anonymous,
			"remove anonymous-auth; from 1.32, an authentication-config file can limit anonymous requests to /livez and /readyz")
	} else if slices.Contains(modes.items(), "AlwaysAllow") {
		fails(apiServerPod, modes, given{}, "AlwaysAllow turns anonymous requests off, and "+anonymous, "write Node,RBAC")
	}
}

func differsFrom(flag given, number int) bool {
	n, err := strconv.Atoi(flag.text)
	return err == nil && n != number
}

// takenPorts reports a bind port on which another part of the node listens.
func (c *checker) takenPorts(s setup) {
	kubeletPort := s.node().kubeletArgs().flag("port").or(lookup(s.kubelet.Place, "port")).orText("10250")
	owners := map[int]string{kubeletPort.number(): "the kubelet"}
	for _, pod := range []staticPod{controllerManagerPod, schedulerPod} {
		owners[s.args(pod.field).flag("secure-port").orText(strconv.Itoa(pod.port)).number()] = pod.name
	}
	if args := s.args("etcd", "local"); !lookup(s.cluster.Place, "etcd", "external").set {
		for port, flag := range map[int]string{2379: "listen-client-urls", 2380: "listen-peer-urls", 2381: "listen-metrics-urls"} {
			if urls := args.flag(flag); urls.known && !urls.set {
				owners[port] = "etcd"
			}
		}
	}
	if port := s.bindPort(); port.number() != 0 && owners[port.number()] != "" && !s.args("apiServer").flag("bind-address").set {
		c.addForPod(s, apiServerPod, port.Place, broken(rulePortInUse, errtypes.Conflict,
			fmt.Sprintf("%s also listens on port %d, so one of the two cannot start", owners[port.number()], port.number()), "choose another port, such as 6443"))
	}
}

// replacedDefaults reports arguments that take the place of one of kubeadm's own,
// and leave out something that the cluster needs.
func (c *checker) replacedDefaults(s setup) {
	replaces := func(flag given, message, hint string) {
		c.addAt(flag.Place, warn(ruleReplacesDefault, ReasonReplacesDefault, message, hint))
	}
	lacks := func(flag given, names ...string) bool {
		return flag.usable() && !slices.ContainsFunc(flag.items(), func(item string) bool { return slices.Contains(names, strings.TrimPrefix(item, "-")) })
	}
	args := s.args("apiServer")
	enabled, disabled := args.listFlag("enable-admission-plugins"), args.listFlag("disable-admission-plugins")
	if off := slices.Contains(disabled.items(), "NodeRestriction"); off && !enabled.set && enabled.known {
		c.addForPod(s, apiServerPod, disabled.Place, broken(ruleContradictingArg, errtypes.Conflict,
			"kubeadm enables NodeRestriction, and the API server exits if a plugin is both enabled and disabled",
			"remove it here, or also set enable-admission-plugins"))
	} else if !off && lacks(enabled, "NodeRestriction") {
		replaces(enabled, "this replaces kubeadm's list of plugins, and so turns NodeRestriction off", "add NodeRestriction to the value")
	}
	modes := args.listFlag("authorization-mode")
	if lacks(modes, "RBAC", "AlwaysAllow") || lacks(modes, "Node", "AlwaysAllow") {
		replaces(modes, "this replaces kubeadm's Node,RBAC, and kubelets and the control plane need both to be authorized", "start the value with Node,RBAC")
	}
	if flag := args.flag("enable-bootstrap-token-auth"); flag.is(false) {
		replaces(flag, "without this, no node can join with a bootstrap token", "remove the argument")
	}
	if flag := args.flag("allow-privileged"); flag.is(false) && s.runsAddon("kube-proxy", "proxy") {
		replaces(flag, "kube-proxy is privileged, so the API server will refuse its DaemonSet", "remove the argument")
	}
	if flag := s.args("controllerManager").listFlag("controllers"); lacks(flag, "bootstrapsigner", "bootstrap-signer-controller") {
		replaces(flag, `this replaces kubeadm's list of controllers, and without bootstrapsigner "kubeadm join" cannot use a token to find the cluster`,
			"add bootstrapsigner,tokencleaner to the value")
	}
}
