package components

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// samples holds a good and a bad value of each type of flag. Any value is a string.
var samples = map[string][]string{
	"bool":                               {"false", "yes"},
	"int":                                {"1", "30d"},
	"int32":                              {"1", "3000000000"},
	"uint":                               {"1", "-1"},
	"Level":                              {"2", "0x2"},
	"float":                              {"0.01", "1%"},
	"float32":                            {"0.5", "1e39"},
	"duration":                           {"2h", "30d"},
	"ip":                                 {"127.0.0.1", "localhost"},
	"ipport":                             {"127.0.0.1:10249", "127.0.0.1:65536"},
	"cidrs":                              {"10.0.0.0/8", "10.0.0.0"},
	"portRange":                          {"30000-32767", "32767-30000"},
	"port-range":                         {"30000+10", "30000-70000"},
	"quantity":                           {"0", "1KB"},
	"strings":                            {"", `a"b`},
	"mapStringString":                    {"", "a"},
	"mapStringBool":                      {"AllAlpha=false", "AllAlpha"},
	"stringToString":                     {"a=b", "a"},
	"pattern=N,...":                      {"server=2", "server"},
	"namedCertKey":                       {"a.crt,a.key", "a.crt"},
	"[]v1.Taint":                         {"a=b:NoSchedule", "a=b:Never"},
	"reserved-memory":                    {"0:memory=1Gi", "0:cpu=1"},
	"version[=true]":                     {"false"},
	"colonSeparatedMultimapStringString": {"", "a"},
}

// sound holds a value for the flags that have more rules than their type's.
var sound = map[string]string{
	"logging-format": "text", "hairpin-mode": "none", "topology-manager-policy": "none", "topology-manager-scope": "pod",
	"authorization-mode": "AlwaysAllow", "etcd-servers": "http://127.0.0.1:1", "leader-elect-resource-lock": "leases",
	"leader-elect-renew-deadline": "5s", "cgroup-driver": "systemd", "cpu-manager-policy": "none", "memory-manager-policy": "None",
	"container-log-max-size": "10Mi", "container-log-max-files": "5", "storage-media-type": "application/json",
	"cpu-cfs-quota-period": "100ms", "kubernetes-service-node-port": "30000",
}

var releases = sync.OnceValue(func() []*factfile.Release { return lab.Facts("releases") })

func (p program) facts() *factfile.Release {
	return releases()[cluster.ReleaseOf(p.release)-releases()[0].Minor]
}

// flagCases gives the program every flag that it has in any release.
func (p program) flagCases() (cases []string) {
	c, own := p.component, p.facts()
	for _, name := range everyName(factfile.Flag, c) {
		f, _ := own.Lookup(c, factfile.Flag, name)
		values := slices.Clone(samples[f.Class])
		if values == nil {
			values = []string{""}
		}
		values[0] = cmp.Or(sound[name], values[0])
		for _, value := range values {
			cases = append(cases, "--"+name+"="+value)
		}
	}
	return cases
}

// gateCases sets every gate that any program of any release has. One that the
// program has is set both ways.
func (p program) gateCases() (cases []string) {
	own := p.facts()
	for _, value := range []string{"true", "false"} {
		for _, name := range everyName(factfile.Gate, factfile.Components()...) {
			if _, has := own.Lookup(p.component, factfile.Gate, name); has || value == "true" {
				cases = append(cases, "--feature-gates="+name+"="+value)
			}
		}
	}
	return cases
}

func everyName(kind factfile.Kind, of ...cluster.Component) []string {
	names := map[string]bool{}
	for _, facts := range releases() {
		for _, c := range of {
			for _, name := range facts.Names(c, kind) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// parse returns why the program refuses to read its arguments, or "". It starts
// nothing: the kubelet and kube-proxy set their gates only after --version, so they
// are stopped by a bad value that they find next.
func (p program) parse(t *testing.T, args []string, gates bool) string {
	t.Helper()
	stopper, reached := "--version", "Kubernetes v"
	if gates && p.component == components.Kubelet {
		stopper, reached = "--max-pods=-1", "must not be a negative number"
	} else if gates && p.component == components.KubeProxy {
		stopper, reached = "--proxy-mode=none-such", `Invalid value: "none-such"`
	}
	args = append(slices.Clip(args), stopper)
	return p.remembered(t, args, func() string {
		cmd := lab.Command(t, p.String(), args...)
		cmd.Env = append(cmd.Env, quickStart...)
		output := lab.Try(t, cmd).Output()
		if strings.Contains(strings.ReplaceAll(output, `\"`, `"`), reached) {
			return ""
		}
		return complaint(output)
	})
}

// sweep gets the real verdict on each case. Those that should pass are tried
// together, and are split if they do not. Each of the others has a run of its own.
func (p program) sweep(t *testing.T, score *tally, cases []string, gates bool, sample int) {
	t.Helper()
	predicted := map[string]error{}
	var refused []string
	batches := map[bool][]string{} // One run cannot set a gate both ways.
	for _, arg := range cases {
		// A flag that is alone may lack another, which only a real start finds.
		predicted[arg] = p.predict(t, []string{arg}, "components/missing-flag")
		if half := gates && strings.HasSuffix(arg, "=true"); predicted[arg] == nil {
			batches[half] = append(batches[half], arg)
		} else {
			refused = append(refused, arg)
		}
	}
	var try func(batch []string)
	try = func(batch []string) {
		refusal := p.parse(t, batch, gates)
		if refusal != "" && len(batch) > 1 {
			try(batch[:len(batch)/2])
			try(batch[len(batch)/2:])
			return
		}
		for _, arg := range batch {
			score.count(t, p, []string{arg}, predicted[arg], refusal)
		}
	}
	for _, batch := range batches {
		try(batch)
	}
	for _, arg := range lab.Sample(refused, sample) {
		try([]string{arg})
	}
}

// The sampled run tries all that should pass, and a few of the refusals.
func TestEveryFlagAndGate(t *testing.T) {
	for _, version := range lab.Releases() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			var score tally
			for _, c := range all {
				p := program{c, version}
				p.sweep(t, &score, p.flagCases(), false, 5)
				p.sweep(t, &score, p.gateCases(), true, 5)
			}
			score.demand(t, 99)
		})
	}
}
