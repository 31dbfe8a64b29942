package configfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

func (r *run) memory() {
	swap := r.field("memorySwap.swapBehavior")
	swap.needsGate(swap.text() != "", "NodeSwap")
	switch behavior := swap.text(); {
	case behavior == "UnlimitedSwap" && r.release >= 30:
		swap.invalid("UnlimitedSwap was removed in 1.30", "use LimitedSwap or NoSwap")
	case behavior == "NoSwap" && r.release < 30:
		swap.invalid("NoSwap was added in 1.30", "remove the field, or use a later release")
	case behavior != "UnlimitedSwap":
		swap.oneOf("LimitedSwap", "NoSwap")
	}

	factor := r.field("memoryThrottlingFactor")
	if n, err := strconv.ParseFloat(factor.text(), 64); err == nil && (n <= 0 || n > 1) {
		factor.report(ruleInvalidField, errtypes.OutOfRange, "must be more than 0 and at most 1, but is "+factor.text(), "")
	} else if err == nil && r.release >= 37 {
		factor.needsGate(n != 0.9, "MemoryQoS") // The old default is let through.
	}
	policy := r.field("memoryReservationPolicy")
	policy.oneOf("None", "TieredReservation")
	policy.needsGate(policy.text() == "TieredReservation", "MemoryQoS")
}

func (r *run) cgroups() {
	r.field("cgroupDriver").oneOf("systemd", "cgroupfs").tolerated("it uses cgroupfs instead, unless the container runtime names the driver")
	if system, root := r.field("systemCgroups"), r.field("cgroupRoot"); system.text() != "" && known(system, root) && root.text() == "" {
		system.needs("it needs cgroupRoot, which is not set", `set cgroupRoot, usually to "/"`)
	}
	cpus := r.field("reservedSystemCPUs")
	for _, name := range []string{"systemReservedCgroup", "kubeReservedCgroup"} {
		if cgroup := r.field(name); cpus.text() != "" && cgroup.text() != "" {
			cpus.conflicts(cgroup, "cannot be used together with "+name, "remove one of them")
		}
	}
	r.enforcement()
	r.enforcementWithoutCgroups()
}

func (r *run) enforcement() {
	list := r.field("enforceNodeAllocatable")
	names := []string{"pods", "system-reserved", "kube-reserved", "none", "system-reserved-compressible", "kube-reserved-compressible"}
	seen := map[string]value{}
	for item := range list.items() {
		name := item.text()
		owner, isReserved := strings.CutSuffix(strings.TrimSuffix(name, "-compressible"), "-reserved")
		switch {
		case item.among(names...) != nil || item.state != plain:
		case strings.HasSuffix(name, "-compressible") && r.release < 32:
			item.invalid(name+" was added in 1.32", "use "+owner+"-reserved, or a later release")
		case seen[name].given() && r.release >= 31:
			item.invalid(name+" is in the list twice", "remove it").removable()
		case name == "none" && list.length() > 1:
			item.invalid("none must be the only item", "remove it, or the other items")
		case isReserved:
			if cgroup := r.field(owner + "ReservedCgroup"); known(item, cgroup) && cgroup.text() == "" {
				item.needs(name+" needs "+cgroup.name()+", which is not set", "")
			}
			if other, ok := seen[owner]; ok && other.text() != name {
				item.conflicts(other, name+" cannot be used together with "+other.text(), "remove one of them")
			}
			seen[owner] = item
		}
		if slices.Contains(names, name) {
			seen[name] = item
		}
	}
}

func (r *run) enforcementWithoutCgroups() {
	perQOS, list := r.field("cgroupsPerQOS"), r.field("enforceNodeAllocatable")
	if perQOS.boolean(true) || !known(perQOS, list) {
		return
	}
	hint := `set enforceNodeAllocatable to ["none"]`
	switch {
	case r.release >= 31:
	case r.Kubeadm:
		hint = `give the kubelet the flag enforce-node-allocatable with the value "", since kubeadm drops an empty list`
	default:
		hint = "set enforceNodeAllocatable to []"
	}
	if !list.given() || list.length() == 0 && r.Kubeadm {
		message := "cannot be false while enforceNodeAllocatable has its default, [pods]"
		if list.given() {
			message += ", which it gets because kubeadm drops an empty list"
		}
		perQOS.conflicts(list, message, hint)
	}
	for item := range list.items() {
		if item.given() && (item.text() != "none" || r.release < 31) {
			perQOS.conflicts(list, "cannot be false while enforceNodeAllocatable has items", hint)
		}
	}
}

func (r *run) reservations() {
	cpus := r.field("reservedSystemCPUs")
	cpus.judge(kubevalue.CPUList)
	for _, name := range []string{"kubeReserved", "systemReserved"} {
		for resource, amount := range r.field(name).entries() {
			if resource == "cpu" && (!known(amount, cpus) || cpus.text() != "") {
				continue // The kubelet replaces it with the number of reservedSystemCPUs.
			}
			if amount.keyAmong(resource, "resource", kubevalue.ReservableResources()...) == nil {
				amount.judgeEvenEmpty(kubevalue.Reservation)
			}
		}
	}
	for resource, share := range r.field("qosReserved").entries() {
		if share.keyAmong(resource, "resource", "memory") == nil {
			share.judgeEvenEmpty(kubevalue.WholePercentage)
		}
	}
}

func (r *run) eviction() {
	signals := kubevalue.EvictionSignals()
	for _, field := range []struct {
		name  string
		judge func(string) *errtypes.Finding
	}{
		{"evictionHard", kubevalue.Threshold}, {"evictionSoft", kubevalue.Threshold},
		{"evictionSoftGracePeriod", kubevalue.GracePeriod}, {"evictionMinimumReclaim", kubevalue.Reclaim},
	} {
		for signal, entry := range r.field(field.name).entries() {
			switch {
			case entry.keyAmong(signal, "eviction signal", signals...) != nil:
			case strings.HasPrefix(signal, "containerfs.") && r.release < 29:
				entry.invalid("the eviction signal "+signal+" was added in 1.29", "remove it, or use a later release").onKey = true
			default:
				entry.judgeEvenEmpty(field.judge)
			}
		}
	}
	for signal, soft := range r.field("evictionSoft").entries() {
		if !slices.Contains(signals, signal) || !soft.given() || soft.text() == "0%" || soft.text() == "100%" {
			continue // These two percentages turn the threshold off.
		}
		periods := r.field("evictionSoftGracePeriod")
		if known(soft, periods.entry(signal)) && periods.node.Get(signal) == nil {
			soft.needs("a soft threshold needs a grace period, and this one has none",
				fmt.Sprintf(`add "%s: 1m30s", or another duration, under evictionSoftGracePeriod`, signal))
		}
	}
}
