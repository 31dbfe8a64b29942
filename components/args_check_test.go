package components_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// holders are named by the only key of a test's document.
var holders = map[string]components.Holder{
	"args":    {Form: components.Mapping, Distro: cluster.Kubeadm},
	"list":    {Form: components.NameValues, Distro: cluster.Kubeadm},
	"unique":  {Form: components.NameValues, Distro: cluster.Kubeadm, UniqueNames: true, FlagsAreUsual: true},
	"pairs":   {Form: components.Pairs, Distro: cluster.K3s, FlagsAreUsual: true, Consumed: []string{"log-file"}},
	"command": {Form: components.Words},
	"gates":   {Form: components.GateMap},
	"patch":   {Form: components.Mapping, Open: true},
}

// read returns the arguments under the first key of a document.
func read(t testing.TB, p components.Program, text string, defaults ...components.Arg) (*yamltree.Stream, *components.Args) {
	t.Helper()
	stream, err := yamltree.ParseBytes("f.yaml", []byte(text), yamltree.Options{})
	require.NoError(t, err)
	key, _, _ := strings.Cut(text, ":")
	holder := holders[key]
	holder.Defaults = defaults
	return stream, p.Args(holder, components.Place(stream.Document(0).Key(key)))
}

func check(t *testing.T, p components.Program, text string) errtypes.Report {
	t.Helper()
	_, args := read(t, p, text)
	return args.Check()
}

var (
	apiServer34 = components.Program{Component: api, Release: 34}
	kubelet34   = components.Program{Component: kubelet, Release: 34}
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
	components.Program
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
	{apiServer34, "pairs: [-v=2]\n", "pairs: [v=2]\n"},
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

func upgrade(t *testing.T, p components.Program, text string) (components.Upgrade, string) {
	t.Helper()
	stream, args := read(t, p, text)
	plan := args.Upgrade()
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
	for _, f := range check(t, components.Program{Component: api}, "args: {cloud-provider: external, feature-gates: 'DryRun=true,SidecarContainers=true'}").Findings {
		assert.Empty(t, f.Fixes, "with no release, the cluster may still need it: %v", f)
	}
}

func TestKubeletArgumentsGoThroughSystemd(t *testing.T) {
	report := check(t, kubelet34, `args: {node-labels: '"a=b"'}`)
	assert.Empty(t, report.Findings)
	assert.Len(t, report.Skipped, 1)

	findings := check(t, kubelet34, `args: {node-labels: 'a=b, c=d'}`).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, errtypes.Rule("components/stray-argument"), findings[0].Rule)
	assert.Zero(t, check(t, kubelet34, `pairs: ['node-labels=a=b, c=d']`))
}

func TestPaths(t *testing.T) {
	var got []string
	for _, p := range apiServer34.CommandLine(strings.Fields(`--audit-policy-file=/old --audit-policy-file=/policy --audit-log-path=/log
		--cert-dir=/certs --tls-sni-cert-key=/a.crt,/a.key:a.example --service-account-key-file=/k1 --service-account-key-file=/k2
		--oidc-ca-file=/ca --cloud-config=/removed --token-auth-file=${FILE} --client-ca-file= --etcd-prefix=/registry`)).Paths() {
		got = append(got, fmt.Sprint(p.Path, " ", p.Dir, p.Written, p.Fatal))
	}
	assert.Equal(t, []string{
		"/policy false false true", "/log false true false", "/certs true true false", "/a.crt false false true",
		"/a.key false false true", "/k1 false false true", "/k2 false false true", "/ca false false false",
	}, got)
	assert.Empty(t, apiServer34.CommandLine([]string{"--audit-log-path=-"}).Paths())
}

var kubeadmDefaults = []components.Arg{
	{Name: "allow-privileged", Value: "true"},
	{Name: "authorization-mode", Value: "Node,RBAC"},
	{Name: "enable-admission-plugins", Value: "NodeRestriction"},
	{Name: "service-account-key-file", Value: "/pki/sa.pub"},
}

func TestReplacedDefaults(t *testing.T) {
	for _, text := range []string{
		`list:
- {name: enable-admission-plugins, value: Priority}      # want warning components/replaces-default "add NodeRestriction"
- {name: authorization-mode, value: Node}                # want warning components/replaces-default "add RBAC"
- {name: allow_privileged, value: "0"}                   # want warning components/replaces-default "remove the argument"
- {name: service-account-key-file, value: /pki/old.pub}  # want warning components/replaces-default "/pki/sa.pub"
`,
		`list:
- {name: enable-admission-plugins, value: Priority}
- {name: enable-admission-plugins, value: NodeRestriction}
- {name: authorization-mode, value: AlwaysAllow}
- {name: service-account-key-file, value: /pki/new.pub}
- {name: service-account-signing-key-file, value: /pki/new.key}
`,
		"args:\n  disable-admission-plugins: NodeRestriction  # want error components/conflicting-flags\n",
		"args:\n  disable-admission-plugins: NodeRestriction\n  enable-admission-plugins: Priority\n",
		"args:\n  enable-admission-plugins: ${PLUGINS}\n",
		"pairs:\n- enable-admission-plugins=Priority  # want warning components/replaces-default \"+=\"\n",
		"pairs:\n- enable-admission-plugins+=Priority\n- enable-admission-plugins=AlwaysPullImages\n",
		"patch:\n  enable-admission-plugins: Priority\n  disable-admission-plugins: NodeRestriction\n",
	} {
		clustercfgtest.Want(t, "f.yaml", text, func(*source.Text) (errtypes.Report, error) {
			_, args := read(t, apiServer34, text, kubeadmDefaults...)
			return args.Check(), nil
		})
	}
}

func TestNothingIsMissingFromAnOpenList(t *testing.T) {
	const flags = ": {oidc-client-id: a, kubernetes-service-node-port: '443', v: x}"
	assert.Len(t, check(t, apiServer34, "args"+flags).Findings, 3)
	open := check(t, apiServer34, "patch"+flags)
	require.Len(t, open.Findings, 1)
	assert.Equal(t, "patch.v", open.Findings[0].Field)
	assert.Len(t, open.Skipped, 1)
}

func TestHoldersThatUseKubeletFlags(t *testing.T) {
	clustercfgtest.Finds(t, check(t, kubelet34, "list: [{name: max-pods, value: '9'}]"), "components/flag-belongs-in-config")
	assert.Zero(t, check(t, kubelet34, "unique: [{name: max-pods, value: '9'}]"))
	assert.Zero(t, check(t, kubelet34, "pairs: [max-pods=9, log-file=/log]"))
}

func TestAFloodOfWarningsHidesNoError(t *testing.T) {
	words := append(slices.Repeat([]string{"--apiserver-count=3"}, collect.Cap+5), "--v=x")
	clustercfgtest.Finds(t, check(t, apiServer34, "command: ["+strings.Join(words, ", ")+"]"), "components/flag-value")
}

func TestASlipShowsNoCredential(t *testing.T) {
	const secret = "s3cr3tw0rd"
	for _, text := range []string{
		"args: {token:" + secret + "}", "args: {'token=" + secret + "': x}", "args: {'--token:" + secret + "': x}",
		"pairs: ['token " + secret + "']", "pairs: ['token:" + secret + "']", "pairs: ['v=2 token=" + secret + "']",
		"command: [token=" + secret + "]", "command: [-token=" + secret + "]", "command: ['--token " + secret + "']",
		"command: [--manifest-url-header=" + secret + "]", "gates: {'token:" + secret + "': true}",
	} {
		_, args := read(t, kubelet34, text)
		report := args.Check()
		assert.NotEmpty(t, report.Findings, text)
		assert.NotContains(t, fmt.Sprintf("%v %v %+v %#v", report.Findings, args, *args, args), secret, text)
	}
	assert.NotContains(t, fmt.Sprint(kubelet34.CheckCommandLine([]string{"--token:" + secret}).Findings), secret)
}
