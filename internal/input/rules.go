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
		Bad:     errtypes.Example{"command": "kubeadm check -f kubeadm.yaml", "kubeadm.yaml": ""},
		Good:    errtypes.Example{"command": "kubeadm check -f kubeadm.yaml", "kubeadm.yaml": header},
	})
	NotText = rules.Add(errtypes.RuleInfo{
		Rule: "input/not-text", Reason: errtypes.Syntax,
		Summary: "The input is not text in UTF-8 or UTF-16.",
		Bad:     errtypes.Example{"command": "check --firewall rules.nft", "rules.nft": "flush ruleset\n\x00\x00"},
		Good:    errtypes.Example{"command": "check --firewall rules.nft", "rules.nft": "flush ruleset\n"},
	})
	TooDeep = rules.Add(errtypes.RuleInfo{
		Rule: "input/too-deep", Reason: errtypes.TooDeep,
		Summary: "The input is nested more deeply than the limit.",
		Bad:     errtypes.Example{"kubeadm.yaml": header + "clusterName: " + strings.Repeat("[", 201) + strings.Repeat("]", 201) + "\n"},
		Good:    errtypes.Example{"kubeadm.yaml": header + "clusterName: lab\n"},
	})
	TooLarge = rules.Add(errtypes.RuleInfo{
		Rule: "input/too-large", Reason: errtypes.TooLarge, Former: []errtypes.Rule{"kubeadm/too-many-findings"},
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
	Unreadable = rules.Add(errtypes.RuleInfo{
		Rule: "input/unreadable", Reason: errtypes.Unsupported,
		Summary: "A file whose name shows it to be a cluster's config, or a .clustercfg.yaml, cannot be read.",
		Detail:  "Usually the user who runs the check has no permission to read it.",
		Bad:     errtypes.Example{".clustercfg.yaml/settings": "strict: true\n", "kubeadm.yaml": header},
		Good:    errtypes.Example{".clustercfg.yaml": "strict: true\n", "kubeadm.yaml": header},
	})
	WrongKind = rules.Add(errtypes.RuleInfo{
		Rule: "input/wrong-kind", Reason: errtypes.WrongKind,
		Summary: "The input is another kind of file than the one asked for.",
		Bad:     errtypes.Example{"command": "kubeadm check -f admin.conf", "admin.conf": kubeconfig + server},
		Good:    errtypes.Example{"command": "kubeconfig check -f admin.conf", "admin.conf": kubeconfig + server},
	})
)
