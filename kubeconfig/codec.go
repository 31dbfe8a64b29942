package kubeconfig

import (
	"bytes"
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// This file converts between the entry types and the values of the file.

// encoded is the shape of a []byte, which the file holds in base64.
var encoded = schema.Text.Tagged("base64")

// shapeOf returns the shape of the values that decode into t.
func shapeOf(t reflect.Type) *schema.Shape {
	switch {
	case t == reflect.TypeFor[[]byte]():
		return encoded
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem())
	case t.Kind() == reflect.Bool:
		return schema.Bool
	case t.Kind() == reflect.String:
		return schema.Text
	case t.Kind() == reflect.Slice:
		return schema.ListOf(shapeOf(t.Elem()))
	case t.Kind() == reflect.Map:
		return schema.MapOf(shapeOf(t.Elem()))
	}
	return schema.Object(fieldsOf(t))
}

func fieldsOf(t reflect.Type) schema.Fields {
	fields := schema.Fields{}
	for i := range t.NumField() {
		if key := keyOf(t, i); key != "" {
			fields[key] = shapeOf(t.Field(i).Type)
		}
	}
	return fields
}

func keyOf(t reflect.Type, field int) string { return t.Field(field).Tag.Get("key") }

// below returns the shape of the value under key, or nil if the key is unknown.
func below(s *schema.Shape, key string) *schema.Shape {
	field, _ := s.Field(key, "")
	return field
}

func isObject(s *schema.Shape) bool { return s.Names() != nil }

// decode stores n, whose types Parse has checked, in v.
func decode(n *yamltree.Node, v reflect.Value) {
	switch {
	case n.Kind() == yamltree.KindNull:
	case v.Type() == reflect.TypeFor[[]byte]():
		v.SetBytes(decodeBase64(n))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		decode(n, v.Elem())
	case v.Kind() == reflect.String:
		v.SetString(n.Text())
	case v.Kind() == reflect.Bool:
		v.SetBool(isTrue(n))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), n.Len(), n.Len()))
		for i, item := range n.Items() {
			decode(item, v.Index(i))
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for key, value := range n.Fields() {
			elem := reflect.New(v.Type().Elem()).Elem()
			decode(value, elem)
			v.SetMapIndex(reflect.ValueOf(key), elem)
		}
	default:
		for i := range v.NumField() {
			if key := keyOf(v.Type(), i); key != "" {
				decode(n.Get(key), v.Field(i))
			}
		}
	}
}

func decodeBase64(n *yamltree.Node) []byte {
	data, _ := base64.StdEncoding.DecodeString(n.Text()) // Parse refuses what does not decode
	return data
}

func isTrue(n *yamltree.Node) bool { return n.Kind() == yamltree.KindBool && n.Text() == "true" }

// encode returns v as a value of the file, without the fields that are unset.
func encode(v reflect.Value) *yamltree.Node {
	var fields []yamltree.Field
	switch v = reflect.Indirect(v); {
	case v.Type() == reflect.TypeFor[[]byte]():
		return yamltree.String(base64.StdEncoding.EncodeToString(v.Bytes()))
	case v.Kind() == reflect.String:
		return yamltree.String(v.String())
	case v.Kind() == reflect.Bool:
		return yamltree.Bool(v.Bool())
	case v.Kind() == reflect.Slice:
		items := make([]*yamltree.Node, v.Len())
		for i := range items {
			items[i] = encode(v.Index(i))
		}
		return yamltree.Sequence(items...)
	case v.Kind() == reflect.Map:
		values := map[string]reflect.Value{}
		for key, value := range v.Seq2() {
			values[key.String()] = value
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			fields = append(fields, yamltree.Field{Key: key, Value: encode(values[key])})
		}
	default:
		for i := range v.NumField() {
			if key := keyOf(v.Type(), i); key != "" && !v.Field(i).IsZero() {
				fields = append(fields, yamltree.Field{Key: key, Value: encode(v.Field(i))})
			}
		}
	}
	return yamltree.Mapping(fields...)
}

// unset reports whether n means to client-go what no value at all does.
func unset(s *schema.Shape, n *yamltree.Node) bool {
	return n.Kind() == yamltree.KindNull ||
		s != nil && !isObject(s) && n.Len() == 0 && (n.Text() == "" || s == schema.Bool && !isTrue(n))
}

// overlay returns want, and keeps from old what want does not contradict:
// extensions, unknown fields, and its own spelling of equal values, such as
// "env: null".
func overlay(s *schema.Shape, old, want *yamltree.Node) *yamltree.Node {
	switch {
	case unset(s, old) && unset(s, want), s == encoded && bytes.Equal(decodeBase64(old), decodeBase64(want)):
		return old
	case !isObject(s) || want == nil:
		return want
	}
	var fields []yamltree.Field
	for key, value := range old.Fields() {
		if known := below(s, key); known != nil && known != extensions {
			value = overlay(known, value, want.Get(key))
		}
		fields = append(fields, yamltree.Field{Key: key, Value: value})
	}
	for key, value := range want.Fields() {
		if old.Get(key) == nil {
			fields = append(fields, yamltree.Field{Key: key, Value: overlay(below(s, key), nil, value)})
		}
	}
	return yamltree.Mapping(fields...)
}

// appendMeaning appends a text that is the same for two values exactly if they
// differ only in spelling: in the order of keys, in unset fields, or in the line
// breaks of base64.
func appendMeaning(out []byte, s *schema.Shape, n *yamltree.Node) []byte {
	appendText := func(text string) {
		out = append(append(strconv.AppendInt(out, int64(len(text)), 10), ':'), text...)
	}
	out = append(out, byte(n.Kind()))
	if s == encoded && !schema.Unfilled(n) {
		appendText(string(decodeBase64(n)))
	} else {
		appendText(n.Text())
	}
	for _, item := range n.Items() {
		out = appendMeaning(out, s.Item(), item)
	}
	var keys []string
	for key, value := range n.Fields() {
		if !isObject(s) || !unset(below(s, key), value) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		appendText(key)
		out = appendMeaning(out, below(s, key), n.Get(key))
	}
	return append(out, ';')
}
