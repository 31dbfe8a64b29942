package configfile

import (
	"iter"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A run applies the rules for one release.
type run struct {
	*check
	release cluster.Release
	faults  []*fault
	found   map[faultID]*fault
	skipped []errtypes.Skip
}

// A value is a field as the program of one release sees it. It is given, or left
// at its default, or not known.
type value struct {
	run   *run
	place yamltree.Place
	node  *yamltree.Node // nil unless the value is given
	shape *schema.Shape
	life  cluster.Lifetime
	state state
}

type state uint8

const (
	plain      state = iota // given, or at its default
	unreadable              // of the wrong type, which has been reported
	unfilled                // holds a placeholder
	overridden              // a flag takes its place
	elsewhere               // left out of a partial document
)

// field returns the value at a path of keys with dots between them.
func (r *run) field(path string) value {
	v := value{run: r, place: r.root, node: r.root.Node(), shape: r.shape, life: r.shape.Life}
	for _, key := range strings.Split(path, ".") {
		v = v.key(key)
	}
	if r.overridden[path] {
		if v.given() {
			r.skip(v, "a value", "a flag overrides it")
		}
		v.node, v.state = nil, overridden
	}
	return v
}

func (v value) key(name string) value {
	shape, _ := v.shape.Field(name, "")
	if shape == nil { // This API version lacks it.
		return value{run: v.run, place: v.place.Key(name), state: v.state}
	}
	return v.inner(v.place.Key(name), v.node.Get(name), shape)
}

func (v value) inner(place yamltree.Place, n *yamltree.Node, shape *schema.Shape) value {
	inner := value{run: v.run, place: place, shape: shape, life: v.life, state: v.state}
	if shape.Life != (cluster.Lifetime{}) {
		inner.life = shape.Life
	}
	switch shape = shape.For(n.Kind()); {
	case !inner.life.Has(v.run.release):
		inner.state = plain
	case v.state != plain:
	case n.Kind() == yamltree.KindNull, v.run.Partial && schema.Directive("", n):
		if v.run.Partial {
			inner.state = elsewhere
		}
	case schema.Unfilled(n):
		inner.state = unfilled
		v.run.skipped = append(v.run.skipped, schema.Skip(place))
	case shape.Kind == yamltree.KindNull: // It may be anything.
		inner.node = n
	case n.Kind() != shape.Kind, !shape.Decodes(n.Text()):
		inner.state = unreadable
	default:
		inner.node = n
	}
	return inner
}

// items yields the items of a list. The program reads a null item as an empty one.
func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		for i, n := range v.node.Items() {
			if !yield(v.inner(v.place.Index(i), n, v.shape.Elem)) {
				return
			}
		}
	}
}

// entries yields the entries of a map, but for those with a placeholder in the key.
func (v value) entries() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for name, n := range v.node.Fields() {
			if v.run.Partial && schema.Directive(name, n) {
				continue
			}
			if placeholder.In(name) {
				v.run.skipped = append(v.run.skipped, errtypes.Skip{Position: v.place.Key(name).KeyPosition(), What: "a key", Why: placeholder.Why})
			} else if !yield(name, v.inner(v.place.Key(name), n, v.shape.Elem)) {
				return
			}
		}
	}
}

// entry returns one entry of a map. It is not known if a key holds a placeholder.
func (v value) entry(name string) value {
	entry, missing := v.key(name), v.node.Get(name) == nil
	for other := range v.node.Fields() {
		if missing && placeholder.In(other) {
			entry.state = unfilled
		}
	}
	return entry
}

func (r *run) skip(v value, what, why string) {
	r.skipped = append(r.skipped, errtypes.Skip{Position: v.place.Position(), What: what, Why: why})
}

// given reports whether the file gives a value that the rules can judge.
func (v value) given() bool { return v.node != nil }

// present reports whether the file has a value here that the program will use,
// even if the rules cannot judge it.
func (v value) present() bool { return v.given() || v.state == unfilled }

// known reports whether all the values are given or at their defaults. If not,
// it notes that those which are given could not be compared with the rest.
func known(values ...value) bool {
	i := slices.IndexFunc(values, func(v value) bool { return v.state != plain })
	if i < 0 {
		return true
	}
	why := map[state]string{overridden: "a flag overrides one of them", elsewhere: "this file has only a part of the config"}[values[i].state]
	if at := slices.IndexFunc(values, value.given); at >= 0 && why != "" {
		values[at].run.skip(values[at], "whether related fields agree", why)
	}
	return false
}

// The readers below return the zero value, or the fallback, unless v is given.

func (v value) text() string { return v.node.Text() }
func (v value) length() int  { return v.node.Len() }

func (v value) boolean(fallback bool) bool {
	if !v.given() {
		return fallback
	}
	return v.text() == "true"
}

func (v value) integer(fallback int64) int64 {
	if n, err := strconv.ParseInt(v.text(), 10, 64); err == nil {
		return n
	}
	return fallback
}

// duration also reads a number of nanoseconds.
func (v value) duration() time.Duration {
	if d, err := time.ParseDuration(v.text()); err == nil {
		return d
	}
	return time.Duration(v.integer(0))
}

// name returns the path of the value, for a message about another.
func (v value) name() string {
	return strings.TrimPrefix(strings.TrimPrefix(v.place.Path(), v.run.root.Path()), ".")
}

// shown returns text, which stands for v in a message, with a note if v is a default.
func (v value) shown(text string) string {
	if v.given() && v.text() != "0s" {
		return text
	}
	return text + " by default"
}

// quantity returns the amount of v, which is zero if v is at its default.
func (v value) quantity() (*big.Rat, bool) {
	if !v.given() {
		return new(big.Rat), v.state == plain
	}
	q, ok := kubevalue.ParseQuantity(strings.TrimSpace(v.text()))
	return q.Rat, ok
}
