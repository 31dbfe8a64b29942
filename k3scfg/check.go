package k3scfg

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckOptions are the options of [File.Check]. Every field is optional.
type CheckOptions struct {
	// Distro is the program that reads the file. By default it is inferred from
	// rancher/k3s or rancher/rke2 in the file's path, or else from the keys.
	Distro Distro
	// Kubernetes, such as "1.34" or "v1.34.3+k3s1", is the release for which
	// the components' arguments are checked. Without it, an argument is an error only
	// if every known release refuses it.
	Kubernetes string
	// Peers are the configs of other nodes of the same cluster. The node is compared
	// with the first of them that is a server.
	Peers []*File
	// Open says that something else will add to the config, as to a template. Nothing
	// is then reported that rests on a default or on a missing key.
	Open bool
}

func (o CheckOptions) fault() *errtypes.Finding {
	if o.Distro != "" && o.Distro != K3s && o.Distro != RKE2 {
		return inField("Distro", kubevalue.IsNot(string(o.Distro), "k3s or rke2", ""))
	}
	if _, err := cluster.ParseRelease(o.Kubernetes); err != nil {
		return inField("Kubernetes", &errtypes.FindingsOf(err)[0])
	}
	return nil
}

// checking returns an empty File with the options in force.
func checking(opts CheckOptions) *File {
	return &File{conditions: conditions{opts: EditOptions{Check: opts}}}
}

func (f *File) release() cluster.Release { return cluster.ReleaseOf(f.opts.Check.Kubernetes) }

var rules collect.Rules

// CheckRules describes the rules of this package. They start with "k3s/", and apply
// to RKE2 too. A finding about a component's argument has a rule of package
// components, and one about address ranges a rule of package cluster.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

func onK3s(config string) errtypes.Example {
	return errtypes.Example{"rancher/k3s/config.yaml": config}
}
func onRKE2(config string) errtypes.Example {
	return errtypes.Example{"rancher/rke2/config.yaml": config}
}

// Check reports what the node would refuse, ignore or misread, and what could
// not be checked. A value that a later file replaces is not checked.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	c := checker{File: checking(opts), Collector: collect.Collector{Open: opts.Open}}
	if c.Error(ruleBadValue, opts.fault()); opts.fault() != nil || len(f.all()) == 0 {
		return c.Report()
	}
	c.streams, c.own = f.streams, f.own
	c.program, c.sure = c.distro()
	c.opts.Check.Distro, c.inferred = c.program, true

	c.layout()
	c.keys()
	c.kubeconfigMode()
	c.arguments()
	c.labelsAndTaints()
	c.joins()
	c.missingKeys()
	c.conflictingKeys()
	c.plugins()
	c.profile()

	facts := c.Facts()
	if opts.Open {
		facts = facts.Written()
	}
	c.Merge(facts.Check())
	c.families()
	if i := slices.IndexFunc(opts.Peers, (*File).IsServer); i >= 0 && c.IsServer() {
		c.against(opts.Peers[i])
	} else if i >= 0 {
		c.nodeFamilies(opts.Peers[i])
	}
	return c.Report()
}

type checker struct {
	*File
	collect.Collector
	program Distro // empty if it is not known
	sure    bool   // more than the keys tells the program
}

var ruleIgnoredDocument = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/ignored-document", Reason: errtypes.Unsupported,
	Summary: "A k3s or RKE2 config has a second YAML document, which is not read.",
	Detail:  "Source: pkg/configfilearg/parser.go of k3s.",
	Bad:     onK3s("node-name: first\n---\ntls-san: [api.example.com]\n"),
	Good:    onK3s("node-name: first\ntls-san: [api.example.com]\n"),
})

var ruleRepeatedKey = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/repeated-key", Reason: errtypes.DuplicateKey,
	Summary: "One file of a k3s or RKE2 config has a key twice, and the first value is lost.",
	Detail:  `A key whose name ends in "+" appends instead. Source: pkg/configfilearg/parser.go of k3s.`,
	Bad:     onK3s("tls-san: [api.example.com]\ntls-san: [lb.example.com]\n"),
	Good:    onK3s("tls-san: [api.example.com, lb.example.com]\n"),
})

func ignoredDocuments(c *collect.Collector, stream *yamltree.Stream) {
	for i, doc := range stream.Documents() {
		if i > 0 && doc.Node().Kind() != yamltree.KindNull {
			c.Warn(ruleIgnoredDocument, doc.Breaks(ruleIgnoredDocument, "only the first YAML document of the file is read", `remove the "---" above this one`))
		}
	}
}

// layout reports text that the node does not read.
func (c *checker) layout() {
	for _, stream := range c.all() {
		ignoredDocuments(&c.Collector, stream)
	}
	earlier := map[string]value{}
	for e := range c.entries() {
		// Between files, replacing a key is the purpose of a drop-in.
		if old, ok := earlier[e.key]; ok && old.file == e.value.file && !e.appends && !old.node.Equal(e.value.node) {
			hint := "remove one of the two"
			if flags()[e.key].form != single {
				hint = "join the two lists, or write " + e.key + "+ here to append"
			}
			c.Warn(ruleRepeatedKey, e.value.finding(fmt.Sprintf("this replaces the key's value at line %d", old.position().Line), hint, old))
		}
		earlier[e.key] = e.value
	}
}

var ruleBadValue = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/bad-value", Reason: errtypes.InvalidValue,
	Summary: "A key of a k3s or RKE2 config has a value that the node refuses or misreads.",
	Detail: "Source: pkg/cli/cmds/server.go and pkg/cli/server/server.go of k3s; " +
		"pkg/cli/cmds/server.go, pkg/cli/cmds/profile_linux.go and pkg/podtemplate/config.go of RKE2.",
	Bad:  onK3s("cluster-cidr: 10.60.0.0\n"),
	Good: onK3s("cluster-cidr: 10.60.0.0/16\n"),
})

func (c *checker) keys() {
	seen, mayFix := map[string]bool{}, !c.Open && len(c.inEffect(keySANs)) == 0
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(flags())), func(name string) bool { return len(name) == 1 || !c.reads(name) })
	for e := range c.entries() {
		switch {
		case placeholder.In(e.key):
			c.Skip(e.value.position(), "a key", placeholder.Why)
		case !c.reads(e.key):
			if !e.value.hidden && c.Wants(ruleUnknownKey, errtypes.Warning) {
				f := c.unknown(e, names, mayFix)
				mayFix = mayFix && f.Fixes == nil // A second key of that name would replace the first.
				c.Warn(ruleUnknownKey, f)
			}
		case !seen[e.key]:
			seen[e.key] = true
			for _, v := range c.values(e.key) {
				if v.isTemplate() {
					c.Skip(v.position(), "a value", placeholder.Why)
				} else if fault := v.fault(flags()[e.key].judge); fault != nil {
					c.Add(*fault)
				}
			}
		}
	}
}

func (v value) fault(judge schema.Judge) *errtypes.Finding {
	if kind := v.node.Kind(); kind == yamltree.KindMapping || kind == yamltree.KindSequence {
		return v.place(yamltree.RuleWrongType.Finding("must be a plain value or a list of them, but this is "+kind.String(),
			`write an argument or a label as "name=value", and put quotes around a value with a colon`))
	}
	if judge == nil {
		return nil
	}
	f := judge(v.text)
	if f == nil {
		return nil
	}
	f.Rule = ruleBadValue.Rule
	return v.place(f)
}

var ruleUnknownKey = rules.Add(errtypes.RuleInfo{
	Rule: "k3s/unknown-key", Reason: errtypes.UnknownField,
	Summary: "A k3s or RKE2 config has a key that the program does not read.",
	Detail:  "The node logs a warning and starts without the setting. Source: pkg/configfilearg/parser.go of k3s.",
	Bad:     onK3s("node-lable: [zone=a]\n"),
	Good:    onK3s("node-label: [zone=a]\n"),
})

// unknown describes a key that is not among the names.
func (c *checker) unknown(e entry, names []string, mayFix bool) *errtypes.Finding {
	f := e.value.at.KeyFinding(errtypes.UnknownField, "the node ignores this key", "remove it, unless a newer release has it")
	successors := map[string]string{"no-deploy": "disable", "no-flannel": "flannel-backend: none", "cluster-secret": "token"}
	slipOf := phrase.Closest(strings.TrimLeft(e.key, "-"), names)
	switch flag, known := flags()[e.key]; {
	case known:
		f.Message, f.Hint = fmt.Sprintf("only %s has this key, so %s ignores it", flag.only, c.program), "remove it"
	case successors[e.key] != "":
		f.Message, f.Hint = "only old releases have this key", "use "+successors[e.key]
	case e.key == "disable-servicelb" || e.key == "disable-traefik":
		f.Hint = "list " + strings.TrimPrefix(e.key, "disable-") + " under disable"
	case slipOf != "":
		f.Hint = "did you mean " + slipOf + "?"
		// Bringing any other key into effect could break a running node.
		if slipOf == keySANs && mayFix && holdsPlainValues(e.value.node) {
			if e.appends {
				slipOf += "+"
			}
			f.Fixes = e.value.at.RenameFix("rename the key to "+slipOf, slipOf)
		}
	default:
		if near := nearKey(e.key, names); near != "" {
			f.Hint = "did you mean " + near + "?"
		}
	}
	return f
}

func holdsPlainValues(n *yamltree.Node) bool {
	for _, item := range n.Items() {
		if kind := item.Kind(); kind == yamltree.KindMapping || kind == yamltree.KindSequence {
			return false
		}
	}
	return n.Kind() != yamltree.KindMapping
}

// nearKey returns the only name that has all the words of key in a row, or else the
// longest whose words key has in a row. It returns "" if there is none.
func nearKey(key string, names []string) string {
	key = "-" + strings.ReplaceAll(strings.ToLower(key), "_", "-") + "-"
	var shorter string
	var longer []string
	for _, name := range names {
		if strings.Contains("-"+name+"-", key) {
			longer = append(longer, name)
		} else if strings.Contains(key, "-"+name+"-") && len(name) > len(shorter) {
			shorter = name
		}
	}
	if len(longer) == 1 {
		return longer[0]
	}
	return shorter
}

// kubeconfigMode reports a mode that YAML converts to decimal before the node
// reads its digits as octal.
func (c *checker) kubeconfigMode() {
	for _, v := range c.given("write-kubeconfig-mode") {
		_, err := strconv.ParseInt(v.text, 8, 0)
		switch written := v.written(); {
		case v.isTemplate():
		case v.node.Kind() == yamltree.KindNumber && written != v.text && strings.HasPrefix(written, "0"):
			c.Warn(ruleBadValue, v.finding(fmt.Sprintf("YAML reads %s as the number %s, so the kubeconfig does not get that mode", phrase.Quote(written), v.text),
				`put the mode in quotes, as in "0640"`))
		case err != nil:
			c.Warn(ruleBadValue, v.place(kubevalue.IsNot(v.text, "a file mode", `write it like "0640"`)))
		}
	}
}
