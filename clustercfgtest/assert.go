package clustercfgtest

import (
	"errors"
	"slices"
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Sound fails the test for each finding of the report, warnings included, unless its
// rule is one of those allowed. What was not checked does not count.
func Sound(t testing.TB, report errtypes.Report, allowed ...errtypes.Rule) {
	t.Helper()
	for _, f := range report.Findings {
		if !slices.Contains(allowed, f.Rule) {
			t.Errorf("unwanted: %s [%s]", f, f.Rule)
		}
	}
}

// Finds returns the report's first finding of the rule. If there is none, it ends the test.
func Finds(t testing.TB, report errtypes.Report, rule errtypes.Rule) errtypes.Finding {
	t.Helper()
	i := slices.IndexFunc(report.Findings, func(f errtypes.Finding) bool { return f.Rule == rule })
	if i < 0 {
		t.Fatalf("no finding has the rule %s\nfindings: %v\nnot checked: %v", rule, report.Findings, report.Skipped)
		return errtypes.Finding{}
	}
	return report.Findings[i]
}

// Refused returns the first finding in err that has the reason. If there is none, it
// ends the test.
func Refused(t testing.TB, err error, reason errtypes.Reason) errtypes.Finding {
	t.Helper()
	for _, f := range errtypes.FindingsOf(err) {
		if errors.Is(&f, reason) {
			return f
		}
	}
	t.Fatalf("want a finding with the reason %s, but the error is: %v", reason, err)
	return errtypes.Finding{}
}
