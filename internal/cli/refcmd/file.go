package refcmd

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamledit"
	"github.com/clustercfg/clustercfg/objref"
)

// checkFile reports on every reference that keys lead to.
func checkFile(rule objref.Rule, data []byte, keys []string) (errtypes.Findings, error) {
	stream, err := yamledit.Parse(data, yamledit.Options{})
	if err != nil {
		return nil, err
	}
	var refs []yamledit.Place
	var findings errtypes.Findings
	for _, document := range stream.Documents() {
		if document.Node().Kind() == yamledit.KindNull {
			continue
		}
		if isList(document.Node()) {
			document = document.Key("items")
		}
		refs = collect(refs, document, keys)
		// A duplicated key hides what stands under its first use.
		findings = append(findings, document.Duplicates()...)
	}
	for _, place := range refs {
		findings = append(findings, checkRef(rule, place)...)
	}
	if len(refs) == 0 {
		missing := errtypes.Finding{Reason: errtypes.NotFound, Field: strings.Join(keys, "."), Message: "no document has a reference to check"}
		if len(keys) > 0 {
			missing.Hint = "check --path"
		}
		findings = append(findings, missing)
	}
	return findings, nil
}

// isList reports whether document is what "kubectl get -o yaml" prints for many
// objects.
func isList(document *yamledit.Node) bool {
	return strings.HasSuffix(document.Get("kind").Text(), "List") && document.Get("items").Kind() == yamledit.KindSequence
}

// collect appends the places that keys lead to from place, through any lists.
func collect(found []yamledit.Place, place yamledit.Place, keys []string) []yamledit.Place {
	switch node := place.Node(); {
	case node == nil:
	case node.Kind() == yamledit.KindSequence:
		for _, item := range place.Items() {
			found = collect(found, item, keys)
		}
	case len(keys) == 0:
		found = append(found, place)
	default:
		found = collect(found, place.Key(keys[0]), keys[1:])
	}
	return found
}

var partKeys = []string{"apiVersion", "group", "kind", "name"}

func checkRef(rule objref.Rule, place yamledit.Place) errtypes.Findings {
	if err := place.Expect(yamledit.KindMapping); err != nil {
		return errtypes.FindingsOf(err)
	}
	text := func(key string) string { return place.Node().Get(key).Text() }
	ref := objref.Ref{APIVersion: text("apiVersion"), Group: text("group"), Kind: text("kind"), Name: text("name")}
	refusals := errtypes.FindingsOf(rule.Validate("", ref))

	findings := misspeltKeys(place)
	for _, key := range partKeys {
		part := place.Key(key)
		if err := part.Expect(yamledit.KindString); err != nil {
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
func misspeltKeys(place yamledit.Place) errtypes.Findings {
	var findings errtypes.Findings
	for key := range place.Node().Fields() {
		for _, want := range partKeys {
			if key != want && (strings.EqualFold(key, want) || strings.EqualFold(key, "api"+want)) {
				f := place.Key(key).Finding(errtypes.UnknownField, "is not checked", "did you mean "+want+"?")
				f.Severity, f.Position = errtypes.Warning, place.Key(key).KeyPosition()
				findings = append(findings, *f)
			}
		}
	}
	return findings
}
