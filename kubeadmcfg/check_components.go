package kubeadmcfg

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// controlPlane checks each pod's arguments as its program will, and that the
// files which they name are on its volumes.
func (c *checker) controlPlane(s setup) {
	for _, pod := range []staticPod{apiServerPod, controllerManagerPod, schedulerPod} {
		list := s.args(pod.field)
		program, args := c.program(pod.program, list)
		mounts, values := c.volumes(s, pod), map[string][]given{}
		for _, p := range program.Paths(args) {
			if p.Dir && p.Written {
				continue // The component makes such a folder anew at each start.
			}
			name := strings.ReplaceAll(p.Arg.Name, "_", "-")
			if values[name] == nil {
				values[name] = list.flagValues(name)
			}
			// The places are in the order of the paths, and one value may hold several.
			if i := slices.IndexFunc(values[name], func(g given) bool { return g.text == p.Arg.Value }); i >= 0 && !c.full() {
				values[name] = values[name][i:]
				c.mounted(s, pod, mounts, pathUse{values[name][0].Place, name, p.Path, p.Written, p.Fatal || p.Written})
			}
		}
	}
}

// program checks a component's extra arguments for the release that will run
// them, and returns those that it looked at.
func (c *checker) program(component kubeflags.Component, list argList) (kubeflags.Program, []kubeflags.Arg) {
	program := kubeflags.Program{Component: component, Release: c.target}
	if list.formFault() != nil || c.full() {
		return program, nil
	}
	// What cannot be any program's argument has been reported with its field.
	args := slices.DeleteFunc(kubeflags.ExtraArgs(list.Place), func(a kubeflags.Arg) bool {
		return !placeholder.In(a.Name) && argNameRule(a.Name) != nil || !placeholder.In(a.Value) && argValueFault(a.Name, a.Value) != nil
	})
	report := program.Check(args)
	for i := range report.Findings {
		c.add(&report.Findings[i])
	}
	c.Skipped = append(c.Skipped, report.Skipped...)
	return program, args
}
