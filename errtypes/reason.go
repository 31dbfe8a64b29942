package errtypes

// A Reason is a stable CamelCase name for a kind of fault, fit for the reason
// of a Kubernetes condition. It is also an error, so that it can be the target
// of errors.Is.
//
// The reasons below mean the same in every package. A package declares the
// ones that only it reports.
type Reason string

// Error returns the reason itself.
func (r Reason) Error() string { return string(r) }

// The input cannot be read.
const (
	Syntax    Reason = "Syntax"    // not well formed
	Empty     Reason = "Empty"     // holds nothing
	Truncated Reason = "Truncated" // ends before it is complete
	WrongKind Reason = "WrongKind" // well formed, but another kind of document
	TooLarge  Reason = "TooLarge"  // over the size limit, as it is or once expanded
	TooDeep   Reason = "TooDeep"   // nested beyond the depth limit
	Cycle     Reason = "Cycle"     // contains or imports itself
)

// A field or an argument is wrong.
const (
	Required           Reason = "Required"           // missing or empty
	WrongType          Reason = "WrongType"          // such as a boolean where a string belongs
	InvalidValue       Reason = "InvalidValue"       // of the right type, but not allowed
	OutOfRange         Reason = "OutOfRange"         // beyond a minimum or maximum
	InvalidHost        Reason = "InvalidHost"        // neither a DNS name nor an IP address
	InvalidPort        Reason = "InvalidPort"        // not a number from 1 to 65535
	InvalidURL         Reason = "InvalidURL"         // not a URL that the consumer can dial
	UnknownField       Reason = "UnknownField"       // a key that the consumer does not read
	DuplicateKey       Reason = "DuplicateKey"       // a key twice in one mapping
	Duplicate          Reason = "Duplicate"          // a name, entry or document twice
	UnsupportedVersion Reason = "UnsupportedVersion" // an API version that the consumer lacks
)

// An operation cannot be carried out.
const (
	NotFound     Reason = "NotFound"     // the target does not exist
	Ambiguous    Reason = "Ambiguous"    // more than one target matches
	Conflict     Reason = "Conflict"     // something different is already there
	SharedAnchor Reason = "SharedAnchor" // the edit would also change other fields, through a YAML anchor
	Unsupported  Reason = "Unsupported"  // the format or layout cannot express what was asked
	Unverified   Reason = "Unverified"   // the result did not read back as intended, and was discarded
	Locked       Reason = "Locked"       // another writer holds the file's lock
)
