package spec

import (
	"cmp"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// Short names for the tables of fields.
type fields = schema.Fields

var (
	text     = schema.Text
	boolean  = schema.Bool
	integer  = schema.Int32
	long     = schema.Int64
	anything *schema.Shape
	texts    = listOf(text)

	object = schema.Object
	listOf = schema.ListOf
	mapOf  = schema.MapOf
)

func textThat(judge schema.Judge) *schema.Shape { return text.That(withRule(judge)) }

// withRule gives a judge's findings the rule that goes with their reason.
func withRule(judge schema.Judge) schema.Judge {
	return func(s string) *errtypes.Finding {
		f := judge(s)
		if f != nil {
			f.Rule = cmp.Or(f.Rule, valueRule(f))
		}
		return f
	}
}

func valueRule(f *errtypes.Finding) errtypes.Rule {
	switch {
	case f.Severity == errtypes.Warning:
		return RuleDoubtfulAddress.Rule
	case f.Reason == errtypes.InvalidHost, f.Reason == errtypes.InvalidPort:
		return RuleInvalidHost.Rule
	case f.Reason == errtypes.InvalidURL:
		return RuleInvalidURL.Rule
	}
	return RuleInvalidValue.Rule
}
