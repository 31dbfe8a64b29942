package kubeflags

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// read returns the arguments under the only key of a document, which names their reader.
func read(t *testing.T, text string) (stream *yamltree.Stream, args []Arg, areGates bool) {
	t.Helper()
	stream, err := yamltree.ParseBytes("f.yaml", []byte(text), yamltree.Options{})
	require.NoError(t, err)
	key, _, _ := strings.Cut(text, ":")
	at := stream.Document(0).Key(key)
	switch key {
	case "gates":
		return stream, Gates(at), true
	case "pairs":
		return stream, Pairs(at), false
	case "command":
		var items []yamltree.Place
		for _, item := range at.Items() {
			items = append(items, item)
		}
		return stream, CommandLine(items), false
	}
	return stream, ExtraArgs(at), false
}

func check(t *testing.T, p Program, text string) errtypes.Report {
	t.Helper()
	_, args, areGates := read(t, text)
	if areGates {
		return p.CheckGates(args)
	}
	return p.Check(args)
}

var (
	apiServer34 = Program{APIServer, 34}
	kubelet34   = Program{Kubelet, 34}
)

func TestFindingsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"args:\n  none-such: x\n":                          "f.yaml:2:3-12 args.none-such",
		"args:\n  v: x\n":                                  "f.yaml:2:6-7 args.v",
		"args:\n- {name: none-such, value: x}\n":           "f.yaml:2:10-19 args[0].name",
		"args:\n- {name: v, value: x}\n":                   "f.yaml:2:20-21 args[0].value",
		"command:\n- --profiling\n- --v=x\n":               "f.yaml:3:3-8 command[1]",
		"command:\n- --v\n- x\n":                           "f.yaml:3:3-4 command[1]",
		"command:\n- --none-such\n- x\n":                   "f.yaml:2:3-14 command[0]",
		"pairs: v=x\n":                                     "f.yaml:1:8-11 pairs",
		"pairs: [profiling, --v=2, none-such]\n":           "f.yaml:1:27-36 pairs[2]",
		"gates:\n  BlockVolume: true\n":                    "f.yaml:2:3-14 gates.BlockVolume",
		"gates:\n  A: [x]\n  SidecarContainers: false\n":   "f.yaml:3:22-27 gates.SidecarContainers",
		"args:\n- 3\n- {value: x}\n- {name: profiling}\n ": "f.yaml:4:3-0 args[2].value",
	} {
		if findings := check(t, apiServer34, text).Findings; assert.Len(t, findings, 1, text) {
			f := findings[0]
			assert.Equal(t, want, fmt.Sprintf("%s-%d %s", f.Position, f.End.Column, f.Field), text)
		}
	}
}

// edits holds arguments that need remedies, before and after them.
var edits = []struct {
	Program
	before, after string
}{
	{apiServer34, "args:\n  cloud-provider: external # why\n  v: '2'\n", "args:\n  v: '2'\n"},
	{apiServer34, "args:\n  audit-log-max-age: '3' # days\n", "args:\n  audit-log-maxage: '3' # days\n"},
	{apiServer34, "args:\n  --profiling: 'false'\n", "args:\n  profiling: 'false'\n"},
	{
		apiServer34,
		"args:\n- {name: insecure-port, value: '0'}\n- {name: service-account-api-audiences, value: a}\n- {name: logtostderr, value: 'true'}\n",
		"args:\n- {name: api-audiences, value: a}\n",
	},
	{apiServer34, "args:\n  feature-gates: BlockVolume=true,AllBeta=true,DynamicKubeletConfig=false\n", "args:\n  feature-gates: AllBeta=true\n"},
	{apiServer34, "args:\n  v: '2'\n  feature-gates: kube:BlockVolume=true,kube:DryRun=true\n", "args:\n  v: '2'\n"},
	{apiServer34, "args:\n  feature-gates: allBeta=true\n", "args:\n  feature-gates: AllBeta=true\n"},
	{apiServer34, "args:\n  disable-admission-plugins: PodSecurityPolicy,Priority\n", "args:\n  disable-admission-plugins: Priority\n"},
	{apiServer34, "command:\n- --cloud-provider\n- external\n- --logtostderr\n- --v=2\n", "command:\n- --v=2\n"},
	{apiServer34, "command:\n- --audit-log-max-age\n- '3'\n- --Profiling\n", "command:\n- --audit-log-maxage\n- '3'\n- --profiling\n"},
	{apiServer34, "pairs:\n- feature-gates+=DryRun=true,AllBeta=true\n- --audit-log-max-age=3\n", "pairs:\n- feature-gates+=AllBeta=true\n- --audit-log-maxage=3\n"},
	{kubelet34, "args:\n  container-runtime: remote\n  node-ip: 10.0.0.1\n", "args:\n  node-ip: 10.0.0.1\n"},
	{kubelet34, "gates:\n  CSIMigration: true\n  PodHasNetworkCondition: true\n", "gates:\n  PodReadyToStartContainersCondition: true\n"},
}

func TestFixes(t *testing.T) {
	for _, tt := range edits {
		text := tt.before
		for range 4 {
			if findings := check(t, tt.Program, text).Findings; len(findings) > 0 {
				require.Len(t, findings[0].Fixes, 1, "%s%v", text, findings)
				fixed, err := findings[0].Fixes[0].Apply([]byte(text))
				require.NoError(t, err)
				text = string(fixed)
			}
		}
		assert.Equal(t, tt.after, text)
	}
}

func upgrade(t *testing.T, p Program, text string) (Plan, string) {
	t.Helper()
	stream, args, areGates := read(t, text)
	plan := p.Upgrade(args)
	if areGates {
		plan = p.UpgradeGates(args)
	}
	require.NoError(t, stream.Edit(plan.Apply))
	return plan, string(stream.Bytes())
}

func TestUpgradeMakesAllChangesInOneEdit(t *testing.T) {
	for _, tt := range edits {
		plan, after := upgrade(t, tt.Program, tt.before)
		assert.Empty(t, plan.Blockers, tt.before)
		assert.NotEmpty(t, plan.Changes, tt.before)
		assert.Equal(t, tt.after, after)
	}
}

func TestNoRemedyChangesBehaviour(t *testing.T) {
	for _, text := range []string{
		"args: {cloud-provider: aws}",
		"args: {log-file: /var/log/a}",
		"args: {enable-admission-plugins: 'NodeRestriction,SecurityContextDeny'}",
		"args: {feature-gates: SidecarContainers=false}",
		"args: {feature-gates: ValidatingAdmissionPolicy=false}",
		"args: {feature-gates: DynamicKubeletConfig=true}",
		"args: {feature-gates: PodSecurityPolicy=true}",
		"args: {audit-log-maxgae: '3'}", // The near spelling is only a guess.
		"args: {service-account-api-audiences: a, api-audiences: b}",
		"pairs: [feature-gates=DryRun=false, feature-gates=DryRun=true]",
		"args: {cloud-provider: '${PROVIDER}'}",
		"gates: {PodHasNetworkCondition: true, PodReadyToStartContainersCondition: false}",
	} {
		plan, after := upgrade(t, apiServer34, text)
		assert.Len(t, plan.Blockers, 1, text)
		assert.Equal(t, text, after)
		assert.Empty(t, check(t, apiServer34, text).Findings[0].Fixes, text)
	}
	for _, f := range check(t, Program{Component: APIServer}, "args: {cloud-provider: external, feature-gates: 'DryRun=true,SidecarContainers=true'}").Findings {
		assert.Empty(t, f.Fixes, "with no release, the cluster may still need it: %v", f)
	}
}

func TestKubeletArgumentsGoThroughSystemd(t *testing.T) {
	report := check(t, kubelet34, `args: {node-labels: '"a=b"'}`)
	assert.Empty(t, report.Findings)
	assert.Len(t, report.Skipped, 1)

	findings := check(t, kubelet34, `args: {node-labels: 'a=b, c=d'}`).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, ruleStrayArgument, findings[0].Rule)
	assert.Zero(t, check(t, kubelet34, `pairs: ['node-labels=a=b, c=d']`))
}

func TestPaths(t *testing.T) {
	var got []string
	for _, p := range apiServer34.Paths(Words(strings.Fields(`--audit-policy-file=/old --audit-policy-file=/policy --audit-log-path=/log
		--cert-dir=/certs --tls-sni-cert-key=/a.crt,/a.key:a.example --service-account-key-file=/k1 --service-account-key-file=/k2
		--oidc-ca-file=/ca --cloud-config=/removed --token-auth-file=${FILE} --client-ca-file= --etcd-prefix=/registry`))) {
		got = append(got, fmt.Sprint(p.Path, " ", p.Dir, p.Written, p.Fatal))
	}
	assert.Equal(t, []string{
		"/policy false false true", "/log false true false", "/certs true true false", "/a.crt false false true",
		"/a.key false false true", "/k1 false false true", "/k2 false false true", "/ca false false false",
	}, got)
	assert.Empty(t, apiServer34.Paths([]Arg{Plain("audit-log-path", "-")}))
}

func TestGateEnabled(t *testing.T) {
	for _, tt := range []struct {
		Program
		gate      string
		on, known bool
	}{
		{kubelet34, "SidecarContainers", true, true},
		{Program{Kubelet, 28}, "SidecarContainers", false, true},
		{Program{Kubelet, 25}, "SidecarContainers", false, true},
		{kubelet34, "SeccompDefault", true, true},
		{kubelet34, "NoneSuch", false, false},
		{Program{Component: Kubelet}, "SidecarContainers", false, false},
	} {
		on, known := tt.GateEnabled(tt.gate)
		assert.Equal(t, [2]bool{tt.on, tt.known}, [2]bool{on, known}, "%s %s", tt.Program, tt.gate)
	}
}

// A name that is mistyped in a table would turn its rule off without a sign.
func TestTablesNameOnlyWhatExists(t *testing.T) {
	exist := func(c Component, kind kubefacts.Kind, names ...string) {
		for _, name := range strings.Fields(strings.Join(names, " ")) {
			assert.True(t, slices.ContainsFunc(kubefacts.Components(), func(owner Component) bool {
				return (c == "" || c == owner) && Program{Component: owner}.variants(kind, flagOf(name)) != nil
			}), "%s has no %s %s", c, kind, name)
		}
	}
	for c, rules := range valueRules() {
		for _, r := range rules {
			exist(c, kubefacts.Flag, r.flags, r.with)
		}
	}
	for _, r := range relations {
		exist(r.component, kubefacts.Flag, r.settings, r.needs, r.excludes, r.unless)
		exist(r.component, kubefacts.Gate, r.gate)
	}
	for _, r := range retirements {
		exist(r.component, kubefacts.Flag, r.flags, r.renamed)
	}
	for _, row := range pathFlags {
		exist("", kubefacts.Flag, row.flags)
	}
	for flag := range configFields {
		exist(Kubelet, kubefacts.Flag, flag)
	}
	for old, renamed := range renamedGates {
		exist("", kubefacts.Gate, old, renamed)
	}
	for gate := range backportedGates {
		exist("", kubefacts.Gate, gate)
	}
	for plugin := range pluginSuccessors {
		exist(APIServer, kubefacts.Plugin, plugin)
	}
}
