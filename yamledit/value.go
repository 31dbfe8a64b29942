package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A Value is what [Document.Get] found. Later edits do not change it. The zero
// Value is null. It may be a credential, so %v and slog show only its field and type.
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

// UnmarshalJSON makes v the value that data spells, with no field and no position.
func (v *Value) UnmarshalJSON(data []byte) error {
	n, err := parseJSON(data)
	if err == nil {
		*v = Value{node: n}
	}
	return err
}

// Equal reports whether two values mean the same, wherever they stand and however they are written.
func (v Value) Equal(other Value) bool { return v.node.Equal(other.node) }

// Format prints [Value.String] for %s and %q, and under any other verb only the field and the type.
func (v Value) Format(w fmt.State, verb rune) {
	if verb == 's' || verb == 'q' {
		fmt.Fprintf(w, fmt.FormatString(w, verb), v.String())
		return
	}
	fmt.Fprintf(w, "yamledit.Value(%q: %s)", v.Field, v.node.Kind())
}

// LogValue keeps the value out of a log.
func (v Value) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(v)) }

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

// Raw is a value given as YAML or JSON text, for [Document.Set] and [Document.Append].
// Raw("[a, b]") is a list, where "[a, b]" is a string. It is written in the style of the
// file and without its comments, but its numbers and booleans keep their spelling.
type Raw string

// MarshalJSON returns the meaning of the text as JSON.
func (r Raw) MarshalJSON() ([]byte, error) {
	at, err := r.parse()
	if err != nil {
		return nil, err
	}
	return at.Node().JSON(), nil
}

// UnmarshalJSON makes r the text data.
func (r *Raw) UnmarshalJSON(data []byte) error {
	*r = Raw(data)
	return nil
}

func (r Raw) parse() (yamltree.Place, error) {
	text, err := source.New("value", []byte(r))
	if err != nil {
		return yamltree.Place{}, err
	}
	return onlyValue(text, "the value")
}

// encode returns the node for a Go value that is to be written at at. like is the value
// that it replaces or follows.
func encode(value any, at, like yamltree.Place) (*yamltree.Node, error) {
	switch value := value.(type) {
	case string:
		return yamltree.String(value), nil
	case Input:
		return value.node(at, like)
	case Raw:
		root, err := value.parse()
		if err != nil {
			return nil, err
		}
		return root.Node(), nil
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
	return parseJSON(data)
}

func parseJSON(data []byte) (*yamltree.Node, error) {
	if !json.Valid(data) {
		return nil, yamltree.RuleSyntax.Finding("the value is not JSON", "")
	}
	// The brackets make the engine read even a scalar as JSON.
	stream, err := yamltree.ParseBytes("value", slices.Concat([]byte("["), data, []byte("]")), yamltree.Options{Manifest: true, Patch: true, Verbatim: true})
	if err != nil {
		return nil, err
	}
	item := stream.Document(0).Index(0)
	return item.Node(), item.Duplicates().Err()
}
