package redact

import "strings"

// A lineReader finds what to hide in one line.
type lineReader struct {
	lineContext
	text     string // without its end
	asked    func(key, value string) bool
	isSecret bool
	hidden   []Span
}

func (r *lineReader) hide(start, end int) {
	if last := len(r.hidden) - 1; last >= 0 && all(r.text[r.hidden[last].End:start], isBlank) {
		r.hidden[last].End = end
	} else if start < end {
		r.hidden = append(r.hidden, Span{start, end})
	}
}

func (r *lineReader) read() {
	i, end := min(r.content, len(r.text)), len(r.text)
	key, after := keyAt(r.text, i)
	value := skip(r.text, after, isBlank)
	switch {
	case r.sealed:
		r.hide(i, end)
	case i == end, r.text[i:] == "---", tomlHeader().MatchString(r.text[i:]) && !looksSecret(r.text[i:]):
	case isQuote(r.text[i]), value < end && (r.text[value] == '{' || r.text[value] == '['):
		r.flow(i)
	case key == "" && tomlKey().MatchString(r.text[i:]):
		name, _, _ := strings.Cut(r.text[i:], " =")
		r.key(name, i)
		if value = skip(r.text, i+len(name)+len(" ="), isBlank); value < end && r.text[value] == '[' {
			r.parent.key = name
			r.flow(value)
		} else {
			r.scalar(name, value)
		}
	case key != "":
		r.key(key, i)
		r.scalar(r.nameFor(key, r.parent.key), value)
	case r.item:
		comment := r.commentStart(i)
		r.argument(r.parent.key, r.unquoted(i, comment))
		r.comment(comment)
	default:
		comment := r.commentStart(i)
		r.statement(Span{i, comment})
		r.comment(comment)
	}
}

var (
	tomlKey    = pattern(`[\w.-]+ =( .*)?`)
	tomlHeader = pattern(`\[plugins[\w."':*-]*\]`)
)

// key hides a key, which starts at i or after a quote there, that is no name.
func (r *lineReader) key(key string, i int) {
	if isQuote(r.text[i]) {
		i++
	}
	if len(key) > longestShown || looksSecret(key) {
		r.hide(i, i+len(key))
	}
}

// nameFor returns the name that says what the value of a key is.
func (r *lineReader) nameFor(key, parent string) string {
	switch {
	case r.isSecret && isData(parent):
		return "secret"
	case key != "value":
		return key
	case strings.HasSuffix(parent, "Args"), trustOf(r.name) == suspicious:
		return r.name
	}
	return key
}

// scalar reads the rest of the line as the value of a key in block style.
func (r *lineReader) scalar(key string, i int) {
	comment := r.commentStart(i)
	if at := r.unquoted(i, comment); !blockHeader().MatchString(r.text[at.Start:at.End]) {
		r.value(key, at)
	}
	r.comment(comment)
}

// commentStart returns the offset of the comment from i on, or the end of the line.
func (r *lineReader) commentStart(i int) int {
	for ; i < len(r.text); i++ {
		switch startsWord := i == 0 || isBlank(r.text[i-1]); {
		case startsWord && r.text[i] == '#':
			return i
		case startsWord && isQuote(r.text[i]):
			i = quotedEnd(r.text, i) - 1
		}
	}
	return len(r.text)
}

// comment hides the comment at i. That is where people keep the previous password.
func (r *lineReader) comment(i int) {
	start := skip(r.text, i, func(b byte) bool { return b == '#' || isBlank(b) })
	if text := r.text[start:]; text != "" && (!ownComment().MatchString(text) || looksSecret(text)) {
		r.hidden = append(r.hidden, Span{start, len(r.text)})
	}
}

var blockHeader = pattern(`[|>][1-9+-]{0,2}`)

// ownComment matches a suppression, and the marks of a Corefile's owners.
var ownComment = pattern(`clustercfg[: ]+[a-z -]{1,20}([\w.-]+/[\w./-]+[, ]*)*|clustercfg/owner: [\w./:@-]+|clustercfg added [a-z ]{1,20} for the entries that have owners`)

// unquoted returns the text from start to end, without blanks and quotes around it.
func (r *lineReader) unquoted(start, end int) Span {
	end = start + len(strings.TrimRight(r.text[start:end], " \t"))
	if end-start >= 2 && isQuote(r.text[start]) && r.text[end-1] == r.text[start] {
		return Span{start + 1, end - 1}
	}
	return Span{start, end}
}

// value judges the value of a key. Its key vouches only for the first word, or for a
// list with commas: two lines may have been joined.
func (r *lineReader) value(key string, at Span) {
	text, t := r.text[at.Start:at.End], trustOf(key)
	if r.asked != nil && t != suspicious && len(text) <= longestShown && !looksSecret(text) && r.asked(key, text) {
		return
	}
	for i := at.Start; i < at.End; {
		end := skip(r.text[:at.End], i, func(b byte) bool { return !isBlank(b) })
		word := r.text[i:end]
		shown := shownPart(word, t)
		if name, _, assigned := strings.Cut(word, "="); assigned && key == "name" {
			shown = min(shown, len(name)+1) // A variable's value has slipped into its name.
		}
		if shown < len(word) {
			r.hide(i+shown, at.End)
			return
		}
		if i = skip(r.text[:at.End], end, isBlank); !strings.HasSuffix(word, ",") {
			t = suspicious
		}
	}
}

// argument judges an item of a list, or a word of a command, which may be "--flag"
// or "name=value".
func (r *lineReader) argument(key string, at Span) {
	text := r.text[at.Start:at.End]
	name, value, assigned := strings.Cut(text, "=")
	isName := len(name) <= 80 && flagName().MatchString(name) && !looksSecret(name)
	switch {
	case isName && !assigned && name[0] == '-' && (len(name) <= len("--verbose") || isSecretFlag(name) || trustOf(name) == harmless):
		// Any other flag may have lost the "=" before its value.
	case isName && strings.Trim(value, "=") != "" && (name[0] == '-' || trustOf(key) == unknown):
		r.value(name, r.unquoted(at.Start+len(name)+1, at.End))
	default:
		r.value(key, at)
	}
}

var flagName = pattern(`-{0,2}[a-z][a-z0-9_.-]*[+]?|-[A-Z]|[A-Z][A-Z0-9_]*`)

// statement reads a line with no key: of a Corefile, a firewall or a script.
func (r *lineReader) statement(at Span) {
	words, key := r.words(at), ""
	if len(words) == 0 {
		return
	}
	first := r.text[words[0].Start:words[0].End]
	switch opens := r.text[words[len(words)-1].Start] == '{'; {
	case harmlessStatements()[first], r.block && isAddresses(first), opens && !r.block:
		key = "name"
	case r.block && optionName().MatchString(first) && !looksSecret(first):
		if words = words[1:]; trustOf(first) == suspicious {
			key = first
		} else if opens {
			key = "name"
		}
	}
	flag := ""
	for i, w := range words {
		word := r.text[w.Start:w.End]
		switch isFlag := strings.HasPrefix(word, "-") && !strings.Contains(word, "="); {
		case isFlag:
			if i == len(words)-1 || looksSecret(word) {
				r.argument("", w)
			}
			flag = word
			continue
		case flag != "" && key == "", trustOf(flag) == suspicious:
			r.value(flag, r.unquoted(w.Start, w.End))
		default:
			r.argument(key, w)
		}
		if flag = ""; IsSecretName(word) || strings.HasSuffix(word, ":") {
			key = "secret"
		}
	}
}

var optionName = pattern(`[a-z][a-z_]{1,30}(53|64|3)?|k8s_external`)

// words splits text at blanks that are not in quotes.
func (r *lineReader) words(at Span) []Span {
	var words []Span
	text := r.text[:at.End]
	for i := at.Start; i < at.End; i = skip(text, i, isBlank) {
		start := i
		for i < at.End && !isBlank(text[i]) {
			if isQuote(text[i]) {
				i = quotedEnd(text, i)
			} else {
				i++
			}
		}
		words = append(words, Span{start, i})
	}
	return words
}

// flow reads the rest of the line as JSON, or as YAML in flow style.
func (r *lineReader) flow(i int) {
	type level struct {
		key    string
		isList bool
	}
	levels := []level{{r.parent.key, true}}
	key, starts := "", true // starts says that a key or an item may come next
	for ; i < len(r.text); i = skip(r.text, i, isBlank) {
		in := levels[len(levels)-1]
		name, after := keyAt(r.text, i)
		switch c := r.text[i]; {
		case c == '#':
			r.comment(i)
			return
		case c == '{' || c == '[':
			if key == "" && starts {
				key = in.key
			}
			levels, key, starts, i = append(levels, level{key, c == '['}), "", true, i+1
		case c == '}' || c == ']':
			levels, key, starts, r.name, i = levels[:max(len(levels)-1, 1)], "", false, "", i+1
		case c == ',':
			key, starts, i = "", true, i+1
		case name != "" && starts:
			r.key(name, i)
			key, starts, i = r.nameFor(name, in.key), false, after
		default:
			end := r.flowScalarEnd(i)
			at := r.unquoted(i, end)
			if key == "name" {
				r.name = r.text[at.Start:at.End]
			}
			if starts && in.isList {
				r.argument(in.key, at)
			} else {
				r.value(key, at)
			}
			key, starts, i = "", false, end
		}
	}
}

func (r *lineReader) flowScalarEnd(i int) int {
	if isQuote(r.text[i]) {
		return quotedEnd(r.text, i)
	}
	return skip(r.text, i+1, func(b byte) bool { return b != ',' && b != '}' && b != ']' && b != '#' })
}
