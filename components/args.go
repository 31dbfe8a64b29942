package components

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// Args are the arguments of one program. They are read, checked and edited in the same
// way wherever they are written, and an edit changes the document that holds them.
//
// The name of a flag has no dashes before it, and "_" in it is the same as "-". An edit
// that fails, or is repeated, changes nothing. The zero Args is an empty command line.
type Args struct {
	// Force lets an edit write a flag, gate or value that the program refuses.
	Force bool
	// CheckedLater lets an edit drop an item of the distribution's own, because the caller
	// judges the result of several edits, and a later one may make up for it.
	CheckedLater bool

	program Program
	holder  Holder
	places  []yamltree.Place // in YAML
	words   []string         // if there are no places
}

// CommandLine returns the arguments among the words of a command line, such as the
// Command or Args of a container. The words may start with the program's name. They
// are copied: [Args.Words] returns them as they are after an edit.
func (p Program) CommandLine(words []string) *Args {
	return &Args{program: p, words: slices.Clone(words)}
}

// Program returns the program that gets the arguments.
func (a *Args) Program() Program { return a.program }

// Format prints the program and the number of arguments, since a value may be a credential.
func (a Args) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "%d arguments of %q", len(a.entries()), a.program.String())
}

// All returns the arguments in order. A flag without a value has the value "true".
func (a *Args) All() []Arg {
	var all []Arg
	for _, e := range a.entries() {
		if !e.Stray && !e.Malformed {
			all = append(all, Arg{e.Name, e.Text()})
		}
	}
	return all
}

// Words returns the arguments as a command line. In the form [Words], those are all the
// words as they are written.
func (a *Args) Words() []string {
	if a.holder.Form == Words {
		words, _ := a.commandLine()
		return slices.Clone(words)
	}
	var words []string
	for _, arg := range a.All() {
		words = append(words, "--"+arg.Name+"="+arg.Value)
	}
	return words
}

// Get returns each value that is written for a flag, in order.
func (a *Args) Get(name string) []cluster.Setting[string] {
	var values []cluster.Setting[string]
	for _, e := range named(a.entries(), name) {
		f := a.flagAt(e)
		values = append(values, cluster.Setting[string]{Value: f.Value, Field: f.Field, Position: f.Position})
	}
	return values
}

func named(entries []entry, name string) []entry {
	name = kubeflags.Canonical(name)
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Stray || e.Flag() != name })
}

// A Flag is what a program gets for one of its flags.
type Flag struct {
	Name string
	// Value is the last value or, if the flag takes a list, all of them with commas
	// between. If the flag is not set, it is the distribution's own value, or empty.
	Value string
	// Set reports whether the arguments have the flag.
	Set bool
	// Known is false if a placeholder or a value of the wrong type hides what the program gets.
	Known bool
	// Field, Position and End say where the last value is written. If the flag is not
	// set, they are those of the list.
	Field         string
	Position, End errtypes.Position
}

// Breaks returns an error at the flag's value that breaks the rule.
func (f Flag) Breaks(rule *errtypes.RuleInfo, message, hint string) *errtypes.Finding {
	if rule == nil {
		rule = &errtypes.RuleInfo{}
	}
	finding := rule.Finding(message, hint)
	finding.Field, finding.Position, finding.End = f.Field, f.Position, f.End
	return finding
}

// Lookup returns what the program gets for a flag, once repeats and the distribution's
// own value are taken into account.
func (a *Args) Lookup(name string) Flag {
	name = kubeflags.Canonical(name)
	entries, values := a.entries(), a.defaults(name)
	own := named(entries, name)
	f := a.flagAt(entry{Arg: kubeflags.Arg{Name: name}, value: a.listPlace()})
	f.Set, f.Known = false, kubeflags.AllNamed(plain(entries))
	if len(own) > 0 {
		f = a.flagAt(own[len(own)-1])
		f.Known = f.Known && (!own[0].Adds || len(values) > 0)
		if !own[0].KeepsDefault() {
			values = nil
		}
	}
	isList := a.program.flags().Arity(name) == kubeflags.List
	for _, e := range own {
		values, f.Known = append(values, e.Text()), f.Known && (e.Final() || !isList)
	}
	if !isList && len(values) > 1 {
		values = values[len(values)-1:]
	}
	f.Value = strings.Join(values, ",")
	return f
}

// PlaceOf returns where the last value of a flag is written, or else the list.
func (a *Args) PlaceOf(name string) Place {
	if own := named(a.entries(), name); len(own) > 0 {
		return Place(own[len(own)-1].value)
	}
	return Place(a.listPlace())
}

// defaults returns the distribution's own values of a flag.
func (a *Args) defaults(flag string) []string {
	var values []string
	for _, arg := range a.holder.Defaults {
		if kubeflags.Canonical(arg.Name) == flag {
			values = append(values, arg.Value)
		}
	}
	return values
}

// A Path is a file or folder that an argument names.
type Path struct {
	Flag Flag // the argument
	Path string
	Dir  bool
	// Written is true if the program creates it, and false if it reads it.
	Written bool
	// Fatal is true if the program is certain to exit when it is missing, or to lose
	// data that it needs.
	Fatal bool
}

// Paths returns the files and folders that the arguments name. It leaves out a flag
// that the release lacks, a value that a later one overrides, and a placeholder.
func (a *Args) Paths() []Path {
	var paths []Path
	entries := a.entries()
	for _, p := range a.program.flags().Paths(plain(entries)) {
		paths = append(paths, Path{a.flagAt(entries[p.Arg]), p.Path, p.Dir, p.Written, p.Fatal})
	}
	return paths
}
