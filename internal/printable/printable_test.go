package printable

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEscapes(t *testing.T) {
	for _, tc := range []struct{ in, text, line string }{
		{"café 1", "café 1", "café 1"},
		{"a\x1b[31m\nb", `a\x1b[31m\nb`, `a\x1b[31m\nb`},
		{"\ta\u00a0b\r\n", `\ta\u00a0b\r\n`, "\ta\u00a0b\r\n"},
		{"a\rb\u009b\u202e", `a\rb\u009b\u202e`, `a\rb\u009b\u202e`},
		{"a\x9b", "a\ufffd", "a\ufffd"},
	} {
		assert.Equal(t, tc.text, Text(tc.in))
		assert.Equal(t, tc.line, Line(tc.in))
	}
}
