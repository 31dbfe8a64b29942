package kubeadmcfg

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Decode stores the document of a kind in what target points to, as
// [encoding/json.Unmarshal] does. target can be a struct with a few fields, or one of
// kubeadm's own API types. It gets what is written, and none of kubeadm's defaults.
//
// Decode refuses a document that it would read otherwise than kubeadm does: one with
// a duplicate key, or with a field in the wrong case.
func (f *File) Decode(kind Kind, target any) error {
	d, err := f.docs().Editable(kind)
	if err != nil {
		return document.WithoutCreateHint(err)
	}
	spec.ShapeOf(kind).Walk(d.Place, d.APIVersion, func(at yamltree.Place, n *yamltree.Node, s *schema.Shape) {
		for key := range n.Fields() {
			if meant := s.Meant(key); err == nil && meant != "" && strings.EqualFold(meant, key) {
				err = document.Mistyped(at, s, meant)
			}
		}
	})
	if err != nil {
		return err
	}
	var mismatch *json.UnmarshalTypeError
	fault := d.Finding(errtypes.WrongType, fmt.Sprintf("the %s cannot be decoded into %T", kind, target), "")
	switch fault.Cause = json.Unmarshal(d.Node().JSON(), target); {
	case fault.Cause == nil:
		return nil
	case errors.As(fault.Cause, new(*json.InvalidUnmarshalError)):
		return finding.New(errtypes.Required, fmt.Sprintf("Decode needs a pointer that is not nil, but was given %T", target), "")
	case errors.As(fault.Cause, &mismatch) && mismatch.Field != "":
		fault.Message = fmt.Sprintf("the value cannot be decoded into %s", mismatch.Type)
		return finding.At(fault, d.Key(strings.Split(mismatch.Field, ".")...))
	}
	return fault
}

// nodeOf returns a caller's value as one for the field at a place, which has the shape s.
func nodeOf(value any, at yamltree.Place, s *schema.Shape, apiVersion string) (*yamltree.Node, error) {
	switch value := value.(type) {
	case time.Duration:
		return yamltree.String(value.String()), nil
	case string:
		if s != nil && s.Kind == yamltree.KindString {
			return yamltree.String(value), nil
		}
		stream, err := yamltree.ParseBytes("", []byte(value), yamltree.Options{Verbatim: true})
		if err != nil || len(stream.Documents()) != 1 || len(stream.Document(0).Duplicates()) > 0 || stream.Document(0).Node().Kind() == yamltree.KindNull {
			return nil, finding.Refusal(finding.New(errtypes.Syntax, "the value is empty, or is not one valid YAML or JSON value", `write it like 250, true, [a, b] or {a: b}`), at)
		}
		return asTyped(stream.Document(0), s, apiVersion), nil
	}
	// The brackets make the parser read even a scalar as JSON.
	data, err := json.Marshal([]any{value})
	switch kind := reflect.ValueOf(value).Kind(); {
	case string(data) != "[null]":
	case kind == reflect.Slice: // To Go, a nil slice or map is an empty one.
		data = []byte("[[]]")
	case kind == reflect.Map:
		data = []byte("[{}]")
	}
	if err != nil || string(data) == "[null]" {
		fault := finding.Invalid(fmt.Sprintf("the value, of type %T, is nil or cannot be written as JSON", value), "")
		fault.Cause = err
		return nil, finding.Refusal(fault, at)
	}
	stream, err := yamltree.ParseBytes("", data, yamltree.Options{Manifest: true})
	if err != nil {
		return nil, err
	}
	return stream.Document(0).Index(0).Node(), nil
}

// asTyped returns the value at a place, with each number or boolean as the text that
// was typed if the shape wants a string there.
func asTyped(at yamltree.Place, s *schema.Shape, apiVersion string) *yamltree.Node {
	n := at.Node()
	switch s = s.For(n.Kind()); {
	case s == nil:
	case n.Kind() == yamltree.KindSequence:
		var items []*yamltree.Node
		for _, item := range at.Items() {
			items = append(items, asTyped(item, s.Item(), apiVersion))
		}
		return yamltree.Sequence(items...)
	case n.Kind() == yamltree.KindMapping:
		var fields []yamltree.Field
		for key := range n.Fields() {
			field, _ := s.Field(key, apiVersion)
			fields = append(fields, yamltree.Field{Key: key, Value: asTyped(at.Key(key), field, apiVersion)})
		}
		return yamltree.Mapping(fields...)
	case s.Kind == yamltree.KindString && n.Kind() != yamltree.KindNull && at.Spelling() != "":
		return yamltree.String(at.Spelling())
	}
	return n
}
