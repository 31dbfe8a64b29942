package document

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// truncation reports a file that stops, without a line break, in a value that
// is the beginning of a valid one. A cut that leaves a valid value cannot be seen.
func (f *Config) truncation(last Document) error {
	if !last.CutOff() {
		return nil
	}
	at, s := last.lastValue()
	value := at.Node()
	bare := value.Kind() == yamltree.KindString && bytes.HasSuffix(f.Bytes(), []byte(value.Text()))
	if !at.CutOff() || !last.cutInHeader(at) && (!bare || !begunBy(s, value.Text())) {
		return nil
	}
	return finding.At(input.Truncated.Finding("the file ends in the middle of a value",
		"it was probably cut short; if it is whole, end it with a line break"), at)
}

// lastValue returns the place and shape of what the document ends with.
func (d Document) lastValue() (yamltree.Place, *schema.Shape) {
	at, s := d.Place, spec.ShapeOf(d.Kind)
	for n := at.Node(); n.Len() > 0; n = at.Node() {
		if n.Kind() == yamltree.KindSequence {
			at, s = at.Index(n.Len()-1), s.Item()
			continue
		}
		var key string
		for key = range n.Fields() { //nolint:revive // The loop only finds the last key.
		}
		at = at.Key(key)
		s, _ = s.Field(key, d.APIVersion)
	}
	return at, s
}

// cutInHeader reports whether the document ends at at, before it has said what
// it is.
func (d Document) cutInHeader(at yamltree.Place) bool {
	value := at.Node().Text()
	switch at.Path() {
	case "":
		return begins(value, "apiVersion", "kind")
	case "apiVersion", "kind":
		if d.HeaderFault() == nil {
			return false
		}
		for _, kind := range spec.KnownKinds() {
			for _, apiVersion := range spec.APIVersions(kind) {
				if strings.HasPrefix(string(kind), string(d.Kind)) && strings.HasPrefix(apiVersion, d.APIVersion) {
					return true
				}
			}
		}
	}
	return false
}

// begins reports whether start is the beginning of one of the words.
func begins(start string, words ...string) bool {
	return start != "" && slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, start) })
}

var bareWord = lazy.Regexp(`^[\w-]+$`)

// begunBy reports whether the string is no value of shape s, but the start of one.
func begunBy(s *schema.Shape, value string) bool {
	switch {
	case s == nil:
		return false
	case s.Kind == yamltree.KindMapping:
		return bareWord().MatchString(value) // a key that has lost its colon
	case s.Kind == yamltree.KindBool:
		return begins(value, "true", "false")
	}
	return s.Tag != "" && regexp.MustCompile(s.Tag).MatchString(value) && s.Judge(value) != nil
}
