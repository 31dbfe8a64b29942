// Package input declares the rules that the reader of any format may report.
package input

import (
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

var rules collect.Rules

// Rules describes the rules of this package.
func Rules() []errtypes.RuleInfo { return rules.All() }

const (
	header     = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	kubeconfig = "apiVersion: v1\nkind: Config\ncurrent-context: lab\ncontexts:\n- {name: lab, context: {cluster: lab}}\nclusters:\n- name: lab\n  cluster:\n"
	server     = "    server: https://10.0.0.5:6443\n"
)

// The rules.
var (
	Empty = rules.Add(errtypes.RuleInfo{
		Rule: "input/empty", Reason: errtypes.Empty,
		Summary: "The input holds nothing.",
	})
	NotText = rules.Add(errtypes.RuleInfo{
		Rule: "input/not-text", Reason: errtypes.Syntax,
		Summary: "The input is not text in UTF-8 or UTF-16.",
	})
	TooDeep = rules.Add(errtypes.RuleInfo{
		Rule: "input/too-deep", Reason: errtypes.TooDeep,
		Summary: "The input is nested more deeply than the limit.",
		Bad:     errtypes.Example{"kubeadm.yaml": header + "clusterName: " + strings.Repeat("[", 201) + strings.Repeat("]", 201) + "\n"},
		Good:    errtypes.Example{"kubeadm.yaml": header + "clusterName: lab\n"},
	})
	TooLarge = rules.Add(errtypes.RuleInfo{
		Rule: "input/too-large", Reason: errtypes.TooLarge,
		Summary: "The input, or what it expands to, is larger than the limit.",
		Bad: errtypes.Example{"kubeadm.yaml": header + `a: &a [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]
b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
`},
		Good: errtypes.Example{"kubeadm.yaml": header},
	})
	Truncated = rules.Add(errtypes.RuleInfo{
		Rule: "input/truncated", Reason: errtypes.Truncated,
		Summary: "The input ends before it is complete, so it was probably cut short.",
		Bad:     errtypes.Example{"kubeconfig": kubeconfig + `    server: "https://10.0`},
		Good:    errtypes.Example{"kubeconfig": kubeconfig + server},
	})
	WrongKind = rules.Add(errtypes.RuleInfo{
		Rule: "input/wrong-kind", Reason: errtypes.WrongKind,
		Summary: "The input is another kind of file than the one asked for.",
	})
)
