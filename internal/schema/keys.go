package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A Cause says why a program does not read a key.
type Cause uint8

// The causes.
const (
	Foreign      Cause = iota // it resembles no field
	Mistyped                  // it is close to a field of its object
	Misplaced                 // it is a field of another object in the document
	OtherVersion              // it is a field in another API version
	TooNew                    // it is a field in a later release
	Removed                   // it was a field in an earlier release
)

// A Key is a key that the program does not read.
type Key struct {
	Place  yamltree.Place
	Name   string
	Object *Shape // of the mapping that has the key
	Cause  Cause
	Meant  string          // the field that a mistyped key is close to
	Added  cluster.Release // the release that added a key that is too new
}

// unread reports the key of the mapping at holder, which has the shape s.
func (r *run) unread(holder yamltree.Place, s *Shape, name string) {
	key := Key{Place: holder.Key(name), Name: name, Object: s, Meant: s.Meant(name)}
	f := UnknownKey(key.Place, r.Program, "")
	f.Rule = r.Rules.UnknownField
	beyond := r.Newest != 0 && r.Release > r.Newest
	field, inVersion := s.Field(name, r.Version)
	switch {
	case inVersion && r.Release < field.Life.Added:
		key.Cause, key.Added, f.Rule = TooNew, field.Life.Added, cmp.Or(r.Rules.TooNewField, f.Rule)
		f.Message = fmt.Sprintf("%s %s does not have this field, which was added in %s", r.Program, r.Release, field.Life.Added)
		f.Hint = "remove it, or use a later release"
	case inVersion:
		key.Cause, f.Rule = Removed, cmp.Or(r.Rules.RemovedField, f.Rule)
		f.Message = fmt.Sprintf("%s %s does not have this field, which was removed in %s", r.Program, r.Release, field.Life.Removed)
		f.Hint = cmp.Or(field.instead, "remove it")
	case s.Has(name):
		key.Cause, f.Hint = OtherVersion, "it is only in "+strings.Join(s.fields[name].only, " and ")
	case key.Meant != "":
		key.Cause, f.Hint = Mistyped, "did you mean "+key.Meant+"?"
		if !beyond {
			f.Fixes = r.renameFix(key)
		}
	default:
		if f.Hint = r.root.home(name); f.Hint != "" {
			key.Cause = Misplaced
		} else if beyond {
			f.Severity, f.Hint = errtypes.Warning, fmt.Sprintf("it may have been added after %s", r.Newest)
		}
	}
	if r.Key != nil {
		f = r.Key(key, f)
	}
	r.add(f, "")
}

// UnknownKey returns the finding, without a rule, that program does not read the
// key at a place.
func UnknownKey(at yamltree.Place, program, hint string) *errtypes.Finding {
	f := at.Finding(errtypes.UnknownField, program+" does not read this key", hint)
	f.Position, f.End = at.KeyPosition(), errtypes.Position{}
	return f
}

// harmless lists the fields that a fix may bring into effect. None of them can weaken
// security, move data or renumber a cluster. For any other field, the near spelling
// stays a hint, because the cluster may well depend on the key being ignored.
var harmless = []string{
	"certSANs", "serverCertSANs", "peerCertSANs",
	"cacheTTL", "cacheAuthorizedTTL", "cacheUnauthorizedTTL",
}

// onlyHarmless reports whether a field is harmless, or holds only such fields.
func onlyHarmless(name string, n *yamltree.Node) bool {
	if slices.Contains(harmless, name) {
		return true
	}
	for key, value := range n.Fields() {
		if !onlyHarmless(key, value) {
			return false
		}
	}
	return n.Kind() == yamltree.KindMapping && n.Len() > 0
}

// switchedOff reports a key such as _certSANs or x-certSANs, whose writer does not
// want it to be read.
func switchedOff(key Key) bool {
	return len(key.Name) > len(key.Meant) && strings.Contains(key.Name, key.Meant) && key.Name != key.Meant+"s"
}

// renameFix offers to rename a mistyped key, if that is harmless and it can be nothing
// else: it is close to one field alone, belongs nowhere else, and has a value fit for
// that field.
func (r *run) renameFix(key Key) []errtypes.Fix {
	if r.NoFixes || switchedOff(key) || !onlyHarmless(key.Meant, key.Place.Node()) {
		return nil
	}
	field, ok := key.Object.Field(key.Meant, r.Version)
	if !ok || field != nil && !field.Life.Has(r.Release) || r.root.home(key.Name) != "" {
		return nil
	}
	rival := func(name string) bool { return name != key.Meant && phrase.Closest(key.Name, []string{name}) != "" }
	if !strings.EqualFold(key.Name, key.Meant) && slices.ContainsFunc(key.Object.names, rival) {
		return nil
	}
	trial := Checker{Version: r.Version, Release: r.Release, Literal: r.Literal, NoFixes: true}
	trial.Key = func(Key, *errtypes.Finding) *errtypes.Finding { return nil } // Each gets its own finding later.
	if trial.Check(key.Place, field).Findings.Err() != nil {
		return nil
	}
	return key.Place.RenameFix("rename the key to "+key.Meant, key.Meant)
}

// Meant returns the field of the object s that key is a mistyping of, or "".
func (s *Shape) Meant(key string) string {
	if s.Has(key) {
		return ""
	}
	return phrase.Closest(key, s.Names())
}

// home says where in a document of shape s the key belongs, or returns "".
func (s *Shape) home(key string) string {
	if s.Has(key) {
		return "it belongs at the top of the document"
	}
	if homes := s.HomesOf(key); len(homes) > 0 {
		return "it belongs under " + strings.Join(homes, " or ")
	}
	return ""
}

// HomesOf returns the paths of the objects below s that have the field key. It
// does not look into lists.
func (s *Shape) HomesOf(key string) []string {
	var homes []string
	for _, name := range s.Names() {
		inner := s.fields[name]
		if inner.Has(key) {
			homes = append(homes, name)
		}
		for _, home := range inner.HomesOf(key) {
			homes = append(homes, name+"."+home)
		}
	}
	return homes
}
