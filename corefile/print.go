package corefile

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/internal/redact"
)

// A plainDirective is a Directive without its methods.
type plainDirective Directive

func (d Directive) safe() plainDirective {
	safe := plainDirective{Name: d.Name, Args: slices.Clone(d.Args), Options: d.Options, Position: d.Position}
	for i, arg := range safe.Args {
		if safe.Args[i] = redact.Value(arg); redact.IsSecretName(d.Name) {
			safe.Args[i] = redact.Redacted
		}
	}
	return safe
}

// Format prints the directive without its credentials, such as the arguments of the
// options secret and credentials.
func (d Directive) Format(s fmt.State, verb rune) {
	if s != nil {
		fmt.Fprintf(s, fmt.FormatString(s, verb), d.safe())
	}
}

// MarshalJSON hides the credentials too.
func (d Directive) MarshalJSON() ([]byte, error) { return json.Marshal(d.safe()) }

// UnmarshalJSON refuses data in which a credential was hidden.
func (d *Directive) UnmarshalJSON(data []byte) error {
	return redact.Unmarshal(data, (*plainDirective)(d))
}
