package kubeadmcfg

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// A gateSetting is one comma-separated part of a feature-gates argument.
type gateSetting struct {
	written string
	name    string // without the prefix
	prefix  string // "kube:", which must be on all gates or on none
	enabled bool
}

func readGates(value string) ([]gateSetting, *errtypes.Finding) {
	var settings []gateSetting
	for _, written := range strings.Split(value, ",") {
		g := gateSetting{written: written}
		if strings.TrimSpace(written) != "" {
			name, state, _ := strings.Cut(written, "=")
			var err error
			if g.enabled, err = strconv.ParseBool(strings.TrimSpace(state)); err != nil {
				return nil, invalid("the value is not a list of feature gates", "write it like A=true,B=false")
			}
			g.name = strings.TrimSpace(name)
			if bare, ok := strings.CutPrefix(g.name, "kube:"); ok {
				g.name, g.prefix = bare, "kube:"
			}
		}
		settings = append(settings, g)
	}
	return settings, nil
}

// ParseFeatureGates reads gates in the form of the components' own flag, such as
// "A=true,B=false", for [File.SetFeatureGates]. Like the components, it accepts
// spaces, empty parts, the prefix "kube:", and the values of [strconv.ParseBool].
// Unlike them, it refuses a gate that is given as both true and false.
func ParseFeatureGates(list string) (map[string]bool, error) {
	settings, problem := readGates(list)
	if problem != nil {
		return nil, problem
	}
	gates := map[string]bool{}
	for _, g := range settings {
		if strings.TrimSpace(g.written) == "" {
			continue
		}
		if problem := gateNameFault(g.name); problem != nil {
			return nil, problem
		}
		if before, again := gates[g.name]; again && before != g.enabled {
			return nil, fault(errtypes.Conflict, "the gate "+phrase.Quote(g.name)+" is given as both true and false", "")
		}
		gates[g.name] = g.enabled
	}
	return gates, nil
}

// updateGates changes the gates that the feature-gates arguments name, and
// returns the rest as text for such an argument.
func (l argList) updateGates(gates map[string]bool) (rest string, err error) {
	absent, prefix := maps.Clone(gates), ""
	for _, at := range l.values(gatesFlag) {
		if err := at.Expect(yamltree.KindString); err != nil {
			return "", err
		}
		settings, fault := readGates(at.Node().Text())
		if fault != nil {
			return "", placed(fault, at)
		}
		parts := make([]string, len(settings))
		for i, g := range settings {
			parts[i], prefix = g.written, max(prefix, g.prefix)
			if enabled, named := gates[g.name]; named && enabled != g.enabled {
				parts[i] = g.written[:strings.IndexByte(g.written, '=')+1] + strconv.FormatBool(enabled)
			}
			delete(absent, g.name)
		}
		if value := strings.Join(parts, ","); value != at.Node().Text() {
			if err := at.Set(yamltree.String(value)); err != nil {
				return "", err
			}
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		parts = append(parts, fmt.Sprintf("%s%s=%t", prefix, name, absent[name]))
	}
	return strings.Join(parts, ","), nil
}

func (l argList) mergeGates(gates map[string]bool) error {
	rest, err := l.updateGates(gates)
	if err != nil {
		return err
	}
	return l.extend(gatesFlag, rest)
}
