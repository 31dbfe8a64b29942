package check

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// controlPlane checks each pod's arguments as its program will, and that the
// files which they name are on its volumes.
func (c *checker) controlPlane(s document.Setup) {
	for _, pod := range []StaticPod{APIServerPod, ControllerManagerPod, SchedulerPod} {
		list := s.Args(pod.Field)
		program, args := c.program(pod.program, list)
		mounts, values := c.volumes(s, pod), map[string][]document.Value{}
		for _, p := range program.Paths(args) {
			if p.Dir && p.Written {
				continue // The component makes such a folder anew at each start.
			}
			name := strings.ReplaceAll(p.Arg.Name, "_", "-")
			if values[name] == nil {
				values[name] = list.FlagValues(name)
			}
			// The places are in the order of the paths, and one value may hold several.
			if i := slices.IndexFunc(values[name], func(g document.Value) bool { return g.Text == p.Arg.Value }); i >= 0 && !c.full() {
				values[name] = values[name][i:]
				c.mounted(s, pod, mounts, pathUse{values[name][0].Place, name, p.Path, p.Written, p.Fatal || p.Written})
			}
		}
	}
}

// program checks a component's extra arguments for the release that will run
// them, and returns those that it looked at.
func (c *checker) program(component kubeflags.Component, list document.ArgList) (kubeflags.Program, []kubeflags.Arg) {
	program := kubeflags.Program{Component: component, Release: c.target}
	if list.FormFault() != nil || c.full() {
		return program, nil
	}
	// What cannot be any program's argument has been reported with its field.
	args := slices.DeleteFunc(kubeflags.ExtraArgs(list.Place), func(a kubeflags.Arg) bool {
		return !placeholder.In(a.Name) && spec.ArgNameRule(a.Name) != nil || !placeholder.In(a.Value) && spec.ArgValueFault(a.Name, a.Value) != nil
	})
	report := program.Check(args)
	for i := range report.Findings {
		c.add(&report.Findings[i])
	}
	c.Skipped = append(c.Skipped, report.Skipped...)
	return program, args
}

// componentConfig checks the config of the kubelet or of kube-proxy, both as kubeadm
// reads it and as that program does.
func (c *checker) componentConfig(d document.Document, s document.Setup) {
	opts := configfile.Options{
		Release: c.target, Kubeadm: true, Most: c.room(),
		Partial: s.Node().Node().Get("patches", "directory").Text() != "",
		Unused:  s.OnlyJoins, // A joining node downloads the cluster's configs.
		Key: func(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
			belongsElsewhere(key, f)
			return f
		},
	}
	if d.Kind == spec.KubeletConfiguration {
		opts.Flags = kubeflags.ExtraArgs(s.Node().Key("nodeRegistration", "kubeletExtraArgs"))
	} else if !s.RunsAddon("kube-proxy", "proxy") {
		opts.Unused = true
	}
	c.Add(configfile.Check(d.Place, configfile.Kind(d.Kind), opts))
}
