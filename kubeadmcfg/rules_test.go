package kubeadmcfg_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamlpath"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

// control returns a config for a first node at 10.0.0.5, with more lines for its
// InitConfiguration and its ClusterConfiguration, and more documents.
func control(node, body string, docs ...string) string {
	if !strings.Contains(node, "localAPIEndpoint") {
		node += "\nlocalAPIEndpoint: {advertiseAddress: 10.0.0.5}"
	}
	config := initDoc + "nodeRegistration:\n  name: cp1\n  criSocket: unix:///run/cri.sock\n" + node + "\n" + next + pinned + body + "\n"
	return strings.Join(append([]string{config}, docs...), next)
}

// flags returns "name=value" pairs as a list of extra arguments.
func flags(pairs ...string) string {
	var items []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		items = append(items, fmt.Sprintf("{name: %q, value: %q}", name, value))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func withArgs(component string, pairs ...string) string {
	return component + ":\n  extraArgs: " + flags(pairs...) + "\n"
}

func withEtcd(pairs ...string) string { return "etcd: {local: {extraArgs: " + flags(pairs...) + "}}\n" }

func withKubeletArgs(pairs ...string) string { return "  kubeletExtraArgs: " + flags(pairs...) }

func withVolumes(volumes ...string) string {
	return "  extraVolumes: [{" + strings.Join(volumes, "}, {") + "}]\n"
}

const podSubnet = "networking: {podSubnet: 10.244.0.0/16}\n"

// evaluate checks a config from a named source, and holds each finding to what
// all must have.
func evaluate(t *testing.T, config string) errtypes.Report {
	t.Helper()
	src, err := source.New("kubeadm.yaml", []byte(config))
	require.NoError(t, err)
	k, err := kubeadmcfg.Load(src)
	report := errtypes.Report{Findings: errtypes.FindingsOf(err)}
	if err == nil {
		report = k.Check(kubeadmcfg.CheckOptions{})
	}
	rules := slices.Concat(kubeadmcfg.CheckRules(), components.CheckRules(), pods.CheckRules(), cluster.CheckRules(), input.Rules(), yamltree.Rules())
	for _, f := range report.Findings {
		assert.True(t, slices.ContainsFunc(rules, func(r errtypes.RuleInfo) bool { return r.Rule == f.Rule }), "no listed rule: %v", f)
		assert.Equal(t, "kubeadm.yaml", f.File, f)
		for _, fix := range f.Fixes {
			fixed, err := fix.Apply([]byte(config))
			require.NoError(t, err)
			for _, left := range parse(t, string(fixed)).Check(kubeadmcfg.CheckOptions{}).Findings {
				assert.False(t, left.Rule == f.Rule && left.Field == f.Field, "still there after its fix: %v", f)
			}
		}
	}
	for _, s := range report.Skipped {
		assert.Equal(t, "kubeadm.yaml", s.File, s)
	}
	return report
}

func TestArgumentsAreJudgedForTheRelease(t *testing.T) {
	removed := withArgs("apiServer", "cloud-provider=external")
	old := parse(t, clusterDoc+"kubernetesVersion: v1.32.3\n"+removed)
	require.NoError(t, old.Check(kubeadmcfg.CheckOptions{}).Findings.Err())
	require.ErrorContains(t, old.Check(kubeadmcfg.CheckOptions{Kubernetes: "1.33"}).Findings.Err(), "cloud-provider")

	require.NoError(t, parse(t, clusterDoc+removed).Check(kubeadmcfg.CheckOptions{}).Findings.Err(), "some release has it")
	require.Error(t, parse(t, clusterDoc+withArgs("apiServer", "profiling=maybe")).Check(kubeadmcfg.CheckOptions{}).Findings.Err(), "no release takes it")
}

// Whatever a placeholder stands for, it draws no finding.
func TestPlaceholdersAreNotChecked(t *testing.T) {
	config := control(withKubeletArgs("hostname-override=cp1")+"\nskipPhases: [preflight]\nbootstrapTokens: [{usages: [authentication]}]\n"+
		"localAPIEndpoint: {advertiseAddress: \"fd00::5\", bindPort: 443}",
		"controlPlaneEndpoint: lb\ncertificatesDir: /pki\nfeatureGates: {RootlessControlPlane: false}\n"+
			"networking: {podSubnet: \"fd00:10::/64\", serviceSubnet: \"fd00:20::/112\", dnsDomain: k8s.test}\n"+
			withArgs("apiServer", "secure-port=443", "bind-address=fd00::5", "audit-policy-file=/a/policy", "client-ca-file=/pki/a", "enable-admission-plugins=NodeRestriction")+
			withVolumes("name: a, hostPath: /a, mountPath: /a, readOnly: true, pathType: Directory")+
			withArgs("controllerManager", "node-cidr-mask-size-ipv6=72", "feature-gates=WatchList=true")+
			withEtcd("name=cp1", "listen-client-urls=https://[fd00::5]:2379", "advertise-client-urls=https://[fd00::5]:2379"),
		kubelet+"clusterDNS: [\"fd00:20::a\"]\nclusterDomain: k8s.test\n",
		joining+"discovery: {bootstrapToken: {token: "+token+", apiServerEndpoint: \"lb:443\", caCertHashes: [\"sha256:"+certKey+"\"]}}\n")
	require.Empty(t, evaluate(t, config).Findings)

	doc := func(stream *yamltree.Stream, i int, field string) yamltree.Place {
		steps, err := yamlpath.Parse(field)
		require.NoError(t, err)
		at, err := steps.Place(stream.Document(i))
		require.NoError(t, err)
		return at
	}
	read := func() *yamltree.Stream {
		stream, err := yamltree.ParseBytes("", []byte(config), yamltree.Options{})
		require.NoError(t, err)
		return stream
	}
	tried := 0
	var visit func(i int, at yamltree.Place)
	visit = func(i int, at yamltree.Place) {
		for key := range at.Node().Fields() {
			visit(i, at.Key(key))
		}
		for _, item := range at.Items() {
			visit(i, item)
		}
		if field := at.Path(); field != "" && field != "kind" && field != "apiVersion" {
			stream := read()
			require.NoError(t, doc(stream, i, field).Set(yamltree.String("${VALUE}")))
			assert.Empty(t, evaluate(t, string(stream.Bytes())).Findings, field)
			tried++
		}
	}
	for i, root := range read().Documents() {
		visit(i, root)
	}
	assert.Greater(t, tried, 70)
	assert.Len(t, evaluate(t, pinned+"controlPlaneEndpoint: \"{{ lb }}:6443\"\n").Skipped, 1)
}

// Each archive holds whole files, whose comments say what must be found. A part that
// is not checked counts as a finding of the rule skipped/part. A file whose name starts
// with "open" is checked as one that something else adds to.
func TestRules(t *testing.T) {
	archives, err := filepath.Glob("testdata/rules/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		for _, file := range archive.Files {
			config := strings.TrimSpace(string(file.Data)) + "\n"
			clustercfgtest.Want(t, path+"/"+file.Name, config, func(*source.Text) (errtypes.Report, error) {
				report := evaluate(t, config)
				if strings.HasPrefix(file.Name, "open") {
					report = parse(t, config).Check(kubeadmcfg.CheckOptions{Open: true})
				}
				for _, s := range report.Skipped {
					report.Findings = append(report.Findings, errtypes.Finding{Rule: "skipped/part", Position: s.Position, Message: s.What})
				}
				return report, nil
			})
		}
	}
}
