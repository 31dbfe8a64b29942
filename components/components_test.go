package components_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	api     = components.APIServer
	manager = components.ControllerManager
	sched   = components.Scheduler
	kubelet = components.Kubelet
	proxy   = components.KubeProxy
)

// commandLines holds, for each command line, "severity rule" for every finding, and
// words that the first one says.
var commandLines = []struct {
	component                  components.Component
	version, line, want, words string
}{
	// Names.
	{api, "1.32", "--cloud-provider=external", "warning deprecated-flag", "is removed in 1.33"},
	{api, "1.33", "--cloud-provider=external", "error removed-flag", "removed in 1.33"},
	{api, "1.34", "--audit_log_maxage=1 --profiling -v 2 -v2 -v=2", "", ""},
	{api, "1.34", "--audit-log-maxgae=1", "error unknown-flag", "did you mean audit-log-maxage?"},
	{api, "1.34", "--node-labels=a=b", "error unknown-flag", "it is a flag of kubelet"},
	{api, "1.34", "--basic-auth-file=f", "error removed-flag", "removed in 1.22 or earlier (use client certificates"},
	{api, "1.34", "--experimental-encryption-provider-config=f", "error removed-flag", "use --encryption-provider-config"},
	{api, "1.30", "--emulated-version=1.30", "error flag-too-new", "added in 1.31"},
	{api, "1.34", "--admission-control=NodeRestriction", "warning deprecated-flag", "use --enable-admission-plugins"},
	{api, "1.34", "--kubelet-port=10250", "warning deprecated-flag", ""}, // --help hides it.
	{kubelet, "1.34", "--cluster-dns=10.96.0.10", "warning flag-belongs-in-config", "set clusterDNS in"},
	{kubelet, "1.23", "--network-plugin=cni", "warning deprecated-flag", "is removed in 1.24"},
	{sched, "1.23", "--kubeconfig=/etc/kubernetes/scheduler.conf --port=0", "", ""}, // kubeadm writes these.
	{sched, "1.34", "--profiling=false", "warning deprecated-flag", "KubeSchedulerConfiguration"},
	{api, "1.34", "--show-hidden-metrics-for-version=1.32", "error flag-value", "must be 1.33"},
	{kubelet, "1.30", "--cloud-provider=openstack", "error flag-value", "set it to external"},
	{proxy, "1.30", "--proxy-mode=nftables --nodeport-addresses=primary", "error missing-flag, error flag-value", "NFTablesProxyMode"},
	{proxy, "1.31", "--proxy-mode=nftables --nodeport-addresses=primary", "", ""},
	{proxy, "", "--proxy-mode=nftables --nodeport-addresses=primary", "", ""},
	{kubelet, "1.34", "--windows-priorityclass=HIGH", "", ""},

	// Releases with no program, beyond the newest, and before the oldest.
	{kubelet, "1.26", "--container-runtime=remote", "warning deprecated-flag", ""},
	{kubelet, "1.27", "--container-runtime=remote", "error removed-flag", "removed in 1.27"},
	{kubelet, "1.35", "--pod-infra-container-image=pause", "error removed-flag", "removed in 1.35"},
	{kubelet, "1.28", "--cloud-provider=external", "", ""}, // 1.29 took the deprecation back.
	{manager, "1.35", "--controller-shutdown-timeout=30s", "", ""},
	{manager, "1.37", "--concurrent-disruption-syncs=2 --concurrent-service-syncs=2", "error removed-flag", "removed in 1.37"},
	{kubelet, "1.36", "--containerd=/run/k3s/containerd/containerd.sock", "warning deprecated-flag", "is removed in 1.37"},
	{kubelet, "1.37", "--containerd=/run/k3s/containerd/containerd.sock --housekeeping-interval=5s", "error removed-flag", "cAdvisor"},
	{api, "1.37", "--feature-gates=SidecarContainers=true,EtcdRangeStream=false,HostnameOverride=false", "error removed-gate, error locked-gate", "removed in 1.37"},
	{api, "1.37", "--authentication-config=f --enable-logs-handler", "", ""},
	{api, "1.37", "--disable-admission-plugins=JobValidation", "error removed-plugin", "removed in 1.37"},
	{kubelet, "1.37", "--feature-gates=SELinuxMount=false", "warning deprecated-gate", "is GA"},
	{proxy, "1.36", "--proxy-mode=ipvs", "", ""},
	{proxy, "1.37", "--proxy-mode=ipvs --nodeport-addresses=primary,localhost", "", ""},
	{proxy, "1.37", "--proxy-mode=ipvs --feature-gates=KubeProxyIPVS=false", "error missing-flag, warning deprecated-gate", "KubeProxyIPVS is off"},
	{api, "1.27", "--none-such=1", "warning unknown-flag", ""},
	{api, "1.28", "--authentication-config=f", "warning flag-too-new", "added in 1.29"},
	{api, "1.99", "--none-such=1 --feature-gates=NoneSuch=true", "warning unknown-flag, warning unknown-gate", ""},
	{api, "1.99", "--cloud-provider=external", "error removed-flag", ""},
	{api, "1.99", "--authorization-mode=New --audit-log-maxage=1d", "warning flag-value, error flag-value", ""},
	{api, "1.21", "--none-such=1", "", ""},

	// No release.
	{api, "", "--cloud-provider=external", "warning removed-flag", "removed in 1.33"},
	{api, "", "--audit-log-max-age=1", "error unknown-flag", ""},
	{api, "", "--audit-log-maxage=30d", "error flag-value", ""},
	{api, "", "--feature-gates=BlockVolume=true,NodeSwap=false", "warning removed-gate, warning locked-gate", ""},
	{api, "", "--feature-gates=ImageVolumes=true", "error unknown-gate", "did you mean ImageVolume?"},
	{api, "", "--feature-gates=OfSomeFutureRelease=true", "warning unknown-gate", ""},
	{api, "", "--enable-admission-plugins=PodSecurityPolicy", "warning removed-plugin", ""},
	{api, "", "--authentication-config=f", "", ""},
	{manager, "", "--leader-elect-resource-lock=endpoints", "warning flag-value", ""},

	// Gates.
	{api, "1.34", "--feature-gates=BlockVolume=true", "error removed-gate", "always on"},
	{api, "1.34", "--feature-gates=SidecarContainers=false", "error locked-gate", "locked to true since 1.33"},
	{api, "1.34", "--feature-gates=SidecarContainers=true", "warning deprecated-gate", "is GA"},
	{api, "1.34", "--feature-gates=SidecarContainers=false,SidecarContainers=true", "warning deprecated-gate", ""},
	{api, "1.27", "--feature-gates=CPUManager=false", "error locked-gate", "since 1.26"},
	{api, "1.29", "--feature-gates=ImageVolume=true", "error gate-too-new", "added in 1.31"},
	{api, "1.31", "--feature-gates=OrderedNamespaceDeletion=true", "warning gate-too-new", "later patch releases"},
	{api, "1.34", "--feature-gates=UserNamespacesStatelessPodsSupport=true", "error removed-gate", "it was renamed to UserNamespacesSupport"},
	{api, "1.34", "--feature-gates=kube:AllAlpha=true,", "", ""},
	{api, "1.34", "--feature-gates=kube:AllAlpha=true,AllBeta=true", "error flag-value", "only some"},
	{api, "1.29", "--feature-gates=kube:AllAlpha=true", "error flag-value", "does not know the prefix"},
	{api, "1.34", "--feature-gates=AllAlpha", "error flag-value", "true or false"},
	{api, "1.34", "--emulated-version=1.32 --feature-gates=SidecarContainers=false", "", ""},
	{proxy, "1.34", "--config=f --feature-gates=BlockVolume=true --proxy-mode=x", "", ""},

	// Plugins.
	{api, "1.29", "--enable-admission-plugins=NodeRestriction,SecurityContextDeny", "", ""},
	{api, "1.30", "--enable-admission-plugins=NodeRestriction,SecurityContextDeny", "error removed-plugin", "removed in 1.30"},
	{api, "1.30", "--disable-admission-plugins=MutatingAdmissionPolicy", "error plugin-too-new", "added in 1.32"},
	{api, "1.30", "--enable-admission-plugins=NodeRestrictions", "error unknown-plugin", "did you mean NodeRestriction?"},
	{api, "1.30", "--enable-admission-plugins=Priority --disable-admission-plugins=Priority", "error conflicting-flags", "Priority"},

	// Values, and flags together.
	{api, "1.34", "--audit-log-maxage=30d", "error flag-value", "a whole number"},
	{api, "1.34", "--audit-log-maxage=-1", "", ""},
	{api, "1.34", "--audit-log-maxage=-1 --audit-log-path=-", "error flag-value", "0 or more"},
	{api, "1.34", "--tls-min-version=1.2 --tls-min-version=VersionTLS12", "", ""},
	{api, "1.34", "--authorization-mode=Node,Rbac", "error flag-value", "did you mean RBAC?"},
	{api, "1.34", "--service-node-port-range=30000-70000", "error flag-value", ""},
	{api, "1.34", "--oidc-issuer-url=https://a.example", "error missing-flag", "without --oidc-client-id"},
	{api, "1.34", "--oidc-issuer-url=https://a.example --oidc-client-id=${ID}", "", ""},
	{api, "1.34", "--authorization-mode=RBAC --authorization-config=f", "error conflicting-flags", ""},
	{api, "1.29", "--authentication-config=f", "error missing-flag", "StructuredAuthenticationConfiguration"},
	{api, "1.29", "--authentication-config=f --feature-gates=AllAlpha=true", "", ""},
	{api, "1.29", "--authentication-config=f --feature-gates=$(GATES)", "", ""},
	{api, "1.34", "--kubernetes-service-node-port=443", "error conflicting-flags", "30000-32767"},
	{api, "1.34", "--kubernetes-service-node-port=443 --service-node-port-range=80-32767", "", ""},
	{api, "1.34", "--kubernetes-service-node-port=443 --service-node-port-range=400+43", "", ""},
	{api, "1.34", "--kubernetes-service-node-port=443 --service-node-port-range=400+42", "error conflicting-flags", "400-442"},
	{api, "1.34", "--kubernetes-service-node-port=443 --service-node-port-range=444", "error conflicting-flags", "444-444"},
	{api, "1.34", "--kubernetes-service-node-port=443 --service-node-port-range=0-442", "error conflicting-flags", "0-442"},
	{api, "1.34", "--goaway-chance=0.1", "error flag-value", "0.02"},
	{api, "1.29", "--goaway-chance=0.1", "", ""},
	{sched, "1.34", "--leader-elect-renew-deadline=20s", "error conflicting-flags", `"15s"`},
	{sched, "1.34", "--leader-elect-renew-deadline=20s --leader-elect=false", "", ""},
	{kubelet, "1.34", "--node-labels=node.kubernetes.io/a=b,topology.kubernetes.io/zone=z", "", ""},
	{kubelet, "1.34", "--node-labels=gpu,a=b", "", ""},
	{kubelet, "1.34", "--node-labels=kops.k8s.io/a=b", "error restricted-node-label", "kubectl label"},
	{kubelet, "1.34", "--kube-reserved=memory=1GB", "warning flag-belongs-in-config, error flag-value", ""},

	// The shape of a command line.
	{proxy, "1.34", "--oom-score-adj -999 --hostname-override $(NODE) {{.Extra}}", "", ""},
	{api, "1.34", "--profiling false", "error stray-argument", "as one word"},
	{api, "1.34", "-profiling=false", "error stray-argument", "two dashes"},
	{api, "1.34", "-- --profiling", "error stray-argument", ""},
	{api, "1.34", "--audit-log-maxage", "error flag-value", "needs a value"},
	{api, "1.34", "--audit-log-path --profiling", "warning flag-value", "takes the next flag"},
}

func program(t testing.TB, c components.Component, version string) components.Program {
	t.Helper()
	p, err := components.New(c, version)
	require.NoError(t, err)
	return p
}

func TestCheckCommandLine(t *testing.T) {
	used := map[errtypes.Rule]bool{}
	for _, tt := range commandLines {
		name := fmt.Sprint(tt.component, " ", tt.version, " ", tt.line)
		findings := program(t, tt.component, tt.version).CheckCommandLine(strings.Fields(tt.line)).Findings
		var got []string
		for _, f := range findings {
			used[f.Rule] = true
			got = append(got, f.Severity.String()+" "+strings.TrimPrefix(string(f.Rule), "components/"))
		}
		if assert.Equal(t, tt.want, strings.Join(got, ", "), "%s\n%v", name, findings) && tt.words != "" {
			assert.Contains(t, findings[0].Error(), tt.words, name)
		}
	}
	for _, info := range components.CheckRules() {
		delete(used, info.Rule)
	}
	assert.Empty(t, used, "rules that are not listed")
}

func TestWhatIsNotCheckedIsListed(t *testing.T) {
	for _, tt := range []struct {
		component          components.Component
		version, line, why string
	}{
		{api, "1.34", "--audit-log-maxage=${DAYS}", "placeholder"},
		{api, "1.34", "--${NAME}=1", "placeholder"},
		{api, "", "--profiling", "no Kubernetes version"},
		{api, "1.20", "--profiling", "before 1.22"},
		{api, "1.99", "--profiling", "releases after"},
		{api, "1.34", "--runtime-config=api/all=true", "API versions"},
		{kubelet, "1.34", "--windows-service", "Linux"},
		{proxy, "1.34", "--config=f --proxy-mode=x", "--config"},
	} {
		report := program(t, tt.component, tt.version).CheckCommandLine(strings.Fields(tt.line))
		assert.Empty(t, report.Findings, tt.line)
		if assert.Len(t, report.Skipped, 1, tt.line) {
			assert.Contains(t, report.Skipped[0].Why, tt.why)
		}
	}
	assert.Equal(t, errtypes.Report{}, program(t, api, "1.34").CheckCommandLine([]string{"--profiling=false"}))
}

func TestCredentialsAreNotShown(t *testing.T) {
	const secret = "hunter2hunter2"
	for _, line := range []string{
		"--oidc-issuer-url=http://user:" + secret + "@a.example --oidc-client-id=a",
		"--oidc-client-secret=" + secret,
		"--oidc-client-secret " + secret,
		"-password=" + secret,
		"--bind-address=user:" + secret + "@a.example",
	} {
		findings := program(t, api, "1.34").CheckCommandLine(strings.Fields(line)).Findings
		assert.NotEmpty(t, findings, line)
		assert.NotContains(t, fmt.Sprint(findings), secret)
	}
}

func TestDeprecatedHasItsReason(t *testing.T) {
	findings := program(t, api, "1.34").CheckArgs([]components.Arg{{Name: "apiserver-count", Value: "3"}}).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, components.ReasonDeprecated, findings[0].Reason)
	assert.Equal(t, "--apiserver-count", findings[0].Field)
}

func TestNew(t *testing.T) {
	assert.Equal(t, "kubelet 1.34", program(t, kubelet, "v1.34.3+k3s1").String())
	_, err := components.New("coredns", "1.34")
	assert.ErrorIs(t, err, errtypes.InvalidValue)
	_, err = components.New(kubelet, "stable")
	assert.ErrorIs(t, err, errtypes.InvalidValue)
}

func TestZeroValues(t *testing.T) {
	var zero components.Program
	for _, report := range []errtypes.Report{
		zero.CheckArgs([]components.Arg{{}}), zero.CheckCommandLine([]string{"--a"}), zero.CheckGates(map[string]bool{"A": true}),
	} {
		assert.Empty(t, report.Findings)
		assert.Len(t, report.Skipped, 1)
	}
	p := program(t, api, "1.34")
	assert.Zero(t, p.CheckArgs(nil))
	assert.Zero(t, p.CheckCommandLine(nil))
	assert.Zero(t, p.CheckGates(nil))
	assert.Error(t, p.CheckArgs([]components.Arg{{}}).Findings.Err())
}

func TestReleases(t *testing.T) {
	releases := components.Releases()
	assert.Equal(t, components.Release{Version: "1.22", FromPrograms: true}, releases[0])
	assert.Contains(t, releases, components.Release{Version: "1.27"})
	assert.Contains(t, releases, components.Release{Version: "1.34", FromPrograms: true})
}

// What is an error with no release must be one in every release with a program.
func FuzzCheckCommandLine(f *testing.F) {
	all := []components.Component{api, manager, sched, kubelet, proxy}
	for _, tt := range commandLines {
		f.Add(uint8(slices.Index(all, tt.component)), tt.line)
	}
	f.Fuzz(func(t *testing.T, which uint8, line string) {
		c, words := all[int(which)%len(all)], strings.Split(line, " ")
		anyRelease := program(t, c, "").CheckCommandLine(words).Findings.Err()
		for _, version := range []string{"1.22", "1.29", "1.34"} {
			if program(t, c, version).CheckCommandLine(words).Findings.Err() == nil {
				require.NoError(t, anyRelease, "%s %s accepts it", c, version)
			}
		}
	})
}

func BenchmarkCheckCommandLine(b *testing.B) {
	p := program(b, api, "1.34")
	words := strings.Fields("--profiling=false --authorization-mode=Node,RBAC --enable-admission-plugins=NodeRestriction " +
		"--feature-gates=ImageVolume=true --audit-log-path=- --audit-log-maxage=30 --tls-min-version=VersionTLS12")
	b.ReportAllocs()
	for range b.N {
		p.CheckCommandLine(words)
	}
}
