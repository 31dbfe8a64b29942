package kubeadmcfg

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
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
	if err != nil || rest == "" {
		return err
	}
	values := l.values(gatesFlag)
	if len(values) == 0 {
		return l.set(gatesFlag, rest)
	}
	last := values[len(values)-1]
	if before := strings.TrimRight(last.Node().Text(), ", \r\n"); before != "" {
		rest = before + "," + rest
	}
	return last.Set(yamltree.String(rest))
}
