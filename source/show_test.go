package source_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

func TestExcerpt(t *testing.T) {
	text, err := source.New("f", []byte("\ufeffname: a\r\ntoken: >\r  name: hunter\nother: hunter"))
	require.NoError(t, err)
	for line, want := range []string{"", "name: a", "token: >", "  REDACTED", "other: REDACTED", ""} {
		assert.Equal(t, want, text.Excerpt(line), line)
	}
}

func TestAFixThatRepeatsHiddenTextIsPrivate(t *testing.T) {
	const before = "Name: a\nother: hunter\nKind: b\n"
	text, err := source.New("f", []byte(before))
	require.NoError(t, err)
	for after, private := range map[string]bool{
		"name: a\nother: hunter\nKind: b\n": false,
		"Name: a\nanother: hunter\n":        true,
		"name: a\nother: hunter\nkind: b\n": true,
	} {
		f := errtypes.Finding{Fixes: text.Fix("mend it", []byte(after))}
		require.Len(t, f.Fixes, 1)
		assert.Equal(t, private, f.Fixes[0].Private, after)
		fixed, err := f.Fixes[0].Apply([]byte(before))
		require.NoError(t, err)
		assert.Equal(t, after, string(fixed))

		data, err := json.Marshal(f)
		require.NoError(t, err)
		assert.Equal(t, !private, strings.Contains(string(data), "splices"))
		assert.NotContains(t, fmt.Sprintf("%s %+v %#[2]v %+v %#[3]v", data, f, f.Fixes), "hunter")
	}
}

func TestTextNeverPrints(t *testing.T) {
	text, err := source.New("f", []byte("hunter"))
	require.NoError(t, err)
	change := source.Change{Before: text, After: text}
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s", change.Before)
	fmt.Fprintf(&out, "%v %+[1]v %#[1]v", change)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "change", change)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "change", change)
	assert.NotRegexp(t, `hunter|104 117|0x68, 0x75|aHVudGVy`, out.String())
}

func ExampleChange_Diff() {
	before, _ := source.New("config", []byte("server: https://10.0.0.5:6443\ntoken: abc\n"))
	after, _ := source.New("config", []byte("server: https://api.test:6443\ntoken: abc\n"))
	fmt.Print(source.Change{Before: before, After: after}.Diff())
	// Output:
	// --- config
	// +++ config
	// @@ -1,2 +1,2 @@
	// -server: https://10.0.0.5:6443
	// +server: https://api.test:6443
	//  token: REDACTED
}

func ExampleMemory() {
	text, _ := source.New("notes", []byte("one\n"))
	_ = source.Memory(text).Update(context.Background(), func(current *source.Text) ([]byte, error) {
		fmt.Printf("%s holds %q\n", current.Name(), current.Bytes())
		return nil, nil
	})
	// Output: notes holds "one\n"
}
