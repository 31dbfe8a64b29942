package configfile

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// CheckFile judges a whole file that the program reads by itself. The error is
// for a file that is no config of that kind.
func CheckFile(src *source.Text, kind Kind, opts Options) (errtypes.Report, error) {
	if err := src.Blank(); err != nil {
		return errtypes.Report{}, err
	}
	program := kind.format().program
	docs, unread, err := firstDocuments(src)
	if err != nil {
		return errtypes.Report{}, err
	}
	if len(docs) == 0 || docs[0].Node().Kind() == yamltree.KindNull {
		return errtypes.Report{}, &errtypes.Finding{
			Rule: input.Empty.Rule, Reason: errtypes.Empty, Position: src.At(0, 0),
			Message: "the first document is empty, and " + program + " reads no other", Hint: "start the file with the " + string(kind),
		}
	}
	if f := headerFault(docs[0], kind); f != nil {
		f.Rule = input.WrongKind.Rule
		return errtypes.Report{}, f
	}
	report := Check(docs[0], kind, opts)
	for _, f := range docs[0].Duplicates() {
		f.Severity = errtypes.Warning // The program logs it, and takes the later value.
		report.Findings = append(report.Findings, f)
	}
	if unread.Line > 0 {
		report.Findings = append(report.Findings, errtypes.Finding{
			Severity: errtypes.Warning, Rule: ruleUnreadDocument, Reason: errtypes.Unsupported, Position: unread,
			Message: program + " reads only the first document of the file", Hint: "move this one to a file of its own",
		})
	}
	report.Findings = append(report.Findings, jsonFaults(src, docs[0], kind, opts.Release)...)
	report.Findings.Sort()
	limits.NoteFullRule(&report)
	return report, nil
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
