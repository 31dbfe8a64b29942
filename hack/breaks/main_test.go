package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUnannounced(t *testing.T) {
	const docs = "Call `f.Check()` or `Domain`, but not Secret.\n```go\nterraform.Render(x)\n```\n"
	const moved = "- ./a.(*File).Domain: changed from func() (Setting[string], error) to func() (example.com/m/cluster.Setting[string], error)"
	for _, tc := range []struct {
		change, changelog string
		missing           bool
	}{
		{"- ./a.(*File).Check: removed", "", true},
		{"- ./a.(*File).Check: removed", "Check is gone.", true},
		{"- ./a.(*File).Check: removed", "`File.Check` is gone.", false},
		{"- ./a.Config.Check, method set of *File: removed", "", true},
		{"- ./a.Secret: removed", "", false},
		{"- package example.com/m/terraform: removed", "", true},
		{moved, "", true},
		{"- ./a.Domain: changed from func(Kind) error to func(Kind) error", "An `error`.", true},
		{"- ./a.Domain: changed from func(Kind) error to func(Kind) error", "`Kind` is an alias.", false},
		{moved, "Write `cluster.Setting`.", false},
		{"- ./a.Domain: changed from func() Setting to func(int) cluster.Setting", "Write `cluster.Setting`.", true},
	} {
		assert.Equal(t, tc.missing, len(unannounced(tc.change+"\n", docs, tc.changelog)) > 0, "%s, with %q", tc.change, tc.changelog)
	}
}
