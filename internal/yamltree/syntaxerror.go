package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// The YAML library reports errors only as text.
var (
	errorText     = lazy.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = lazy.Regexp(`^unknown anchor '(.*)' referenced$`)
	// For these, the line counts from 0 and is where the enclosing collection starts.
	parserProblem = lazy.Regexp(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
)

// cutLine matches a last line that is an error only because it stops early: at a
// colon in a value, which makes that a key, or inside the "---" between documents.
var cutLine = lazy.Regexp(`: +\S+:$|^--?$`)

// slashComment matches a comment as JavaScript writes one.
var slashComment = lazy.Regexp(`(?m)(^|[,{\[])\s*(//|/\*)`)

// mergeConflict matches the markers that git leaves in a file.
var mergeConflict = lazy.Regexp(`(?ms)^<{7} .*^>{7} `)

// syntaxError turns an error of the YAML library into a finding that has the
// right line and quotes nothing from the input.
func syntaxError(origin *source.Text, err error) error {
	src := buffer(origin.Content())
	parts := errorText().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	problem := parts[2]
	f := &errtypes.Finding{Reason: errtypes.Syntax, Rule: RuleSyntax.Rule, Message: "invalid YAML: " + problem}
	if parserProblem().MatchString(problem) {
		line++
		f.Hint = "check the indentation and brackets from this line on"
	}
	lastLine, _ := origin.LineColumn(len(src))
	line = min(max(line, 1), lastLine)
	f.Position = origin.At(line, 0)

	unreadable, anchor := firstUnreadable(src), unknownAnchor().FindStringSubmatch(problem)
	switch conflict := mergeConflict().FindIndex(src); {
	case conflict != nil:
		line, _ = origin.LineColumn(conflict[0])
		f.Position, f.Hint = origin.At(line, 0), "resolve the merge conflict that starts on this line"
	case unreadable >= 0:
		f.Position, f.Message, f.Hint = origin.Position(unreadable), "the text holds a control character or is not UTF-8", "save the file as UTF-8"
	case anchor != nil: // its name is left out: it may be a password that starts with a star
		return undefinedAlias(origin.Position(max(bytes.Index(src, []byte("*"+anchor[1])), 0)))
	case strings.Contains(problem, "exceeded max depth"):
		return limits.TooDeep(f.Position)
	case cutLine().Match(src[src.lineStart(len(src)):]):
		f.Reason, f.Message, f.Hint = errtypes.Truncated, "the file ends in the middle of a line", "it was probably cut short"
		f.Rule, f.Position = input.Truncated.Rule, origin.Position(len(src))
	case cutShort(src, problem, line):
		f.Reason, f.Rule, f.Message = errtypes.Truncated, input.Truncated.Rule, "the file ends in the middle of a value"
		f.Hint = "it was cut short, or a quote or bracket is never closed"
	default:
		f.Position = origin.At(explain(src, f, line, problem), 0)
	}
	return f
}

// explain adds a hint for the mistakes that people make most, and returns the
// line to blame.
func explain(src buffer, f *errtypes.Finding, line int, problem string) int {
	indentedByTab := func(line int) bool { return strings.Contains(src.indentation(src.startOfLine(line)), "\t") }
	// The library notices a bad key only on the line after it.
	near := src[src.startOfLine(line-1):src.lineEnd(src.startOfLine(line))]
	switch {
	case indentedByTab(line):
		f.Hint = "indent with spaces, not tabs"
	case strings.Contains(problem, "tab character") && indentedByTab(line+1):
		line, f.Hint = line+1, "indent with spaces, not tabs"
	case bytes.Contains(near, []byte("\u00A0")):
		f.Hint = "replace the no-break space on or just above this line with a space"
	case bytes.Contains(near, []byte("```")):
		f.Hint = "remove the Markdown fence"
	case src.has(0, "//"), src.has(0, "/*"): // It reads as a string, up to the first colon.
		line = 1
		fallthrough
	case slashComment().Match(near):
		f.Hint = "remove the // or /* comment, which neither JSON nor YAML allows"
	case strings.Contains(problem, "alphabetic or numeric character"):
		f.Hint = "quote a value that starts with * or &"
	case strings.Contains(problem, "mapping values are not allowed"):
		f.Hint = "check the indentation, and quote a value that holds a colon"
	case strings.Contains(problem, "unknown escape"):
		f.Hint = `this text is read as YAML, even if it looks like JSON: write \\ for a backslash, and / for \/`
	}
	return line
}

func undefinedAlias(pos errtypes.Position) error {
	return &errtypes.Finding{
		Reason: errtypes.Syntax, Rule: RuleSyntax.Rule, Position: pos,
		Message: "the alias has no anchor in its document", Hint: "quote a value that starts with *",
	}
}

// firstUnreadable returns the offset of the first character that YAML forbids, or -1.
func firstUnreadable(src buffer) int {
	for i := 0; i < len(src); {
		r, size := utf8.DecodeRune(src[i:])
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && !src.separated(i) {
			return i
		}
		i += size
	}
	return -1
}

func cutShort(src buffer, problem string, line int) bool {
	if strings.Contains(problem, "unexpected end of stream") {
		return true
	}
	var value json.RawMessage
	if errors.Is(json.NewDecoder(bytes.NewReader(src)).Decode(&value), io.ErrUnexpectedEOF) {
		return true
	}
	wantsMore := strings.Contains(problem, "find expected")
	return wantsMore && src.unterminated() && src.lineEnd(src.startOfLine(line)) == len(src)
}
