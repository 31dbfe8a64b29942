package kind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

var rulePatchFails = rules.Add(errtypes.RuleInfo{
	Rule: "kind/failing-patch", Reason: errtypes.NotFound, Whole: true,
	Summary: "An operation of a JSON patch fails on the document that kind writes, so kind stops.",
	Bad:     jsonExample("{op: add, path: /apiServer/extraArgs/v, value: '2'}"),
	Good:    jsonExample("{op: add, path: /apiServer/extraArgs/-, value: {name: v, value: '2'}}"),
})

func jsonExample(operation string) errtypes.Example {
	return example("v1.36.1", "kubeadmConfigPatchesJSON6902:", "- group: kubeadm.k8s.io", "  version: v1beta4", "  kind: ClusterConfiguration",
		"  patch: |", "    - "+operation)
}

// applyJSON applies the operations of an RFC 6902 patch. It goes on after one that
// fails, as if the document were open, so that the others are checked too.
func (c *checker) applyJSON(operations yamltree.Place, doc *derived.Value) {
	for _, operation := range operations.Items() {
		n := operation.Node()
		if placeholder.In(n.Text() + n.Get("op").Text() + n.Get("path").Text() + n.Get("from").Text()) {
			c.Skip(operation.Position(), "an operation of a JSON patch", placeholder.Why)
			c.Open = true
		} else if f := applyOperation(operation, doc); f != nil {
			c.Error(rulePatchFails, f)
			c.Open = true
		}
	}
}

func applyOperation(operation yamltree.Place, doc *derived.Value) *errtypes.Finding {
	op, value := operation.Node().Get("op").Text(), derived.Copy(operation.Key("value"))
	switch op {
	case "add", "replace", "test":
		if value == nil {
			value = derived.Own(yamltree.Null())
		}
		value.Because(operation.Key("value"))
	case "move", "copy":
		from, f := locate(doc, operation.Key("from"), true)
		if f != nil {
			return f
		}
		if value = from.get().Clone(); op == "move" {
			from.put(nil, true)
		}
		value.Quiet = false
		value.Because(operation.Key("path"))
	case "remove":
		value = nil
	default:
		return operation.Key("op").Breaks(rulePatchFails, "must be one of add, remove, replace, move, copy, test", "")
	}
	overwrites := op == "replace" || op == "remove"
	target, f := locate(doc, operation.Key("path"), overwrites)
	switch {
	case f != nil:
		return f
	case op != "test":
		target.put(value, overwrites)
		target.holder.Because(operation.Key("path"))
	case !target.get().Node().Equal(value.Node()) && !placeholder.In(string(target.get().Node().JSON())+value.Text()):
		return operation.Key("value").Breaks(rulePatchFails, "the test fails, so kind stops", "")
	}
	return nil
}

// A slot is a field of a mapping, or a position in a list.
type slot struct {
	holder *derived.Value
	key    string
	index  int
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// locate follows the JSON pointer at a place. Only its last step may lead to nothing,
// and not even that if it must exist.
func locate(doc *derived.Value, pointer yamltree.Place, mustExist bool) (slot, *errtypes.Finding) {
	fail := func(message, hint string) (slot, *errtypes.Finding) {
		return slot{}, pointer.Breaks(rulePatchFails, "kind stops, because "+message, hint)
	}
	steps := strings.Split(pointer.Node().Text(), "/")
	if len(steps) < 2 {
		return fail("the path does not start with /", "")
	}
	s, name := slot{holder: doc}, "the document"
	for i, step := range steps[1:] {
		if i > 0 {
			s = slot{holder: s.get()}
		}
		s.key = unescapeStep.Replace(step)
		switch size := len(s.holder.Items()); {
		case s.holder.Kind() == yamltree.KindSequence:
			index, err := strconv.Atoi(step)
			last := i == len(steps)-2 && !mustExist
			switch {
			case step == "-":
				index = size
			case err != nil:
				return fail(name+" is a list in the document that it writes", "end the path in /- to add an item")
			case index < 0 && last:
				index += size + 1
			case index < 0:
				index += size
			}
			if s.index = index; index < 0 || index > size {
				return fail(name+" has only "+strconv.Itoa(size)+" items", "")
			}
		case s.holder.Kind() != yamltree.KindMapping:
			return fail(name+" is not set to a mapping or a list in the document that it writes", "add it whole, or use a merge patch")
		}
		name = derived.QuoteName(s.key)
	}
	if mustExist && s.get() == nil {
		return fail("the document that it writes has no "+name, "")
	}
	return s, nil
}

func (s slot) get() *derived.Value {
	if items := s.holder.Items(); s.index < len(items) {
		return items[s.index]
	}
	return s.holder.Get(s.key)
}

// put writes a value, or removes what is there if the value is nil. In a list, it
// inserts the value unless it overwrites.
func (s slot) put(value *derived.Value, overwrites bool) {
	switch items := s.holder.Items(); {
	case s.holder.Kind() == yamltree.KindMapping:
		s.holder.Set(s.key, value)
	case value == nil:
		s.holder.SetItems(slices.Delete(items, s.index, s.index+1))
	case overwrites:
		items[s.index] = value
	default:
		s.holder.SetItems(slices.Insert(items, s.index, value))
	}
}
