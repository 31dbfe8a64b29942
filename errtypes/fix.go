package errtypes

import (
	"encoding/json"
	"fmt"
)

// A Fix is an edit that removes a finding and changes nothing else. It applies
// to the file of the finding's position, as that file was when it was checked.
// For a document inside a ConfigMap, that is the whole manifest.
type Fix struct {
	// Message says what the edit does, such as "rename the key to certSANs".
	Message string `json:"message"`
	// Splices are in the order of the file, and do not overlap.
	Splices []Splice `json:"splices"`
	// Private says that the splices repeat text of the file that may be a credential.
	// Such a fix can be applied, but is left out of a finding's JSON.
	Private bool `json:"-"`
}

// String returns the message, and none of the file's text.
func (f Fix) String() string { return f.Message }

// GoString is like String.
func (f Fix) GoString() string { return fmt.Sprintf("errtypes.Fix(%q)", f.Message) }

// MarshalJSON writes the keys message and splices. A private fix has no splices.
func (f Fix) MarshalJSON() ([]byte, error) {
	type fields Fix
	if f.Private {
		f.Splices = nil
	}
	return json.Marshal(fields(f))
}

// A Splice replaces the bytes from offset Start up to offset End with Text.
// Offsets count from the first byte of the file, a byte-order mark included.
type Splice struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// Apply returns a copy of file with the fix made. The offsets of any other fix
// are then out of date, so check the result again to get new ones.
func (f Fix) Apply(file []byte) ([]byte, error) {
	fixed := make([]byte, 0, len(file))
	at := 0
	for _, s := range f.Splices {
		if s.Start < at || s.End < s.Start || s.End > len(file) {
			return nil, &Finding{
				Reason:  OutOfRange,
				Message: fmt.Sprintf("the fix does not fit the file: it replaces bytes %d to %d of %d", s.Start, s.End, len(file)),
				Hint:    "check the file again, and apply the new fix",
			}
		}
		fixed = append(append(fixed, file[at:s.Start]...), s.Text...)
		at = s.End
	}
	return append(fixed, file[at:]...), nil
}
