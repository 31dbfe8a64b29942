package corefile_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// repeated returns head, then copies of format up to size bytes, then tail.
func repeated(head, format, tail string, size int) string {
	var text strings.Builder
	text.WriteString(head)
	for i := 0; text.Len() < size; i++ {
		text.WriteString(strings.ReplaceAll(format, "N", strconv.Itoa(i)))
	}
	return text.String() + tail
}

const rootBlock = ".:53 {\n    errors\n    forward . 10.0.0.1\n"

func TestMemoryOfAnEdit(t *testing.T) {
	const size, stub = 4_000_000, "zoneN.example:53 {\n    errors\n    cache 30\n    forward . 10.0.0.1 10.0.0.2\n}\n"
	cli := lab.Build(t, "./cmd/clustercfg")
	for name, text := range map[string]string{
		"stub zones":         repeated(rootBlock+"}\n", stub, "", size),
		"stub zones, import": repeated("(s) {\n    log\n}\n"+rootBlock+"    import s\n}\n", stub, "", size),
		"short stub zones":   repeated(rootBlock+"}\n", "zN.test {\n\tforward . 10.0.0.1\n}\n", "", size),
		"short, import":      repeated("(s) {\n    log\n}\n"+rootBlock+"    import s\n}\n", "zN.test {\n\tforward . 10.0.0.1\n}\n", "", size),
		"zone files":         repeated(rootBlock+"}\n", "zN.test {\n\tfile db.zN\n}\n", "", size),
		"zones of one block": repeated(rootBlock+"}\n", "zoneN.test ", "{\n\tforward . 10.0.0.1\n}\n", size),
		"forward lines":      repeated(".:53 {\n", "\tforward zN.test 10.0.0.1\n", "}\n", size),
		"rewrites, warned":   repeated(rootBlock, "    rewrite name suffix aN.example bN.example\n", "}\n", size),
		"block list":         repeated(rootBlock+"hosts {\n", "0.0.0.0 adN.test\n", "fallthrough\n}\n}\n", size),
		"host entries":       repeated(rootBlock+"    hosts {\n", "        10.0.0.7 hostN.example\n", "        fallthrough\n    }\n}\n", size),
		"rewrites":           repeated(rootBlock, "    rewrite name aN.example bN.example\n", "}\n", size),
	} {
		file := lab.WriteFile(t, t.TempDir(), "Corefile", text)
		used, result := lab.Peak(t, cli, "corefile", "add-stub", "new.test", "10.0.0.2", "-f", file, "-w")
		require.True(t, result.OK(), result.Output())
		t.Logf("%s: %d times the file", name, used/size)
		assert.LessOrEqual(t, used, 60*size, name)
	}
}

// TestLargestFiles runs the costliest files that the limits admit.
func TestLargestFiles(t *testing.T) {
	if !lab.Full() {
		t.Skip("only in the full run: it takes minutes")
	}
	const words, bytes = 1_999_000, 63 << 20
	cli := lab.Build(t, "./cmd/clustercfg")
	for name, text := range map[string]func() string{
		"faults":       func() string { return rootBlock + strings.Repeat("cache\n", words) + "}\n" },
		"plugins":      func() string { return repeated(rootBlock, "N\n", "}\n", words*7) },
		"uses":         func() string { return rootBlock + strings.Repeat("log\n", words) + "}\n" },
		"blocks":       func() string { return repeated(rootBlock+"}\n", "zN {\n}\n", "", words/3*11) },
		"keys":         func() string { return repeated(rootBlock+"}\n", "a.N ", "{\n}\n", words*9) },
		"ranges":       func() string { return repeated(rootBlock+"}\n", "10.0.0.0/17:N ", "{\n}\n", 220_000) },
		"long names":   func() string { return repeated(rootBlock+"}\n", strings.Repeat("a.", 120)+"N ", "{\n}\n", 4_000_000) },
		"placeholders": func() string { return rootBlock + "nsid" + strings.Repeat(" ${A}", words) + "\n}\n" },
		"line breaks":  func() string { return rootBlock + "nosuch" + strings.Repeat("\n", bytes) + "}\n" },
		"full": func() string {
			return repeated(rootBlock, "proxy zN.test 10.0.0.1 # "+strings.Repeat("c", 120)+"\n", "}\n", bytes)
		},
		"too many": func() string { return strings.Repeat("a ", bytes/2) },
	} {
		t.Run(name, func(t *testing.T) {
			file := lab.WriteFile(t, t.TempDir(), "Corefile", text())
			args := []string{"add-stub", "new.test", "10.0.0.2"} // An edit includes a check.
			if name == "full" {
				args = []string{"migrate", "--to", "1.15.0"}
			}
			used, result := lab.Peak(t, cli, append([]string{"corefile", "-f", file}, args...)...)
			t.Logf("%s: %d MiB %.200s", name, used>>20, result.Output())
		})
	}
}
