package sgjson_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/sgjson"
)

// shapes holds what the AWS CLI and OpenTofu say of one main.tf, applied to moto.
const shapes = "../testdata/shapes/"

func ExampleParse() {
	data, err := os.ReadFile(shapes + "tofu-plan.json")
	if err != nil {
		log.Fatal(err)
	}
	groups, err := sgjson.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	for _, g := range groups {
		fmt.Printf("%s: %d rules, %d unknown\n", g, len(g.Rules), len(g.Unknown))
	}
	// Output:
	// demo-ambig: 0 rules, 2 unknown
	// demo-cp: 3 rules, 0 unknown
	// demo-node: 4 rules, 0 unknown
	// demo-other: 0 rules, 0 unknown
}

func read(tb testing.TB, path string) ([]byte, sgrules.Groups) {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	groups, err := sgjson.Parse(data)
	require.NoError(tb, err)
	return data, groups
}

func TestAllShapesAgree(t *testing.T) {
	_, described := read(t, shapes+"describe-security-groups.json")
	for _, name := range []string{"describe-security-group-rules.json", "raw-state.json", "tofu-show-state.json", "tofu-plan.json"} {
		_, groups := read(t, shapes+name)
		require.Len(t, groups, 4, name)
		for _, g := range groups.Aligned(described) {
			want, err := described.Find(g.ID)
			require.NoError(t, err, name)
			assert.Empty(t, sgrules.DiffRules(g, want), "%s of %s", g, name)
			assert.Len(t, want.Rules, len(g.Rules)+len(g.Unknown), "%s of %s", g, name)
			assert.Positive(t, g.Position.Line)
		}
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	data, want := read(t, shapes+"describe-security-groups.json")
	crlf := strings.ReplaceAll(string(data), "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + string(data), crlf, utf16, strings.TrimSpace(string(data))} {
		got, err := sgjson.Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestParseRefuses(t *testing.T) {
	for input, reason := range map[string]errtypes.Reason{
		" \n":                          errtypes.Empty,
		`{"SecurityGroups": [`:         errtypes.Truncated,
		"SecurityGroups:\n- GroupId:":  errtypes.Syntax,
		`{"SecurityGroups": []} {}`:    errtypes.Syntax,
		"PK\x03\x04\x00":               errtypes.Syntax,
		`{"kind": "Pod"}`:              errtypes.WrongKind,
		`[1]`:                          errtypes.WrongKind,
		`null`:                         errtypes.WrongKind,
		strings.Repeat("[", 1_000_000): errtypes.TooDeep,
	} {
		_, err := sgjson.Parse([]byte(input))
		assert.ErrorIs(t, err, reason, "%.40s", input)
	}
	_, err := sgjson.Parse(make([]byte, limits.MaxBytes+1))
	assert.ErrorIs(t, err, errtypes.TooLarge)
}

// Whatever is read can be checked, and what can be written reads back the same.
func FuzzParse(f *testing.F) {
	for _, pattern := range []string{shapes + "*.json", "../terraform/testdata/*.json"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(f, err)
		for _, path := range paths {
			data, _ := read(f, path)
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		groups, err := sgjson.Parse(data)
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		for _, g := range groups {
			_, err := sgrules.Reach(sgrules.Endpoint{}, sgrules.Endpoint{Groups: sgrules.Groups{g}}, sgrules.AllTraffic(), sgrules.ReachOptions{})
			require.NoError(t, err)
		}
		written, err := awsjson.Render(groups)
		if err != nil || !utf8.Valid(data) {
			return
		}
		again, err := sgjson.Parse(written)
		require.NoError(t, err)
		for i, g := range groups {
			require.Empty(t, sgrules.DiffRules(g, again[i]))
		}
	})
}
