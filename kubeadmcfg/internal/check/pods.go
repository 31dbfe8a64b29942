package check

import (
	"fmt"
	"strconv"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

var rulePortInUse = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/port-in-use", Reason: errtypes.Conflict, Whole: true,
	Summary: "etcd or another component already listens on the API server's port.",
	Bad:     finding.InInit("localAPIEndpoint:\n  bindPort: 2379"),
	Good:    finding.InInit("localAPIEndpoint:\n  bindPort: 6443"),
})

// A staticPod is one of the pods that kubeadm writes for the control plane.
type staticPod struct {
	name       string // for messages
	program    components.Component
	phase      string // of "kubeadm init"
	port       int    // that kubeadm's probes ask, unless it is the bind port
	kubeconfig string // the one file of /etc/kubernetes that is mounted
}

var (
	apiServerPod         = staticPod{name: "the API server", program: components.APIServer, phase: "control-plane/apiserver"}
	controllerManagerPod = staticPod{
		name: "the controller manager", program: components.ControllerManager,
		phase: "control-plane/controller-manager", port: 10257, kubeconfig: "controller-manager.conf",
	}
	schedulerPod = staticPod{
		name: "the scheduler", program: components.Scheduler,
		phase: "control-plane/scheduler", port: 10259, kubeconfig: "scheduler.conf",
	}
	etcdPod = staticPod{name: "etcd", program: components.Etcd, phase: "etcd/local"}

	staticPods = map[components.Component]staticPod{
		components.APIServer: apiServerPod, components.ControllerManager: controllerManagerPod, components.Scheduler: schedulerPod,
	}
)

// mayChange says why a pod may not run as kubeadm writes it, or returns "".
func (c *checker) mayChange(pod staticPod) string {
	switch {
	case c.setup.Patched():
		return "the patches directory may change that pod"
	case c.setup.Skips(pod.phase):
		return "skipPhases stops kubeadm from writing that pod"
	}
	return ""
}

// mayBePatched reports whether patches may be named where the check cannot see it.
func (c *checker) mayBePatched() bool { return c.Open || !c.setup.Init.Present() }

func (c *checker) skipPod(pod staticPod, at errtypes.Position) {
	c.Skip(at, "whether a setting suits the pod of "+pod.name, c.mayChange(pod))
}

// failPod records an error that holds only if the pod runs as kubeadm writes it. Where
// that is not certain it is a warning, and where it is unlikely, a skip.
func (c *checker) failPod(pod staticPod, rule *errtypes.RuleInfo, f *errtypes.Finding) {
	switch {
	case c.mayChange(pod) != "":
		c.skipPod(pod, f.Position)
	case c.mayBePatched():
		c.Warn(rule, f)
	default:
		c.Record(rule, f.Severity, f)
	}
}

// pod checks the files, volumes and probes of a pod.
func (c *checker) pod(pod staticPod, generated pods.Generated) {
	generated.Uncertain, generated.MoreMounts = c.mayBePatched(), generated.MoreMounts || c.Open
	report := generated.Check()
	if c.mayChange(pod) == "" {
		c.Merge(report)
		return
	}
	for _, f := range report.Findings {
		c.skipPod(pod, f.Position)
	}
}

// controlPlane checks each pod's arguments as its program will, and the pod around them.
func (c *checker) controlPlane(s document.Setup) {
	for _, pod := range []staticPod{apiServerPod, controllerManagerPod, schedulerPod} {
		args, generated := s.Args(pod.program), c.volumes(s, pod)
		c.args(s.Cluster, args)
		if document.FormFault(args.List, s.Cluster.APIVersion) == nil {
			generated.Args, generated.Probe = args.Args, probeOf(s, pod)
		}
		c.pod(pod, generated)
	}
}

// probeOf returns the health probe that kubeadm gives a pod.
func probeOf(s document.Setup, pod staticPod) pods.Probe {
	if pod != apiServerPod { // Its host follows bind-address.
		return pods.Probe{Port: pod.port, PortHint: "remove secure-port, or patch the probes"}
	}
	port, address := s.BindPort(), s.AdvertiseAddress()
	probe := pods.Probe{
		Port: port.Number(), PortHint: "remove secure-port, and set localAPIEndpoint.bindPort",
		Host: address.Addr(), OnNodeAddress: true,
	}
	if port.IsSet {
		probe.PortAt = port.Position()
	}
	if address.IsSet {
		probe.HostAt = address.Position()
	}
	return probe
}

// takenPorts reports a bind port on which another part of the node listens.
func (c *checker) takenPorts(s document.Setup) {
	kubeletPort := s.Args(components.Kubelet).Flag("port").Or(document.Lookup(s.Kubelet.Place, "port")).OrText("10250")
	owners := map[int]string{kubeletPort.Number(): "the kubelet"}
	for _, pod := range []staticPod{controllerManagerPod, schedulerPod} {
		owners[s.Args(pod.program).Flag("secure-port").OrText(strconv.Itoa(pod.port)).Number()] = pod.name
	}
	if args := s.Args(components.Etcd); !document.Lookup(s.Cluster.Place, "etcd", "external").IsSet {
		for port, flag := range map[int]string{2379: "listen-client-urls", 2380: "listen-peer-urls", 2381: "listen-metrics-urls"} {
			if urls := args.Flag(flag); urls.Known && !urls.IsSet {
				owners[port] = "etcd"
			}
		}
	}
	if port := s.BindPort(); port.Number() != 0 && owners[port.Number()] != "" && !s.Args(components.APIServer).Flag("bind-address").IsSet {
		c.failPod(apiServerPod, rulePortInUse, port.Breaks(rulePortInUse,
			fmt.Sprintf("%s also listens on port %d, so one of the two cannot start", owners[port.Number()], port.Number()), "choose another port, such as 6443"))
	}
}
