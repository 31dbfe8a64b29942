package configfile

import (
	"cmp"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

var ruleUnreadDocument = rules.Add(errtypes.RuleInfo{
	Rule: "components/unread-document", Reason: errtypes.Unsupported,
	Summary: "A component's config file has more than one document; only the first is read.",
	Bad:     kubeletWith("maxPods: 200\n---\nfailSwapOn: false"),
	Good:    kubeletWith("maxPods: 200\nfailSwapOn: false"),
})

// ReadFile returns the config in a whole file that the program reads by itself, and
// what is wrong with the file around it. The document tells which of the kinds it is. The
// error is for a file that is none of them.
func ReadFile(src *source.Text, kinds []Kind, m cluster.Release) (doc yamltree.Place, _ Kind, _ errtypes.Findings, _ error) {
	if err := src.Blank(); err != nil {
		return doc, "", nil, err
	}
	docs, unread, err := firstDocuments(src)
	if err != nil {
		return doc, "", nil, err
	}
	kind := kindOf(docs, kinds)
	if kind == "" && len(kinds) > 2 {
		f := input.WrongKind.Finding("the file is not the config of a Kubernetes component", "its kind must be one of "+phrase.List(kinds, len(kinds)))
		f.Position = src.At(0, 0)
		return doc, "", nil, f
	}
	kind = cmp.Or(kind, kinds[0])
	program := kind.format().program
	if len(docs) == 0 || docs[0].Node().Kind() == yamltree.KindNull {
		f := input.Empty.Finding("the first document is empty, and "+program+" reads no other", "start the file with the "+string(kind))
		f.Position = src.At(0, 0)
		return doc, "", nil, f
	}
	if f := kind.format().headerFault(docs[0]); f != nil {
		return doc, "", nil, f
	}
	findings := docs[0].Duplicates()
	for i := range findings {
		findings[i].Severity = collect.ErrorIf(kind.format().refusesKeys(m)) // If not, it takes the later value.
		if kind == Encryption {                                              // A slip may have made a key of the secret.
			findings[i].Field = ""
		}
	}
	if unread.Line > 0 {
		f := ruleUnreadDocument.Finding(program+" reads only the first document of the file", "move this one to a file of its own")
		f.Severity, f.Position = errtypes.Warning, unread
		findings = append(findings, *f)
	}
	return docs[0], kind, append(findings, jsonFaults(src, docs[0], kind, m)...), nil
}

// kindOf returns the kind that a file is meant to have, whatever its case and spacing, or "".
func kindOf(docs []yamltree.Place, kinds []Kind) Kind {
	for _, doc := range docs {
		for _, kind := range kinds {
			if kind.format().isKind(header(doc.Node(), "apiVersion").Text(), header(doc.Node(), "kind").Text()) {
				return kind
			}
		}
	}
	return ""
}

var separator = lazy.Regexp(`(?m)^---(\s|$)`)

// firstDocuments parses src, and returns where a later document that is not empty
// starts. The programs stop after the first, so the rest need not be well formed.
func firstDocuments(src *source.Text) (docs []yamltree.Place, unread errtypes.Position, err error) {
	opts := yamltree.Options{Manifest: true}
	stream, err := yamltree.Parse(src, opts)
	if err == nil {
		docs = stream.Documents()
		for i, doc := range docs {
			if i > 0 && doc.Node().Kind() != yamltree.KindNull {
				return docs, doc.Position(), nil
			}
		}
		return docs, unread, nil
	}
	for _, at := range separator().FindAllIndex(src.Content(), 2) { // The first may come before any document.
		if start, startErr := yamltree.Parse(src.Slice(0, at[0]), opts); startErr == nil && len(start.Documents()) > 0 {
			return start.Documents(), src.Position(at[0]), nil
		}
	}
	return nil, unread, err
}
