package yamledit

import (
	"cmp"
	"strings"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An Input is a value as a person types it, with no quotes to tell its type. It is for
// [Document.Set] and [Document.Append], and is written as it was typed. The first of these
// that applies gives it its type:
//
//  1. A field of a Kubernetes object gets the type that Kubernetes wants there.
//  2. A string stays a string, and so does an item after one. A boolean stays one for yes, off and the like.
//  3. It is true, false, null, a list or mapping in brackets, or a number that reads back as
//     typed: 3 and 1.5 do, and 1.30 and 0123 do not. 0600 is a number in the place of a file mode.
//  4. It is a string.
type Input string

// isFileMode reports whether text is written like 0644 or 01777.
func isFileMode(text string) bool {
	return (len(text) == 4 || len(text) == 5) && text[0] == '0' && strings.Trim(text, "01234567") == ""
}

func (in Input) node(at, like yamltree.Place) (*yamltree.Node, error) {
	text, old := string(in), like.Node().Kind()
	field, _ := typeAt(at, nil)
	wanted := field.name
	if !field.sure && wanted != intOrString && old != yamltree.KindNull {
		wanted = "" // The file knows better than a guess.
	}
	if wanted == stringType || wanted == base64Type || old == yamltree.KindString && (wanted == "" || wanted == quantity) {
		return yamltree.String(text), nil
	}
	read, err := Raw(text).parse()
	if err != nil {
		return yamltree.String(text), nil //nolint:nilerr // What is not YAML is text.
	}
	n, typed := read.Node(), false
	switch n.Kind() {
	case yamltree.KindNull:
		typed = text == "null"
	case yamltree.KindBool:
		typed = text == n.Text() || text == read.Spelling() && (old == yamltree.KindBool || wanted == boolean)
	case yamltree.KindNumber:
		isMode := isFileMode(like.Spelling()) || strings.HasSuffix(strings.ToLower(field.key), "mode")
		typed = text == n.Text() || isMode && isFileMode(text)
	case yamltree.KindMapping, yamltree.KindSequence:
		if typed = strings.IndexByte("[{", text[0]) >= 0; typed {
			return n, refuseEmptyValues(read)
		}
	case yamltree.KindString:
	}
	if !typed {
		return yamltree.String(text), nil
	}
	return n, nil
}

// refuseEmptyValues looks for a key with nothing after it, which is what an unset variable leaves.
func refuseEmptyValues(at yamltree.Place) (err error) {
	if at.Node().Omitted() {
		return at.Breaks(yamltree.RuleEmptyValue, "the key has no value", "give it one, or write null")
	}
	for key := range at.Node().Fields() {
		err = cmp.Or(err, refuseEmptyValues(at.Key(key)))
	}
	for _, item := range at.Items() {
		err = cmp.Or(err, refuseEmptyValues(item))
	}
	return err
}
