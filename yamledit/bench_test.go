//go:build unix

package yamledit_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// collections returns a file with a list and a mapping of n entries each.
func collections(format string, n int) string {
	var items, fields []string
	for i := range n {
		items, fields = append(items, fmt.Sprintf(`"v%d"`, i)), append(fields, fmt.Sprintf(`"k%d": %[1]d`, i))
	}
	if format == "JSON" {
		return "{\"l\": [\n  " + strings.Join(items, ",\n  ") + "\n], \"m\": {\n  " + strings.Join(fields, ",\n  ") + "\n}}\n"
	}
	return "l:\n- " + strings.Join(items, "\n- ") + "\nm:\n  " + strings.Join(fields, "\n  ") + "\n"
}

// BenchmarkManyEdits makes n edits in a collection of n entries, in one Edit.
// Ten times the work should take about ten times as long.
func BenchmarkManyEdits(b *testing.B) {
	for _, tc := range []struct {
		name string
		edit func(i, n int) edit
	}{
		{"set", func(i, _ int) edit { return set(fmt.Sprint("m.k", i), "x") }},
		{"append", func(i, _ int) edit { return add("l", i) }},
		{"insert", func(i, _ int) edit { return operate(fmt.Sprintf(`{"op":"add","path":"/l/%d","value":1}`, i/2)) }},
		{"move", func(i, _ int) edit { return operate(fmt.Sprintf(`{"op":"move","from":"/l/%d","path":"/l/0"}`, i)) }},
		{"delete items", func(i, n int) edit { return remove(fmt.Sprintf("l[%d]", (n-i-1)/2)) }},
		{"delete keys", func(i, n int) edit { return remove(fmt.Sprint("m.k", i*7%n)) }},
		{"merge", func(i, _ int) edit { return merge(fmt.Sprintf(`{"m":{"k%d":null,"new%[1]d":1}}`, i)) }},
	} {
		for _, format := range []string{"YAML", "JSON"} {
			for _, n := range []int{1_000, 10_000, 100_000} {
				b.Run(fmt.Sprint(tc.name, "/", format, "/", n), func(b *testing.B) {
					in := collections(format, n)
					timed(b, func() {
						f, doc := only(in)
						require.NoError(b, together(f, func() (err error) {
							for i := 0; i < n && err == nil; i++ {
								err = tc.edit(i, n)(doc)
							}
							return err
						}))
					})
				})
			}
		}
	}
}

// BenchmarkSeparateEdits verifies each of its edits of one file on its own.
func BenchmarkSeparateEdits(b *testing.B) {
	for _, format := range []string{"YAML", "JSON"} {
		for _, n := range []int{1, 100, 1_000} {
			b.Run(fmt.Sprint(format, "/", n), func(b *testing.B) {
				in := collections(format, 1_000)
				timed(b, func() {
					_, doc := only(in)
					for i := range n {
						require.NoError(b, doc.Set(fmt.Sprint("m.k", i), "x"))
					}
				})
			})
		}
	}
}

// timed runs work b.N times. It also reports the CPU time, garbage collection
// included, which other programs on the machine disturb less than the wall time.
func timed(b *testing.B, work func()) {
	b.ResetTimer()
	start := cpuTime()
	for range b.N {
		work()
	}
	b.ReportMetric(float64(cpuTime()-start)/float64(b.N), "cpu-ns/op")
}

func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail for this process.
	return usage.Utime.Nano() + usage.Stime.Nano()
}
