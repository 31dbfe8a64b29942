package errtypes

// A Class says what to do about an error.
type Class uint8

const (
	// Unknown is the class of an unmarked error. Retry; do not exit.
	Unknown Class = iota
	// Rejected means that nothing was applied and that the same input will fail
	// again. Keep the last good state, report, and wait for a change.
	Rejected
	// Transient means that the same input may work later. Retry with backoff.
	Transient
	// Fatal means that the caller decided it cannot go on.
	Fatal
)

// String returns the name of the class.
func (c Class) String() string {
	switch c {
	case Rejected:
		return "Rejected"
	case Transient:
		return "Transient"
	case Fatal:
		return "Fatal"
	default:
		return "Unknown"
	}
}

// Mark returns err with the given class, overriding any class inside it. The
// message is unchanged. Mark returns nil if err is nil.
func Mark(err error, class Class) error {
	if err == nil {
		return nil
	}
	return &marked{err, class}
}

type marked struct {
	error
	class Class
}

func (m *marked) Unwrap() error { return m.error }

// ClassOf returns the class of err. If several errors in a chain of wraps are
// marked, the outermost mark wins. A [Finding] counts as marked Rejected.
// Joined errors have the first of these classes that any of them has: Fatal,
// Transient, Unknown, Rejected. So they are Rejected only if all of them are.
// The class of nil is Unknown.
func ClassOf(err error) Class {
	switch err := err.(type) { //nolint:errorlint // errors.As would take a join's first branch for the whole.
	case *marked:
		return err.class
	case *Finding, Reason:
		return Rejected
	case interface{ Unwrap() error }:
		return ClassOf(err.Unwrap())
	case interface{ Unwrap() []error }:
		return classOfJoin(err.Unwrap())
	}
	return Unknown
}

func classOfJoin(branches []error) Class {
	seen := map[Class]bool{}
	for _, branch := range branches {
		seen[ClassOf(branch)] = true
	}
	for _, class := range []Class{Fatal, Transient, Unknown, Rejected} {
		if seen[class] {
			return class
		}
	}
	return Unknown
}
