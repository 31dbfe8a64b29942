package safetmpl

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// sprig returns the functions of Sprig that DNS charts use. Their results are
// values like any other, so quote has nothing to do.
func (r *run) sprig() template.FuncMap {
	return template.FuncMap{
		"default":  func(fallback, v any) any { return ternary(fallback, v, isEmpty(v)) },
		"coalesce": coalesce,
		"ternary":  ternary,
		"empty":    isEmpty,
		"required": required,
		"list":     func(items ...any) []any { return items },
		"has":      has,
		"hasKey":   func(m map[string]any, key string) bool { _, ok := m[key]; return ok },

		"splitList": r.splitList,
		"join":      r.join,
		"replace":   r.replace,
		"toString":  textOf,
		"quote":     textOf,
		"int":       toInt,

		"lower":      func(s string) (string, error) { return strings.ToLower(s), r.spend(len(s)) },
		"upper":      func(s string) (string, error) { return strings.ToUpper(s), r.spend(len(s)) },
		"trim":       strings.TrimSpace,
		"trimPrefix": func(prefix, s string) string { return strings.TrimPrefix(s, prefix) },
		"trimSuffix": func(suffix, s string) string { return strings.TrimSuffix(s, suffix) },
		"contains":   func(part, s string) bool { return strings.Contains(s, part) },
		"hasPrefix":  func(prefix, s string) bool { return strings.HasPrefix(s, prefix) },
		"hasSuffix":  func(suffix, s string) bool { return strings.HasSuffix(s, suffix) },
	}
}

// isEmpty reports whether v is nil, false, 0, or has no elements.
func isEmpty(v any) bool {
	truth, _ := template.IsTrue(v)
	return !truth
}

func ternary(ifTrue, ifFalse, condition any) any {
	if isEmpty(condition) {
		return ifFalse
	}
	return ifTrue
}

func coalesce(values ...any) any {
	for _, v := range values {
		if !isEmpty(v) {
			return v
		}
	}
	return nil
}

func required(message string, v any) (any, error) {
	if v == nil || v == "" {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: message, Hint: "supply the value"}
	}
	return v, nil
}

func has(wanted, list any) bool {
	elements, isList := elementsOf(list)
	return isList && slices.ContainsFunc(elements, func(element any) bool { return reflect.DeepEqual(element, wanted) })
}

// toInt refuses what Sprig would turn into 0.
func toInt(v any) (int, error) {
	text, err := wordOf(v)
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, &errtypes.Finding{Reason: errtypes.WrongType, Message: phrase.Quote(text) + " is not a whole number", Hint: "give only digits"}
	}
	return n, nil
}

func (r *run) splitList(separator, s string) ([]string, error) {
	if err := r.spend(pieceCost * strings.Count(s, separator)); err != nil {
		return nil, err
	}
	return strings.Split(s, separator), nil
}

// splitEither is this package's split for one argument, and Sprig's for two.
// Sprig's returns a map with the keys _0, _1 and so on.
func (r *run) splitEither(v any, more ...string) (any, error) {
	separator, isText := v.(string)
	switch {
	case len(more) == 0:
		return r.split(v)
	case len(more) > 1 || !isText:
		return nil, &errtypes.Finding{Reason: errtypes.WrongType, Message: "split takes a list, or a separator and a text", Hint: `write split .list or split "," .text`}
	}
	items, err := r.splitList(separator, more[0])
	byIndex := make(map[string]string, len(items))
	for i, item := range items {
		byIndex["_"+strconv.Itoa(i)] = item
	}
	return byIndex, err
}

// join keeps a list a list if the separator is a space, so that each element
// stays a word of its own, as it does in Helm's output.
func (r *run) join(separator string, list any) (any, error) {
	words, _, err := wordsOf(list)
	for _, word := range words {
		err = cmp.Or(err, r.spend(len(word)+len(separator)+pieceCost))
	}
	if err != nil || separator == " " {
		return words, err
	}
	return strings.Join(words, separator), nil
}

// replace gives a list if it brings in spaces, for the same reason as join.
func (r *run) replace(old, replacement, s string) (any, error) {
	if replacement == " " {
		return r.splitList(old, s)
	}
	if err := r.spend(len(s) + strings.Count(s, old)*len(replacement)); err != nil {
		return nil, err
	}
	return strings.ReplaceAll(s, old, replacement), nil
}
