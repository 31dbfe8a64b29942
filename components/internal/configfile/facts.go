package configfile

import (
	"embed"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
)

//go:embed facts
var tables embed.FS

func factsIn(name string) func() *facts {
	return sync.OnceValue(func() *facts {
		table, _ := tables.ReadFile("facts/" + name + ".txt") // The names are constants.
		return parseFacts(string(table))
	})
}

// facts are the fields of one kind in every release. If the kind has several API
// versions, each path starts with one.
type facts struct {
	releases []cluster.Release // in order
	measured []cluster.Release // those whose fields were read from the real program
	// types holds the types that a field has had, by path. The path of the items
	// of a list or a map ends in "[]".
	types    map[string][]fieldType
	children map[string][]string // the names of each object's fields

	forEdits, anyRelease func() *schema.Shape
}

type fieldType struct {
	name     string
	releases []cluster.Release
}

// parseFacts reads a table. Each line is a path, a type and the minor releases
// that have them, such as "port int32 22-37". Two lines that start with "from"
// list the releases that were read from programs and from published sources.
func parseFacts(table string) *facts {
	f := &facts{types: map[string][]fieldType{}, children: map[string][]string{}}
	for _, line := range strings.Split(table, "\n") {
		words := strings.Fields(line)
		if len(words) != 3 {
			continue
		}
		path, t := words[0], fieldType{words[1], parseSpans(words[2])}
		if path == "from" {
			if f.releases = append(f.releases, t.releases...); t.name == "programs" {
				f.measured = t.releases
			}
			continue
		}
		f.types[path] = append(f.types[path], t)
		if !strings.HasSuffix(path, "[]") {
			dot := strings.LastIndexByte(path, '.')
			parent := path[:max(dot, 0)]
			f.children[parent] = append(f.children[parent], path[dot+1:])
		}
	}
	slices.Sort(f.releases)
	f.forEdits = sync.OnceValue(func() *schema.Shape { return builder{facts: f, forEdits: true}.shape("", "object") })
	f.anyRelease = sync.OnceValue(func() *schema.Shape { return f.shapeIn(0) })
	return f
}

// parseSpans reads a list such as "22-25,29".
func parseSpans(text string) []cluster.Release {
	var minors []cluster.Release
	for _, span := range strings.Split(text, ",") {
		bounds := strings.Split(span, "-")
		first, _ := strconv.Atoi(bounds[0])
		last, _ := strconv.Atoi(bounds[len(bounds)-1])
		for minor := first; minor <= last; minor++ {
			minors = append(minors, cluster.Release(minor))
		}
	}
	return minors
}

func (f *facts) oldest() cluster.Release { return f.releases[0] }
func (f *facts) newest() cluster.Release { return f.releases[len(f.releases)-1] }

// shapeIn returns the fields of every release, each with the type that it has in
// m, or else with its latest type.
func (f *facts) shapeIn(m cluster.Release) *schema.Shape {
	return builder{facts: f, release: m}.shape("", "object")
}

// root returns the shape of an API version, or of a type that it nests, in release m.
// Its Life tells which releases have it. It is nil if none does.
func (f *facts) root(name string, m cluster.Release) *schema.Shape {
	if f.types[name] == nil || strings.Contains(name, ".") {
		return nil
	}
	return builder{facts: f, release: m}.field(name)
}

// A builder turns facts into shapes.
type builder struct {
	*facts
	release  cluster.Release
	forEdits bool
}

func (b builder) field(path string) *schema.Shape {
	var chosen fieldType
	first, last := b.newest(), cluster.Release(0)
	for _, t := range b.types[path] {
		end := t.releases[len(t.releases)-1]
		if slices.Contains(t.releases, b.release) || end > last && !slices.Contains(chosen.releases, b.release) {
			chosen = t
		}
		first, last = min(first, t.releases[0]), max(last, end)
	}
	s := b.shape(path, chosen.name)
	if first > b.oldest() {
		s = s.AddedIn(first)
	}
	if last < b.newest() {
		s = s.RemovedIn(last+1, "remove it; no field replaces it")
	}
	return s
}

func (b builder) shape(path, kind string) *schema.Shape {
	if s := editShape(path, kind); b.forEdits && s != nil {
		return s
	}
	switch kind {
	case "object":
		fields := schema.Fields{}
		for _, name := range b.children[path] {
			fields[name] = b.field(strings.TrimPrefix(path+"."+name, "."))
		}
		return schema.Object(fields)
	case "list":
		return schema.ListOf(b.field(path + "[]"))
	case "map":
		return schema.MapOf(b.field(path + "[]"))
	}
	return scalarShape(kind)
}

func scalarShape(kind string) *schema.Shape {
	switch kind {
	case "string":
		return schema.Text
	case "bool":
		return schema.Bool
	case "int32":
		return schema.Int32
	case "int64":
		return schema.Int64
	case "uint32":
		return schema.Uint32
	case "float32", "float64":
		return schema.Number
	case "duration":
		return scalarShape("duration-or-null").NeverNull()
	case "duration-or-null":
		return schema.Text.That(kubevalue.Duration).NeverEmpty()
	case "duration-or-nanoseconds":
		return schema.Either(scalarShape("duration-or-null"), schema.Int64)
	case "quantity":
		return schema.Either(schema.Text.That(decodedQuantityFault).NeverEmpty(), schema.Number)
	case "bytes":
		return schema.Either(schema.Text.That(base64Fault), schema.ListOf(schema.Uint32))
	case "time":
		return schema.Text.That(kubevalue.Time).NeverEmpty()
	}
	return schema.Any
}

// editShape returns the shape of a field that edits judge in another way than
// checks do, or nil. What an edit has once accepted, it must go on accepting.
func editShape(path, kind string) *schema.Shape {
	switch {
	case path == "clusterDNS[]":
		return schema.Text.That(kubevalue.IP).NeverEmpty()
	case kind == "duration-or-nanoseconds", kind == "quantity":
		return schema.Any
	case kind == "time":
		return schema.Text
	case kind == "uint32":
		return schema.Int32
	}
	return nil
}

func base64Fault(text string) *errtypes.Finding {
	if _, err := base64.StdEncoding.DecodeString(text); err != nil {
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "the value is not base64"}
	}
	return nil
}

// decodedQuantityFault judges a field whose Go type is a quantity, not a string.
func decodedQuantityFault(text string) *errtypes.Finding {
	return kubevalue.Quantity(strings.TrimSpace(text))
}
