package terraform

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules"
)

const exclusiveRules = "aws_vpc_security_group_rules_exclusive"

func directions() []sgrules.Direction { return []sgrules.Direction{sgrules.Ingress, sgrules.Egress} }

// owners returns the groups that a resource may be for, and whether it is surely
// for the one returned.
func (j *joiner) owners(res *resource) (groups []*sgrules.Group, sure bool) {
	for _, key := range []string{"security_group_id", "group_id"} {
		if v := res.values.Get(key); v.IsString() && v.String() != "" {
			return []*sgrules.Group{j.groupFor(v.String(), res)}, true
		}
		if res.unknown(key) {
			if g := j.byID[j.refs.origin(res, key).only()]; g != nil {
				return []*sgrules.Group{g}, true
			}
		}
	}
	return j.groups, false
}

// doubt makes every rule of g one that may or may not be there.
func doubt(g *sgrules.Group, why string) {
	g.Unknown = append(g.Unknown, take(g, func(sgrules.Entry) bool { return true }, why)...)
}

// applyExclusive removes the rules that an aws_vpc_security_group_rules_exclusive
// does not list.
func (j *joiner) applyExclusive(res *resource, rules []*resource) {
	groups, sure := j.owners(res)
	if !sure {
		j.doubtAll = "the plan does not say which group " + res.address + " removes rules from"
		return
	}
	g := groups[0]
	for _, d := range directions() {
		listed, unsure, more := j.listedBy(res, d.String()+"_rule_ids", rules)
		why := res.address + " removes the rules that it does not list, and the input does not show whether it lists this one"
		g.Unknown = append(g.Unknown, take(g, func(e sgrules.Entry) bool {
			mayBeListed, isResource := unsure[e.Address]
			return e.Rule.Direction == d && !listed[e.Address] && (mayBeListed || !isResource && more)
		}, why)...)
		g.Rules = slices.DeleteFunc(g.Rules, func(e sgrules.Entry) bool { return e.Rule.Direction == d && !listed[e.Address] })
		if len(listed) == 0 && !more {
			g.Unknown = slices.DeleteFunc(g.Unknown, func(u sgrules.UnknownRule) bool { return u.Rule.Direction == d })
		}
	}
}

// listedBy reads one list of rule IDs. By the addresses of rule resources, listed
// has those that are in it, and unsure says of the others whether they may be.
// more says that it has IDs of no known resource.
func (j *joiner) listedBy(res *resource, key string, rules []*resource) (listed, unsure map[string]bool, more bool) {
	ids, open := map[string]bool{}, 0
	for item := range res.items(key) {
		if item.marks != nil && item.marks.IsTrue() {
			open++
		} else {
			ids[item.values.String()] = true
		}
	}
	listed, unsure = map[string]bool{}, map[string]bool{}
	var named []string // new rules that the list's expression refers to
	for _, rule := range rules {
		switch id := rule.values.Get("security_group_rule_id").String(); {
		case rule.unknown("security_group_rule_id") || rule.unknown("id"):
			if unsure[rule.address] = open > 0 || res.unknown(key); j.refs.names(res, key, rule) {
				named = append(named, rule.address)
			}
		case id == "" && rule.kind == legacyRule: // It stands for several rules.
		case ids[id] || ids[rule.values.Get("id").String()]:
			listed[rule.address] = true
			delete(ids, id)
			delete(ids, rule.values.Get("id").String())
		default:
			unsure[rule.address] = res.unknown(key) || open > 0
		}
	}
	if open == 0 || open != len(named) {
		return listed, unsure, len(ids) > 0 || open > 0 || res.unknown(key)
	}
	for address := range unsure {
		unsure[address] = false
	}
	for _, address := range named {
		listed[address] = true
	}
	return listed, unsure, len(ids) > 0
}

// names reports whether an attribute's expression refers to a resource of its own module.
func (r *references) names(res *resource, key string, other *resource) bool {
	s, d, _ := r.declaration(res)
	expression, ok := d.expressions[key]
	return ok && expression.IsObject() && slices.ContainsFunc(referencesOf(expression), func(ref string) bool {
		names, indexes := steps(ref)
		return len(names) >= 2 && slices.Contains(r.instances[within(s.address, names[0]+"."+names[1]+indexes[1])], other)
	})
}

// effect says whether a resource that is not read may add rules, and whether it
// may remove some.
func (r *resource) effect() (adds, removes bool) {
	mentions := func(key string) bool {
		v := r.values.Get(key)
		return v.IsString() && strings.Contains(v.String(), "AWS::EC2::SecurityGroup")
	}
	switch {
	case r.data || !r.values.IsObject() || r.isGroup() || r.isRule() || r.kind == exclusiveRules || strings.HasSuffix(r.kind, "_association"):
		return false, false
	case strings.HasPrefix(r.kind, "aws_cloudformation_stack"), r.kind == "aws_cloudcontrolapi_resource":
		return mentions("template_body") || mentions("type_name"), false
	case strings.HasPrefix(r.kind, "awscc_ec2_security_group_"):
		return true, false
	}
	other := slices.ContainsFunc([]string{"aws_security_group", "aws_vpc_security_group", "aws_default_security_group", "aws_ec2_security_group"},
		func(prefix string) bool { return strings.HasPrefix(r.kind, prefix) })
	return other, other
}

// applyOther leaves unknown what a resource that is not read may change.
func (j *joiner) applyOther(res *resource) {
	adds, removes := res.effect()
	if !adds {
		return
	}
	why := res.address + " may change the rules, and is of a type that is not read"
	groups, sure := j.owners(res)
	if !sure {
		if j.orphans = append(j.orphans, anything(why, res.at.Position())...); removes {
			j.doubtAll = why
		}
		return
	}
	if removes {
		doubt(groups[0], why)
	}
	groups[0].Unknown = append(groups[0].Unknown, anything(why, res.at.Position())...)
}
