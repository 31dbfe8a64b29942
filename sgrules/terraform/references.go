package terraform

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules/internal/jsondoc"
)

// maxCandidates is the number of groups beyond which a value counts as coming
// from anywhere.
const maxCandidates = 16

// An origin says where the unknown parts of an expression come from. A plan
// gives no expressions, only what they refer to, but a value can be unknown only
// because something that it refers to is.
type origin struct {
	groups   []string // the addresses of groups that have no ID yet
	opaque   bool     // something else that is, or may be, unknown
	others   bool     // something known
	mentions int      // how many of the expression's references lead to groups
}

// only returns the one group that an unknown ID must be that of, or "".
func (o origin) only() string {
	if o.opaque || len(o.groups) != 1 {
		return ""
	}
	return o.groups[0]
}

func (o *origin) add(p origin) {
	o.opaque, o.others = o.opaque || p.opaque, o.others || p.others
	if len(p.groups) > 0 {
		o.mentions++
	}
	for _, g := range p.groups {
		if len(o.groups) == maxCandidates {
			o.opaque = true
		} else if !slices.Contains(o.groups, g) {
			o.groups = append(o.groups, g)
		}
	}
}

// step matches one step of an address, such as worker, this[0] or rules["a.b"].
var step = lazy.Regexp(`([^.\[]+)(\[(?:"(?:[^"\\]|\\.)*"|[^\]"]*)\])?`)

// steps splits an address at its dots, into names and their indexes.
func steps(address string) (names, indexes []string) {
	for _, m := range step().FindAllStringSubmatch(address, 2*limits.MaxDepth) {
		names, indexes = append(names, m[1]), append(indexes, m[2])
	}
	return names, indexes
}

// A module is the configuration of a module.
type module struct {
	resources map[string]declaration // by type and name
	outputs   map[string]jsondoc.Value
	calls     map[string]declaration
}

// A declaration is a resource or a module call.
type declaration struct {
	expressions map[string]jsondoc.Value
	forEach     jsondoc.Value
	module      *module // of a call
}

func readDeclaration(v jsondoc.Value) declaration {
	return declaration{expressions: v.Get("expressions").Members(), forEach: v.Get("for_each_expression")}
}

func readConfiguration(v jsondoc.Value) *module {
	m := &module{resources: map[string]declaration{}, outputs: v.Get("outputs").Members(), calls: map[string]declaration{}}
	for r := range v.Get("resources").Items() {
		m.resources[r.Get("address").String()] = readDeclaration(r)
	}
	for name, call := range v.Get("module_calls").Members() {
		d := readDeclaration(call)
		d.module = readConfiguration(call.Get("module"))
		m.calls[name] = d
	}
	return m
}

// A scope is one instance of a module.
type scope struct {
	address string
	*module
	parent *scope
	call   declaration
}

// child returns nil if the configuration has no such call.
func (s *scope) child(name, index string) *scope {
	call, ok := s.calls[name]
	if !ok {
		return nil
	}
	return &scope{within(s.address, "module."+name+index), call.module, s, call}
}

// references follows what the expressions of a plan refer to.
type references struct {
	root      *scope
	instances map[string][]*resource // by address, with and without the index
	origins   map[memo]origin
	depth     int
}

type memo struct {
	scope      string
	reference  string
	expression jsondoc.Value
}

func newReferences(configuration jsondoc.Value, resources []*resource) *references {
	r := &references{root: &scope{module: readConfiguration(configuration)}, instances: map[string][]*resource{}, origins: map[memo]origin{}}
	for _, res := range resources {
		if _, indexes := steps(res.address); len(indexes) > 0 && res.values.Exists() {
			r.instances[res.address] = append(r.instances[res.address], res)
			if base := strings.TrimSuffix(res.address, indexes[len(indexes)-1]); base != res.address {
				r.instances[base] = append(r.instances[base], res)
			}
		}
	}
	return r
}

// declaration finds a resource in the configuration.
func (r *references) declaration(res *resource) (*scope, declaration, bool) {
	names, indexes := steps(res.address)
	s := r.root
	for ; s != nil && len(names) > 2 && names[0] == "module"; names, indexes = names[2:], indexes[2:] {
		s = s.child(names[1], indexes[1])
	}
	if s == nil {
		return nil, declaration{}, false
	}
	d, ok := s.resources[strings.Join(names, ".")]
	return s, d, ok
}

// omits reports whether the configuration is known not to set an attribute.
func (r *references) omits(res *resource, key string) bool {
	_, d, ok := r.declaration(res)
	_, set := d.expressions[key]
	return ok && !set
}

// sets reports whether the configuration is known to set an attribute.
func (r *references) sets(res *resource, key string) bool {
	_, d, _ := r.declaration(res)
	_, set := d.expressions[key]
	return set
}

// origin traces an attribute of a resource.
func (r *references) origin(res *resource, key string) origin {
	s, d, _ := r.declaration(res)
	expression, ok := d.expressions[key]
	if !ok {
		return origin{opaque: true}
	}
	return r.trace(s, expression, d.forEach)
}

// remember keeps shared variables from being traced twice, and ends cycles.
func (r *references) remember(key memo, work func() origin) origin {
	if o, ok := r.origins[key]; ok {
		return o
	}
	if r.origins[key] = (origin{opaque: true}); r.depth < 2*limits.MaxDepth {
		r.depth++
		r.origins[key] = work()
		r.depth--
	}
	return r.origins[key]
}

func (r *references) trace(s *scope, expression, forEach jsondoc.Value) origin {
	return r.remember(memo{scope: s.address, expression: expression}, func() origin {
		if !expression.IsObject() {
			return origin{opaque: true}
		}
		var o origin
		for _, ref := range referencesOf(expression) {
			if strings.HasPrefix(ref, "each.value") {
				o.add(r.trace(s, forEach, forEach))
			} else {
				o.add(r.remember(memo{scope: s.address, reference: ref}, func() origin { return r.follow(s, ref) }))
			}
		}
		return o
	})
}

// referencesOf leaves out what a plan lists after each reference: those that it is a part of.
func referencesOf(expression jsondoc.Value) (refs []string) {
	previous := ""
	for item := range expression.Get("references").Items() {
		ref := item.String()
		if !strings.HasPrefix(previous, ref+".") && !strings.HasPrefix(previous, ref+"[") {
			refs = append(refs, ref)
		}
		previous = ref
	}
	return refs
}

func (r *references) follow(s *scope, ref string) origin {
	names, indexes := steps(ref)
	if len(names) < 2 {
		return origin{opaque: true}
	}
	switch names[0] {
	case "count", "each", "path", "terraform", "tofu":
		return origin{others: true}
	case "local", "self", "ephemeral":
		return origin{opaque: true} // A plan does not define these.
	case "var":
		expression, ok := s.call.expressions[names[1]]
		if !ok { // It is the root's, or has its default.
			return origin{others: true}
		}
		o := r.trace(s.parent, expression, s.call.forEach)
		o.others = o.others || len(o.groups) == 0
		return o
	case "module":
		if child := s.child(names[1], indexes[1]); child != nil && len(names) > 2 {
			if output, ok := child.outputs[names[2]]; ok {
				return r.trace(child, output.Get("expression"), output.Get("expression"))
			}
		}
		return origin{opaque: true}
	case "data":
		if len(names) < 3 {
			return origin{opaque: true}
		}
		return r.attribute(within(s.address, "data."+names[1]+"."+names[2]+indexes[2]), names[3:])
	}
	return r.attribute(within(s.address, names[0]+"."+names[1]+indexes[1]), names[2:])
}

// attribute traces an attribute of a resource, or all of them if path is empty.
func (r *references) attribute(address string, path []string) origin {
	o := origin{others: len(r.instances[address]) == 0}
	for _, res := range r.instances[address] {
		marks := *res.marks
		if len(path) > 0 && marks.IsObject() {
			marks = marks.Get(path[0])
		}
		switch wantsID := res.isGroup() && (len(path) == 0 || path[0] == "id"); {
		case wantsID && res.unknown("id"):
			o.add(origin{groups: []string{res.address}})
		case !wantsID && countUnknown(marks) > 0:
			o.opaque = true
		default:
			o.others = true
		}
		if o.opaque {
			break
		}
	}
	return o
}
