package kubeflags

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An Arg is one argument of a program, or one entry of a featureGates map. One
// that was read from YAML knows its place, and its findings come with fixes.
type Arg struct {
	// Name is the flag's name without dashes, or the gate's.
	Name, Value string
	// Bare is true for a flag that a command line gives without a value.
	Bare bool
	// Field is what a finding calls an argument that is not from YAML.
	Field string

	syntax syntax
	// next is the word after a bare flag, which a flag that needs a value takes.
	next string
	// prefix is what stands before the name in a word, such as "--".
	prefix string
	// entry holds the argument. If its value has a place of its own, that is value.
	entry, value yamltree.Place
	placed       bool
}

// A syntax is a way to write an argument.
type syntax int

const (
	mapEntry  syntax = iota // name: value
	listEntry               // {name: name, value: value}
	oneWord                 // --name=value
	twoWords                // --name value
	stray                   // a word that is no flag; it is in Value
)

// ExtraArgs reads kubeadm's arguments, as a map or as a list of names and values.
func ExtraArgs(at yamltree.Place) []Arg {
	args := Gates(at)
	for _, item := range at.Items() {
		if name, value := item.Key("name"), item.Key("value"); name.Node().Text() != "" && isScalar(value) {
			args = append(args, Arg{Name: name.Node().Text(), Value: value.Node().Text(), syntax: listEntry, entry: item, value: value, placed: true})
		}
	}
	return args
}

// Gates reads a featureGates map.
func Gates(at yamltree.Place) []Arg {
	var args []Arg
	for name, value := range at.Node().Fields() {
		if entry := at.Key(name); isScalar(entry) {
			args = append(args, Arg{Name: name, Value: value.Text(), entry: entry, value: entry, placed: true})
		}
	}
	return args
}

func isScalar(at yamltree.Place) bool { return at.Node().Kind() <= yamltree.KindString }

// Pairs reads the "name=value" strings of k3s and RKE2. Each place is one string
// or a list of them. As there, dashes before the name do not count, a name alone
// is true, and "+=" and "-=" add to a default.
func Pairs(places ...yamltree.Place) []Arg {
	var args []Arg
	for _, at := range places {
		if text := at.Node().Text(); text != "" {
			pair := strings.TrimLeft(text, "-")
			name, value, ok := strings.Cut(pair, "=")
			if !ok {
				value = "true"
			}
			args = append(args, Arg{
				Name: strings.TrimRight(name, "+-"), Value: value,
				syntax: oneWord, prefix: text[:len(text)-len(pair)], entry: at, value: at, placed: true,
			})
		}
		for _, item := range at.Items() {
			if isScalar(item) {
				args = append(args, Pairs(item)...)
			}
		}
	}
	return args
}

// CommandLine reads the words that follow a program's name in a pod's command
// and args.
func CommandLine(items []yamltree.Place) []Arg {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = item.Node().Text()
	}
	return readWords(words, func(a *Arg, first, last int) {
		a.entry, a.value, a.placed = items[first], items[last], true
	})
}

// Plain returns the argument --name=value, with the flag as its field.
func Plain(name, value string) Arg { return Arg{Name: name, Value: value, Field: field(name)} }

func field(name string) string { return "--" + redact.Value(strings.TrimLeft(name, "-")) }

// Words is [CommandLine] for plain strings.
func Words(words []string) []Arg {
	return readWords(words, func(a *Arg, _, _ int) {
		if a.syntax != stray {
			a.Field = field(a.Name)
		}
	})
}

func readWords(words []string, locate func(a *Arg, first, last int)) []Arg {
	var args []Arg
	for i, flagsEnded := 0, false; i < len(words); i++ {
		first, a := i, readWord(words[i])
		switch {
		case words[i] == "":
			continue
		case flagsEnded:
			a = Arg{syntax: stray, Value: words[i]}
		case words[i] == "--":
			flagsEnded = true
			continue
		case a.Bare && i+1 < len(words) && looksLikeFlag(words[i+1]):
			a.next = words[i+1]
		case a.Bare && i+1 < len(words):
			i++
			a.Value, a.Bare, a.syntax = words[i], false, twoWords
		}
		locate(&a, first, i)
		args = append(args, a)
	}
	return args
}

func readWord(word string) Arg {
	a := Arg{syntax: oneWord, prefix: "--"}
	switch {
	case strings.HasPrefix(word, "--"):
		word = word[2:]
	case strings.HasPrefix(word, "-v"): // The only short flag, besides -h.
		if word = word[1:]; len(word) > 1 && word[1] != '=' {
			word = "v=" + word[1:]
		}
	case word == "-h":
		word = "help"
	default:
		return Arg{syntax: stray, Value: word}
	}
	name, value, hasValue := strings.Cut(word, "=")
	a.Name, a.Value, a.Bare = name, value, !hasValue
	return a
}

// looksLikeFlag tells a flag from a value such as "-" or "-999".
func looksLikeFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9')
}

// flag returns the name as the programs read it.
func (a Arg) flag() string { return strings.ReplaceAll(a.Name, "_", "-") }

// Finding returns an error at the argument's value.
func (a Arg) Finding(rule errtypes.Rule, reason errtypes.Reason, message, hint string) *errtypes.Finding {
	f := &errtypes.Finding{Reason: reason, Field: a.Field, Message: message, Hint: hint}
	if a.placed {
		f = a.value.Finding(reason, message, hint)
	}
	f.Rule = rule
	return f
}

// atName moves a finding that is being made from the value to the name.
func (a Arg) atName(f *errtypes.Finding) {
	switch {
	case !a.placed:
	case a.syntax == mapEntry:
		f.Position, f.End = a.entry.KeyRange()
	case a.syntax == listEntry:
		name := a.entry.Key("name")
		f.Field = name.Path()
		f.Position, f.End = name.Range()
	default:
		f.Field = a.entry.Path()
		f.Position, f.End = a.entry.Range()
	}
}

// Position returns where the value is, if it was read from YAML.
func (a Arg) Position() errtypes.Position {
	if !a.placed {
		return errtypes.Position{}
	}
	return a.value.Position()
}

// drop removes the argument from its document.
func (a Arg) drop() error {
	if a.syntax == twoWords {
		if err := a.value.Delete(); err != nil {
			return err
		}
	}
	return a.entry.Delete()
}

// rewrite gives the argument a name and a value, either of which may be the old one.
func (a Arg) rewrite(name, value string) error {
	if a.syntax == oneWord {
		if a.Bare {
			return a.entry.Set(yamltree.String(a.prefix + name))
		}
		// What stands between the name and the value may be the "+=" of k3s.
		operator := "="
		if before, _, ok := strings.Cut(a.entry.Node().Text(), "="); ok && strings.HasPrefix(before, a.prefix+a.Name) {
			operator = before[len(a.prefix+a.Name):] + "="
		}
		return a.entry.Set(yamltree.String(a.prefix + name + operator + value))
	}
	if value != a.Value {
		if err := a.value.Set(yamltree.String(value)); err != nil {
			return err
		}
	}
	switch {
	case name == a.Name:
		return nil
	case a.syntax == mapEntry:
		return a.entry.Rename(name)
	case a.syntax == listEntry:
		return a.entry.Key("name").Set(yamltree.String(name))
	}
	return a.entry.Set(yamltree.String(a.prefix + name))
}
