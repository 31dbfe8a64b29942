package clustercfgtest

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unicode/utf16"

	"github.com/clustercfg/clustercfg/source"
)

// A File is a parsed document of any format, such as a *kubeconfig.File.
type File interface {
	Bytes() []byte
	Changed() bool
}

// Laws parses data, edits it, and fails the test unless these hold:
//
//   - parse copies its input, and Bytes gives it back exactly;
//   - an edit that fails changes nothing;
//   - Changed tells whether Bytes differs from data;
//   - the result parses, and keeps a byte-order mark and CRLF line ends;
//   - the same edit of the result changes nothing more.
//
// It returns the result, parsed anew, for the caller to assert that the edit did its
// job. ok is false if data does not parse or the edit is refused, which breaks no law.
// An edit of several steps keeps the second law by running in the format's Edit.
func Laws[F File](t testing.TB, data []byte, parse func([]byte) (F, error), edit func(F) error) (result F, ok bool) {
	t.Helper()
	input := bytes.Clone(data)
	f, err := parse(input)
	if err != nil {
		return result, false
	}
	clear(input)
	if !bytes.Equal(f.Bytes(), data) || f.Changed() {
		t.Fatalf("with no edit, %q became %q, and Changed is %t", data, f.Bytes(), f.Changed())
	}
	err = edit(f)
	edited := f.Bytes()
	switch changed := !bytes.Equal(edited, data); {
	case changed != f.Changed():
		t.Fatalf("Changed is %t, but %q became %q", f.Changed(), data, edited)
	case changed && err != nil:
		t.Fatalf("the edit failed with %q, but %q became %q", err, data, edited)
	case err != nil:
		return result, false
	case hasBOM(data) && !hasBOM(edited), isCRLF(data) && hasBareLF(edited):
		t.Fatalf("the byte-order mark or the line ends did not stay: %q became %q", data, edited)
	}
	if result, err = parse(edited); err != nil {
		t.Fatalf("%q became %q, which does not parse: %v", data, edited, err)
	}
	again, _ := parse(edited)                                 // It has just been parsed.
	if _ = edit(again); !bytes.Equal(again.Bytes(), edited) { // A second rename may fail, and so change nothing.
		t.Fatalf("repeating the edit made %q of %q", again.Bytes(), edited)
	}
	return result, true
}

func hasBOM(data []byte) bool { return bytes.HasPrefix(data, []byte(source.BOM)) }

func hasBareLF(data []byte) bool {
	return bytes.Count(data, []byte("\n")) > bytes.Count(data, []byte("\r\n"))
}

func isCRLF(data []byte) bool {
	lines := bytes.Count(data, []byte("\r\n"))
	return lines > 0 && !hasBareLF(data) && lines == bytes.Count(data, []byte("\r"))
}

// FuzzEdit runs [Laws] as a fuzz test, seeded with the [Seeds] of each document. The
// edit must succeed on the documents themselves.
func FuzzEdit[F File](f *testing.F, parse func([]byte) (F, error), edit func(F) error, documents ...[]byte) {
	f.Helper()
	for _, document := range documents {
		if _, ok := Laws(f, document, parse, edit); !ok {
			f.Fatalf("the edit cannot be made in %q", document)
		}
		for _, seed := range Seeds(document) {
			f.Add(seed)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { Laws(t, data, parse, edit) })
}

// Seeds returns a document in UTF-8, and the forms that it takes when people save it:
// with CRLF, a byte-order mark, no final line break, comments or blank lines, in
// UTF-16, cut short, and empty.
func Seeds(document []byte) [][]byte {
	lineEnds := func(end string) []byte { return bytes.ReplaceAll(document, []byte("\n"), []byte(end)) }
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(source.BOM+string(lineEnds("\r\n"))))) // It cannot fail for this type.
	return [][]byte{
		bytes.Clone(document),
		lineEnds("\r\n"),
		append([]byte(source.BOM), document...),
		bytes.Clone(bytes.TrimRight(document, "\n")),
		append([]byte("# Généré à la main.\n"), lineEnds("  # why\n")...),
		lineEnds("\n\n"),
		wide,
		bytes.Clone(document[:len(document)/2]),
		{},
	}
}
