package kubeconfig

import (
	"bytes"
	"encoding/base64"
	"maps"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A schema describes a value of the file, after the Go type that holds it.
type schema struct {
	kind   yamltree.Kind
	base64 bool
	fields []field // of a struct
	elem   *schema // of a slice or map
}

type field struct {
	key   string
	index int
	*schema
}

func schemaOf(t reflect.Type) *schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem())
	case t.Kind() == reflect.Bool:
		return &schema{kind: yamltree.KindBool}
	case t.Kind() == reflect.String, t == reflect.TypeFor[[]byte]():
		return &schema{kind: yamltree.KindString, base64: t.Kind() == reflect.Slice}
	case t.Kind() == reflect.Slice:
		return &schema{kind: yamltree.KindSequence, elem: schemaOf(t.Elem())}
	case t.Kind() == reflect.Map:
		return &schema{kind: yamltree.KindMapping, elem: schemaOf(t.Elem())}
	}
	s := &schema{kind: yamltree.KindMapping}
	for _, f := range reflect.VisibleFields(t) {
		if key := f.Tag.Get("key"); key != "" {
			s.fields = append(s.fields, field{key, f.Index[0], schemaOf(f.Type)})
		}
	}
	return s
}

// below returns the schema of the value under key, or nil if the key is unknown.
func (s *schema) below(key string) *schema {
	for _, f := range s.fields {
		if f.key == key {
			return f.schema
		}
	}
	return s.elem
}

// decode stores n, whose types Parse has checked, in v.
func (s *schema) decode(n *yamltree.Node, v reflect.Value) {
	switch {
	case n.Kind() == yamltree.KindNull:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		s.decode(n, v.Elem())
	case s.base64:
		v.SetBytes(decodeBase64(n))
	case s.kind == yamltree.KindString:
		v.SetString(n.Text())
	case s.kind == yamltree.KindBool:
		v.SetBool(isTrue(n))
	case s.kind == yamltree.KindSequence:
		v.Set(reflect.MakeSlice(v.Type(), n.Len(), n.Len()))
		for i, item := range n.Items() {
			s.elem.decode(item, v.Index(i))
		}
	case s.elem != nil:
		v.Set(reflect.MakeMap(v.Type()))
		for key, value := range n.Fields() {
			elem := reflect.New(v.Type().Elem()).Elem()
			s.elem.decode(value, elem)
			v.SetMapIndex(reflect.ValueOf(key), elem)
		}
	default:
		for _, f := range s.fields {
			f.decode(n.Get(f.key), v.Field(f.index))
		}
	}
}

func decodeBase64(n *yamltree.Node) []byte {
	data, _ := base64.StdEncoding.DecodeString(n.Text()) // Parse refuses what does not decode
	return data
}

func isTrue(n *yamltree.Node) bool { return n.Kind() == yamltree.KindBool && n.Text() == "true" }

// encode returns v as a value of the file, without the fields that are unset.
func (s *schema) encode(v reflect.Value) *yamltree.Node {
	v = reflect.Indirect(v)
	switch {
	case s.base64:
		return yamltree.String(base64.StdEncoding.EncodeToString(v.Bytes()))
	case s.kind == yamltree.KindString:
		return yamltree.String(v.String())
	case s.kind == yamltree.KindBool:
		return yamltree.Bool(v.Bool())
	case s.kind == yamltree.KindSequence:
		items := make([]*yamltree.Node, v.Len())
		for i := range items {
			items[i] = s.elem.encode(v.Index(i))
		}
		return yamltree.Sequence(items...)
	}
	var fields []yamltree.Field
	if s.elem != nil {
		values := map[string]reflect.Value{}
		for key, value := range v.Seq2() {
			values[key.String()] = value
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			fields = append(fields, yamltree.Field{Key: key, Value: s.elem.encode(values[key])})
		}
	}
	for _, f := range s.fields {
		if value := v.Field(f.index); !value.IsZero() {
			fields = append(fields, yamltree.Field{Key: f.key, Value: f.encode(value)})
		}
	}
	return yamltree.Mapping(fields...)
}

// unset reports whether n means to client-go what no value at all does.
func (s *schema) unset(n *yamltree.Node) bool {
	return n.Kind() == yamltree.KindNull || s.fields == nil && n.Len() == 0 && (n.Text() == "" || s.kind == yamltree.KindBool && !isTrue(n))
}

// overlay returns want with what else old has that want does not contradict:
// unknown fields, and its own spelling of equal values, such as "env: null".
func (s *schema) overlay(old, want *yamltree.Node) *yamltree.Node {
	switch {
	case s.unset(old) && s.unset(want), s.base64 && bytes.Equal(decodeBase64(old), decodeBase64(want)):
		return old
	case s.fields == nil || want == nil:
		return want
	}
	var fields []yamltree.Field
	for key, value := range old.Fields() {
		if known := s.below(key); known != nil {
			value = known.overlay(value, want.Get(key))
		}
		fields = append(fields, yamltree.Field{Key: key, Value: value})
	}
	for key, value := range want.Fields() {
		if old.Get(key) == nil {
			fields = append(fields, yamltree.Field{Key: key, Value: s.below(key).overlay(nil, value)})
		}
	}
	return yamltree.Mapping(fields...)
}

// equivalent reports whether a and b differ only in spelling.
func (s *schema) equivalent(a, b *yamltree.Node) bool {
	switch {
	case s == nil:
		return a.Equal(b)
	case s.unset(a) && s.unset(b):
		return true
	case s.base64:
		return bytes.Equal(decodeBase64(a), decodeBase64(b))
	case s.fields == nil || a.Kind() != b.Kind():
		return a.Equal(b)
	}
	for _, n := range []*yamltree.Node{a, b} {
		for key := range n.Fields() {
			if !s.below(key).equivalent(a.Get(key), b.Get(key)) {
				return false
			}
		}
	}
	return true
}
