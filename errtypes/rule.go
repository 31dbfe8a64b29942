package errtypes

// A Rule names one check, such as "kubeadm/unknown-field". It is what users look up
// and suppress. A released name keeps its meaning.
type Rule string

// A RuleInfo describes a rule.
type RuleInfo struct {
	Rule Rule `json:"rule"`
	// Summary says in one line what the rule reports.
	Summary string `json:"summary"`
	// Detail says why that matters and what to do about it. It may be empty.
	Detail string `json:"detail,omitempty"`
}
