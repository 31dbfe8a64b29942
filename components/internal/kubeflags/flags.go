package kubeflags

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var (
	ruleDeprecatedFlag = rules.Add(errtypes.RuleInfo{
		Rule: "components/deprecated-flag", Reason: ReasonDeprecated,
		Summary: "The flag is deprecated, and a later release may refuse it.",
		Bad:     apiServerWith("apiserver-count=3", "v=2"),
		Good:    apiServerWith("v=2"),
	})
	ruleFlagInConfig = rules.Add(errtypes.RuleInfo{
		Rule: "components/flag-belongs-in-config", Reason: ReasonDeprecated,
		Summary: "The kubelet's flag is deprecated in favour of a field of its config file.",
		Detail:  "The flag still works, and overrides the field. It is not reported where flags are the usual way to configure the kubelet.",
		Bad:     kubeletWith("max-pods=200", "v=2"),
		Good:    kubeletWith("v=2"),
	})
	ruleFlagValue = rules.Add(errtypes.RuleInfo{
		Rule: "components/flag-value", Reason: errtypes.InvalidValue,
		Summary: "The program refuses the flag's value.",
		Bad:     apiServerWith("audit-log-maxage=30d"),
		Good:    apiServerWith("audit-log-maxage=30"),
	})
	ruleStrayArgument = rules.Add(errtypes.RuleInfo{
		Rule: "components/stray-argument", Reason: errtypes.Syntax,
		Summary: "The command line holds a word that is neither a flag nor a flag's value.",
		Bad:     schedulerRunning(`--profiling, "false"`),
		Good:    schedulerRunning("--profiling=false"),
	})
	ruleFlagName = rules.Add(errtypes.RuleInfo{
		Rule: "components/flag-name", Reason: errtypes.InvalidValue, Former: []errtypes.Rule{"kubeadm/invalid-arg-name"},
		Summary: "An argument's name has dashes before it, or holds its value.",
		Bad:     apiServerWith("--v=2"),
		Good:    apiServerWith("v=2"),
	})
)

// windowsFlags are the flags that only the Windows builds have.
var windowsFlags = map[cluster.Component][]string{
	cluster.Kubelet: {"windows-service", "windows-priorityclass"},
	cluster.KubeProxy: {
		"windows-service", "windows-priorityclass", "source-vip", "network-name", "enable-dsr",
		"root-hnsendpoint-name", "forward-healthcheck-vip",
	},
}

// lastUses returns the index of the last use of each flag.
func lastUses(args []Arg) map[string]int {
	last := map[string]int{}
	for i, a := range args {
		last[a.Flag()] = i
	}
	return last
}

func (j *judge) flags() {
	j.given = lastUses(j.args)
	j.readGates()
	for i, a := range j.args {
		switch {
		case a.Malformed && (a.Name == "" || placeholder.In(a.Name)):
		case placeholder.In(a.Name) || a.Stray && placeholder.In(a.Value):
			j.skip(i, "a flag", placeholder.Why)
		case a.Stray:
			j.strayWord(i)
		case NameFault(a.Name) != nil:
			j.malformedName(i)
		case slices.Contains(j.Consumed, a.Flag()):
		case slices.Contains(windowsFlags[j.Component], a.Flag()):
			j.skip(i, "a flag that only Windows has", "only the programs for Linux are known")
		case j.inEtcdConfig():
			j.etcdKey(i)
		case j.Component == cluster.Etcd && a.Name != a.Flag():
			j.add(j.absentFlag(i, history{proven: true}))
		default:
			j.flag(i)
		}
	}
	j.relations()
}

// syntaxOnly judges the arguments of a program whose flags are not known.
func (j *judge) syntaxOnly() {
	for i, a := range j.args {
		switch {
		case j.GateMap || j.Component == "" || a.Stray || !a.Final() || placeholder.In(a.Name):
		case NameFault(a.Name) != nil:
			j.malformedName(i)
		case a.Flag() == GatesFlag:
			if _, fault := ParseGates(a.Value); fault != nil {
				j.refuse(i, fault, errtypes.Error)
			}
		}
	}
}

// NameFault returns why no program has a flag of that name, or nil.
func NameFault(name string) *errtypes.Finding {
	switch {
	case name == "":
		f := ruleFlagName.Finding("the argument has no name", "")
		f.Reason = errtypes.Required
		return f
	case strings.ContainsFunc(name, func(r rune) bool { return r == '=' || unicode.IsSpace(r) || !unicode.IsPrint(r) }):
		return ruleFlagName.Finding("the argument's name holds '=', white space or a control character", "give the name and the value separately")
	case strings.TrimRight(name, "+") != name:
		return ruleFlagName.Finding(`the argument's name ends in "+"`, "write the name alone")
	case name[0] == '-':
		return ruleFlagName.Finding("the argument's name starts with a dash, and two more are put before it", "write "+quoteName(strings.TrimLeft(name, "-")))
	}
	return nil
}

func (j *judge) malformedName(arg int) {
	f := NameFault(j.args[arg].Name)
	p := Problem{Arg: arg, Rule: ruleFlagName, Reason: f.Reason, Message: f.Message, Hint: f.Hint, OfName: true}
	if meant := strings.TrimLeft(j.args[arg].Flag(), "- "); !j.has(meant) && j.history(factfile.Flag, meant).status == present {
		p.Remedy = renaming(meant)
	}
	j.add(p)
}

func (j *judge) strayWord(arg int) {
	shown, hint := "this word", "write each argument as --name=value"
	if word := j.args[arg].Value; LooksLikeFlag(word) && word[1] != '-' {
		shown, hint = quoteName(word), "start the flag with two dashes"
	}
	j.add(Problem{
		Arg: arg, Rule: ruleStrayArgument, Hint: hint,
		Message: fmt.Sprintf("%s takes only flags, and %s is not one", j.Component, shown),
	})
}

func (j *judge) flag(arg int) {
	name := j.args[arg].Flag()
	h := j.history(factfile.Flag, name)
	if h.status != present {
		j.add(j.absentFlag(arg, h))
		return
	}
	j.deprecation(arg, h.fact)
	if j.hasValue(arg, h.fact) {
		j.value(arg, h.fact)
	}
}

func (j *judge) absentFlag(arg int, h history) Problem {
	a := j.args[arg]
	name := a.Flag()
	if j.Component == cluster.Etcd { // It does not take "_" for "-".
		name = a.Name
	}
	p, meant := j.absent(arg, factfile.Flag, name, h)
	p.OfName = true
	if h.status == removed {
		r := retirementOf(j.Component, a.Flag())
		p.Hint, meant = cmp.Or(r.advice(), "remove it"), r.renamed
		if j.Release != 0 && r.needless(a) {
			p.Hint, p.Remedy = "remove it: that changes nothing", dropping("--"+a.Flag())
		}
	}
	if meant != "" && !j.has(meant) && p.Severity == errtypes.Error && j.history(factfile.Flag, meant).status == present {
		p.Remedy = renaming(meant)
	}
	return p
}

func (j *judge) deprecation(arg int, f factfile.Fact) {
	p := Problem{Arg: arg, Severity: errtypes.Warning, OfName: true}
	switch {
	case j.Component == cluster.Scheduler && f.Name == "kubeconfig", j.Component != cluster.Kubelet && f.Name == "port" && j.args[arg].Value == "0":
		return // kubeadm itself writes these, so there is nothing that its user can do.
	case f.InConfig && j.FlagsAreUsual:
		return
	case f.InConfig:
		p.Rule = ruleFlagInConfig
		p.Message = fmt.Sprintf("--%s is deprecated", f.Name)
		p.Hint = fmt.Sprintf("set %s in the KubeletConfiguration", ConfigField(f.Name))
	case f.Deprecated && !j.reprieved(f.Name):
		p.Rule = ruleDeprecatedFlag
		p.Message = fmt.Sprintf("--%s is deprecated", f.Name)
		p.Hint = retirementOf(j.Component, f.Name).advice()
	default:
		return
	}
	if last := (Program{Component: j.Component}).history(factfile.Flag, f.Name); last.status == removed {
		p.Message += ", and is removed " + last.when
	}
	j.add(p)
}

// hasValue reports whether the flag has a value to judge. It reports a command line
// that leaves one out, or gives one where it is not read.
func (j *judge) hasValue(arg int, f factfile.Fact) bool {
	a := j.args[arg]
	optional := f.Class == "bool" || f.Class == ignoredFlag || f.Name == "version"
	switch {
	case a.Malformed:
	case placeholder.In(a.Value):
		j.skip(arg, "a value", placeholder.Why)
	case optional && a.TwoWords && a.Value != "":
		j.add(Problem{
			Arg: arg, Rule: ruleStrayArgument,
			Message: fmt.Sprintf("--%s does not take the next word as its value, so %s refuses that word", f.Name, j.Component),
			Hint:    fmt.Sprintf("write --%s=VALUE as one word", f.Name),
		})
	case optional && (a.Bare || a.TwoWords):
	case a.Bare:
		p := Problem{
			Arg: arg, Rule: ruleFlagValue, Reason: errtypes.Required,
			Message: fmt.Sprintf("--%s needs a value", f.Name), Hint: fmt.Sprintf("write --%s=VALUE", f.Name),
		}
		if a.Next != "" {
			p.Message += ", and so takes the next flag as its value"
			if j.typeFault(f, a.Next) == nil {
				p.Severity = errtypes.Warning
			}
		}
		j.add(p)
	case j.throughUnit() && (strings.ContainsAny(a.Value, "\"'\\\n") || strings.HasSuffix(a.Value, " ") || strings.Contains(a.Value, " -")):
		j.skip(arg, "the value of a kubelet flag", "it holds quotes or spaces, which systemd interprets first")
	case j.throughUnit() && len(strings.Fields("="+a.Value)) > 1:
		j.add(Problem{
			Arg: arg, Rule: ruleStrayArgument, Severity: errtypes.Warning, Hint: "write the value without spaces",
			Message: fmt.Sprintf("systemd splits the value of --%s at its spaces, and the kubelet refuses the rest", f.Name),
		})
	default:
		return true
	}
	return false
}

// throughUnit reports whether kubeadm passes the arguments in the environment file of
// the kubelet's systemd unit.
func (j *judge) throughUnit() bool {
	return j.Component == cluster.Kubelet && j.Distro == cluster.Kubeadm
}

// value judges a flag's value: first as the flag parser does, and then as the
// program does when it starts.
func (j *judge) value(arg int, f factfile.Fact) {
	a := j.args[arg]
	if f.Name == GatesFlag {
		j.gatesValue(arg, f)
		return
	}
	if fault := j.typeFault(f, a.Value); fault != nil {
		j.refuse(arg, fault, errtypes.Error)
		return
	}
	switch {
	case j.ignoresFlags():
		if file := replacingFile[j.Component]; f.Name != file {
			j.skip(arg, "the values of "+string(j.Component)+"'s flags", "the file in --"+file+" takes the place of most of them")
		}
	case f.Name == enablePlugins || f.Name == disablePlugins || f.Name == oldPlugins:
		j.plugins(arg)
	case j.given[f.Name] == arg || f.Class == "strings" || f.Name == "node-labels":
		j.startValue(arg, f.Name)
	}
}

// replacingFile holds the flag that names a file which the program reads in place of its flags.
var replacingFile = map[cluster.Component]string{cluster.KubeProxy: "config", cluster.Etcd: "config-file"}

// ignoresFlags reports whether a config file takes the place of the flags' values.
func (j *judge) ignoresFlags() bool {
	file, ok := replacingFile[j.Component]
	return ok && j.text(file) != ""
}

func (j *judge) has(flag string) bool {
	_, given := j.given[flag]
	return given
}

// text returns the last value of a flag, or "".
func (j *judge) text(name string) string {
	if arg, ok := j.given[name]; ok {
		return j.args[arg].Value
	}
	return ""
}

func (j *judge) refuse(arg int, f *errtypes.Finding, severity errtypes.Severity) {
	a := j.args[arg]
	shown := "the value of --" + a.Flag()
	// A header, a URL's user or query, and what a slip has joined to a value may be credentials.
	if value := cmp.Or(f.Field, a.Value); !strings.ContainsAny(strings.TrimSpace(value), "@? \t\n") && !strings.HasSuffix(a.Flag(), "-header") {
		shown = phrase.Quote("--" + a.Flag() + "=" + value)
	}
	rule := ruleFlagValue
	if f.Rule == ruleNodeLabel.Rule {
		rule = ruleNodeLabel
	}
	j.add(Problem{
		Arg: arg, Rule: rule, Reason: f.Reason, Severity: severity, Hint: f.Hint,
		Message: fmt.Sprintf("%s refuses %s: %s", j.Program, shown, f.Message),
	})
}
