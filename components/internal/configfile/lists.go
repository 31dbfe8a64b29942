package configfile

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// empty reports whether v is known to be left out, "", or a list without items.
func (v value) empty() bool {
	return v.state == plain && v.text() == "" && v.length() == 0
}

// filled reports whether v is known to be a text or a list that is not empty.
func (v value) filled() bool { return v.state == unfilled || v.state == plain && !v.empty() }

// absent reports whether v is known to be left out.
func (v value) absent() bool { return v.state == plain && !v.given() }

// required reports v if it is empty, and returns it.
func (v value) required(hint string) value {
	if v.empty() {
		v.needs(v.run.program+" does not start without a value here", hint)
	}
	return v
}

// mustBe reports a value that is not one of the names, or is left out.
func (v value) mustBe(names ...string) {
	v.required("use one of " + strings.Join(names, ", ")).oneOf(names...)
}

// excludes reports v if other has a value too.
func (v value) excludes(other value) {
	if v.filled() && other.filled() {
		v.clash(other)
	}
}

func (v value) clash(other value) {
	name := other.name()
	f := v.report(ruleConflictingField, errtypes.Conflict, "it cannot be set together with "+name[strings.LastIndexByte(name, '.')+1:], "remove one of them")
	f.related = []value{other}
}

func (v value) atMostItems(most int) {
	if v.length() > most {
		v.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("the list may have at most %d items, but has %d", most, v.length()), "")
	}
}

// A distinct holds the values of a list that may not repeat.
type distinct map[string]value

// add reports v if it has the text of an earlier value.
func (d distinct) add(v value) {
	if first, seen := d[v.text()]; seen {
		v.report(ruleConflictingField, errtypes.Conflict, "the value is the same as "+first.name(), "each must be different").related = []value{first}
	} else if v.text() != "" {
		d[v.text()] = v
	}
}

// expression notes a CEL expression, which only the API server can compile.
func (v value) expression() value {
	if v.text() != "" {
		v.run.skip(v, "an expression", "CEL is not compiled")
	}
	return v
}
