package terraform

import (
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/internal/gate"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/jsondoc"
	"github.com/clustercfg/clustercfg/source"
)

// Parse reads the output of "terraform show -json", of a plan or of the state,
// or a state file of version 4. For a plan it returns the groups as they will
// be after apply. Any other JSON fails with WrongKind.
func Parse(data []byte) (sgrules.Groups, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, positions
// name it.
func Read(r io.Reader) (sgrules.Groups, error) { return gate.Read(r, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (sgrules.Groups, error) {
	doc, err := jsondoc.Parse(text)
	if err != nil {
		return nil, err
	}
	root := doc.Root()
	var r reader
	switch {
	case root.Has("resource_changes") || root.Has("planned_values"):
		r.readPlan(root)
	case root.Has("format_version") && root.Has("values"):
		r.readModule(root.Get("values").Need("root_module"))
	case root.Has("version") && root.Has("resources"), root.Has("version") && root.Has("terraform_version"):
		r.readStateFile(root)
	case root.Has("format_version") && len(root.Members()) == 1:
		root.Fail(errtypes.Empty, "", "the state is empty")
	default:
		root.Fail(errtypes.WrongKind, "", "this is neither a Terraform plan nor a state")
	}
	if root.Has("format_version") {
		if v := root.Get("format_version"); !strings.HasPrefix(v.String(), "1.") && !strings.HasPrefix(v.String(), "0.") {
			v.Fail(errtypes.UnsupportedVersion, "", "format %s is newer than 1.x", phrase.Quote(v.String()))
		}
	}
	groups := r.join()
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return groups, nil
}

// A resource is one instance of a resource.
type resource struct {
	address, kind string
	data          bool
	at            jsondoc.Value
	attributes
	// before is what a plan changes. It is nil in a state.
	before *attributes
	// forgotten says that the plan drops it from the state, and leaves it in AWS.
	forgotten bool
}

// old returns the resource as it is before a plan, or nil if there is none.
func (r *resource) old() *resource {
	if r.before == nil || !r.before.values.Exists() {
		return nil
	}
	return &resource{address: r.address, kind: r.kind, at: r.at, attributes: *r.before}
}

// attributes is an object's values, with the marks of those that a plan leaves
// unknown.
type attributes struct {
	values jsondoc.Value
	marks  *jsondoc.Value
}

// unknown reports whether a whole attribute is known only after apply.
func (a attributes) unknown(key string) bool {
	return a.marks != nil && (a.marks.IsTrue() || a.marks.IsObject() && a.marks.Get(key).IsTrue())
}

// items yields the elements of a list, each with its marks.
func (a attributes) items(key string) iter.Seq[attributes] {
	return func(yield func(attributes) bool) {
		var marks []jsondoc.Value
		if a.marks != nil && a.marks.IsObject() && a.marks.Get(key).IsArray() {
			marks = slices.Collect(a.marks.Get(key).Items())
		}
		for v := range a.values.Get(key).Items() {
			item := attributes{values: v}
			if len(marks) > 0 {
				item.marks, marks = &marks[0], marks[1:]
			}
			if !yield(item) {
				return
			}
		}
	}
}

// countUnknown returns the number of unknown values under a mark.
func countUnknown(mark jsondoc.Value) int {
	n := 0
	switch {
	case mark.IsTrue():
		n = 1
	case mark.IsArray():
		for item := range mark.Items() {
			n += countUnknown(item)
		}
	case mark.IsObject():
		for _, member := range mark.Members() {
			n += countUnknown(member)
		}
	}
	return n
}

type reader struct {
	resources []*resource
	refs      *references    // nil in a state
	partial   *jsondoc.Value // the sign that a plan leaves resources out
	strange   *strangeAction
}

// A strangeAction is one that may change rules in a way that is not known.
type strangeAction struct {
	why string
	at  jsondoc.Value
}

func (r *reader) readPlan(root jsondoc.Value) {
	for item := range root.Get("resource_changes").Items() {
		if item.Get("deposed").Exists() {
			continue
		}
		change := item.Need("change")
		marks := change.Get("after_unknown")
		res := &resource{
			address: item.Need("address").String(),
			kind:    item.Need("type").String(), data: item.Get("mode").String() == "data", at: item,
			attributes: attributes{change.Get("after"), &marks}, before: &attributes{values: change.Get("before")},
		}
		r.resources = append(r.resources, res)
		r.readActions(res, change)
	}
	for item := range root.Get("action_invocations").Items() {
		if strings.Contains(item.Get("type").String(), "security_group") {
			r.strange = &strangeAction{"the plan invokes " + item.Get("address").String() + ", which may change the rules", item}
		}
	}
	r.refs = newReferences(root.Get("configuration").Get("root_module"), r.resources)
	if v := root.Get("errored"); v.Bool() {
		r.partial = &v
	} else if v := root.Get("complete"); v.Exists() && !v.Bool() {
		r.partial = &v
	}
}

// readActions takes account of the actions whose outcome is not the change's "after".
func (r *reader) readActions(res *resource, change jsondoc.Value) {
	for action := range change.Get("actions").Items() {
		switch action.String() {
		case "no-op", "create", "read", "update", "delete":
		case "forget":
			none := change.Get("no marks")
			stays := *res
			stays.attributes, stays.forgotten = attributes{res.before.values, &none}, true
			if !res.values.Exists() {
				*res = stays
			} else if res.isRule() { // It is replaced, and the old one is kept too.
				r.resources = append(r.resources, &stays)
			}
		default:
			if res.isGroup() || res.isRule() || res.kind == exclusiveRules {
				r.strange = &strangeAction{"the action " + phrase.Quote(action.String()) + " on " + res.address + " is not known", action}
			}
		}
	}
}

func (r *reader) readModule(module jsondoc.Value) {
	for item := range module.Get("resources").Items() {
		if !item.Get("deposed_key").Exists() {
			r.resources = append(r.resources, &resource{
				address: item.Need("address").String(), kind: item.Need("type").String(),
				data: item.Get("mode").String() == "data", at: item, attributes: attributes{values: item.Get("values")},
			})
		}
	}
	for child := range module.Get("child_modules").Items() {
		r.readModule(child)
	}
}

func (r *reader) readStateFile(root jsondoc.Value) {
	if v := root.Get("version"); v.Int(0) != 4 {
		v.Fail(errtypes.UnsupportedVersion, "give the output of terraform show -json", "only version 4 of the state file can be read")
		return
	}
	for item := range root.Get("resources").Items() {
		kind, data := item.Need("type").String(), item.Get("mode").String() == "data"
		base := within(item.Get("module").String(), kind+"."+item.Need("name").String())
		for instance := range item.Get("instances").Items() {
			if !instance.Get("deposed").Exists() {
				r.resources = append(r.resources, &resource{
					address: base + indexSuffix(instance.Get("index_key")), kind: kind, data: data,
					at: instance, attributes: attributes{values: instance.Get("attributes")},
				})
			}
		}
	}
}

func indexSuffix(key jsondoc.Value) string {
	switch {
	case key.IsString():
		return "[" + strconv.Quote(key.String()) + "]"
	case key.Exists():
		return "[" + key.Scalar() + "]"
	}
	return ""
}

// within returns the address of something in a module.
func within(module, name string) string {
	if module == "" {
		return name
	}
	return module + "." + name
}
