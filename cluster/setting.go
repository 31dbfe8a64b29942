package cluster

import (
	"reflect"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A Setting is a value with the place that it comes from. The zero Setting stands
// for a value that is not known.
type Setting[T any] struct {
	Value T
	// Default reports that no file sets the field, so that Value is its default,
	// or the zero value if there is none that can be known.
	Default bool
	// Field is the path of the field in its document, such as "networking.podSubnet".
	Field string
	// Position is that of the field. For one that is not set, it is that of the
	// nearest value that would hold it, or zero if the document is missing.
	Position errtypes.Position
}

// Known reports whether the setting has a value, from a file or by default.
func (s Setting[T]) Known() bool { return s.Field != "" }

// Equal reports whether two settings have the same value and place. It lets go-cmp
// compare settings, and so [Facts], that hold addresses.
func (s Setting[T]) Equal(other Setting[T]) bool { return reflect.DeepEqual(s, other) }

func (s Setting[T]) isWritten() bool { return s.Known() && !s.Default }

// written returns s, or an unknown setting in place of a default.
func (s Setting[T]) written() Setting[T] {
	if s.Default {
		return Setting[T]{}
	}
	return s
}

// withValue returns another value at the place of s.
func withValue[T, U any](s Setting[T], value U) Setting[U] {
	return Setting[U]{Value: value, Default: s.Default, Field: s.Field, Position: s.Position}
}

// conflict returns a finding at one setting that involves another.
func conflict[T, U any](at Setting[T], other Setting[U], message, hint string) *errtypes.Finding {
	f := &errtypes.Finding{Field: at.Field, Position: at.Position, Message: message, Hint: hint}
	if other.isWritten() && other.Position != at.Position {
		f.Related = []errtypes.Position{other.Position}
	}
	return f
}
