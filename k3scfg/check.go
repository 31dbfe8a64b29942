package k3scfg

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckOptions are the options of [File.Check] and [File.Check]. Every field is
// optional.
type CheckOptions struct {
	// Distro is the program that reads the file. By default it is inferred from
	// rancher/k3s or rancher/rke2 in the file's path, or else from the keys.
	Distro Distro
	// Kubernetes, such as "1.34" or "v1.34.3+k3s1", is the release for which
	// the components' arguments are checked. Without it, an argument is an error only
	// if every known release refuses it.
	Kubernetes string
	// Peers are the configs of other nodes of the same cluster. A server is
	// compared with the first of them that is a server too.
	Peers []*File
}

// Check reports what the node would refuse, ignore or misread, and what could
// not be checked. A value that a later file replaces is not checked.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	c := checker{File: f, distro: cmp.Or(opts.Distro, f.distroByPath()), release: cluster.ReleaseOf(opts.Kubernetes), tally: limits.Tally{}}
	if c.distro != "" && c.distro != K3s && c.distro != RKE2 {
		return badOption("Distro", kubevalue.IsNot(string(c.distro), "k3s or rke2", ""))
	}
	if opts.Kubernetes != "" && c.release == 0 {
		return badOption("Kubernetes", kubevalue.IsNot(opts.Kubernetes, "a Kubernetes version", "give one such as 1.34"))
	}
	if c.guessed = c.distro == ""; c.guessed {
		c.distro = f.distroByKeys()
	}
	c.layout()
	c.keys()
	c.arguments()
	c.labelsAndTaints()
	c.kubeconfigMode()
	c.joinPort()
	c.needs()
	c.plugins()
	c.profile()
	c.ranges()
	if i := slices.IndexFunc(opts.Peers, (*File).IsServer); i >= 0 && f.IsServer() {
		c.against(opts.Peers[i])
	}
	c.report.Findings.Sort()
	limits.NoteFullRule(&c.report)
	return c.report
}

func badOption(name string, f *errtypes.Finding) errtypes.Report {
	f.Rule, f.Field = ruleBadValue, name
	return errtypes.Report{Findings: errtypes.Findings{*f}}
}

type checker struct {
	*File
	distro  Distro // empty if it is not known
	guessed bool   // nothing but the keys tells the distro
	release cluster.Release
	report  errtypes.Report
	tally   limits.Tally
}

func (c *checker) add(f *errtypes.Finding) {
	if !c.tally.Full(f.Rule) {
		c.tally[f.Rule]++
		c.report.Findings = append(c.report.Findings, *f)
	}
}

func (c *checker) warn(f *errtypes.Finding) {
	f.Severity = errtypes.Warning
	c.add(f)
}

func (c *checker) skip(v value, what, why string) {
	c.report.Skipped = append(c.report.Skipped, errtypes.Skip{Position: v.position(), What: what, Why: why})
}

func (c *checker) reads(key string) bool {
	flag, known := flags()[key]
	return known && (flag.only == "" || c.distro == "" || flag.only == c.distro)
}

func (f *File) distroByPath() Distro {
	for _, stream := range f.all() {
		for _, d := range []Distro{K3s, RKE2} {
			if strings.Contains(filepath.ToSlash(stream.Source().Name()), "rancher/"+string(d)+"/config.yaml") {
				return d
			}
		}
	}
	return ""
}

// distroByKeys returns the only program that the keys and values point to.
func (f *File) distroByKeys() Distro {
	signs := map[Distro]bool{}
	for e := range f.entries() {
		signs[flags()[e.key].only] = true
	}
	signs[RKE2] = signs[RKE2] || f.joinsOn("9345") ||
		slices.ContainsFunc(f.values("disable"), func(v value) bool { return strings.HasPrefix(v.text, "rke2-") })
	switch {
	case signs[K3s] == signs[RKE2]:
		return ""
	case signs[K3s]:
		return K3s
	}
	return RKE2
}

// layout reports text that the node does not read.
func (c *checker) layout() {
	for _, stream := range c.all() {
		for i, doc := range stream.Documents() {
			if i > 0 && doc.Node().Kind() != yamltree.KindNull {
				c.warn(doc.Broken(ruleIgnoredDocument, errtypes.Unsupported, "only the first YAML document of the file is read", `remove the "---" above this one`))
			}
		}
	}
	earlier := map[string]value{}
	for e := range c.entries() {
		if old, ok := earlier[e.key]; ok && !e.appends && !old.node.Equal(e.value.node) {
			c.replaced(e, old)
		}
		earlier[e.key] = e.value
	}
}

// replaced reports a key that replaces one of its own file. Between files that is
// the purpose of a drop-in.
func (c *checker) replaced(e entry, old value) {
	if old.file != e.value.file {
		return
	}
	hint := "remove one of the two"
	if flags()[e.key].form != single {
		hint = "join the two lists, or write " + e.key + "+ here to append"
	}
	c.warn(e.value.blame(ruleRepeatedKey, &errtypes.Finding{
		Reason: errtypes.DuplicateKey, Related: []errtypes.Position{old.position()}, Hint: hint,
		Message: fmt.Sprintf("this replaces the key's value at line %d", old.position().Line),
	}))
}

func (c *checker) keys() {
	seen := map[string]bool{}
	for e := range c.entries() {
		switch {
		case placeholder.In(e.key):
			c.skip(e.value, "a key", placeholder.Why)
		case !c.reads(e.key):
			if !e.value.hidden && !c.tally.Full(ruleUnknownKey) {
				c.unknown(e)
			}
		case !seen[e.key]:
			seen[e.key] = true
			for _, v := range c.values(e.key) {
				if v.isTemplate() {
					c.skip(v, "a value", placeholder.Why)
				} else if fault := v.fault(flags()[e.key].judge); fault != nil {
					c.add(fault)
				}
			}
		}
	}
}

func (v value) fault(judge judge) *errtypes.Finding {
	if kind := v.node.Kind(); kind == yamltree.KindMapping || kind == yamltree.KindSequence {
		return v.blame(yamltree.RuleWrongType.Rule, &errtypes.Finding{
			Reason: errtypes.WrongType, Message: "must be a plain value or a list of them, but this is " + kind.String(),
			Hint: `write an argument or a label as "name=value", and put quotes around a value with a colon`,
		})
	}
	if judge == nil {
		return nil
	}
	if f := judge(v.text); f != nil {
		return v.blame(ruleBadValue, f)
	}
	return nil
}

// unknown reports a key that the node logs and skips.
func (c *checker) unknown(e entry) {
	f := e.value.at.KeyFinding(errtypes.UnknownField, "this key is not known, so the node logs a warning and ignores it", "remove it, unless a newer release has it")
	f.Rule = ruleUnknownKey
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(flags())), func(name string) bool { return len(name) == 1 || !c.reads(name) })
	meant := phrase.Closest(strings.TrimLeft(e.key, "-"), names)
	successors := map[string]string{"no-deploy": "disable", "no-flannel": "flannel-backend: none", "cluster-secret": "token"}
	switch flag, known := flags()[e.key]; {
	case known:
		f.Message, f.Hint = fmt.Sprintf("only %s has this key, so %s logs a warning and ignores it", flag.only, c.distro), "remove it"
	case successors[e.key] != "":
		f.Message, f.Hint = "only old releases have this key; others log a warning and ignore it", "use "+successors[e.key]
	case slices.Contains([]string{"disable-servicelb", "disable-traefik"}, e.key):
		f.Hint = "list " + strings.TrimPrefix(e.key, "disable-") + " under disable"
	case meant != "":
		f.Hint = "did you mean " + meant + "?"
		// Bringing any other key into effect could break a running node.
		if meant == keySANs && len(c.inEffect(meant)) == 0 {
			if e.appends {
				meant += "+"
			}
			f.Fixes = e.value.at.RenameFix("rename the key to "+meant, meant)
		}
	}
	c.warn(f)
}

func (c *checker) arguments() {
	unlisted := []Component{CloudControllerManager, Etcd, "helm-controller"}
	for _, component := range append([]Component{APIServer, ControllerManager, Scheduler, Kubelet, KubeProxy}, unlisted...) {
		items := c.given(component.key())
		switch {
		case len(items) == 0:
		case slices.Contains(unlisted, component):
			c.skip(items[0], string(component)+"'s flags", "clustercfg has no list of them")
		case slices.ContainsFunc(items, func(v value) bool { return v.hidden }):
			c.skip(items[0], string(component)+"'s flags", "one file has their key twice; join the two lists")
		default:
			var places []yamltree.Place
			for _, item := range items {
				places = append(places, item.at)
			}
			report := kubeflags.Program{Component: kubeflags.Component(component), Release: c.release}.Check(kubeflags.Pairs(places...))
			// Both programs tell their users to set the kubelet up with flags.
			report.Findings = slices.DeleteFunc(report.Findings, func(f errtypes.Finding) bool { return f.Rule == "components/flag-belongs-in-config" })
			c.report.Add(report)
		}
	}
}

// labelsAndTaints judges the keys that become flags of the kubelet.
func (c *checker) labelsAndTaints() {
	kubelet := kubeflags.Program{Component: kubeflags.Kubelet, Release: c.release}
	for _, becomes := range [][2]string{{"node-label", "node-labels"}, {"node-taint", "register-with-taints"}} {
		for _, v := range slices.DeleteFunc(c.given(becomes[0]), value.isTemplate) {
			for _, f := range kubelet.Check([]kubeflags.Arg{kubeflags.Plain(becomes[1], v.text)}).Findings {
				if f.Severity == errtypes.Error { // The warnings are about the flag, which the node chose.
					c.add(v.blame(f.Rule, &f))
				}
			}
		}
	}
}

// kubeconfigMode reports a mode that YAML converts to decimal before the node
// reads its digits as octal.
func (c *checker) kubeconfigMode() {
	for _, v := range c.given("write-kubeconfig-mode") {
		_, err := strconv.ParseInt(v.text, 8, 0)
		switch written := v.written(); {
		case v.isTemplate():
		case v.node.Kind() == yamltree.KindNumber && written != v.text && strings.HasPrefix(written, "0"):
			c.warn(v.blame(ruleBadValue, &errtypes.Finding{
				Reason: errtypes.InvalidValue, Message: fmt.Sprintf("YAML reads %s as the number %s, so the kubeconfig does not get that mode", redact.Value(written), v.text),
				Hint: `put the mode in quotes, as in "0640"`,
			}))
		case err != nil:
			c.warn(v.blame(ruleBadValue, kubevalue.IsNot(v.text, "a file mode", `write it like "0640"`)))
		}
	}
}
