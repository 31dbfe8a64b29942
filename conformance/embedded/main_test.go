// Package embedded_test compares what check finds in templates and scripts with what it
// finds in the files that the real tools make of them.
package embedded_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }
