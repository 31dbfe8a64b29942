package terraform

import (
	"cmp"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/awsrule"
	"github.com/clustercfg/clustercfg/sgrules/internal/jsondoc"
)

// maxShared bounds the copies of rules that could be in any group.
const maxShared = 1 << 18

func (r *resource) isGroup() bool {
	return !r.data && (r.kind == "aws_security_group" || r.kind == "aws_default_security_group")
}

func (r *resource) isRule() bool {
	return !r.data && (r.kind == legacyRule || r.kind == ingressRule || r.kind == egressRule)
}

// A joiner puts rules into their groups.
type joiner struct {
	refs    *references
	groups  []*sgrules.Group
	byID    map[string]*sgrules.Group
	orphans []sgrules.UnknownRule // could be in any group
	managed map[placed]bool       // held by rule resources before a plan
	revoked map[placed]bool       // taken out of inline blocks by the plan
	// doubtAll says why any rule of any group may be removed, if that is so.
	doubtAll string
}

func (r *reader) join() sgrules.Groups {
	j := joiner{refs: r.refs, byID: map[string]*sgrules.Group{}, managed: r.standaloneBefore(), revoked: map[placed]bool{}}
	for _, res := range r.resources {
		if res.isGroup() && res.values.Exists() {
			j.addGroup(res)
		}
	}
	var rules []*resource
	for _, res := range r.resources {
		if res.isRule() && res.values.Exists() {
			j.addRule(res)
			rules = append(rules, res)
		}
	}
	for _, res := range r.resources {
		if res.kind == exclusiveRules && !res.data && res.values.Exists() && !res.forgotten {
			j.applyExclusive(res, rules)
		}
	}
	for _, res := range r.resources {
		j.applyOther(res)
	}
	if r.strange != nil {
		j.doubtAll = r.strange.why
		j.orphans = append(j.orphans, anything(j.doubtAll, r.strange.at.Position())...)
	}
	if len(j.orphans)*len(j.groups) > maxShared {
		j.orphans = anything("the plan does not say which groups many rules belong to", j.orphans[0].Position)
	}
	if r.partial != nil {
		j.orphans = append(j.orphans, anything("the plan is not complete", r.partial.Position())...)
	}
	var groups sgrules.Groups
	for _, g := range j.groups {
		if j.doubtAll != "" {
			doubt(g, j.doubtAll)
		}
		g.Unknown = append(g.Unknown, j.orphans...)
		groups = append(groups, g.Normalized())
	}
	return groups
}

func anything(why string, position errtypes.Position, only ...sgrules.Direction) []sgrules.UnknownRule {
	if only == nil {
		only = directions()
	}
	var rules []sgrules.UnknownRule
	for _, d := range only {
		rules = append(rules, sgrules.UnknownRule{Rule: sgrules.Rule{Direction: d, Traffic: sgrules.AllTraffic()}, Why: why, Position: position})
	}
	return rules
}

// A placed rule is one of a particular group. Its peer is never SelfPeer.
type placed struct {
	group string
	rule  sgrules.Rule
}

func place(group string, r sgrules.Rule) placed {
	if id, ok := r.Peer.Group(group); ok {
		r.Peer = sgrules.GroupPeer(id)
	}
	return placed{group, r}
}

// standaloneBefore returns the rules that rule resources held before a plan. A
// refreshed group lists them as if they were its own, even those that the plan
// is about to delete.
func (r *reader) standaloneBefore() map[placed]bool {
	managed := map[placed]bool{}
	for _, res := range r.resources {
		if old := res.old(); old != nil && res.isRule() {
			for _, e := range standaloneRules(old, nil).Rules {
				managed[place(old.values.Get("security_group_id").String(), e.Rule)] = true
			}
		}
	}
	return managed
}

func (j *joiner) addGroup(res *resource) {
	id := res.address
	if !res.unknown("id") {
		id = cmp.Or(res.values.Get("id").String(), id)
	}
	g := j.byID[id]
	if g == nil {
		g = j.newGroup(id, res.at)
		g.Name, g.Address = res.values.Get("name").String(), res.address
		g.Tags = tagsOf(res)
	}
	for _, d := range directions() {
		inline := inlineRules(res, d, j.refs)
		j.noteRevoked(res, id, d, inline.Rules)
		disputed := take(&inline, func(e sgrules.Entry) bool { return j.managed[place(id, e.Rule)] }, "both an inline block and a rule resource manage it")
		if j.refs != nil && j.refs.sets(res, d.String()) {
			inline.Unknown = append(inline.Unknown, disputed...)
		}
		merge(g, inline)
	}
}

// noteRevoked records the rules that a plan takes from a group's inline blocks.
// Applying it revokes them, even those that a rule resource holds.
func (j *joiner) noteRevoked(res *resource, id string, d sgrules.Direction, after []sgrules.Entry) {
	old := res.old()
	if old == nil || res.unknown(d.String()) {
		return
	}
	for _, e := range inlineRules(old, d, nil).Rules {
		j.revoked[place(id, e.Rule)] = true
	}
	for _, e := range after {
		delete(j.revoked, place(id, e.Rule))
	}
}

// take removes some rules from g, and returns them as unknown ones.
func take(g *sgrules.Group, match func(sgrules.Entry) bool, why string) (taken []sgrules.UnknownRule) {
	g.Rules = slices.DeleteFunc(g.Rules, func(e sgrules.Entry) bool {
		if !match(e) {
			return false
		}
		taken = append(taken, sgrules.UnknownRule{Rule: e.Rule, Why: why, Position: e.Position})
		return true
	})
	return taken
}

func (j *joiner) newGroup(id string, at jsondoc.Value) *sgrules.Group {
	g := &sgrules.Group{ID: id, Position: at.Position()}
	j.groups, j.byID[id] = append(j.groups, g), g
	return g
}

// groupFor returns the group with an ID that a resource refers to.
func (j *joiner) groupFor(id string, res *resource) *sgrules.Group {
	if j.byID[id] == nil {
		g := j.newGroup(id, res.at)
		g.Unknown = anything(id+" is managed elsewhere, and may have more rules", g.Position)
	}
	return j.byID[id]
}

func tagsOf(res *resource) map[string]string {
	var tags map[string]string
	for _, attribute := range []string{"tags", "tags_all"} {
		for key, value := range res.values.Get(attribute).Members() {
			if tags == nil {
				tags = map[string]string{}
			}
			tags[key] = value.String()
		}
	}
	return tags
}

func merge(g *sgrules.Group, more sgrules.Group) {
	g.Rules = append(g.Rules, more.Rules...)
	g.Unknown = append(g.Unknown, more.Unknown...)
	g.Warnings = append(g.Warnings, more.Warnings...)
}

func (j *joiner) addRule(res *resource) {
	const key = "security_group_id"
	rules := standaloneRules(res, j.refs)
	if !res.unknown(key) {
		id := awsrule.ID(res.values.Get(key))
		rules.Unknown = append(rules.Unknown, take(&rules, func(e sgrules.Entry) bool { return j.managed[place(id, e.Rule)] && j.revoked[place(id, e.Rule)] },
			"the group's inline blocks will revoke "+res.address)...)
		merge(j.groupFor(id, res), rules)
		return
	}
	owner := j.refs.origin(res, key)
	if g := j.byID[owner.only()]; g != nil {
		merge(g, rules)
		return
	}
	doubt(&rules, "the plan does not say which group "+res.address+" belongs to")
	if owner.opaque || len(owner.groups) == 0 {
		j.orphans = append(j.orphans, rules.Unknown...)
		return
	}
	for _, address := range owner.groups {
		if g := j.byID[address]; g != nil {
			g.Unknown = append(g.Unknown, rules.Unknown...)
		}
	}
}
