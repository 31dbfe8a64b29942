package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A Value is what [Document.Get] found. Later edits do not change it. The zero
// Value is null.
type Value struct {
	// Field is the path of the value, with list items given by their index.
	Field string
	// Position is where the value is in the file. For a mapping or a list under
	// a key, it is the position of the key.
	Position errtypes.Position

	node *yamltree.Node
}

// String returns a string as it is, without quotes. It returns any other value
// as YAML, without comments and without a final line break.
func (v Value) String() string {
	switch kind := v.node.Kind(); {
	case kind == yamltree.KindString:
		return v.node.Text()
	case v.node.Len() > 0:
		if blank, err := Parse(nil); err == nil && blank.stream.Document(0).Set(v.node) == nil {
			return strings.TrimSuffix(string(blank.Bytes()), "\n")
		}
	}
	return string(v.node.JSON())
}

// MarshalJSON returns the value as JSON, with its keys in the order of the file.
func (v Value) MarshalJSON() ([]byte, error) { return v.node.JSON(), nil }

// Decode stores the value in what target points to, as [encoding/json.Unmarshal]
// does. If the types do not fit, the error has the reason [errtypes.WrongType].
func (v Value) Decode(target any) error {
	err := json.Unmarshal(v.node.JSON(), target)
	if err == nil {
		return nil
	}
	f := &errtypes.Finding{
		Reason: errtypes.WrongType, Field: v.Field, Position: v.Position, Cause: err,
		Message: fmt.Sprintf("the value is %s, and cannot be decoded into %T", v.node.Kind(), target),
	}
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) && mismatch.Field != "" {
		f.Message = fmt.Sprintf("the field %s cannot be decoded into %s", mismatch.Field, mismatch.Type)
	} else if errors.As(err, new(*json.InvalidUnmarshalError)) {
		f.Reason, f.Message = errtypes.Required, fmt.Sprintf("Decode needs a pointer that is not nil, but was given %T", target)
	}
	return f
}

// Raw is a value given as YAML or JSON text, for [Document.Set] and
// [Document.Append]. Raw("[a, b]") is a list, where "[a, b]" is a string. Only
// the meaning of the text is used: it is written in the style of the file, and
// without its comments.
type Raw string

// MarshalJSON returns the meaning of the text as JSON.
func (r Raw) MarshalJSON() ([]byte, error) {
	src, err := source.New("value", []byte(r))
	if err != nil {
		return nil, err
	}
	at, err := onlyValue(src, "the value")
	if err != nil {
		return nil, err
	}
	return at.Node().JSON(), nil
}

// encode returns the node for a Go value that is to be written at at.
func encode(value any, at yamltree.Place) (*yamltree.Node, error) {
	if text, ok := value.(string); ok {
		return yamltree.String(text), nil
	}
	refuse := func(message string, cause error) (*yamltree.Node, error) {
		return nil, &errtypes.Finding{Reason: errtypes.InvalidValue, Field: at.Path(), Message: message, Cause: cause}
	}
	data, err := json.Marshal(value)
	switch findings := errtypes.FindingsOf(err); {
	case len(findings) > 0:
		return nil, findings.Err()
	case err != nil:
		return refuse(fmt.Sprintf("the new value, of type %T, cannot be written as JSON", value), err)
	case bytes.Contains(bytes.ReplaceAll(data, []byte(`\\`), nil), []byte(`\ufffd`)):
		// Marshal writes this escape for each byte that is not UTF-8, and for nothing else.
		return refuse("the new value has a string that is not valid UTF-8", nil)
	}
	// The brackets make the engine read even a scalar as JSON.
	stream, err := yamltree.ParseBytes("value", slices.Concat([]byte("["), data, []byte("]")), yamltree.Options{Manifest: true, Patch: true})
	if err != nil {
		return nil, err
	}
	item := stream.Document(0).Index(0)
	return item.Node(), item.Duplicates().Err()
}
