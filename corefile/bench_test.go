package corefile_test

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
)

// BenchmarkZones reports the time for each zone, which stays level if an operation is linear.
func BenchmarkZones(b *testing.B) {
	const block = "{{.}}:53 {\n    errors\n    cache 30\n    forward . 10.0.0.1 10.0.0.2\n}\n"
	tmpl, err := corefile.ParseTemplate("{{range .}}"+block+"{{end}}", corefile.ParseTemplateOptions{})
	require.NoError(b, err)
	for _, n := range []int{1_000, 10_000} {
		zones := make([]string, n)
		var text strings.Builder
		for i := range zones {
			zones[i] = fmt.Sprintf("zone%d.example", i)
			text.WriteString(strings.Replace(block, "{{.}}", zones[i], 1))
		}
		data, f := []byte(text.String()), parse(b, text.String())
		blocks := f.Blocks()
		for _, op := range []struct {
			name string
			run  func() error
		}{
			{"parse", func() error { _, err := corefile.Parse(data); return err }},
			{"format", func() error { _, err := corefile.Format(data); return err }},
			{"check", func() error { return f.Check(corefile.CheckOptions{}).Findings.Err() }},
			{"edit", func() error { fresh := *f; return fresh.SetStubZone("new.example", "10.0.0.3") }},
			{"render", func() error { _, err := corefile.Render(blocks, corefile.CheckOptions{}); return err }},
			{"template", func() error { _, err := tmpl.Render(zones, corefile.CheckOptions{}); return err }},
		} {
			b.Run(fmt.Sprintf("%s/zones=%d", op.name, n), func(b *testing.B) {
				for range b.N {
					if err := op.run(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/zone")
			})
		}
	}
}

// BenchmarkGrowth edits files in which one kind of thing is repeated. The time
// for each stays level if the cost is linear.
func BenchmarkGrowth(b *testing.B) {
	const root = ".:53 {\n forward . 10.0.0.1\n"
	for _, shape := range []struct{ name, head, item, tail string }{
		{"blocks", root + "}\n", "z#.test {\n forward . 10.0.0.1\n}\n", ""},
		{"keys", root + "}\n", "a.z# ", "{\n whoami\n}\n"},
		{"forwards", ".:53 {\n", " forward z#.test 10.0.0.1\n", "}\n"},
		{"hosts", root + " hosts {\n", " 10.0.0.7 h#.test\n", " fallthrough\n }\n}\n"},
		{"rewrites", root, " rewrite name suffix a#.test b.test\n", "}\n"},
		{"unknown plugins", root, " p#\n", "}\n"},
		{"unknown options", root + " cache {\n", " o#\n", " }\n}\n"},
	} {
		for _, n := range []int{9_000, 90_000} {
			text := []byte(shape.head)
			for i := range n {
				text = append(text, strings.Replace(shape.item, "#", strconv.Itoa(i), 1)...)
			}
			f := parse(b, string(text)+shape.tail)
			b.Run(fmt.Sprintf("%s=%d", shape.name, n), func(b *testing.B) {
				for range b.N {
					fresh := *f
					require.NoError(b, fresh.SetStubZone("new.example", "10.0.0.3"))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/item")
			})
		}
	}
}

// BenchmarkEdits compares one edit of a file with 100 that are made in one Edit.
func BenchmarkEdits(b *testing.B) {
	text := []byte(".:53 {\n    kubernetes cluster.local\n    forward . 10.0.0.1\n}\n")
	for i := range 2_000 {
		text = fmt.Appendf(text, "\nzone%d.example:53 { # géré à la main\n    errors\n    cache 30\n    forward . 10.0.0.1 10.0.0.2\n}\n", i)
	}
	f := parse(b, string(text))
	for name, nth := range map[string]func(i int) edit{
		"add-stub":    func(i int) edit { return setStub(fmt.Sprint("new", i, ".example"), "10.0.0.3") },
		"change-stub": func(i int) edit { return setStub(fmt.Sprint("zone", i, ".example"), "10.0.0.3") },
		"remove-stub": func(i int) edit { return removeStub(fmt.Sprint("zone", i, ".example")) },
		"add-host":    func(i int) edit { return addHost(fmt.Sprint("10.0.1.", i), fmt.Sprint("host", i, ".test")) },
	} {
		for _, n := range []int{1, 100} {
			b.Run(fmt.Sprintf("%s=%d", name, n), func(b *testing.B) {
				for range b.N {
					_, err := f.Edit(corefile.EditOptions{DryRun: true}, func(f *corefile.File) (err error) {
						for i := 0; i < n && err == nil; i++ {
							err = nth(i)(f)
						}
						return err
					})
					require.NoError(b, err)
				}
			})
		}
	}
}

// BenchmarkHosts reports the time for each host, which stays level if the cost is linear.
func BenchmarkHosts(b *testing.B) {
	for _, n := range []int{300, 3_000} {
		var hosts, zones string
		var owned corefile.Owned
		for i := range n {
			hosts += fmt.Sprintf("  fd00::%x host%d.test # rack %d\n", i, i, i%7)
			zones += fmt.Sprintf("zone%d.example {\n whoami\n}\n", i)
			owned.Hosts = append(owned.Hosts, corefile.Host{Addr: netip.MustParseAddr(fmt.Sprintf("fd01::%x", i)), Names: []string{fmt.Sprint("new", i, ".test")}})
		}
		f := parse(b, ". {\n hosts {\n"+hosts+"  fallthrough\n }\n}\n"+zones)
		each := func(one func(*corefile.File, int, corefile.Host) error) edit {
			return func(f *corefile.File) (err error) {
				for i := 0; i < n && err == nil; i++ {
					err = one(f, i, owned.Hosts[i])
				}
				return err
			}
		}
		for name, all := range map[string]edit{
			"add": each(func(f *corefile.File, _ int, h corefile.Host) error { return f.AddHost("", h.Addr, h.Names...) }),
			"set": each(func(f *corefile.File, i int, h corefile.Host) error {
				return f.SetHost("", h.Addr, fmt.Sprint("host", i, ".test"))
			}),
			"apply": func(f *corefile.File) error { return f.Apply("me", owned) },
		} {
			b.Run(fmt.Sprintf("%s=%d", name, n), func(b *testing.B) {
				for range b.N {
					_, err := f.Edit(corefile.EditOptions{DryRun: true}, all)
					require.NoError(b, err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/host")
			})
		}
	}
}

// BenchmarkFixes compares the check of a sound file with that of one whose every block needs a fix.
func BenchmarkFixes(b *testing.B) {
	for name, body := range map[string]string{"sound": "forward . ::2", "mistyped": "forwrd . ::2", "outdated": "proxy . ::2"} {
		for _, n := range []int{100, 1_000} {
			var text []byte
			for i := range n {
				text = fmt.Appendf(text, "zone%d.example {\n cache 30\n %s\n}\n", i, body)
			}
			f := parse(b, string(text))
			b.Run(fmt.Sprintf("%s=%d", name, n), func(b *testing.B) {
				for range b.N {
					f.Check(corefile.CheckOptions{})
				}
			})
		}
	}
}
