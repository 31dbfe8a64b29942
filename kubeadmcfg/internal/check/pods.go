package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// A StaticPod is one of the pods that kubeadm writes for the control plane.
type StaticPod struct {
	name       string // for messages
	program    kubeflags.Component
	Field      string // of the ClusterConfiguration
	phase      string // of "kubeadm init"
	port       int    // that kubeadm's probes ask, unless it is the bind port
	kubeconfig string // the one file of /etc/kubernetes that is mounted
}

var (
	APIServerPod         = StaticPod{name: "the API server", program: kubeflags.APIServer, Field: "apiServer", phase: "control-plane/apiserver"}
	ControllerManagerPod = StaticPod{
		name: "the controller manager", program: kubeflags.ControllerManager, Field: "controllerManager",
		phase: "control-plane/controller-manager", port: 10257, kubeconfig: "controller-manager.conf",
	}
	SchedulerPod = StaticPod{
		name: "the scheduler", program: kubeflags.Scheduler, Field: "scheduler",
		phase: "control-plane/scheduler", port: 10259, kubeconfig: "scheduler.conf",
	}
	etcdPod = StaticPod{name: "etcd", Field: "etcd", phase: "etcd/local"}
)

// addForPod adds a finding that holds only if the pod runs as kubeadm writes it.
// Patches can change any part of a pod, and are named in the node's document. So
// without that document the finding is a warning, and with patches it is not made.
func (c *checker) addForPod(s document.Setup, pod StaticPod, at yamltree.Place, f *errtypes.Finding) {
	switch what := "whether a setting suits the pod of " + pod.name; {
	case document.Lookup(s.Node().Place, "patches", "directory").IsSet:
		c.skip(at, what, "the patches directory may change that pod")
	case s.Skips(pod.phase):
		c.skip(at, what, "skipPhases stops kubeadm from writing that pod")
	case !s.Init.Present() || c.completed != nil:
		c.addAt(at, finding.Warning(f))
	default:
		c.addAt(at, f)
	}
}

// probes reports arguments with which a component fails the health probes of its
// pod. The kubelet then restarts it every few minutes.
func (c *checker) probes(s document.Setup) {
	fails := func(pod StaticPod, flag, other document.Value, cause, hint string) {
		c.addForPod(s, pod, flag.Place, document.Against(other, finding.Broken(finding.RuleFailingProbe, errtypes.Conflict,
			cause+", so they fail and the kubelet keeps restarting "+pod.name, hint)))
	}
	for _, pod := range []StaticPod{ControllerManagerPod, SchedulerPod} {
		if port := s.Args(pod.Field).Flag("secure-port"); differsFrom(port, pod.port) {
			fails(pod, port, document.Value{}, fmt.Sprintf("kubeadm's health probes always use port %d", pod.port), "remove secure-port, or patch the probes")
		}
	}

	args := s.Args("apiServer")
	if port, bind := args.Flag("secure-port"), s.BindPort(); bind.Number() != 0 && port.Number() != 0 && differsFrom(port, bind.Number()) {
		fails(APIServerPod, port, bind, fmt.Sprintf("kubeadm's health probes use the bind port, %d", bind.Number()),
			"remove secure-port, and set localAPIEndpoint.bindPort")
	}
	listen, address := args.Flag("bind-address"), s.AdvertiseAddress()
	if on := listen.Addr(); on.IsValid() && !on.IsUnspecified() && (on.IsLoopback() || address.Addr().IsValid() && on != address.Addr()) {
		fails(APIServerPod, listen, address, "kubeadm's health probes use the advertise address and not this one",
			"remove bind-address, or make it equal to localAPIEndpoint.advertiseAddress")
	}
	const anonymous = "kubeadm's health probes are anonymous"
	if flag, modes := args.Flag("anonymous-auth"), args.ListFlag("authorization-mode"); flag.Is(false) {
		fails(APIServerPod, flag, document.Value{}, anonymous,
			"remove anonymous-auth; from 1.32, an authentication-config file can limit anonymous requests to /livez and /readyz")
	} else if slices.Contains(modes.Parts(), "AlwaysAllow") {
		fails(APIServerPod, modes, document.Value{}, "AlwaysAllow turns anonymous requests off, and "+anonymous, "write Node,RBAC")
	}
}

func differsFrom(flag document.Value, number int) bool {
	n, err := strconv.Atoi(flag.Text)
	return err == nil && n != number
}

// takenPorts reports a bind port on which another part of the node listens.
func (c *checker) takenPorts(s document.Setup) {
	kubeletPort := s.Node().KubeletArgs().Flag("port").Or(document.Lookup(s.Kubelet.Place, "port")).OrText("10250")
	owners := map[int]string{kubeletPort.Number(): "the kubelet"}
	for _, pod := range []StaticPod{ControllerManagerPod, SchedulerPod} {
		owners[s.Args(pod.Field).Flag("secure-port").OrText(strconv.Itoa(pod.port)).Number()] = pod.name
	}
	if args := s.Args("etcd", "local"); !document.Lookup(s.Cluster.Place, "etcd", "external").IsSet {
		for port, flag := range map[int]string{2379: "listen-client-urls", 2380: "listen-peer-urls", 2381: "listen-metrics-urls"} {
			if urls := args.Flag(flag); urls.Known && !urls.IsSet {
				owners[port] = "etcd"
			}
		}
	}
	if port := s.BindPort(); port.Number() != 0 && owners[port.Number()] != "" && !s.Args("apiServer").Flag("bind-address").IsSet {
		c.addForPod(s, APIServerPod, port.Place, finding.Broken(finding.RulePortInUse, errtypes.Conflict,
			fmt.Sprintf("%s also listens on port %d, so one of the two cannot start", owners[port.Number()], port.Number()), "choose another port, such as 6443"))
	}
}

// replacedDefaults reports arguments that take the place of one of kubeadm's own,
// and leave out something that the cluster needs.
func (c *checker) replacedDefaults(s document.Setup) {
	replaces := func(flag document.Value, message, hint string) {
		c.addAt(flag.Place, finding.Warn(finding.RuleReplacesDefault, finding.ReasonReplacesDefault, message, hint))
	}
	lacks := func(flag document.Value, names ...string) bool {
		return flag.Usable() && !slices.ContainsFunc(flag.Parts(), func(item string) bool { return slices.Contains(names, strings.TrimPrefix(item, "-")) })
	}
	args := s.Args("apiServer")
	enabled, disabled := args.ListFlag("enable-admission-plugins"), args.ListFlag("disable-admission-plugins")
	if off := slices.Contains(disabled.Parts(), "NodeRestriction"); off && !enabled.IsSet && enabled.Known {
		c.addForPod(s, APIServerPod, disabled.Place, finding.Broken(finding.RuleContradictingArg, errtypes.Conflict,
			"kubeadm enables NodeRestriction, and the API server exits if a plugin is both enabled and disabled",
			"remove it here, or also set enable-admission-plugins"))
	} else if !off && lacks(enabled, "NodeRestriction") {
		replaces(enabled, "this replaces kubeadm's list of plugins, and so turns NodeRestriction off", "add NodeRestriction to the value")
	}
	modes := args.ListFlag("authorization-mode")
	if lacks(modes, "RBAC", "AlwaysAllow") || lacks(modes, "Node", "AlwaysAllow") {
		replaces(modes, "this replaces kubeadm's Node,RBAC, and kubelets and the control plane need both to be authorized", "start the value with Node,RBAC")
	}
	if flag := args.Flag("enable-bootstrap-token-auth"); flag.Is(false) {
		replaces(flag, "without this, no node can join with a bootstrap token", "remove the argument")
	}
	if flag := args.Flag("allow-privileged"); flag.Is(false) && s.RunsAddon("kube-proxy", "proxy") {
		replaces(flag, "kube-proxy is privileged, so the API server will refuse its DaemonSet", "remove the argument")
	}
	if flag := s.Args("controllerManager").ListFlag("controllers"); lacks(flag, "bootstrapsigner", "bootstrap-signer-controller") {
		replaces(flag, `this replaces kubeadm's list of controllers, and without bootstrapsigner "kubeadm join" cannot use a token to find the cluster`,
			"add bootstrapsigner,tokencleaner to the value")
	}
}
