package k3scfg

import (
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

// A Command is a command line of k3s or RKE2.
type Command struct {
	Distro cluster.Distro
	// Flags is the config that says the same, in which each flag is a key.
	Flags *File
	// Open says that a config or a server gives the node more settings, which may replace any default.
	Open bool
}

// Facts returns what the flags say about the cluster.
func (c Command) Facts() cluster.Facts {
	if c.Flags == nil {
		return cluster.Facts{}
	}
	facts := c.Flags.Facts()
	if c.Distro == cluster.RKE2 && facts.CNI == cluster.Flannel && facts.Distro == "" { // No flag shows the program, and its default is another.
		facts.CNI = cluster.Canal
	}
	facts.Distro, facts.Words.Config = c.Distro, "command line"
	if c.Open {
		return facts.Written()
	}
	return facts
}

// Check is like [File.Check] for a release, which may be "", but its findings speak of flags.
func (c Command) Check(kubernetes string) errtypes.Report {
	if c.Flags == nil {
		return errtypes.Report{}
	}
	// Variables give it the token and the server, so nothing counts as missing.
	report := c.Flags.Check(CheckOptions{Distro: c.Distro, Kubernetes: kubernetes, Open: true})
	report.Add(c.Facts().Check())
	for i := range report.Findings {
		f := &report.Findings[i]
		key, _, isItem := strings.Cut(f.Field, "[")
		if f.Field = "--" + key; f.Reason == errtypes.UnknownField && !isItem {
			f.Message, f.Fixes = string(c.Distro)+" has no such flag, and exits", nil
		}
	}
	return report
}
