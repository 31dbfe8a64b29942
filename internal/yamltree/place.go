package yamltree

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
)

// A Place is a path into a document. Nothing needs to be there. It is looked up
// anew at each use, so it sees every edit, finished or under way.
type Place struct {
	stream *Stream
	parent *Place // nil for a document
	keyed  bool   // the step from the parent is key, and not index
	key    string
	index  int
}

// Stream returns the stream that p is in.
func (p Place) Stream() *Stream { return p.stream }

// Key returns the place reached by following keys down from p.
func (p Place) Key(keys ...string) Place {
	for _, key := range keys {
		parent := p
		p = Place{stream: p.stream, parent: &parent, keyed: true, key: key}
	}
	return p
}

// Index returns the place of an item of the list at p. No item has a
// negative index.
func (p Place) Index(i int) Place { return Place{stream: p.stream, parent: &p, index: i} }

// child returns the place of e, the entry with index i of the collection n at p.
func (p Place) child(n *Node, i int, e entry) Place {
	if n.kind == KindMapping {
		return p.Key(e.key)
	}
	return p.Index(i)
}

// Items yields the place of each item of the list at p.
func (p Place) Items() iter.Seq2[int, Place] {
	return func(yield func(int, Place) bool) {
		for i := range p.Node().Items() {
			if !yield(i, Place{stream: p.stream, parent: &p, index: i}) {
				return
			}
		}
	}
}

// Node returns the value at p, or nil. Inside an Edit, a collection that has
// been changed once shows further changes too.
func (p Place) Node() *Node {
	if e := p.entryUnder(p.stream.current()); e != nil {
		return e.value
	}
	return nil
}

// holderUnder returns the value that would hold p in a tree, or nil.
func (p *Place) holderUnder(root *Node) *Node {
	if p.parent == nil {
		return root
	}
	if e := p.parent.entryUnder(root); e != nil {
		return e.value
	}
	return nil
}

func (p *Place) entryUnder(root *Node) *entry {
	holder := p.holderUnder(root)
	if i := p.indexIn(holder); i >= 0 {
		return holder.at(i)
	}
	return nil
}

// indexIn returns the index of p's entry in holder, or -1.
func (p *Place) indexIn(holder *Node) int {
	if p.keyed {
		return holder.find(p.key)
	}
	if holder.Kind() == KindSequence && 0 <= p.index && p.index < holder.Len() {
		return p.index
	}
	return -1
}

// isBare reports whether a path can have key without quotes.
func isBare(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_<-", r)
	})
}

// longestPlainKey is the length up to which a bare key is not searched for a
// credential, such as a certificate key that was pasted in the wrong place.
const longestPlainKey = 31

// Path returns the field path within the document, such as "clusters[0].name".
// A key that may hold a credential is hidden, as by [Place.QuotedKey].
func (p Place) Path() string {
	if p.parent == nil {
		return ""
	}
	switch path, key := p.parent.Path(), p.shownKey(); {
	case !p.keyed:
		return path + "[" + strconv.Itoa(p.index) + "]"
	case !isBare(key), len(key) > longestPlainKey && redact.Value(key) != key:
		return path + "[" + phrase.Quote(key) + "]"
	case path == "":
		return key
	default:
		return path + "." + key
	}
}

// A Step leads from a collection to one of its entries.
type Step struct {
	Key   string
	Index int // -1 for a key
}

// Steps returns the root of the document that p is in, and the way from there to p.
func (p Place) Steps() (root Place, steps []Step) {
	for steps = make([]Step, 0, 8); p.parent != nil; p = *p.parent {
		if p.keyed {
			p.index = -1
		}
		steps = append(steps, Step{p.key, p.index})
	}
	slices.Reverse(steps)
	return p, steps
}

// CutOff reports whether the value at p runs to the very end of a file that has
// no final line break. If the value is also faulty, the file was probably
// truncated.
func (p Place) CutOff() bool {
	e, src := p.entryUnder(p.stream.root), p.stream.text
	return e != nil && src.unterminated() && src.skipSpace(e.value.end) == len(src)
}

// Finding returns an error with the path and position of p. The hint may be empty.
func (p Place) Finding(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	start, end := p.Range()
	return &errtypes.Finding{Reason: reason, Field: p.Path(), Position: start, End: end, Message: message, Hint: hint}
}

// Breaks returns an error at p that breaks the rule.
func (p Place) Breaks(rule *errtypes.RuleInfo, message, hint string) *errtypes.Finding {
	f := p.Finding(rule.Reason, message, hint)
	f.Rule = rule.Rule
	return f
}

// KeyFinding is like Finding, but covers the key of p instead of its value.
func (p Place) KeyFinding(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	f := p.Finding(reason, message, hint)
	f.Position, f.End = p.KeyRange()
	return f
}

// Expect returns a WrongType error unless the value at p is of the given kind,
// null or missing.
func (p Place) Expect(kind Kind) error {
	got := p.Node().Kind()
	if got == kind || got == KindNull {
		return nil
	}
	hint := ""
	if kind == KindString && got < KindString {
		hint = "put it in quotes"
	} else if strings.Contains(p.Node().Text(), ":\u00a0") {
		hint = "replace the no-break space after the colon with a space"
	}
	return p.Breaks(RuleWrongType, fmt.Sprintf("must be %s, but is read as %s", kind, got), hint)
}
