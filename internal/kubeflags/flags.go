package kubeflags

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// windowsFlags are the flags that only the Windows builds have.
var windowsFlags = map[Component][]string{
	Kubelet: {"windows-service", "windows-priorityclass"},
	Proxy: {
		"windows-service", "windows-priorityclass", "source-vip", "network-name", "enable-dsr",
		"root-hnsendpoint-name", "forward-healthcheck-vip",
	},
}

func (j *judge) flags() {
	j.given = map[string]int{}
	for i, a := range j.args {
		j.given[a.flag()] = i
	}
	j.readGates()
	for i, a := range j.args {
		switch {
		case placeholder.In(a.Name) || a.syntax == stray && placeholder.In(a.Value):
			j.skip(i, "a flag", placeholder.Why)
		case a.syntax == stray:
			j.strayWord(i)
		case slices.Contains(windowsFlags[j.Component], a.flag()):
			j.skip(i, "a flag that only Windows has", "only the programs for Linux are known")
		default:
			j.flag(i)
		}
	}
	j.relations()
}

func (j *judge) strayWord(arg int) {
	hint := "write each argument as --name=value"
	if word := j.args[arg].Value; looksLikeFlag(word) && word[1] != '-' {
		hint = "start the flag with two dashes"
	}
	j.add(problem{
		arg: arg, rule: ruleStrayArgument, reason: errtypes.Syntax, hint: hint,
		message: fmt.Sprintf("%s takes only flags, and %s is not one", j.Component, phrase.Quote(j.args[arg].Value)),
	})
}

func (j *judge) flag(arg int) {
	name := j.args[arg].flag()
	h := j.history(kubefacts.Flag, name)
	if h.status != present {
		j.add(j.absentFlag(arg, h))
		return
	}
	j.deprecation(arg, h.fact)
	if j.hasValue(arg, h.fact) {
		j.value(arg, h.fact)
	}
}

func (j *judge) absentFlag(arg int, h history) problem {
	a := j.args[arg]
	p, meant := j.absent(arg, kubefacts.Flag, a.flag(), h)
	p.ofName = true
	if strings.HasPrefix(a.Name, "-") {
		p.hint = "write the name without dashes before it"
	}
	if h.status == removed {
		r := retirementOf(j.Component, a.flag())
		p.hint, meant = cmp.Or(r.advice(), "remove it"), r.renamed
		if j.Release != 0 && r.needless(a) {
			p.hint, p.remedy = "remove it: that changes nothing", dropping("--"+a.flag())
		}
	}
	_, taken := j.given[meant]
	if meant != "" && !taken && p.severity == errtypes.Error && j.history(kubefacts.Flag, meant).status == present {
		p.remedy = renaming(meant)
	}
	return p
}

func (j *judge) deprecation(arg int, f kubefacts.Fact) {
	p := problem{arg: arg, reason: reasonDeprecated, severity: errtypes.Warning, ofName: true}
	switch {
	case j.Component == Scheduler && f.Name == "kubeconfig", j.Component != Kubelet && f.Name == "port" && j.args[arg].Value == "0":
		return // kubeadm itself writes these, so there is nothing that its user can do.
	case f.InConfig:
		p.rule = ruleFlagInConfig
		p.message = fmt.Sprintf("%s's flag --%s is deprecated in favour of the config file", j.Component, f.Name)
		p.hint = fmt.Sprintf("set %s in the KubeletConfiguration", ConfigField(f.Name))
	case f.Deprecated:
		p.rule = ruleDeprecatedFlag
		p.message = fmt.Sprintf("%s's flag --%s is deprecated", j.Component, f.Name)
		p.hint = retirementOf(j.Component, f.Name).advice()
	default:
		return
	}
	if last := (Program{Component: j.Component}).history(kubefacts.Flag, f.Name); last.status == removed {
		p.message += ", and is removed " + last.when
	}
	j.add(p)
}

// hasValue reports whether the flag has a value to judge. It reports a command line
// that leaves one out, or gives one where it is not read.
func (j *judge) hasValue(arg int, f kubefacts.Fact) bool {
	a := j.args[arg]
	optional := f.Class == "bool" || f.Name == "version"
	switch {
	case placeholder.In(a.Value):
		j.skip(arg, "the value of a flag", placeholder.Why)
	case optional && a.syntax == twoWords && a.Value != "":
		j.add(problem{
			arg: arg, rule: ruleStrayArgument, reason: errtypes.Syntax,
			message: fmt.Sprintf("--%s does not take the next word as its value, and %s refuses any word that is not a flag", f.Name, j.Component),
			hint:    fmt.Sprintf("write --%s=VALUE as one word", f.Name),
		})
	case optional && (a.Bare || a.syntax == twoWords):
	case a.Bare:
		p := problem{
			arg: arg, rule: ruleFlagValue, reason: errtypes.Required,
			message: fmt.Sprintf("--%s needs a value", f.Name), hint: fmt.Sprintf("write --%s=VALUE", f.Name),
		}
		if a.next != "" {
			p.message += ", and so takes the next flag as its value"
			if j.typeFault(f, a.next) == nil {
				p.severity = errtypes.Warning
			}
		}
		j.add(p)
	case j.throughUnit(a) && (strings.ContainsAny(a.Value, "\"'\\\n") || strings.HasSuffix(a.Value, " ") || strings.Contains(a.Value, " -")):
		j.skip(arg, "the value of a kubelet flag", "it holds quotes or spaces, which systemd interprets first")
	case j.throughUnit(a) && len(strings.Fields("="+a.Value)) > 1:
		j.add(problem{
			arg: arg, rule: ruleStrayArgument, reason: errtypes.Syntax, severity: errtypes.Warning, hint: "write the value without spaces",
			message: fmt.Sprintf("the kubelet's systemd unit splits the value of --%s at its spaces, and the kubelet refuses any word that is not a flag", f.Name),
		})
	default:
		return true
	}
	return false
}

// throughUnit reports whether kubeadm passes the argument in the environment file of
// the kubelet's systemd unit.
func (j *judge) throughUnit(a Arg) bool {
	return j.Component == Kubelet && a.placed && (a.syntax == mapEntry || a.syntax == listEntry)
}

// value judges a flag's value: first as the flag parser does, and then as the
// program does when it starts.
func (j *judge) value(arg int, f kubefacts.Fact) {
	a := j.args[arg]
	if f.Name == gatesFlag {
		j.gatesValue(arg, f)
		return
	}
	if fault := j.typeFault(f, a.Value); fault != nil {
		j.refuse(arg, fault, errtypes.Error)
		return
	}
	switch {
	case j.ignoresFlags():
		if f.Name != "config" {
			j.skip(arg, "the values of kube-proxy's flags", "the file in --config takes the place of most of them")
		}
	case f.Name == enablePlugins || f.Name == disablePlugins || f.Name == oldPlugins:
		j.plugins(arg)
	case j.given[f.Name] == arg || f.Class == "strings" || f.Name == "node-labels":
		j.startValue(arg, f.Name)
	}
}

// ignoresFlags reports whether a config file takes the place of the flags' values.
func (j *judge) ignoresFlags() bool { return j.Component == Proxy && j.text("config") != "" }

// text returns the last value of a flag, or "".
func (j *judge) text(name string) string {
	if arg, ok := j.given[name]; ok {
		return j.args[arg].Value
	}
	return ""
}

func (j *judge) refuse(arg int, f *fault, severity errtypes.Severity) {
	a := j.args[arg]
	shown := phrase.Quote("--" + a.flag() + "=" + cmp.Or(f.part, a.Value))
	j.add(problem{
		arg: arg, rule: cmp.Or(f.rule, ruleFlagValue), reason: f.reason, severity: severity, hint: f.hint,
		message: fmt.Sprintf("%s refuses %s: %s", j.Program, shown, f.why),
	})
}
