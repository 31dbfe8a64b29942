package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Role is the place that a word is written for. Some words are syntax in one
// place and plain text in another.
type Role uint8

// The roles of a word.
const (
	Arg  Role = iota // after the first word of a line
	Name             // first on its line
	Key              // before the brace of a server block
)

// Quote returns value as it must be written to be read back as one token with
// exactly that text, or an error if no spelling does that. Every value that
// this module puts into a Corefile passes through here.
func Quote(value string, role Role, forceQuotes bool) (string, error) {
	if HasReference(value) {
		return "", unwritable(value, "would be replaced by an environment variable", "put a space after the {, because {$ and {% cannot be escaped")
	}
	return QuoteWithReferences(value, role, forceQuotes)
}

// QuoteWithReferences is [Quote] for a word whose references to variables are meant.
func QuoteWithReferences(value string, role Role, forceQuotes bool) (string, error) {
	if err := ValidateText(value); err != nil {
		return "", err
	}
	if err := validateRole(value, role); err != nil {
		return "", err
	}
	plain := value != "" && value[0] != '"' && !strings.HasPrefix(value, BOM) &&
		!strings.Contains(value, "#") && !strings.ContainsFunc(value, unicode.IsSpace)
	if plain && !forceQuotes {
		return value, nil
	}
	for _, part := range strings.Split(value, `"`) {
		if backslashes := len(part) - len(strings.TrimRight(part, `\`)); backslashes%2 == 1 {
			return "", unwritable(value, "needs quotes, but has a backslash that would escape one", "do not end the value, or precede a quote, with a single backslash")
		}
	}
	return `"` + strings.ReplaceAll(value, `"`, `\"`) + `"`, nil
}

// ValidateText refuses text that is unfit for a Corefile, even for a comment.
func ValidateText(value string) error {
	switch {
	case !utf8.ValidString(value):
		return unwritable(value, "is not valid UTF-8", "convert it to UTF-8")
	case strings.ContainsAny(value, "\r\n"):
		return unwritable(value, "holds a line break", "remove it, or give each line as a value of its own")
	case strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
		return unwritable(value, "holds a control character", "remove it")
	}
	return nil
}

func validateRole(value string, role Role) error {
	_, snippet := SnippetName(value)
	switch {
	case value == "{" || value == "}":
		return unwritable(value, "is read as a brace, even in quotes", "nest options instead of writing braces")
	case role == Arg:
		return nil
	case value == "":
		return &errtypes.Finding{Reason: errtypes.Required, Message: "a key or name is empty", Hint: "give a zone, plugin or option"}
	case value == "import":
		return unwritable(value, "starts an import here, even in quotes", "for a zone of that name, write import. with a final dot")
	case role == Key && strings.HasSuffix(value, ","):
		return unwritable(value, "ends in a comma, which would make the next word a key", "give each value separately, without commas")
	case role == Key && snippet:
		return unwritable(value, "would define a snippet", "remove the parentheses")
	}
	return nil
}

// unwritable does not show the value, which may be a secret of some plugin,
// unless it is one of the few words that are syntax.
func unwritable(value, problem, hint string) error {
	shown := "the value"
	if value == "{" || value == "}" || value == "import" {
		shown = phrase.Quote(value)
	}
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: shown + " " + problem, Hint: hint}
}
