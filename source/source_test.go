package source_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

func mustNew(t require.TestingT, text string) *source.Text {
	s, err := source.New("f", []byte(text))
	require.NoError(t, err)
	return s
}

func TestEncodingsGiveOneTextAndKeepTheirBytes(t *testing.T) {
	const text = "a: é\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for stored, edited := range map[string]string{text: "b", source.BOM + text: source.BOM + "b", utf16: "b"} {
		s := mustNew(t, stored)
		assert.Equal(t, text, string(s.Content()))
		assert.Equal(t, stored, string(s.Bytes()))
		assert.Equal(t, edited, string(s.With([]byte("b")).Bytes()))
	}
	assert.Empty(t, mustNew(t, utf16).Fix("", []byte("b")))
}

func TestPositionsCountCharactersAndEveryKindOfLineEnd(t *testing.T) {
	long := strings.Repeat("é", 1000)
	text := source.BOM + "a\nb\r\nc\r" + long + "x"
	s := mustNew(t, text)
	for word, want := range map[string]string{"a": "f:1:1", "b": "f:2:1", "c": "f:3:1", "x": "f:4:1001"} {
		assert.Equal(t, want, s.Position(strings.Index(string(s.Content()), word)).String())
	}
}

func TestASliceAgreesWithItsFile(t *testing.T) {
	characters := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "è", "\n", "\r\n", "🚀"}))
	rapid.Check(t, func(t *rapid.T) {
		draw := func(label string) string { return strings.Join(characters.Draw(t, label), "") }
		bom := rapid.SampledFrom([]string{"", source.BOM}).Draw(t, "bom")
		head, a, b, tail, replacement := draw("head"), draw("a"), draw("b"), draw("tail"), draw("new")
		file := mustNew(t, bom+head+a+b+tail)
		slice := file.Slice(len(head), len(head+a+b))
		require.Equal(t, file.Position(len(head+a)), slice.Position(len(a)))

		fixed := file.Bytes()
		for _, fix := range slice.Fix("", []byte(a+replacement)) {
			var err error
			fixed, err = fix.Apply(fixed)
			require.NoError(t, err)
			require.Equal(t, fix.Splices[0].Text, strings.ToValidUTF8(fix.Splices[0].Text, ""))
		}
		require.Equal(t, bom+head+a+replacement+tail, string(fixed))
	})
}

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	s, err := source.ReadFile(context.Background(), path)
	require.NoError(t, err)
	assert.Equal(t, []string{path, path}, []string{s.Name(), s.Path()})

	require.NoError(t, os.Truncate(path, limits.MaxBytes+1))
	_, err = source.ReadFile(context.Background(), path)
	assert.ErrorIs(t, err, errtypes.TooLarge)
	assert.ErrorContains(t, err, path)

	_, err = source.Read(nil)
	assert.ErrorIs(t, err, errtypes.Required)
	_, err = source.Read((*os.File)(nil))
	assert.Error(t, err)
}

func TestEqual(t *testing.T) {
	text := mustNew(t, "a\n")
	text.Excerpt(1) // It keeps an index, which does not count.
	assert.True(t, text.Equal(mustNew(t, "a\n")))
	assert.False(t, text.Equal(mustNew(t, "b\n")))
	assert.False(t, text.Equal(nil))
	assert.True(t, (*source.Text)(nil).Equal(nil))
}
