package configfile

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A policyOption is an option of the CPU or topology manager, with the releases
// in which it reached each stage. A stage that it has not reached is 0.
type policyOption struct {
	name                string
	added, beta, stable cluster.Release
	judge               schema.Judge
}

const (
	fullCores    = "full-pcpus-only"
	acrossNUMA   = "distribute-cpus-across-numa"
	acrossCores  = "distribute-cpus-across-cores"
	alignSockets = "align-by-socket"
	alignCaches  = "prefer-align-cpus-by-uncorecache"
)

func cpuOptions() []policyOption {
	return []policyOption{
		{fullCores, 22, 23, 33, kubevalue.Boolean},
		{acrossNUMA, 23, 33, 0, kubevalue.Boolean},
		{alignSockets, 25, 0, 0, kubevalue.Boolean},
		{acrossCores, 31, 0, 0, kubevalue.Boolean},
		{"strict-cpu-reservation", 32, 33, 35, kubevalue.Boolean},
		{alignCaches, 32, 34, 36, kubevalue.Boolean},
	}
}

func topologyOptions() []policyOption {
	return []policyOption{
		{"prefer-closest-numa-nodes", 26, 28, 32, kubevalue.Boolean},
		{"max-allowable-numa-nodes", 31, 31, 35, func(text string) *errtypes.Finding {
			if n, err := strconv.Atoi(text); err != nil || n < 8 {
				return kubevalue.IsNot(text, "a whole number of at least 8", "")
			}
			return nil
		}},
	}
}

// policyOptions judges the options of a manager whose gates start with prefix.
func (r *run) policyOptions(given value, prefix string, options []policyOption) {
	var names []string
	for _, option := range options {
		names = append(names, option.name)
	}
	for name, entry := range given.entries() {
		if f := entry.keyAmong(name, "option", names...); f != nil {
			if r.release > newestRead && f.change == nil {
				f.warn()
			}
			continue
		}
		option := options[slices.Index(names, name)]
		reached := func(stage cluster.Release) bool { return stage != 0 && r.release >= stage }
		switch {
		case !reached(option.added):
			entry.invalid(fmt.Sprintf("the option %s was added in %s", name, option.added), "remove it, or use a later release").onKey = true
		case reached(option.stable), r.release > newestRead:
		case reached(option.beta):
			entry.needsGate(true, prefix+"BetaOptions")
		default:
			entry.needsGate(true, prefix+"AlphaOptions")
		}
		entry.judgeEvenEmpty(option.judge)
	}
}

func (r *run) cpuManager() {
	if r.gate("CPUManager") == off {
		return
	}
	policy, options := r.field("cpuManagerPolicy"), r.field("cpuManagerPolicyOptions")
	policy.oneOf("none", "static")
	options.needsGate(options.length() > 0, "CPUManagerPolicyOptions")
	if options.length() > 0 && known(options, policy) && cmp.Or(policy.text(), "none") == "none" {
		options.needs("the options need cpuManagerPolicy to be static", "")
	}
	if policy.text() != "static" {
		return
	}
	cpus, kube, system := r.field("reservedSystemCPUs"), r.field("kubeReserved").entry("cpu"), r.field("systemReserved").entry("cpu")
	if total, ok := sum(kube, system); known(policy, cpus, kube, system) && ok && cpus.text() == "" && total.Sign() == 0 {
		policy.needs("the static policy needs reserved CPU, and none is reserved", "set reservedSystemCPUs, or cpu under kubeReserved or systemReserved")
	}
	r.policyOptions(options, "CPUManagerPolicy", cpuOptions())
	isOn := func(name string) bool {
		enabled, _ := strconv.ParseBool(options.key(name).text())
		return enabled
	}
	for _, pair := range [][2]string{{acrossCores, fullCores}, {acrossCores, acrossNUMA}, {alignCaches, acrossCores}, {alignCaches, acrossNUMA}} {
		if isOn(pair[0]) && isOn(pair[1]) && r.release <= newestRead {
			options.key(pair[0]).conflicts(options.key(pair[1]), "cannot be used together with "+pair[1], "remove one of them")
		}
	}
	if topology := r.field("topologyManagerPolicy"); isOn(alignSockets) && topology.text() == "single-numa-node" {
		options.key(alignSockets).conflicts(topology, "cannot be used while topologyManagerPolicy is single-numa-node", "")
	}
}

// sum adds quantities, and reports whether all of them could be read.
func sum(values ...value) (*big.Rat, bool) {
	total := new(big.Rat)
	for _, v := range values {
		q, ok := v.quantity()
		if !ok {
			return nil, false
		}
		total.Add(total, q)
	}
	return total, true
}

func (r *run) topologyManager() {
	policy, scope, options := r.field("topologyManagerPolicy"), r.field("topologyManagerScope"), r.field("topologyManagerPolicyOptions")
	policy.oneOf("none", "best-effort", "restricted", "single-numa-node")
	scope.oneOf("container", "pod")
	inUse := cmp.Or(policy.text(), "none") != "none"
	policy.needsGate(inUse, "TopologyManager")
	scope.needsGate(scope.text() == "pod", "TopologyManager")
	if !options.needsGate(options.length() > 0, "TopologyManagerPolicyOptions") && known(options, policy) && inUse {
		r.policyOptions(options, "TopologyManagerPolicy", topologyOptions())
	}
}

func (r *run) memoryManager() {
	reserved := r.field("reservedMemory")
	limits, complete := r.reservedMemory(reserved)
	policy := r.field("memoryManagerPolicy")
	switch {
	case r.gate("MemoryManager") == off:
	case policy.text() == "BestEffort" && r.release >= 32:
		policy.windowsOnly("on Linux, use None or Static")
	case policy.oneOf("None", "Static") != nil, policy.text() != "Static", !known(policy, reserved), !complete:
	case len(limits["memory"]) == 0:
		policy.needs("the Static policy needs memory under reservedMemory, and there is none", "")
	default:
		r.memoryAddsUp(reserved, limits)
	}
}

// reservedMemory judges the list, and returns its amounts by resource.
func (r *run) reservedMemory(list value) (limits map[string][]value, complete bool) {
	type share struct {
		node     int64
		resource string
	}
	limits, complete = map[string][]value{}, true
	seen := map[share]value{}
	for item := range list.items() {
		node, amounts, count := item.key("numaNode"), item.key("limits"), 0
		for resource, amount := range amounts.entries() {
			id := share{node.integer(0), resource}
			if !strings.HasPrefix(resource, "hugepages-") && amount.keyAmong(resource, "resource", "memory", "hugepages-2Mi", "hugepages-1Gi") != nil {
				continue
			}
			if q, ok := amount.quantity(); ok && q.Sign() == 0 {
				amount.report(ruleInvalidField, errtypes.OutOfRange, "must not be 0", "remove the entry")
			}
			if node.state == plain {
				if before, again := seen[id]; again {
					amount.conflicts(before, fmt.Sprintf("NUMA node %d has this resource twice", id.node), "add the amounts up in one item")
				}
				seen[id] = amount
			}
			limits[resource], count = append(limits[resource], amount), count+1
		}
		complete = complete && amounts.state == plain && count == amounts.length()
	}
	return limits, complete
}

// memoryAddsUp compares the memory that the NUMA nodes set aside with what the node does.
func (r *run) memoryAddsUp(reserved value, limits map[string][]value) {
	hard, merge := r.field("evictionHard"), r.field("mergeDefaultEvictionSettings")
	parts := []value{r.field("kubeReserved").entry("memory"), r.field("systemReserved").entry("memory"), hard.entry("memory.available")}
	have, haveAll := sum(limits["memory"]...)
	want, wantAll := sum(parts...)
	if threshold := parts[2].text(); strings.HasSuffix(threshold, "%") {
		r.skip(reserved, "the total of reservedMemory", "it depends on the size of the node's memory")
	}
	if !known(append(parts, reserved, merge)...) || !haveAll || !wantAll {
		return
	}
	if !parts[2].given() && (!hard.given() || hard.length() == 0 && r.Kubeadm || merge.boolean(false)) {
		want.Add(want, big.NewRat(100<<20, 1))
	}
	if have.Cmp(want) != 0 {
		reserved.conflicts(parts[0], fmt.Sprintf("the memory here adds up to %s, but must be %s", formatBytes(have), formatBytes(want)),
			"that is the memory of kubeReserved and systemReserved, plus memory.available of evictionHard, which is 100Mi by default",
		).related = parts
	}
	for item := range reserved.items() {
		for resource, amount := range item.key("limits").entries() {
			if resource != "memory" && amount.given() {
				amount.invalid("the Static policy cannot reserve huge pages, because kubeReserved and systemReserved cannot", "remove the entry")
			}
		}
	}
}

// formatBytes writes a whole number of bytes in the largest binary unit that fits exactly.
func formatBytes(amount *big.Rat) string {
	if !amount.IsInt() || !amount.Num().IsInt64() {
		approximate, _ := amount.Float64()
		return strconv.FormatFloat(approximate, 'g', -1, 64)
	}
	n, unit := amount.Num().Int64(), ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti"} {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, larger
	}
	return strconv.FormatInt(n, 10) + unit
}
