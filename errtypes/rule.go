package errtypes

// A Rule names one check, such as "kubeadm/unknown-field". It is what users look up
// and suppress. A released name keeps its meaning.
type Rule string

// A RuleInfo is all that there is to know about a rule.
type RuleInfo struct {
	Rule Rule `json:"rule"`
	// Reason is that of the rule's findings, unless one gives a more exact reason.
	Reason Reason `json:"reason,omitempty"`
	// Summary says in one line what the rule reports.
	Summary string `json:"summary"`
	// Detail says why that matters and what to do about it. It may be empty.
	Detail string `json:"detail,omitempty"`
	// Bad breaks the rule. Good is the same input, put right.
	Bad  Example `json:"bad,omitempty"`
	Good Example `json:"good,omitempty"`
	// Whole says that the rule reports something missing, or relies on a default.
	// It does not run on an open document, one that something else will add to.
	Whole bool `json:"whole,omitempty"`
	// Former lists the names that the rule has had. They still suppress its findings.
	Former []Rule `json:"former,omitempty"`
}

// An Example is the text of some files, by their paths in one folder.
type Example map[string]string

// Finding returns an error that breaks the rule. The caller gives it its place.
func (r *RuleInfo) Finding(message, hint string) *Finding {
	return &Finding{Rule: r.Rule, Reason: r.Reason, Message: message, Hint: hint}
}
