package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// A program is one real component of one release.
type program struct {
	component cluster.Component
	path      string
}

// stoppers holds an argument with which each program reads and logs its flags,
// sets its gates, and then exits before it touches anything.
var stoppers = map[cluster.Component]string{
	cluster.APIServer:         "--etcd-servers=",
	cluster.ControllerManager: "--controllers=none-such",
	cluster.Scheduler:         "--config=/none-such",
	cluster.Kubelet:           "--max-pods=-1",
	cluster.KubeProxy:         "--proxy-mode=none-such",
}

// run returns all that the program prints. Most runs are meant to fail, so only
// one that does not start, or does not end, is an error.
func (p program) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Env = append(os.Environ(), "GOGC=off", "GOMAXPROCS=1") // These halve the time that a start takes.
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(output), nil
}

func fromPrograms(path func(cluster.Component) (string, error), minor cluster.Release, before *factfile.Release) (*factfile.Release, error) {
	programs := map[cluster.Component]program{}
	for _, c := range factfile.Components() {
		found, err := path(c)
		if err != nil {
			return nil, err
		}
		programs[c] = program{c, found}
	}
	if err := hideHostState(); err != nil {
		return nil, err
	}
	version, err := programs[cluster.Scheduler].run("--version")
	if err != nil {
		return nil, err
	}
	version = strings.TrimSpace(strings.TrimPrefix(version, "Kubernetes"))
	if cluster.ReleaseOf(version) != minor {
		return nil, fmt.Errorf("the programs are %s, not %s", version, minor)
	}
	reported, err := programs[cluster.Scheduler].reportedGates()
	if err != nil {
		return nil, err
	}
	facts := &factfile.Release{Minor: minor, Source: factfile.Programs, Detail: version}
	for _, c := range factfile.Components() {
		help, err := programs[c].run("--help")
		if err != nil {
			return nil, err
		}
		flags, err := programs[c].flags(help)
		if err != nil {
			return nil, err
		}
		// The API server is first, and links every gate that another program has.
		earlier := before.Names(c, factfile.Gate)
		if c != cluster.APIServer {
			earlier = facts.Names(cluster.APIServer, factfile.Gate)
		}
		gates, err := programs[c].gates(help, reported, earlier)
		if err != nil {
			return nil, err
		}
		for _, f := range slices.Concat(flags, gates, plugins(help)) {
			facts.Add(c, f)
		}
	}
	return facts, nil
}

var (
	helpFlag       = regexp.MustCompile(`(?m)^ +(?:-\w, )?--([\w-]+)(?: (\S+))?(?:  .*)?$`)
	loggedFlag     = regexp.MustCompile(`FLAG: --([\w-]+)=`)
	deprecatedFlag = regexp.MustCompile(`(?m)^Flag --([\w-]+) has been deprecated, (.*)`)
	// Some flags are deprecated only in words, or by the section that they are in.
	deprecatedInHelp = regexp.MustCompile(`DEPRECATED|  Deprecated[:.,]|\(Deprecated`)
)

const movedToConfig = "should be set via the config file"

// flags returns the flags in --help, and the hidden ones that only the log shows.
func (p program) flags(help string) ([]factfile.Fact, error) {
	var facts []factfile.Fact
	listed := map[string]bool{}
	for _, m := range helpFlag.FindAllStringSubmatch(help, -1) {
		f := describedFlag(m[1], m[2], m[0])
		// A word in back quotes in a flag's description is shown in place of its type.
		if f.Class[0] < 'a' && f.Class != "Level" {
			probed, err := p.probeFlag(f.Name)
			if err != nil {
				return nil, err
			}
			if probed.Class == "bool" {
				f.Class = probed.Class
			}
		}
		listed[f.Name] = true
		facts = append(facts, f)
	}
	args := []string{"--v=2", stoppers[p.component]}
	if p.component == cluster.Kubelet { // Some releases log the flags only after they validate them.
		args = []string{"--v=2", "--container-runtime-endpoint=unix:///none-such", "--kubeconfig=/none-such"}
	}
	log, err := p.run(args...)
	if err != nil {
		return nil, err
	}
	logged := loggedFlag.FindAllStringSubmatch(log, -1)
	if len(logged) == 0 {
		return nil, fmt.Errorf("%s did not log its flags: %.500s", p.path, log)
	}
	for _, m := range logged {
		if name := strings.ReplaceAll(m[1], "_", "-"); !listed[name] {
			f, err := p.probeFlag(name)
			if err != nil {
				return nil, err
			}
			facts = append(facts, f)
		}
	}
	return facts, nil
}

// describedFlag makes the fact for a flag as --help or a reference page shows it.
func describedFlag(name, class, description string) factfile.Fact {
	f := factfile.Fact{Kind: factfile.Flag, Name: strings.ReplaceAll(name, "_", "-"), Class: class}
	if f.Class == "" {
		f.Class = "bool"
	}
	f.InConfig = strings.Contains(description, movedToConfig)
	f.Deprecated = !f.InConfig && deprecatedInHelp.MatchString(description)
	return f
}

// probes tell a flag's type from how it refuses a value. The second is too large
// for 32 bits.
var probes = []struct{ value, refusal, class string }{
	{`"`, "ParseBool", "bool"},
	{"9999999999", "value out of range", "int32"},
	{`"`, "ParseInt", "int"},
	{`"`, "ParseUint", "uint"},
	{`"`, "ParseFloat", "float"},
	{`"`, "invalid duration", "duration"},
	{`"`, "failed to parse IP", "ip"},
	{`"`, "quoted-field", "strings"},
	{`"`, "invalid argument", "other"},
}

// probeFlag finds the type of a flag, and whether it is deprecated, by using it.
func (p program) probeFlag(name string) (factfile.Fact, error) {
	f := factfile.Fact{Kind: factfile.Flag, Name: name, Class: "string"}
	outputs := map[string]string{}
	for _, value := range []string{`"`, "9999999999", "0", "", "10.0.0.1", "10.0.0.0/8"} {
		output, err := p.run("--"+name+"="+value, "--version")
		if err != nil {
			return f, err
		}
		outputs[value] = output
		if m := deprecatedFlag.FindStringSubmatch(output); m != nil {
			f.InConfig = strings.Contains(m[2], movedToConfig)
			f.Deprecated = !f.InConfig
		}
		if !strings.Contains(output, "invalid argument") {
			break
		}
	}
	for _, probe := range probes {
		if _, refusal, _ := strings.Cut(outputs[probe.value], "invalid argument"); refusal != "" {
			if line, _, _ := strings.Cut("invalid argument"+refusal, "\n"); strings.Contains(line, probe.refusal) {
				f.Class = probe.class
				break
			}
		}
	}
	return f, nil
}

var pluginLists = regexp.MustCompile(`(?s)in addition to default enabled ones \(([^)]*)\)\. Comma-delimited list of admission plugins: ([^.]*)\.`)

// plugins returns the admission plugins that a description of the flags lists.
func plugins(description string) []factfile.Fact {
	m := pluginLists.FindStringSubmatch(description)
	if m == nil {
		return nil
	}
	var facts []factfile.Fact
	for _, name := range strings.Split(m[2], ", ") {
		on := slices.Contains(strings.Split(m[1], ", "), name)
		facts = append(facts, factfile.Fact{Kind: factfile.Plugin, Name: name, On: on, Off: !on})
	}
	return facts
}
