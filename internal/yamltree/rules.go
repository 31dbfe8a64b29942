package yamltree

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

var rules collect.Rules

// Rules describes the rules that any format in YAML or JSON may report.
func Rules() []errtypes.RuleInfo { return rules.All() }

const (
	kubeadm  = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	replicas = "replicas: 2\n"
	podA     = "kind: Pod\nmetadata: {name: a}\n"
	twoPods  = podA + "---\nkind: Pod\nmetadata: {name: b}\n"
	aliased  = "dev: &defaults {replicas: 1}\nprod: *defaults\n"
	ports    = "ports: [80, 443]\n"
)

// The rules that any format in YAML or JSON may report.
var (
	RuleSyntax = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/syntax", Reason: errtypes.Syntax,
		Summary: "The text is not YAML or JSON that Kubernetes can read.",
		Bad:     errtypes.Example{"kubeadm.yaml": kubeadm + "clusterName: lab: east\n"},
		Good:    errtypes.Example{"kubeadm.yaml": kubeadm + "clusterName: 'lab: east'\n"},
	})
	RuleDuplicateKey = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/duplicate-key", Reason: errtypes.DuplicateKey,
		Summary: "A mapping sets one key twice, so one of the values is lost.",
		Bad:     errtypes.Example{"kubeadm.yaml": kubeadm + "clusterName: lab\nclusterName: east\n"},
		Good:    errtypes.Example{"kubeadm.yaml": kubeadm + "clusterName: east\n"},
	})
	RuleWrongType = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/wrong-type", Reason: errtypes.WrongType,
		Summary: "A value is read as another type than its field needs.",
		Bad:     errtypes.Example{"command": "yaml set spec.replicas two -f values.yaml", "values.yaml": "apiVersion: apps/v1\nkind: Deployment\n"},
		Good:    errtypes.Example{"command": "yaml set spec.replicas 2 -f values.yaml", "values.yaml": "apiVersion: apps/v1\nkind: Deployment\n"},
	})
	RuleNotFound = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/not-found", Reason: errtypes.NotFound,
		Summary: "The document, key or list item that was asked for is not there.",
		Bad:     errtypes.Example{"command": "yaml delete replica -f values.yaml", "values.yaml": replicas},
		Good:    errtypes.Example{"command": "yaml delete replicas -f values.yaml", "values.yaml": replicas},
	})
	RuleAmbiguous = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/ambiguous", Reason: errtypes.Ambiguous,
		Summary: "More than one document or value matches the one that was asked for.",
		Bad:     errtypes.Example{"command": "yaml get metadata -f values.yaml", "values.yaml": twoPods},
		Good:    errtypes.Example{"command": "yaml get metadata --name a -f values.yaml", "values.yaml": twoPods},
	})
	RuleSharedAnchor = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/shared-anchor", Reason: errtypes.SharedAnchor,
		Summary: "An edit would also change other fields, through an anchor or a << merge.",
		Bad:     errtypes.Example{"command": "yaml set dev.replicas 2 -f values.yaml", "values.yaml": aliased},
		Good:    errtypes.Example{"command": "yaml set dev.replicas 2 --shared -f values.yaml", "values.yaml": aliased},
	})
	RuleUnsupportedLayout = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/unsupported-layout", Reason: errtypes.Unsupported,
		Summary: "The YAML is laid out in a way that cannot be edited safely.",
		Bad:     errtypes.Example{"command": "yaml set prod.replicas 2 --shared -f values.yaml", "values.yaml": "dev: {<<: &defaults {replicas: 1}}\nprod: *defaults\n"},
		Good:    errtypes.Example{"command": "yaml set prod.replicas 2 --shared -f values.yaml", "values.yaml": aliased},
	})
	RulePatchDrops = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/patch-drops", Reason: errtypes.Conflict,
		Summary: "A patch drops list items or fields that it does not name.",
		Detail:  "A list in a merge patch replaces the whole list.",
		Bad:     errtypes.Example{"command": "yaml patch patch.yaml -f values.yaml", "values.yaml": ports, "patch.yaml": "ports: [8080]\n"},
		Good:    errtypes.Example{"command": "yaml patch patch.yaml -f values.yaml", "values.yaml": ports, "patch.yaml": "ports: [80, 443, 8080]\n"},
	})
	RulePatchRenames = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/patch-renames", Reason: errtypes.Conflict,
		Summary: "A patch has another kind, name or namespace than the object that it is applied to.",
		Bad:     errtypes.Example{"command": "yaml patch patch.yaml -f values.yaml", "values.yaml": podA, "patch.yaml": "metadata: {name: b, labels: {tier: web}}\n"},
		Good:    errtypes.Example{"command": "yaml patch patch.yaml -f values.yaml", "values.yaml": podA, "patch.yaml": "metadata: {name: a, labels: {tier: web}}\n"},
	})
	RuleEmptyValue = rules.Add(errtypes.RuleInfo{
		Rule: "yaml/empty-value", Reason: errtypes.Required,
		Summary: "A key of a patch has nothing after it, which would remove the field.",
		Detail:  "That is what an unset variable or a commented-out block leaves. Write null to remove a field.",
		Bad:     errtypes.Example{"command": "yaml patch patch.yaml -f values.yaml", "values.yaml": replicas, "patch.yaml": "replicas:\n"},
		Good:    errtypes.Example{"command": "yaml patch patch.yaml -f values.yaml", "values.yaml": replicas, "patch.yaml": "replicas: null\n"},
	})
)
