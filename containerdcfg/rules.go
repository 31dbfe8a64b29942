package containerdcfg

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

const noCRI = "cannot serve the kubelet"

var ruleBadValue = rules.Add(errtypes.RuleInfo{
	Rule: "containerd/bad-value", Reason: errtypes.InvalidValue,
	Summary: "containerd cannot read the version of its config, or a value in it.",
	Bad:     example(2, `disabled_plugins = "none"`+"\n"),
	Good:    example(2, "disabled_plugins = []\n"),
})

func (r reading) framing() (faults []fault) {
	if r.text.UTF16() || r.series != series1 && r.text.Size() > len(r.text.Content()) {
		faults = append(faults, fault{ruleSyntax, r.root, "cannot read a file that starts with a byte-order mark", "save it as plain UTF-8", true})
	}
	if at := r.root.get("version"); at != nil && at.kind != unstable.Integer {
		faults = append(faults, fault{ruleBadValue, at, "exits, because this is not a number", "write it without quotes, as in version = 2", true})
	} else if r.version > int(r.series) { // Early releases of 1.6 and 1.7 take it for version 2, and a future one may read it.
		faults = append(faults, fault{ruleBadValue, at, fmt.Sprintf("reads no version after %d", r.series), "", r.series == series20})
	}
	for _, key := range []string{"disabled_plugins", "required_plugins", "imports"} {
		if at := r.root.get(key); at != nil && at.kind != unstable.Array {
			faults = append(faults, fault{ruleBadValue, at, "exits, because this is not a list", "put the value in [ ]", true})
		}
	}
	timeout := r.first(append(r.oldNames(), r.newNames(longName)...), "stream_idle_timeout")
	if _, err := time.ParseDuration(timeout.value()); err != nil && timeout.value() != "" {
		faults = append(faults, fault{ruleBadValue, timeout, "cannot read this duration, and " + noCRI, `write it like "4h"`, true})
	}
	return faults
}

var (
	ruleCRIDisabled = rules.Add(errtypes.RuleInfo{
		Rule: "containerd/cri-disabled", Reason: errtypes.InvalidValue,
		Summary: "disabled_plugins turns off the CRI plugin, through which the kubelet runs pods.",
		Detail:  "The config that comes with Docker's package of containerd does this.",
		Bad:     example(1, `disabled_plugins = ["cri"]`+"\n"),
		Good:    example(1, "disabled_plugins = []\n"),
	})
	rulePluginName = rules.Add(errtypes.RuleInfo{
		Rule: "containerd/short-plugin-name", Reason: errtypes.InvalidValue,
		Summary: "A config of version 2 or later names a plugin as version 1 did.",
		Bad:     example(2, `disabled_plugins = ["zfs"]`+"\n"),
		Good:    example(2, `disabled_plugins = ["io.containerd.snapshotter.v1.zfs"]`+"\n"),
	})
)

// isShort reports whether the series refuses name as that of a plugin.
func (r reading) isShort(name string) bool {
	dots := strings.Count(name, ".")
	return r.version > 1 && (dots == 0 || r.series == series1 && dots < 3)
}

func (r reading) pluginNames() (faults []fault) {
	const hint = "write the full name, such as " + longName
	disabling := slices.Concat([]string{longName}, r.newNames(runtimeName), r.newNames(imagesName))
	if r.version == 1 {
		disabling = slices.Concat(r.oldNames(), disabling[1:])
	}
	disabled := r.root.get("disabled_plugins")
	for _, item := range slices.Concat(disabled.all(), r.root.get("required_plugins").all()) {
		switch isDisabled := item.parent == disabled; {
		case isDisabled && item.text == shortName && r.isShort(item.text):
			faults = append(faults, fault{rulePluginName, item, "exits, because this is not the full name of a plugin", "remove it: the kubelet needs the CRI plugin", true})
		case r.isShort(item.text):
			faults = append(faults, fault{rulePluginName, item, "exits, because this is not the full name of a plugin", hint, true})
		case isDisabled && slices.Contains(disabling, item.text):
			faults = append(faults, fault{ruleCRIDisabled, item, noCRI, "remove this item", true})
		}
	}
	for _, section := range r.root.get("plugins").all() {
		if r.series == series1 && r.isShort(section.key) {
			faults = append(faults, fault{rulePluginName, section, "exits, because this is not the full name of a plugin", hint + ", in quotes", true})
		}
	}
	return faults
}

var ruleIgnoredSection = rules.Add(errtypes.RuleInfo{
	Rule: "containerd/ignored-section", Reason: errtypes.UnknownField,
	Summary: "The CRI plugin's settings stand under the name that another version of config has for it.",
	Detail:  "A config with no version is of version 1.",
	Bad:     example(4, runc),
	Good:    example(4, strings.Replace(runc, longName, runtimeName, 1)),
})

// streamKeys are those that stayed under the old name when the CRI plugin was split.
var streamKeys = []string{
	"disable_tcp_service", "stream_server_address", "stream_server_port", "stream_idle_timeout", "enable_tls_streaming", "x509_key_pair_streaming",
}

func (r reading) sections() (faults []fault) {
	read := slices.Concat(r.oldNames(), r.newNames(runtimeName), r.newNames(imagesName))
	hint := fmt.Sprintf("version %d has the CRI plugin's settings under plugins.%q", r.version, r.sectionName())
	if r.version == 1 {
		hint = "put version = 2 on the first line, and use plugins." + dotted(longName)
	} else if r.version > 2 {
		hint += " and plugins." + dotted(imagesName)
	}
	for _, name := range []string{shortName, longName, runtimeName, imagesName} {
		if slices.Contains(read, name) || r.series == series1 && r.isShort(name) {
			continue
		}
		i := slices.IndexFunc(r.root.get("plugins", name).all(), func(n *node) bool {
			return name != longName || r.series == series1 || !slices.Contains(streamKeys, n.key)
		})
		if i >= 0 {
			faults = append(faults, fault{ruleIgnoredSection, r.root.get("plugins", name).children[i], "ignores this, and all else in its section", hint, false})
		}
	}
	return faults
}

// sectionName returns the name that the config's version has for the runtimes' section.
func (r reading) sectionName() string {
	return []string{shortName, longName, runtimeName}[min(r.version, 3)-1]
}

var ruleMirrors = rules.Add(errtypes.RuleInfo{
	Rule: "containerd/mirrors-beside-config-path", Reason: errtypes.Conflict,
	Summary: "A registry's mirrors or TLS settings stand beside config_path, which excludes them. containerd 2.2.0 and 2.2.1 set it by default.",
	Bad:     example(2, "["+cri+".registry]\n  config_path = \"/etc/containerd/certs.d\"\n  mirrors.\"docker.io\".endpoint = [\"https://mirror.test\"]\n"),
	Good:    example(2, "["+cri+".registry]\n  config_path = \"/etc/containerd/certs.d\"\n"),
})

func (r reading) registries(opts CheckOptions) (faults []fault) {
	const hint = "move it to a hosts.toml under config_path"
	registry := r.registry()
	path := registry.get("config_path").value()
	hasPath, certain := path != "", !placeholder.In(path) // A placeholder may come to be empty.
	if mirrors := registry.get("mirrors").all(); len(mirrors) > 0 {
		release := strings.TrimPrefix(opts.Containerd, "v")
		switch presets := release == "2.2.0" || release == "2.2.1"; {
		case hasPath || presets && registry.get("config_path") == nil:
			faults = append(faults, fault{ruleMirrors, mirrors[0], "refuses mirrors beside config_path, and " + noCRI, hint, certain})
		case opts.KindPatch && release == "":
			faults = append(faults, fault{ruleMirrors, mirrors[0], "2.2.0 and 2.2.1, in some of kind's images, refuse mirrors", hint, false})
		}
	}
	for _, config := range registry.get("configs").all() {
		if tls := config.get("tls"); tls != nil && hasPath && r.series == series1 {
			faults = append(faults, fault{ruleMirrors, tls, "refuses tls beside config_path, and " + noCRI, hint, certain})
		}
	}
	return faults
}

var ruleDefaultRuntime = rules.Add(errtypes.RuleInfo{
	Rule: "containerd/default-runtime", Reason: errtypes.Required, Whole: true,
	Summary: "The runtime that pods get by default is not defined, or has no runtime_type.",
	Detail:  "In containerd 1.6 and 1.7, a table of runtimes replaces the built-in one.",
	Bad:     example(2, "["+cri+".containerd]\n  default_runtime_name = \"nvidia\"\n"+runc),
	Good:    example(2, "["+cri+".containerd]\n  default_runtime_name = \"runc\"\n"+runc),
})

func (r reading) runtimes() []fault {
	name, runtimes, runtime := r.containerd("default_runtime_name"), r.containerd("runtimes"), r.defaultRuntime()
	isBuiltIn := r.defaultRuntimeName() == "runc" && (r.series != series1 || runtimes == nil)
	switch {
	case name != nil && name.text == "":
		return []fault{{ruleDefaultRuntime, name, "has no default runtime, and " + noCRI, `write "runc"`, true}}
	case isBuiltIn:
	case runtime == nil && name != nil:
		return []fault{{ruleDefaultRuntime, name, "has no runtime " + phrase.Quote(name.text) + ", and " + noCRI, "define it under runtimes", true}}
	case runtime == nil:
		return []fault{{ruleDefaultRuntime, runtimes, "takes these in place of its runc, and " + noCRI, "define runc here too", true}}
	case runtime.get("runtime_type").value() == "" && r.series == series1:
		return []fault{{ruleDefaultRuntime, runtime, "gives this runtime no type, so no pod can start", fmt.Sprintf("add runtime_type = %q to it", runcType), true}}
	}
	return nil
}

var ruleCgroupKey = rules.Add(errtypes.RuleInfo{
	Rule: "containerd/cgroup-key", Reason: errtypes.InvalidValue,
	Summary: "The cgroup driver is set by a key that containerd refuses or ignores.",
	Bad:     example(2, "["+cri+"]\n  systemd_cgroup = true\n"),
	Good:    example(2, runc+"  options.SystemdCgroup = true\n"),
})

func (r reading) cgroups() (faults []fault) {
	const hint = "set SystemdCgroup = true in the options of the runtime runc"
	old := r.first(r.oldNames(), "systemd_cgroup")
	switch {
	case old.value() != "true":
	case r.series != series1:
		faults = append(faults, fault{ruleCgroupKey, old, "ignores this key", hint, false})
	case r.defaultRuntime().get("runtime_type").value() != "io.containerd.runtime.v1.linux":
		faults = append(faults, fault{ruleCgroupKey, old, "refuses this key, and " + noCRI, hint, true})
	}
	for _, runtime := range r.containerd("runtimes").all() {
		if at := runtime.get(cgroupKey); at != nil {
			faults = append(faults, fault{ruleCgroupKey, at, "ignores this key outside the runtime's options", "move it to [" + runtime.path() + ".options]", false})
		}
		if at := runtime.get("options", cgroupKey); at != nil && at.kind != unstable.Bool && r.isRunc(runtime) {
			faults = append(faults, fault{ruleCgroupKey, at, "cannot start a pod with this runtime, because this is not a boolean", "write true or false, without quotes", true})
		}
	}
	return faults
}
