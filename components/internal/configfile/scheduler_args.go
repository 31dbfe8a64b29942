package configfile

import (
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// argsShape returns the shape of the args in an item of pluginConfig, or nil if release m
// does not decode them.
func (c *check) argsShape(config yamltree.Place, m cluster.Release) *schema.Shape {
	root := c.versionOf(c.root.Node()) + "/" + config.Key("name").Node().Text() + "Args"
	if c.argsShapes == nil {
		c.argsShapes = map[string]*schema.Shape{}
	}
	if c.argsShapes[root] == nil {
		c.argsShapes[root] = c.facts().root(root, c.Release)
	}
	if shape := c.argsShapes[root]; shape != nil && shape.Life.Has(m) {
		return shape
	}
	return nil
}

// pluginArgs checks the names and types in the args of the scheduler's own plugins.
func (c *check) pluginArgs() {
	for _, profile := range c.root.Key("profiles").Items() {
		for _, config := range profile.Key("pluginConfig").Items() {
			if shape := c.argsShape(config, c.Release); shape != nil {
				c.fields(config.Key("args"), shape)
			}
		}
	}
}

// pluginValues follows validation_pluginargs.go of Kubernetes.
func (r *run) pluginValues(plugin string, args value) {
	switch plugin {
	case "DefaultPreemption":
		share, count := args.key("minCandidateNodesPercentage"), args.key("minCandidateNodesAbsolute")
		share.between(0, 100)
		if count.atLeast(0); share.integer(1) == 0 && count.integer(1) == 0 {
			count.conflicts(share, "minCandidateNodesAbsolute and minCandidateNodesPercentage cannot both be 0", "")
		}
	case "InterPodAffinity":
		args.key("hardPodAffinityWeight").between(0, 100)
	case "VolumeBinding":
		args.key("bindTimeoutSeconds").atLeast(0)
	case "NodeResourcesBalancedAllocation":
		seen := distinct{}
		for resource := range args.key("resources").items() {
			seen.add(resource.key("name"))
			resource.key("weight").between(0, 1)
		}
	case "NodeResourcesFit":
		r.resourcesFit(args)
	case "PodTopologySpread":
		topologySpread(args)
	}
}

func (r *run) resourcesFit(args value) {
	for resource := range args.key("ignoredResources").items() {
		resource.judgeEvenEmpty(kubevalue.LabelKey)
	}
	for group := range args.key("ignoredResourceGroups").items() {
		if group.judgeEvenEmpty(kubevalue.LabelKey) == nil && strings.Contains(group.text(), "/") {
			group.invalid(`a group's name may not hold "/"`, "list a single resource under ignoredResources")
		}
	}
	strategy := args.key("scoringStrategy")
	if !strategy.given() {
		return
	}
	kind := strategy.key("type")
	kind.mustBe("LeastAllocated", "MostAllocated", "RequestedToCapacityRatio")
	for resource := range strategy.key("resources").items() {
		resource.key("weight").between(0, 100)
	}
	points := strategy.key("requestedToCapacityRatio").key("shape")
	if kind.text() == "RequestedToCapacityRatio" {
		points.required("list points of utilization and score")
	}
	var before value
	for point := range points.items() {
		used := point.key("utilization")
		point.key("score").between(0, 10)
		if used.between(0, 100) == nil && before.given() && used.given() && used.integer(0) <= before.integer(0) {
			used.conflicts(before, "utilization must rise from each point to the next", "")
		}
		before = used
	}
}

func topologySpread(args value) {
	kind, constraints := args.key("defaultingType"), args.key("defaultConstraints")
	if kind.oneOf("System", "List"); constraints.length() > 0 && (kind.empty() || kind.text() == "System") {
		constraints.needs(`it needs "defaultingType: List"`, "add that beside it")
	}
	seen := map[string]distinct{"DoNotSchedule": {}, "ScheduleAnyway": {}}
	for constraint := range constraints.items() {
		key, action := constraint.key("topologyKey").required("write the key of a node label"), constraint.key("whenUnsatisfiable")
		constraint.key("maxSkew").required("write 1 or more").atLeast(1)
		key.judge(kubevalue.LabelKey)
		if action.mustBe("DoNotSchedule", "ScheduleAnyway"); seen[action.text()] != nil {
			seen[action.text()].add(key)
		}
		if selector := constraint.key("labelSelector"); selector.given() {
			selector.invalid("a default constraint takes its selector from each pod", "remove it")
		}
	}
}
