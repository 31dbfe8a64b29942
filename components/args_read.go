package components

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An entry is an argument with how and where it is written.
type entry struct {
	kubeflags.Arg
	form Form
	// prefix and operator stand before and after the name in a word, as "--" and "=" do.
	prefix, operator string
	// word is the index of the argument's first word, in the form Words.
	word int
	// whole holds the argument, and value its value. They are zero outside YAML.
	whole, value yamltree.Place
}

func (e entry) inYAML() bool { return e.value.Stream() != nil }

// unwritten returns the entries of arguments that have no place but the list's.
func (a *Args) unwritten(args []Arg) []entry {
	entries, list := make([]entry, len(args)), a.listPlace()
	for i, arg := range args {
		entries[i] = entry{Arg: kubeflags.Arg{Name: arg.Name, Value: arg.Value}, whole: list, value: list}
	}
	return entries
}

func plain(entries []entry) []kubeflags.Arg {
	args := make([]kubeflags.Arg, len(entries))
	for i, e := range entries {
		args[i] = e.Arg
	}
	return args
}

// entries reads the arguments as they are now.
func (a *Args) entries() []entry {
	if a.holder.Form == Words {
		return a.readWords()
	}
	var entries []entry
	for _, at := range a.places {
		if a.holder.Form == Pairs {
			entries = append(entries, readPairs(at)...)
		} else {
			entries = append(entries, a.readFields(at)...)
		}
	}
	return entries
}

func isScalar(at yamltree.Place) bool { return at.Node().Kind() <= yamltree.KindString }

// readFields reads a mapping, or a list of names and values, whichever is there.
func (a *Args) readFields(at yamltree.Place) []entry {
	if schema.Unfilled(at.Node()) {
		return []entry{unfilled(at)}
	}
	var entries []entry
	add := func(name string, form Form, whole, value yamltree.Place, adds bool) {
		arg := kubeflags.Arg{Name: name, Value: value.Node().Text(), Adds: adds, Malformed: name == "" || !isScalar(value)}
		entries = append(entries, entry{Arg: arg, form: form, whole: whole, value: value})
	}
	for name, value := range at.Node().Fields() {
		if !a.holder.Open || !schema.Directive(name, value) {
			add(name, Mapping, at.Key(name), at.Key(name), false)
		}
	}
	for _, item := range at.Items() {
		switch n := item.Node(); {
		case a.holder.Form == GateMap:
		case schema.Unfilled(n):
			entries = append(entries, unfilled(item))
		default:
			add(n.Get("name").Text(), NameValues, item, item.Key("value"), n.Get("mergeMethod").Text() != "")
		}
	}
	return entries
}

// unfilled returns the entry for a placeholder that stands for any number of arguments.
func unfilled(at yamltree.Place) entry {
	return entry{Arg: kubeflags.Arg{Name: at.Node().Text(), Malformed: true}, whole: at, value: at}
}

// readPairs reads a "name=value" string of k3s and RKE2, or a list of them. As there,
// two dashes before the name do not count, a name alone is true, and "+=" and "-=" add
// to a default.
func readPairs(at yamltree.Place) []entry {
	var entries []entry
	if text := at.Node().Text(); text != "" {
		pair := strings.TrimPrefix(text, "--")
		written, value, hasValue := strings.Cut(pair, "=")
		if !hasValue {
			value = "true"
		}
		name := strings.TrimRight(written, "+-")
		entries = append(entries, entry{
			Arg:  kubeflags.Arg{Name: name, Value: value, Adds: name != written},
			form: Pairs, prefix: text[:len(text)-len(pair)], operator: written[len(name):] + "=", whole: at, value: at,
		})
	}
	for _, item := range at.Items() {
		if isScalar(item) {
			entries = append(entries, readPairs(item)...)
		}
	}
	return entries
}

// commandLine returns the words of the form Words, and their places if they have any.
func (a *Args) commandLine() (words []string, places []yamltree.Place) {
	if len(a.places) == 0 {
		return a.words, nil
	}
	for _, list := range a.places {
		for _, item := range list.Items() {
			words, places = append(words, item.Node().Text()), append(places, item)
		}
	}
	return words, places
}

// firstArgument returns the index of the word after the program's name, which a wrapper
// such as go-runner may precede.
func (a *Args) firstArgument(words []string) int {
	if len(words) == 0 || kubeflags.LooksLikeFlag(words[0]) {
		return 0
	}
	return 1 + slices.IndexFunc(words, func(word string) bool {
		return path.Base(word) == string(a.program.Component) && !strings.ContainsAny(word, " =")
	})
}

func (a *Args) readWords() []entry {
	var entries []entry
	words, places := a.commandLine()
	for i, flagsEnded := a.firstArgument(words), false; i < len(words); i++ {
		e := a.readWord(words[i])
		e.word = i
		switch {
		case words[i] == "":
			continue
		case flagsEnded:
			e.Arg = kubeflags.Arg{Stray: true, Value: words[i]}
		case words[i] == "--":
			flagsEnded = true
			continue
		case e.Bare && i+1 < len(words) && kubeflags.LooksLikeFlag(words[i+1]):
			e.Next = words[i+1]
		case e.Bare && i+1 < len(words) && a.meantAsValue(e, words[i+1]):
			i++
			e.Value, e.Bare, e.TwoWords = words[i], false, true
		}
		if places != nil {
			e.whole, e.value = places[e.word], places[i]
		}
		entries = append(entries, e)
	}
	return entries
}

// meantAsValue reports whether the word after a bare flag was written as its value. A
// switch takes none, but people write "--profiling false" all the same.
func (a *Args) meantAsValue(flag entry, word string) bool {
	_, err := strconv.ParseBool(word)
	return err == nil || a.program.flags().Arity(flag.Flag()) != kubeflags.Switch
}

func (a *Args) readWord(word string) entry {
	e := entry{prefix: "--", operator: "="}
	level, isLevel := strings.CutPrefix(word, "-v") // The only short flag, besides -h.
	switch {
	case strings.HasPrefix(word, "--"):
		word = word[2:]
	case isLevel && level != "" && strings.Trim(level, "0123456789") == "":
		word = "v=" + level
	case word == "-h":
		word = "help"
	case isLevel && (level == "" || level[0] == '='), kubeflags.LooksLikeFlag(word) && a.program.mayTakeOneDash():
		e.prefix, word = "-", word[1:]
	default:
		return entry{Arg: kubeflags.Arg{Stray: true, Value: word}}
	}
	name, value, hasValue := strings.Cut(word, "=")
	e.Arg = kubeflags.Arg{Name: name, Value: value, Bare: !hasValue}
	return e
}

// mayTakeOneDash reports whether the program may read -name as --name, as Go's flag package does.
func (p Program) mayTakeOneDash() bool { return p.Component == "" || p.Component == Etcd }

// listPlace returns the list that new arguments go to: the last that has any, or else
// the last. It is zero outside YAML.
func (a *Args) listPlace() yamltree.Place {
	for _, at := range slices.Backward(a.places) {
		if at.Node().Len() > 0 {
			return at
		}
	}
	if len(a.places) == 0 {
		return yamltree.Place{}
	}
	return a.places[len(a.places)-1]
}

// flagAt describes an entry's value and its place.
func (a *Args) flagAt(e entry) Flag {
	f := Flag{Name: e.Flag(), Value: e.Text(), Set: true, Known: e.Final() && !placeholder.In(e.Name)}
	name := kubeflags.Shown(strings.TrimLeft(e.Name, "-"))
	switch {
	case e.inYAML():
		f.Field = e.value.Path()
		f.Position, f.End = e.value.Range()
		if a.holder.Form == Words && a.listPlace().Path() == "" { // The document is only the words of a command line.
			if f.Field = ""; name != "" {
				f.Field = "--" + redact.Value(name)
			}
		}
	case a.holder.Form == GateMap:
		f.Field = name
	case name != "":
		f.Field = "--" + redact.Value(name)
	}
	return f
}

// nameAt is like flagAt, with the place of the entry's name.
func (a *Args) nameAt(e entry) Flag {
	if e.form == NameValues {
		e.value = e.whole.Key("name")
	} else {
		e.value = e.whole
	}
	f := a.flagAt(e)
	if e.form == Mapping {
		f.Position, f.End = e.whole.KeyRange()
	}
	return f
}
