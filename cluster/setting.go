package cluster

import "github.com/clustercfg/clustercfg/errtypes"

// A Setting is a value with the place that it comes from.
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
