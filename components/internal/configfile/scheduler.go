package configfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// schedulerPlugins are the scheduler's own. Other builds of it add more.
var schedulerPlugins = strings.Fields(`DefaultBinder DefaultPreemption DynamicResources ImageLocality InterPodAffinity NodeAffinity NodeName
	NodePorts NodeResourcesBalancedAllocation NodeResourcesFit NodeUnschedulable NodeVolumeLimits PodTopologySpread PrioritySort
	SchedulingGates TaintToleration VolumeBinding VolumeRestrictions VolumeZone`)

// removedPlugins gives the first release that refuses each.
var removedPlugins = map[string]cluster.Release{
	"NodeLabel": 23, "NodePreferAvoidPods": 23, "NodeResourcesLeastAllocated": 23, "NodeResourcesMostAllocated": 23,
	"RequestedToCapacityRatio": 23, "ServiceAffinity": 23, "SelectorSpread": 29,
	"AzureDiskLimits": 31, "CinderLimits": 31, "EBSLimits": 31, "GCEPDLimits": 31,
}

// scheduler follows pkg/scheduler/apis/config/validation of Kubernetes.
func (r *run) scheduler() {
	r.field("parallelism").atLeast(1)
	r.field("percentageOfNodesToScore").between(0, 100)
	r.field("clientConnection.burst").atLeast(0)
	first, longest := r.field("podInitialBackoffSeconds"), r.field("podMaxBackoffSeconds")
	if first.atLeast(1); known(first, longest) && longest.integer(10) < first.integer(1) {
		longest.conflicts(first, fmt.Sprintf("podMaxBackoffSeconds (%s) must be at least podInitialBackoffSeconds (%s)",
			longest.shown(fmt.Sprint(longest.integer(10))), first.shown(fmt.Sprint(first.integer(1)))), "")
	}
	r.leaderElection()
	profiles, names := r.field("profiles"), distinct{}
	for profile := range profiles.items() {
		name := profile.key("schedulerName")
		if names.add(name); profiles.length() > 1 || name.given() {
			name.required("give each profile its own name")
		}
		profile.key("percentageOfNodesToScore").between(0, 100)
		r.plugins(profile)
	}
	r.extenders()
}

// leaderElection judges only a scheduler whose flags leave that to the file.
func (r *run) leaderElection() {
	election := r.field("leaderElection")
	for _, flag := range r.Flags {
		if strings.HasPrefix(flag.Flag(), "leader-elect") && (flag.Flag() != "leader-elect" || flag.Text() != "true") {
			return
		}
	}
	if elect := election.key("leaderElect"); !known(elect) || !elect.boolean(true) {
		return
	}
	lease, renew := election.key("leaseDuration"), election.key("renewDeadline")
	for _, v := range []value{lease, renew, election.key("retryPeriod")} {
		v.notNegative()
	}
	leased, renewed := cmp.Or(lease.duration(), 15*time.Second), cmp.Or(renew.duration(), 10*time.Second)
	if known(lease, renew) && leased > 0 && leased <= renewed {
		lease.conflicts(renew, fmt.Sprintf("leaseDuration (%s) must be longer than renewDeadline (%s)", lease.shown(leased.String()), renew.shown(renewed.String())), "")
	}
	if r.release >= 28 {
		election.key("resourceLock").oneOf("leases")
	}
}

func (r *run) plugins(profile value) {
	plugins := profile.key("plugins")
	for point := range plugins.node.Fields() {
		seen := distinct{}
		for plugin := range plugins.key(point).key("enabled").items() {
			name := plugin.key("name").required("write the plugin's name")
			seen.add(name)
			meant := phrase.Closest(name.text(), schedulerPlugins)
			switch removed := removedPlugins[name.text()]; {
			case !name.given(), name.text() == meant, r.release < removed:
			case removed != 0:
				name.invalid(fmt.Sprintf("the plugin was removed in %s", removed), "remove it")
			case strings.EqualFold(name.text(), meant):
				name.among(schedulerPlugins...)
			case meant != "":
				name.invalid("the scheduler does not start with this plugin, unless your build adds it", "did you mean "+meant+"?").warn()
			case !slices.Contains(schedulerPlugins, name.text()):
				r.skip(name, "the name of a plugin", "another build of the scheduler may have it")
			}
		}
	}
	configured := distinct{}
	for config := range profile.key("pluginConfig").items() {
		configured.add(config.key("name"))
		if shape := r.argsShape(config.place, r.release); shape != nil {
			args := config.key("args")
			r.pluginValues(config.key("name").text(), config.inner(args.place, args.node, shape))
		}
	}
}

func (r *run) extenders() {
	var binder value
	resources := distinct{}
	for extender := range r.field("extenders").items() {
		if weight := extender.key("weight"); extender.key("prioritizeVerb").filled() {
			weight.required("prioritizeVerb needs a weight of 1 or more").atLeast(1)
		}
		if bind := extender.key("bindVerb"); bind.text() != "" && binder.given() {
			bind.conflicts(binder, "only one extender may bind, and "+binder.name()+" is set too", "")
		} else if bind.text() != "" {
			binder = bind
		}
		for resource := range extender.key("managedResources").items() {
			name := resource.key("name").required("")
			if resources.add(name); name.judge(kubevalue.LabelKey) == nil && name.text() != "" &&
				(!strings.Contains(name.text(), "/") || strings.Contains(name.text(), "kubernetes.io/")) {
				name.invalid("the value is not the name of an extended resource", "write one such as example.com/gpu")
			}
		}
	}
}
