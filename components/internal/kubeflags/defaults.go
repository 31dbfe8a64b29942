package kubeflags

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

// ReasonReplacesDefault is the reason of an argument that takes away a default which clusters rely on.
const ReasonReplacesDefault errtypes.Reason = "ReplacesDefault"

var ruleReplacesDefault = rules.Add(errtypes.RuleInfo{
	Rule: "components/replaces-default", Reason: ReasonReplacesDefault, Whole: true, Former: []errtypes.Rule{"kubeadm/replaces-default"},
	Summary: "An argument replaces a value of the distribution's own that the cluster relies on.",
	Detail:  "An argument does not add to the flag of that name that kubeadm or k3s passes. Repeat their value beside your own, or on k3s write name+=value. Without NodeRestriction, a kubelet can change other nodes.",
	Bad:     apiServerWith("enable-admission-plugins=AlwaysPullImages"),
	Good:    apiServerWith("enable-admission-plugins=NodeRestriction,AlwaysPullImages"),
})

// A reliance says what is lost when an argument leaves out a distribution's own value.
type reliance struct {
	flag string
	// item is the part of the default that matters. If it is empty, each part does.
	item string
	// instead holds the items that serve as well, or that say the loss is meant.
	instead []string
	// unless is a setting that says the loss is meant.
	unless string
	loss   string
}

var reliances = []reliance{
	{flag: enablePlugins, item: "NodeRestriction", unless: disablePlugins + "=NodeRestriction", loss: "NodeRestriction is off"},
	{flag: "authorization-mode", instead: []string{"AlwaysAllow"}, loss: "kubelets or the control plane are not authorized"},
	{flag: "enable-bootstrap-token-auth", item: "true", loss: "no node can join with a bootstrap token"},
	{flag: "allow-privileged", item: "true", loss: "the API server refuses privileged pods, such as those of kube-proxy"},
	{flag: "controllers", item: "*", loss: "only the controllers that it names run"},
	{
		flag: "controllers", item: "bootstrapsigner", instead: []string{"-bootstrapsigner", "bootstrap-signer-controller", "-bootstrap-signer-controller"},
		loss: "bootstrapsigner does not run, and a node cannot use a token to find the cluster",
	},
	{flag: "service-account-key-file", unless: "service-account-signing-key-file", loss: "the API server refuses the tokens of service accounts, unless one of these files holds the same key"},
}

// itemsOf returns all the items that arguments give a flag.
func itemsOf(args []Arg, flag string) []string {
	var all []string
	for _, a := range args {
		if a.Flag() == flag {
			all = append(all, items(a.Value)...)
		}
	}
	return all
}

// replacesDefault reports whether the arguments take the place of the distribution's flag.
func (j *judge) replacesDefault(flag string) bool {
	i := slices.IndexFunc(j.args, func(a Arg) bool { return a.Flag() == flag })
	return i >= 0 && (!j.args[i].KeepsDefault() || j.Arity(flag) == Switch)
}

// defaults reports arguments that take away or contradict what the distribution passes.
func (j *judge) defaults() {
	whose := string(cmp.Or(j.Distro, "the distribution"))
	for _, r := range reliances {
		if !j.replacesDefault(r.flag) || !j.settled(r.flag) || r.unless != "" && (j.holds(r.unless) || !j.settled(r.unless)) {
			continue
		}
		own, given := itemsOf(j.Defaults, r.flag), itemsOf(j.args, r.flag)
		if j.Arity(r.flag) == Switch {
			given = []string{strconv.FormatBool(j.holds(r.flag))}
		}
		lost := slices.DeleteFunc(slices.Clone(own), func(item string) bool { return cmp.Or(r.item, item) != item || slices.Contains(given, item) })
		if len(lost) == 0 || slices.ContainsFunc(r.instead, func(item string) bool { return slices.Contains(given, item) }) {
			continue
		}
		hint := "add " + strings.Join(lost, ",") + " to the value"
		switch arity := j.Arity(r.flag); {
		case arity == Switch:
			hint = "remove the argument"
		case j.Distro == cluster.K3s:
			hint = "write " + r.flag + "+=VALUE to add to it"
		case arity == Repeated:
			hint = "give the flag once more, with " + strings.Join(lost, ",")
		}
		p := Problem{
			Arg: j.given[r.flag], Rule: ruleReplacesDefault, Severity: errtypes.Warning, Hint: hint,
			Message: fmt.Sprintf("this replaces %s's --%s=%s, so %s", whose, r.flag, strings.Join(own, ","), r.loss),
		}
		for _, item := range lost {
			if j.Arity(r.flag) != Switch { // To turn a switch off is just what was asked.
				p.Lost = append(p.Lost, r.flag+"="+item)
			}
		}
		j.add(p)
	}
	if j.Open || j.replacesDefault(enablePlugins) || !j.settled(disablePlugins) {
		return
	}
	for _, name := range itemsOf(j.Defaults, enablePlugins) {
		if j.holds(disablePlugins + "=" + name) {
			j.add(Problem{
				Arg: j.given[disablePlugins], Rule: ruleConflictingFlags, Hint: "remove it here, or also set " + enablePlugins,
				Message: fmt.Sprintf("%s enables %s, and the API server exits if a plugin is both enabled and disabled", whose, name),
			})
		}
	}
}
