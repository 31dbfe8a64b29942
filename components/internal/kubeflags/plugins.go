package kubeflags

import (
	"cmp"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// The API server's flags that list admission plugins.
const (
	enablePlugins  = "enable-admission-plugins"
	disablePlugins = "disable-admission-plugins"
	oldPlugins     = "admission-control"
)

// pluginSuccessors says what does the job of a plugin that was removed.
var pluginSuccessors = map[string]string{
	"DenyEscalatingExec":    "restrict pods/exec with RBAC, and privileged pods with the PodSecurity plugin",
	"DenyExecOnPrivileged":  "restrict pods/exec with RBAC, and privileged pods with the PodSecurity plugin",
	"PersistentVolumeLabel": "let the CSI driver set the topology of volumes",
	"PodPreset":             "use a mutating admission webhook",
	"PodSecurityPolicy":     "move the policies to the PodSecurity plugin",
	"SecurityContextDeny":   "enforce the restricted level of the PodSecurity plugin",
}

func (j *judge) plugins(arg int) {
	a := j.args[arg]
	seen := map[string]bool{}
	for _, name := range items(a.Value) {
		h := j.history(factfile.Plugin, name)
		if h.status == present || seen[name] {
			continue
		}
		seen[name] = true
		p, meant := j.absent(arg, factfile.Plugin, name, h)
		switch {
		case h.status == removed && a.Flag() == disablePlugins:
			p.Hint, p.Remedy = "remove it: that changes nothing", dropping(name)
		case h.status == removed:
			p.Hint = cmp.Or(pluginSuccessors[name], "make sure that the cluster can do without it") + ", and then remove it"
		case name == "":
			p.Hint = "remove the extra comma"
		case meant == strings.TrimSpace(name):
			p.Hint = "write the list without spaces"
		case meant != "":
			p.Remedy = renaming(meant)
		}
		if p.Severity != errtypes.Error || name != partName(name) || strings.Contains(a.Value, `"`) {
			p.Remedy = nil
		}
		p.Remedy = p.Remedy.of(name)
		j.add(p)
	}
}
