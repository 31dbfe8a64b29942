package configfile

import (
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// readFlags notes what the program's flags do to its config. kube-proxy ignores
// all but its logging flags once it has a config file.
func (c *check) readFlags() {
	c.overridden, c.flagGates = map[string]bool{}, map[string]setting{}
	if c.group != "" && !c.AllFlags {
		c.flagGates = nil
	}
	for _, flag := range c.Flags {
		name := flag.Flag()
		switch field := flagField(name); {
		case c.group != "" && name == "feature-gates":
			c.readGatesFlag(flag.Value)
		case c.group != "":
		case c.component != cluster.Kubelet && !strings.HasPrefix(field, "logging."):
		case name == "config-dir":
			c.Partial = true
		case name == "feature-gates":
			c.readGatesFlag(flag.Value)
		default:
			c.overridden[field] = true
		}
	}
}

// flag returns the last value of one of the program's flags, or "".
func (c *check) flag(name string) (value string) {
	for _, flag := range c.Flags {
		if flag.Flag() == name {
			value = flag.Text()
		}
	}
	return value
}

// readGatesFlag reads --feature-gates, which is merged over the file's gates.
func (c *check) readGatesFlag(value string) {
	gates, fault := kubeflags.ParseGates(value)
	if fault != nil || placeholder.In(value) || c.flagGates == nil {
		c.flagGates = nil
		return
	}
	for _, gate := range gates {
		c.flagGates[gate.Name] = settingOf(gate.On)
	}
}

// flagField returns the path of the field that a flag overrides, if it overrides one.
func flagField(flag string) string {
	switch flag {
	case "v":
		return "logging.verbosity"
	case "vmodule":
		return "logging.vmodule"
	case "log-flush-frequency":
		return "logging.flushFrequency"
	case "experimental-allocatable-ignore-eviction":
		return "evictionHard" // With this flag, the thresholds do not count as reserved memory.
	}
	return kubeflags.ConfigField(flag)
}
