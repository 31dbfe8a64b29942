package kubeadmcfg

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// fields checks each field of a document by itself: its name, type and value.
func (c *checker) fields(d document) {
	c.apiVersion, c.root = d.apiVersion, schema[d.kind]
	c.value(d.Place, c.root)
}

func (c *checker) value(at yamltree.Place, s *shape) {
	n := at.Node()
	switch {
	case s == nil || n == nil || c.full():
	case n.Kind() == yamltree.KindNull:
		if s.noNull {
			c.add(at.Finding(errtypes.WrongType, "must be "+s.kind.String()+", but is null", "give a value, or remove the key"))
		}
	case s == extraArgs || s == extraArgs.inV1beta3:
		c.args(argList{at, c.apiVersion == v1beta3}, s)
	case n.Kind() != s.kind:
		c.add(wrongType(at, s))
	case s.kind == yamltree.KindMapping:
		c.mapping(at, s)
	case s.kind == yamltree.KindSequence:
		c.list(at, s)
	case s.bits > 0 && !fits(n.Text(), s.bits):
		c.add(at.Finding(errtypes.WrongType, fmt.Sprintf("must be a whole number of at most %d bits", s.bits), ""))
	case s.rule != nil && (n.Text() != "" || s.noDefault):
		c.addAt(at, s.rule(n.Text()))
	}
}

func fits(number string, bits int) bool {
	_, err := strconv.ParseInt(number, 10, bits)
	return err == nil
}

func wrongType(at yamltree.Place, s *shape) *errtypes.Finding {
	f := findingIn(at.Expect(s.kind))
	switch n := at.Node(); {
	case n.Kind() == yamltree.KindString && s.kind == yamltree.KindSequence:
		f.Hint = `put each item on a line of its own, after "- "`
	case s.kind == yamltree.KindBool:
		f.Hint = "write true or false, without quotes"
	case s.kind == yamltree.KindNumber && fits(n.Text(), 64):
		f.Hint = "remove the quotes"
	case s.rule != nil && n.Len() == 0:
		if fault := s.rule(n.Text()); fault != nil && fault.Hint != "" {
			f.Hint = fault.Hint // Quotes alone would not help.
		}
	}
	return f
}

func (c *checker) list(at yamltree.Place, s *shape) {
	for _, item := range at.Items() {
		if item.Node().Kind() == yamltree.KindNull && s.elem.noDefault {
			c.add(item.Finding(errtypes.Required, "the item is empty", "remove it"))
		}
		c.value(item, s.elem)
	}
}

func (c *checker) mapping(at yamltree.Place, s *shape) {
	for key := range at.Node().Fields() {
		if c.full() {
			return
		}
		field, known := s.field(key, c.apiVersion)
		if !known {
			c.add(c.unknown(at.Key(key), s, key))
			continue
		}
		if field != nil && c.target != 0 && c.target < field.added {
			c.add(unknownField(at.Key(key), lifetime{added: field.added}.lackedBy(c.target, "it")))
		}
		c.value(at.Key(key), field)
	}
}

// unknown explains a key that the object s does not have.
func (c *checker) unknown(at yamltree.Place, s *shape, key string) *errtypes.Finding {
	if field := s.fields[key]; field != nil {
		return unknownField(at, "it is only in "+strings.Join(field.only, " and "))
	}
	if meant := s.meant(key); meant != "" {
		return unknownField(at, "did you mean "+meant+"?")
	}
	if hint := c.elsewhere(key); hint != "" {
		return unknownField(at, hint)
	}
	if c.foreignKeys {
		return nil
	}
	if c.target > newestRelease {
		return warning(unknownField(at, fmt.Sprintf("it may have come after %s", newestRelease)))
	}
	return unknownField(at, `"kubeadm init" ignores it, and "kubeadm config validate" refuses it`)
}

// elsewhere says where a key belongs that is indented wrongly, or is in the
// wrong document.
func (c *checker) elsewhere(key string) string {
	if c.root == nil {
		return ""
	}
	if _, ok := c.root.fields[key]; ok {
		return "it belongs at the top of the document"
	}
	if homes := c.root.homesOf(key); len(homes) > 0 {
		return "it belongs under " + strings.Join(homes, " or ")
	}
	for _, kind := range []Kind{ClusterConfiguration, InitConfiguration, JoinConfiguration, KubeletConfiguration, KubeProxyConfiguration} {
		if _, ok := schema[kind].fields[key]; ok {
			return "it belongs in the " + string(kind)
		}
	}
	return ""
}

func (c *checker) args(args argList, s *shape) {
	if f := args.formFault(); f != nil {
		c.add(f)
		return
	}
	if args.mapping {
		c.mapping(args.Place, s)
	} else {
		c.list(args.Place, s)
	}
	previous := map[string]string{}
	for _, a := range args.all() {
		if args.mapping || a.whole.Expect(yamltree.KindMapping) == nil {
			c.addAt(a.whole, argNameRule(a.name))
		}
		value := a.value.Node()
		if before, again := previous[a.name]; again && value.Text() < before && a.name != gatesFlag {
			c.addAt(a.value, warning(fault(ReasonReordered,
				"some kubeadm releases, 1.34.3 among them, sort a repeated flag by value and so put this one earlier",
				"if it is meant to override the other, remove that one")))
		}
		previous[a.name] = value.Text()
		if value.Kind() == yamltree.KindString {
			c.addAt(a.value, argValueFault(a.name, value.Text()))
		}
	}
}
