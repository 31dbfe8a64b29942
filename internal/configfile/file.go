package configfile

import (
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/source"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckFile judges a whole file that the program reads by itself. The error is
// for a file that is no config of that kind.
func CheckFile(src *source.Source, kind Kind, opts Options) (errtypes.Report, error) {
	if err := src.Blank(); err != nil {
		return errtypes.Report{}, err
	}
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return errtypes.Report{}, err
	}
	program, docs := kind.format().program, stream.Documents()
	if len(docs) == 0 || docs[0].Node().Kind() == yamltree.KindNull {
		return errtypes.Report{}, &errtypes.Finding{
			Rule: source.RuleEmpty, Reason: errtypes.Empty, Position: src.At(0, 0),
			Message: "the first document is empty, and " + program + " reads no other", Hint: "start the file with the " + string(kind),
		}
	}
	if f := headerFault(docs[0], kind); f != nil {
		f.Rule = source.RuleWrongKind
		return errtypes.Report{}, f
	}
	report := Check(docs[0], kind, opts)
	for _, f := range docs[0].Duplicates() {
		f.Severity = errtypes.Warning // The program logs it, and takes the later value.
		report.Findings = append(report.Findings, f)
	}
	for _, doc := range docs[1:] {
		if doc.Node().Kind() != yamltree.KindNull {
			f := doc.Finding(errtypes.Unsupported, program+" reads only the first document of the file", "move this one to a file of its own")
			f.Rule, f.Severity = ruleUnreadDocument, errtypes.Warning
			report.Findings = append(report.Findings, *f)
			break
		}
	}
	report.Findings.Sort()
	return report, nil
}

func headerFault(doc yamltree.Place, kind Kind) *errtypes.Finding {
	for _, field := range []struct {
		key, want string
		reason    errtypes.Reason
	}{{"kind", string(kind), errtypes.WrongKind}, {"apiVersion", kind.APIVersion(), errtypes.UnsupportedVersion}} {
		n := doc.Node().Get(field.key)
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
