package components

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// ParseGates reads feature gates in the form of the programs' own flag, such as
// "A=true,B=false". Like the programs, it accepts spaces, empty parts, the prefix
// "kube:", and the values of [strconv.ParseBool]. Unlike them, it refuses a gate that
// is given as both true and false.
func ParseGates(list string) (map[string]bool, error) {
	settings, fault := readGates(list)
	if fault != nil {
		return nil, fault
	}
	gates := map[string]bool{}
	for _, g := range settings {
		if fault := gateNameFault(g.Name); fault != nil {
			return nil, fault
		}
		if before, again := gates[g.Name]; again && before != g.On {
			return nil, &errtypes.Finding{Reason: errtypes.Conflict, Message: "the gate " + phrase.Quote(g.Name) + " is given as both true and false"}
		}
		gates[g.Name] = g.On
	}
	return gates, nil
}

func readGates(list string) ([]kubeflags.Gate, *errtypes.Finding) {
	gates, fault := kubeflags.ParseGates(strings.TrimRight(list, " \r\n"))
	if fault != nil {
		return nil, &errtypes.Finding{Reason: errtypes.InvalidValue, Message: "the value is not a list of feature gates", Hint: "write it like A=true,B=false"}
	}
	return gates, nil
}

var gateName = lazy.Regexp(`^[A-Za-z][A-Za-z0-9]*$`)

func gateNameFault(name string) *errtypes.Finding {
	if gateName().MatchString(name) {
		return nil
	}
	return &errtypes.Finding{
		Reason: errtypes.InvalidValue, Message: phrase.Quote(kubeflags.Shown(name)) + " is not the name of a feature gate",
		Hint: "write it in letters and digits, like DynamicResourceAllocation",
	}
}

// gatesOf returns the gates that an entry sets.
func (a *Args) gatesOf(e entry) ([]kubeflags.Gate, error) {
	list := e.Value
	switch {
	case a.holder.Form == GateMap:
		list = e.Name + "=" + e.Value
	case e.Stray || e.Flag() != kubeflags.GatesFlag:
		return nil, nil
	case e.Malformed:
		list = "?"
	}
	gates, fault := readGates(list)
	if fault != nil {
		return nil, a.flagAt(e).Breaks(&errtypes.RuleInfo{Reason: fault.Reason}, fault.Message, fault.Hint)
	}
	return gates, nil
}

// Gates returns the feature gates that the arguments set. Of two settings of one gate,
// the later counts.
func (a *Args) Gates() (map[string]bool, error) {
	all := map[string]bool{}
	for _, e := range a.entries() {
		gates, err := a.gatesOf(e)
		if err != nil {
			return nil, err
		}
		for _, g := range gates {
			all[g.Name] = g.On
		}
	}
	return all, nil
}

// SetGates sets feature gates, and keeps those that it does not name. A gate or a value
// that the program refuses is an error, unless Force is set.
func (a *Args) SetGates(gates map[string]bool) error {
	wanted := gateArgs(gates)
	for _, gate := range wanted {
		if fault := gateNameFault(gate.Name); fault != nil {
			return fault
		}
	}
	if a.holder.Form == GateMap {
		return a.Merge(wanted)
	}
	c, err := a.startEdit()
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(c.entries), func(e entry) bool { return e.Flag() == kubeflags.GatesFlag })
	if err := a.refusal(others, []Arg{{kubeflags.GatesFlag, joinGates("", wanted)}}); err != nil {
		return err
	}
	own, present, prefix := c.indexesOf(kubeflags.GatesFlag), map[string]bool{}, ""
	for _, i := range own {
		settings, err := a.gatesOf(c.entries[i])
		if err != nil {
			return err
		}
		parts := strings.Split(c.entries[i].Value, ",")
		for _, g := range settings {
			if present[g.Name] = true; g.Prefixed { // It must be on all gates or on none.
				prefix = kubeflags.GatePrefix
			}
			if on, named := gates[g.Name]; named && on != g.On {
				name, _, _ := strings.Cut(parts[g.Part], "=")
				parts[g.Part] = name + "=" + strconv.FormatBool(on)
			}
		}
		if value := strings.Join(parts, ","); value != c.entries[i].Value {
			c.rewrite[i] = Arg{c.entries[i].Name, value}
		}
	}
	switch rest := joinGates(prefix, slices.DeleteFunc(wanted, func(gate Arg) bool { return present[gate.Name] })); {
	case rest == "":
	case len(own) > 0:
		c.extend(own[len(own)-1], rest)
	default:
		if err := a.planAppend(c, kubeflags.GatesFlag, rest); err != nil {
			return err
		}
	}
	return a.write(c)
}

func joinGates(prefix string, gates []Arg) string {
	parts := make([]string, len(gates))
	for i, gate := range gates {
		parts[i] = prefix + gate.Name + "=" + gate.Value
	}
	return strings.Join(parts, ",")
}

// RemoveGates removes the settings of feature gates, which then have their defaults. An
// argument that is left with no gate is removed too.
func (a *Args) RemoveGates(names ...string) error {
	if a.holder.Form == GateMap {
		return a.Remove(names...)
	}
	c, err := a.startEdit()
	if err != nil {
		return err
	}
	asked, remedies := map[string]bool{}, map[int][]kubeflags.Remedy{}
	for _, name := range names {
		if fault := gateNameFault(name); fault != nil {
			return fault
		}
		asked[name] = true
	}
	for i, e := range c.entries {
		gates, err := a.gatesOf(e)
		if err != nil {
			return err
		}
		for _, g := range gates {
			if asked[g.Name] {
				remedies[i] = append(remedies[i], kubeflags.Remedy{Part: g.Name})
			}
		}
	}
	return a.remedy(c.entries, remedies)
}
