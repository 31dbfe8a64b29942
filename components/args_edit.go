package components

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
)

// Set makes value the only value of a flag. An argument that is there keeps its place and
// the way it is written, such as the "+=" of k3s. A flag or value that the program refuses
// is an error, unless Force is set.
//
// The argument takes the place of the distribution's own value. To keep that, use
// [Args.Append], and for feature gates [Args.SetGates]. A list without an item that the
// cluster relies on, such as the plugin NodeRestriction, is an error too.
func (a *Args) Set(name, value string) error { return a.Merge([]Arg{{name, value}}) }

// Merge is [Args.Set] for several flags. A flag that is named several times gets all
// those values, in order.
func (a *Args) Merge(args []Arg) error { return a.merge(args, false) }

// SetAll is like [Args.Merge], and also removes every flag that args does not name.
func (a *Args) SetAll(args []Arg) error { return a.merge(args, true) }

func (a *Args) merge(args []Arg, only bool) error {
	c, err := a.startEdit()
	if err != nil {
		return err
	}
	waiting := map[string][]int{} // for each flag, the indexes of the args that have no entry yet
	for i, arg := range args {
		flag := kubeflags.Canonical(arg.Name)
		if waiting[flag] = append(waiting[flag], i); len(waiting[flag]) > 1 && !a.canRepeat() {
			return a.cannotRepeat()
		}
	}
	var staying []entry
	written := make([]bool, len(args))
	for i, e := range c.entries {
		switch queue, named := waiting[e.meant()]; {
		case e.Stray || !named && !only:
			staying = append(staying, e)
		case len(queue) == 0:
			c.drop[i] = true
		default:
			c.rewrite[i] = Arg{strings.TrimLeft(e.Name, "-"), args[queue[0]].Value}
			written[queue[0]], waiting[e.meant()] = true, queue[1:]
		}
	}
	for i, arg := range args {
		if !written[i] {
			c.add = append(c.add, arg)
		}
	}
	if err := a.refusal(staying, args); err != nil {
		return err
	}
	if err := a.losses(c.entries, slices.Concat(staying, a.unwritten(args))).Err(); err != nil {
		return err
	}
	return a.write(c)
}

// losses returns an error for each list of after that lacks an item of the distribution's
// own which the cluster relies on, unless before lacks that too.
func (a *Args) losses(before, after []entry) (found errtypes.Findings) {
	if a.Force || a.CheckedLater || len(a.holder.Defaults) == 0 {
		return nil
	}
	var had []string
	problems, _ := a.judge(before, false)
	for _, p := range problems {
		had = append(had, p.Lost...)
	}
	problems, _ = a.judge(after, false)
	for _, p := range problems {
		if slices.ContainsFunc(p.Lost, func(item string) bool { return !slices.Contains(had, item) }) {
			p.Severity = errtypes.Error
			found = append(found, a.finding(after, p))
		}
	}
	return found
}

// meant returns the flag that an entry sets, or would set but for dashes before its name.
func (e entry) meant() string { return strings.TrimLeft(e.Flag(), "-") }

// Append adds a value to a flag that takes several. It keeps those that the flag has,
// including the distribution's own. Where a name may not be repeated, the values of a
// list are joined by commas.
//
// A second value for a flag that takes only one is an [errtypes.Conflict]. One that the
// document has no way to hold is [errtypes.Unsupported].
func (a *Args) Append(name, value string) error {
	c, err := a.startEdit()
	if err != nil {
		return err
	}
	if err := a.refusal(c.entries, []Arg{{name, value}}); err != nil {
		return err
	}
	if err := a.planAppend(c, name, value); err != nil {
		return err
	}
	return a.write(c)
}

func (a *Args) planAppend(c *changes, name, value string) error {
	flag := kubeflags.Canonical(name)
	arity, own := a.program.flags().Arity(flag), c.indexesOf(flag)
	commas := arity == kubeflags.List || arity == kubeflags.Joined
	has := func(values string) bool {
		return values == value || commas && strings.Contains(","+values+",", ","+value+",")
	}
	if i := slices.IndexFunc(own, func(i int) bool { return has(c.entries[i].Text()) }); i >= 0 {
		c.rewrite[own[i]] = Arg{c.entries[own[i]].Name, c.entries[own[i]].Text()} // It may lack its quotes.
		return nil
	}
	defaults := a.defaults(flag)
	if len(own) > 0 && !c.entries[own[0]].KeepsDefault() {
		defaults = nil
	} else if flag == "api-audiences" && len(own)+len(defaults) == 0 {
		defaults = a.issuers(c.entries)
	}
	switch {
	case slices.ContainsFunc(defaults, has):
	case len(own) == 0 && len(defaults) == 0:
		c.add = []Arg{{name, value}}
	case arity == kubeflags.Single || arity == kubeflags.Switch:
		return a.fault(errtypes.Conflict, "--"+flag+" takes one value, and has one already", "set it, to replace that value")
	case len(own) == 0 && a.holder.Form == Pairs && arity != kubeflags.Joined:
		c.add = []Arg{{flag + "+", value}}
	case len(own) == 0 && commas:
		c.add = []Arg{{flag, strings.Join(append(defaults, value), ",")}}
	case a.canRepeat() && len(own) == 0:
		for _, v := range append(defaults, value) {
			c.add = append(c.add, Arg{flag, v})
		}
	case a.canRepeat() && arity != kubeflags.Joined:
		c.add = []Arg{{name, value}}
	case commas:
		c.extend(own[len(own)-1], value)
	default:
		return a.cannotRepeat()
	}
	return nil
}

// issuers returns those of service accounts. They are the API server's audiences until
// --api-audiences names others, so the tokens that pods hold are meant for them.
func (a *Args) issuers(entries []entry) []string {
	const flag = "service-account-issuer"
	issuers, own := a.defaults(flag), named(entries, flag)
	if len(own) > 0 && !own[0].KeepsDefault() {
		issuers = nil
	}
	for _, e := range own {
		issuers = append(issuers, e.Text())
	}
	return issuers
}

func (a *Args) canRepeat() bool {
	return a.holder.Form != Mapping && a.holder.Form != GateMap && !a.holder.UniqueNames
}

func (a *Args) cannotRepeat() error {
	hint := "set it, to replace the value that it has"
	if a.holder.Form == Mapping {
		hint = "migrate to an API version in which the arguments are a list, such as kubeadm's v1beta4"
	}
	return a.fault(errtypes.Unsupported, "the flag would need two values, and this document allows only one for each name", hint)
}

// Remove removes every value of the flags. A flag that is not there is no error.
func (a *Args) Remove(names ...string) error {
	c, err := a.startEdit()
	if err != nil {
		return err
	}
	asked, present := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		asked[kubeflags.Canonical(name)] = true
	}
	var staying []entry
	for i, e := range c.entries {
		if present[e.Flag()] = true; e.Name != "" && (asked[e.Flag()] || asked[e.meant()]) {
			c.drop[i] = true
		} else {
			staying = append(staying, e)
		}
	}
	for _, name := range names {
		// Asking for "--v" or "v=2" must not pass for the removal of v.
		flag := kubeflags.Canonical(name)
		if meant, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); !present[flag] && present[meant] {
			return a.refusal(nil, []Arg{{Name: name}})
		}
	}
	if err := a.losses(c.entries, staying).Err(); err != nil {
		return err
	}
	return a.write(c)
}

// fault returns an error at the list.
func (a *Args) fault(reason errtypes.Reason, message, hint string) *errtypes.Finding {
	return a.flagAt(entry{value: a.listPlace()}).Breaks(&errtypes.RuleInfo{Reason: reason}, message, hint)
}
