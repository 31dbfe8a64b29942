package configfile

import (
	"cmp"
	"fmt"
	"time"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

func (r *run) proxy() {
	mode := r.field("mode")
	r.proxyMode(mode)
	r.field("iptables.masqueradeBit").between(0, 31)
	backend := "iptables"
	switch mode.text() {
	case "ipvs":
		backend = "ipvs"
		r.ipvs()
	case "nftables":
		backend = "nftables"
		r.field("nftables.masqueradeBit").between(0, 31)
	}
	if r.release < 31 {
		r.syncPeriods("iptables") // Older releases judge these in every mode.
	}
	if known(mode) {
		r.syncPeriods(backend)
	}

	for _, name := range []string{"conntrack.maxPerCore", "conntrack.min", "clientConnection.burst"} {
		r.field(name).atLeast(0)
	}
	for _, name := range []string{"tcpEstablishedTimeout", "tcpCloseWaitTimeout", "udpTimeout", "udpStreamTimeout"} {
		r.field("conntrack." + name).notNegative()
	}
	r.field("configSyncPeriod").notNegative()
	r.field("udpIdleTimeout").notNegative()
	r.field("oomScoreAdj").between(-1000, 1000)
	r.field("bindAddress").judge(kubevalue.IP)
	r.field("healthzBindAddress").judge(kubevalue.ListenAddress)
	r.field("metricsBindAddress").judge(kubevalue.ListenAddress)
	if r.release < 31 {
		r.field("portRange").judge(kubevalue.PortRange)
	}
	r.localTraffic()
	r.nodePortAddresses()
	r.logsAndMetrics()
}

func (r *run) proxyMode(mode value) {
	switch name := mode.text(); {
	case name == "kernelspace":
		mode.windowsOnly("on Linux, use iptables, ipvs or nftables")
	case name == "userspace":
		if r.release >= 26 {
			mode.invalid("the userspace mode was removed in 1.26", "use iptables")
		}
	case r.release >= 29:
		mode.oneOf("iptables", "ipvs", "nftables")
		mode.needsGate(name == "nftables", "NFTablesProxyMode")
		mode.needsGate(name == "ipvs" && r.release >= 37, "KubeProxyIPVS")
	case name == "nftables":
		mode.invalid("the nftables mode was added in 1.29", "use iptables, or a later release")
	default:
		mode.oneOf("iptables", "ipvs")
	}
}

func (r *run) syncPeriods(backend string) {
	longest, shortest := r.field(backend+".syncPeriod"), r.field(backend+".minSyncPeriod")
	if first, second := longest.notNegative(), shortest.notNegative(); first != nil || second != nil || !known(longest, shortest) {
		return
	}
	most, least := cmp.Or(longest.duration(), 30*time.Second), shortest.duration()
	if least == 0 && backend != "ipvs" {
		least = time.Second
	}
	if least > most {
		at, other := shortest, longest
		if shortest.duration() == 0 {
			at, other = longest, shortest
		}
		at.conflicts(other, fmt.Sprintf("minSyncPeriod (%s) must not be longer than syncPeriod (%s)",
			shortest.shown(least.String()), longest.shown(most.String())), "")
	}
}

func (r *run) ipvs() {
	for _, name := range []string{"tcpTimeout", "tcpFinTimeout", "udpTimeout"} {
		r.field("ipvs." + name).notNegative()
	}
	for cidr := range r.field("ipvs.excludeCIDRs").items() {
		cidr.judgeEvenEmpty(kubevalue.CIDR)
	}
	r.field("ipvs.scheduler").oneOf("rr", "wrr", "lc", "wlc", "lblc", "lblcr", "sh", "dh", "sed", "nq", "mh", "fo", "ovf", "twos").
		tolerated("it works only if the node's kernel has a scheduler of that name")
}

func (r *run) localTraffic() {
	mode, cidr := r.field("detectLocalMode"), r.field("clusterCIDR")
	if f := mode.oneOf("ClusterCIDR", "NodeCIDR", "BridgeInterface", "InterfaceNamePrefix"); r.release < 29 {
		f.warn() // These releases do not validate it when they read the file.
	}
	if r.release < 31 || known(mode, cidr) && cmp.Or(mode.text(), "ClusterCIDR") == "ClusterCIDR" {
		cidr.judge(kubevalue.DualStack)
	}
	name, needed := map[string]string{
		"BridgeInterface": "detectLocal.bridgeInterface", "InterfaceNamePrefix": "detectLocal.interfaceNamePrefix",
	}[mode.text()]
	if needed && r.release < 24 {
		mode.invalid("this mode was added in 1.24", "use ClusterCIDR or NodeCIDR").warn()
	} else if needed {
		if v := r.field(name); known(mode, v) && v.text() == "" {
			mode.needs("this mode needs "+name+", which is not set", "")
		}
	}
}

func (r *run) nodePortAddresses() {
	list := r.field("nodePortAddresses")
	for item := range list.items() {
		switch word := item.text(); {
		case word != "primary" && word != "localhost" && word != "all":
			item.judgeEvenEmpty(kubevalue.CIDR)
		case r.release >= 37:
		case word != "primary":
			item.invalid(word+" is allowed here from 1.37 on", "give an address range")
		case r.release < 31:
			item.invalid("primary is allowed here from 1.31 on", "give an address range")
		case list.length() > 1:
			item.invalid("before 1.37, primary must be the only item", "remove it, or the other items")
		}
	}
}
