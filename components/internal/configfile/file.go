package configfile

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

var ruleUnreadDocument = rules.Add(errtypes.RuleInfo{
	Rule: "components/unread-document", Reason: errtypes.Unsupported,
	Summary: "A kubelet or kube-proxy config file has more than one document; only the first is read.",
	Bad:     kubeletWith("maxPods: 200\n---\nfailSwapOn: false"),
	Good:    kubeletWith("maxPods: 200\nfailSwapOn: false"),
})

// ReadFile returns the config in a whole file that the program reads by itself, and
// what is wrong with the file around it. If kind is empty, the document tells it. The
// error is for a file that is no config of that kind.
func ReadFile(src *source.Text, kind Kind, m cluster.Release) (doc yamltree.Place, _ Kind, _ errtypes.Findings, _ error) {
	if err := src.Blank(); err != nil {
		return doc, "", nil, err
	}
	docs, unread, err := firstDocuments(src)
	if err != nil {
		return doc, "", nil, err
	}
	if kind == "" {
		if kind = kindOf(docs); kind == "" {
			f := input.WrongKind.Finding("the file is not the config of a Kubernetes component", "its kind must be one of "+phrase.List(Kinds(), 9))
			f.Position = src.At(0, 0)
			return doc, "", nil, f
		}
	}
	program := kind.format().program
	if len(docs) == 0 || docs[0].Node().Kind() == yamltree.KindNull {
		f := input.Empty.Finding("the first document is empty, and "+program+" reads no other", "start the file with the "+string(kind))
		f.Position = src.At(0, 0)
		return doc, "", nil, f
	}
	if f := headerFault(docs[0], kind); f != nil {
		f.Rule = input.WrongKind.Rule
		return doc, "", nil, f
	}
	findings := docs[0].Duplicates()
	for i := range findings {
		findings[i].Severity = errtypes.Warning // The program logs it, and takes the later value.
	}
	if unread.Line > 0 {
		f := ruleUnreadDocument.Finding(program+" reads only the first document of the file", "move this one to a file of its own")
		f.Severity, f.Position = errtypes.Warning, unread
		findings = append(findings, *f)
	}
	return docs[0], kind, append(findings, jsonFaults(src, docs[0], kind, m)...), nil
}

// kindOf returns the kind that a file is meant to have, whatever its case and spacing, or "".
func kindOf(docs []yamltree.Place) Kind {
	for _, doc := range docs {
		for key, value := range doc.Node().Fields() {
			for _, kind := range Kinds() {
				if strings.EqualFold(key, "kind") && strings.EqualFold(strings.TrimSpace(value.Text()), string(kind)) {
					return kind
				}
			}
		}
	}
	return ""
}

var separator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^---(\s|$)`) })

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

func headerFault(doc yamltree.Place, kind Kind) *errtypes.Finding {
	for _, field := range []struct {
		key, want string
		reason    errtypes.Reason
	}{{"kind", string(kind), errtypes.WrongKind}, {"apiVersion", kind.APIVersion(), errtypes.UnsupportedVersion}} {
		var n *yamltree.Node
		for key, value := range doc.Node().Fields() {
			if strings.EqualFold(key, field.key) { // The programs find these two in any case.
				n = value
			}
		}
		if n.Text() == field.want || schema.Unfilled(n) {
			continue
		}
		message := fmt.Sprintf("%s does not read the %s %s", kind.format().program, field.key, phrase.Quote(n.Text()))
		if n.Text() == "" {
			message = "the document has no " + field.key
		}
		return doc.Key(field.key).Finding(field.reason, message, fmt.Sprintf(`write "%s: %s"`, field.key, field.want))
	}
	return nil
}
