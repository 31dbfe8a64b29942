package kubeflags

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// An Arg is one argument of a program, or one entry of a featureGates map.
type Arg struct {
	// Name is the flag's name without dashes, or the gate's.
	Name, Value string
	// Bare is true for a flag that a command line gives without a value. Next is
	// then the word after it, which a flag that needs a value takes.
	Bare bool
	Next string
	// TwoWords is true if the value is a word of its own.
	TwoWords bool
	// Stray is true for a word that is no flag. The word is in Value.
	Stray bool
	// Adds is true if the argument joins the distribution's own value of the flag.
	Adds bool
	// Malformed is true if the document has a value of the wrong type here, which
	// is for its schema to report.
	Malformed bool
}

// Canonical returns the name of a flag as the programs read it.
func Canonical(name string) string { return strings.ReplaceAll(name, "_", "-") }

// Flag returns the argument's name as the programs read it.
func (a Arg) Flag() string { return Canonical(a.Name) }

// Text returns the argument's value, which is "true" for a bare flag.
func (a Arg) Text() string {
	if a.Bare {
		return "true"
	}
	return a.Value
}

// Final reports whether the program gets the value as it is written.
func (a Arg) Final() bool { return !a.Malformed && !placeholder.In(a.Value) }

// KeepsDefault reports whether the distribution still passes its own value of the
// flag. It compares names as they are written.
func (a Arg) KeepsDefault() bool { return a.Adds || a.Name != a.Flag() }

// AllNamed reports whether it is known which flags the arguments set. A stray word or
// a placeholder may stand for any.
func AllNamed(args []Arg) bool {
	return !slices.ContainsFunc(args, func(a Arg) bool { return a.Stray || placeholder.In(a.Name) })
}

// LooksLikeFlag tells a flag from a value such as "-" or "-999".
func LooksLikeFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')
}

// An Arity says how a flag takes several values.
type Arity int

// The arities.
const (
	Repeated Arity = iota // the flag is given once for each; also assumed of a flag that is not known
	Switch                // it takes one boolean, which it never reads from the next word
	Single                // it takes one value, and the last counts
	List                  // the flag is repeated, or has commas between its values
	Joined                // it has commas between its values, and only its last use counts
)

// Arity returns how a flag of the program takes several values.
func (p Program) Arity(flag string) Arity {
	switch class := p.history(factfile.Flag, flag).fact.Class; {
	case class == "bool", class == ignoredFlag:
		return Switch
	case p.Component == cluster.Etcd && (class == "urls" || slices.Contains(etcdLists, flag)):
		return Joined
	case p.Component == cluster.Etcd:
		return Single
	case flag == "oidc-required-claim", flag == "cpu-manager-policy-options":
		return Repeated
	case flag == GatesFlag, slices.Contains([]string{"strings", "mapStringString", "stringToString", prefixedGates}, class):
		return List
	case slices.Contains([]string{"pattern=N,...", "moduleSpec", "[]v1.Taint", "[]api.Taint"}, class):
		return Joined
	case slices.Contains(strings.Fields("string int int32 uint float float32 duration ip ipport quantity Level portRange port-range"), class):
		return Single
	}
	return Repeated
}
