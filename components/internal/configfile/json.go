package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// jsonFaults reports what is sound as YAML, but not as JSON. The programs take a
// file that starts with "{" for JSON, and do not fall back to YAML.
func jsonFaults(src *source.Text, doc yamltree.Place, kind Kind, m cluster.Release) errtypes.Findings {
	text := src.Content()
	if !bytes.HasPrefix(bytes.TrimSpace(src.Bytes()), []byte("{")) || placeholder.In(string(text)) {
		return nil
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		return errtypes.Findings{{
			Rule: yamltree.RuleSyntax.Rule, Reason: errtypes.Syntax, Position: src.Position(max(int(syntax.Offset)-1, 0)),
			Message: kind.format().program + ` reads a file that starts with "{" as JSON, and this is not valid JSON`,
			Hint:    `to have it read as YAML, put a "---" line first`,
			Fixes:   src.Fix(`put a "---" line first`, append([]byte("---\n"), text...)),
		}}
	}
	var decoded any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded) // The text is valid.
	f := kind.format()
	var shape *schema.Shape
	if f.group == "" {
		shape = f.facts().anyRelease()
	} else {
		shape = f.facts().root(f.versionOf(doc.Node()), m)
	}
	return fractions(doc, decoded, shape, m)
}

// fractions reports whole numbers that are written like 1.0 or 1e2.
func fractions(at yamltree.Place, decoded any, s *schema.Shape, m cluster.Release) (found errtypes.Findings) {
	if s = s.For(at.Node().Kind()); s == nil {
		return nil
	}
	switch decoded := decoded.(type) {
	case map[string]any:
		for key, inner := range decoded {
			if field, _ := s.Field(key, ""); field != nil && field.Life.Has(m) {
				found = append(found, fractions(at.Key(key), inner, field, m)...)
			}
		}
	case []any:
		for i, inner := range decoded {
			found = append(found, fractions(at.Index(i), inner, s.Elem, m)...)
		}
	case json.Number:
		if s.Bits > 0 && strings.ContainsAny(decoded.String(), ".eE") && s.Decodes(at.Node().Text()) {
			f := at.Finding(errtypes.WrongType, "in JSON, a whole number must be written in digits alone", "write "+at.Node().Text())
			f.Rule = yamltree.RuleWrongType.Rule
			found = append(found, *f)
		}
	}
	return found
}
