package errtypes_test

import (
	"errors"
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
)

func Example() {
	err := fmt.Errorf("reload: %w", &errtypes.Finding{
		Reason:  errtypes.OutOfRange,
		Field:   "replicas",
		Message: "must be at least 1",
	})

	fmt.Println(err)
	fmt.Println(errors.Is(err, errtypes.OutOfRange))
	fmt.Println(errtypes.ClassOf(err))
	// Output:
	// reload: replicas: must be at least 1
	// true
	// Rejected
}

// A rejected value is survivable on reload. At first start there is no good
// state to fall back on, and only the caller knows that.
func ExampleMark() {
	var err error = &errtypes.Finding{Reason: errtypes.Required, Field: "endpoint"}

	fmt.Println(errtypes.ClassOf(errtypes.Mark(err, errtypes.Fatal)))
	// Output: Fatal
}

func ExampleFindings() {
	findings := errtypes.Findings{{
		Severity: errtypes.Warning,
		Reason:   errtypes.UnknownField,
		Field:    "apiServer.certSans",
		Position: errtypes.Position{File: "kubeadm.yaml", Line: 5, Column: 3},
		Message:  "unknown field",
		Hint:     "did you mean certSANs?",
	}}

	for _, f := range findings {
		fmt.Println(f)
	}
	fmt.Println(findings.Err())
	// Output:
	// kubeadm.yaml:5:3: warning: apiServer.certSans: unknown field (did you mean certSANs?)
	// <nil>
}
