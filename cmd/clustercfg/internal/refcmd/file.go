package refcmd

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/objref"
)

// checkFile reports on every reference that keys lead to.
func checkFile(rule objref.Rule, file *source.Source, keys []string) (errtypes.Findings, error) {
	stream, err := yamltree.Parse(file, yamltree.Options{})
	if err != nil {
		return nil, err
	}
	documents := slices.DeleteFunc(stream.Documents(), func(d yamltree.Place) bool { return d.Node().Kind() == yamltree.KindNull })
	if len(documents) == 0 {
		return nil, &errtypes.Finding{Reason: errtypes.Empty, Rule: source.RuleEmpty, Position: file.At(0, 0), Message: "the file is empty"}
	}
	refs := collector{seen: map[visit]bool{}}
	var findings errtypes.Findings
	for _, document := range documents {
		if isList(document.Node()) {
			document = document.Key("items")
		}
		refs.collect(document, keys)
		// A duplicated key hides what stands under its first use.
		findings = append(findings, document.Duplicates()...)
	}
	for _, place := range refs.found {
		if len(keys) == 0 && isManifest(place.Node()) {
			findings = append(findings, *place.Finding(errtypes.WrongKind, "this is a whole object, not a reference",
				"say where its reference is with --path, as in --path spec.nodeClassRef"))
			continue
		}
		findings = append(findings, checkRef(rule, place)...)
	}
	if len(refs.found) == 0 {
		missing := errtypes.Finding{Reason: errtypes.NotFound, Position: file.At(0, 0), Field: strings.Join(keys, "."), Message: "no document has a reference to check"}
		if len(keys) > 0 {
			missing.Hint = "check --path"
		}
		findings = append(findings, missing)
	}
	return findings, nil
}

func isManifest(node *yamltree.Node) bool {
	return node.Get("metadata") != nil || node.Get("spec") != nil
}

// isList reports whether document is what "kubectl get -o yaml" prints for many
// objects.
func isList(document *yamltree.Node) bool {
	return strings.HasSuffix(document.Get("kind").Text(), "List") && document.Get("items").Kind() == yamltree.KindSequence
}

// A collector finds references. It takes each place in the text once, so that
// aliases of aliases cannot multiply the findings.
type collector struct {
	found []yamltree.Place
	seen  map[visit]bool
}

type visit struct {
	node     *yamltree.Node
	keysLeft int
}

// collect adds the places that keys lead to from place, through any lists.
func (c *collector) collect(place yamltree.Place, keys []string) {
	node := place.Node()
	if node == nil || c.seen[visit{node, len(keys)}] {
		return
	}
	c.seen[visit{node, len(keys)}] = true
	switch {
	case node.Kind() == yamltree.KindSequence:
		for _, item := range place.Items() {
			c.collect(item, keys)
		}
	case len(keys) == 0:
		c.found = append(c.found, place)
	default:
		c.collect(place.Key(keys[0]), keys[1:])
	}
}

var partKeys = []string{"apiVersion", "group", "kind", "name"}

func checkRef(rule objref.Rule, place yamltree.Place) errtypes.Findings {
	if err := place.Expect(yamltree.KindMapping); err != nil {
		return errtypes.FindingsOf(err)
	}
	text := func(key string) string { return place.Node().Get(key).Text() }
	ref := objref.Ref{APIVersion: text("apiVersion"), Group: text("group"), Kind: text("kind"), Name: text("name")}
	refusals := errtypes.FindingsOf(rule.Validate("", ref))

	findings := misspeltKeys(place)
	for _, key := range partKeys {
		part := place.Key(key)
		if err := part.Expect(yamltree.KindString); err != nil {
			findings = append(findings, errtypes.FindingsOf(err)...)
		} else if i := slices.IndexFunc(refusals, func(f errtypes.Finding) bool { return f.Field == key }); i >= 0 {
			findings = append(findings, *part.Finding(refusals[i].Reason, refusals[i].Message, refusals[i].Hint))
		}
	}
	return findings
}

// misspeltKeys warns of keys that were meant as a part. Without that, a group
// under the wrong key would pass as the core group. Other keys, such as
// namespace, are the business of the object's own schema.
func misspeltKeys(place yamltree.Place) errtypes.Findings {
	var findings errtypes.Findings
	for key := range place.Node().Fields() {
		for _, want := range partKeys {
			if key != want && (phrase.Closest(key, partKeys) == want || strings.EqualFold(key, "api"+want)) {
				f := place.Key(key).Finding(errtypes.UnknownField, "is not checked", "did you mean "+want+"?")
				f.Severity, f.Position = errtypes.Warning, place.Key(key).KeyPosition()
				findings = append(findings, *f)
			}
		}
	}
	return findings
}
