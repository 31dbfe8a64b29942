package configtest

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// A mutation changes the value at a path of keys and indexes.
type mutation struct {
	path []string
	// change is given the mapping or list that holds the value, and returns it.
	change func(holder any, key string) any
	what   string
}

func setTo(value any) func(any, string) any {
	return func(holder any, key string) any {
		if list, ok := holder.([]any); ok {
			i, _ := strconv.Atoi(key)
			list[i] = value
		} else {
			holder.(map[string]any)[key] = value
		}
		return holder
	}
}

func remove(holder any, key string) any {
	if list, ok := holder.([]any); ok {
		i, _ := strconv.Atoi(key)
		return slices.Delete(list, i, i+1)
	}
	delete(holder.(map[string]any), key)
	return holder
}

// slip repeats an item, or mistypes a key.
func slip(holder any, key string) any {
	value := child(holder, key)
	if list, ok := holder.([]any); ok {
		return append(list, value)
	}
	return setTo(value)(remove(holder, key), key[:len(key)-1])
}

func child(holder any, key string) any {
	if list, ok := holder.([]any); ok {
		i, _ := strconv.Atoi(key)
		return list[i]
	}
	return holder.(map[string]any)[key]
}

func (m mutation) apply(value any) any {
	if len(m.path) == 1 {
		return m.change(value, m.path[0])
	}
	return setTo(mutation{path: m.path[1:], change: m.change}.apply(child(value, m.path[0])))(value, m.path[0])
}

// slips returns what can go wrong with each value below a path, whatever it means.
func slips(value any, path []string) (all []mutation) {
	var keys []string
	switch value := value.(type) {
	case map[string]any:
		keys = slices.Sorted(maps.Keys(value))
	case []any:
		for i := range value {
			keys = append(keys, strconv.Itoa(i))
		}
	}
	for _, key := range keys {
		at := append(slices.Clone(path), key)
		all = append(all, mutation{at, remove, "removed"}, mutation{at, slip, "mistyped or repeated"},
			mutation{at, setTo(nil), "null"}, mutation{at, setTo(""), `""`}, mutation{at, setTo(7), "7"})
		all = append(all, slips(child(value, key), at)...)
	}
	return all
}

// A variant is a sound document with one change.
type variant struct{ text, what string }

// variants reads a sound document, and after "---" lines such as "a.0.b = x | y". It returns
// the document, one with each of those values, and random slips up to the count.
func variants(t *testing.T, file string, count int, random *rand.Rand) []variant {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	sound, values, _ := strings.Cut(string(data), "---\n")
	parse := func(text string) (value any) {
		require.NoError(t, yaml.Unmarshal([]byte(text), &value), text)
		return value
	}
	var mutations []mutation
	for line := range strings.Lines(values) {
		path, choices, _ := strings.Cut(strings.TrimSpace(line), " = ")
		for choice := range strings.SplitSeq(choices, " | ") {
			mutations = append(mutations, mutation{strings.Split(path, "."), setTo(parse(choice)), choice})
		}
	}
	others := slips(parse(sound), nil)
	random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	all := []variant{{sound, "nothing"}, {sound + sound[:strings.Index(sound, "\n")+1], "a repeated key"}, {"# nothing\n", "only a comment"}}
	for _, m := range append(mutations, others...)[:count-len(all)] {
		text, err := yaml.Marshal(m.apply(parse(sound)))
		require.NoError(t, err)
		all = append(all, variant{string(text), strings.Join(m.path, ".") + " " + m.what})
	}
	return all
}
