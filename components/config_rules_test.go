package components_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A row is a config, with " ; " for a line break, and its findings. Each finding
// is "rule field", with "~" before a warning. A skip is "skip LINE".
type row struct {
	release      cluster.Release
	config, want string
}

// A reader says who reads a config, and what else it is given.
type reader struct {
	Release          cluster.Release
	Kubeadm, Partial bool
	Flags            string
}

var kubeletConfig, proxyConfig = components.ConfigKinds()[0], components.ConfigKinds()[1]

func file(kind components.ConfigKind, config string) string {
	return strings.ReplaceAll(config, " ; ", "\n") + fmt.Sprintf("\napiVersion: %s\nkind: %s\n", kind.APIVersion, kind.Kind)
}

func checkText(t testing.TB, text string, kind components.ConfigKind, opts reader) (errtypes.Report, error) {
	t.Helper()
	src, err := source.New("config.yaml", []byte(text))
	if err != nil {
		return errtypes.Report{}, err
	}
	program := components.Program{Component: kind.Component, Release: opts.Release}
	config := components.ConfigOptions{Partial: opts.Partial, CommandLine: strings.Fields(opts.Flags)}
	if !opts.Kubeadm {
		return program.CheckConfigText(src, config)
	}
	stream, err := yamltree.Parse(src, yamltree.Options{})
	if err != nil {
		return errtypes.Report{}, err
	}
	return components.ConfigDocument{Program: program, At: components.Place(stream.Document(0)), Kubeadm: true}.Check(config), nil
}

// lawful checks that each finding has a listed rule and a place, and that each fix removes its finding.
func lawful(t testing.TB, text string, kind components.ConfigKind, opts reader, report errtypes.Report) {
	t.Helper()
	rules := slices.Concat(components.CheckRules(), yamltree.Rules())
	for _, f := range report.Findings {
		assert.True(t, slices.ContainsFunc(rules, func(r errtypes.RuleInfo) bool { return r.Rule == f.Rule }), f)
		assert.True(t, f.File == "config.yaml" && f.Line > 0, f)
		same := func(other errtypes.Finding) bool { return other.Rule != f.Rule || other.Message != f.Message }
		for _, fix := range f.Fixes {
			fixed, err := fix.Apply([]byte(text))
			require.NoError(t, err)
			after, err := checkText(t, string(fixed), kind, opts)
			require.NoError(t, err)
			assert.Less(t, len(slices.DeleteFunc(after.Findings, same)), len(slices.DeleteFunc(slices.Clone(report.Findings), same)), f)
		}
	}
}

func expect(t *testing.T, kind components.ConfigKind, opts reader, rows []row) {
	t.Helper()
	for _, r := range rows {
		opts.Release = r.release
		text := file(kind, r.config)
		report, err := checkText(t, text, kind, opts)
		require.NoError(t, err, text)
		var got []string
		for _, f := range report.Findings {
			_, rule, _ := strings.Cut(string(f.Rule), "/")
			got = append(got, map[errtypes.Severity]string{errtypes.Warning: "~"}[f.Severity]+rule+" "+f.Field)
		}
		for _, s := range report.Skipped {
			got = append(got, fmt.Sprint("skip ", s.Line))
		}
		assert.Equal(t, r.want, strings.Join(got, ", "), "1.%d: %s\n%v", r.release, r.config, report)
		lawful(t, text, kind, opts, report)
	}
}

func TestKeys(t *testing.T) {
	expect(t, kubeletConfig, reader{}, []row{
		{34, "maxpods: 5", "~unknown-field maxpods"},
		{31, "singleProcessOOMKill: 5", "~field-too-new singleProcessOOMKill"},
		{34, "logging: {sanitization: true}", "~removed-field logging.sanitization"},
		{34, "maxPods: 1 ; maxPods: 2", "~duplicate-key maxPods"},
		{27, "logging: {flushFrequency: 5s}", "wrong-type logging.flushFrequency"},
		{28, "logging: {flushFrequency: 5s}", ""},
		{34, "syncFrequency: null ; cpuCFSQuotaPeriod: null", "wrong-type syncFrequency"},
		{34, "featureGates: {NoSuchGate: true}", "unknown-gate featureGates.NoSuchGate"},
	})
	expect(t, kubeletConfig, reader{Kubeadm: true}, []row{
		{34, "maxpods: 5", "unknown-field maxpods"},
		{0, "other: 5 ; singleProcessOOMKill: true ; logging: {sanitization: true}", "unknown-field other"},
		{27, "other: 5 ; singleProcessOOMKill: true", "~unknown-field other, field-too-new singleProcessOOMKill"},
		{36, "other: 5 ; logging: {sanitization: true}", "~unknown-field other, removed-field logging.sanitization"},
		{50, "other: 5 ; logging: {sanitization: true}", "~unknown-field other, removed-field logging.sanitization"},
	})
}

var kubeletRows = []row{
	{34, "port: 0 ; maxPods: 0 ; nodeLeaseDurationSeconds: 0 ; hairpinMode: '' ; syncFrequency: 0s", ""},
	{34, "port: 65536 ; maxPods: -1 ; oomScoreAdj: 1001", "field-value port, field-value maxPods, field-value oomScoreAdj"},
	{34, "readOnlyPort: 10250", "conflicting-fields readOnlyPort"},
	{34, "readOnlyPort: 10250 ; address: x ; enableServer: false", ""},
	{34, "tlsCertFile: /a", "missing-field tlsCertFile"},
	{34, "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]", "missing-field tlsCipherSuites"},
	{34, "tlsCipherSuites: [TLS_AES_256_GCM_SHA384] ; tlsMinVersion: VersionTLS13", ""},
	{36, "tlsCurvePreferences: [29, 29, 0]", "field-value tlsCurvePreferences[1], field-value tlsCurvePreferences[2]"},
	{34, "hairpinMode: None", "field-value hairpinMode"},
	{34, "cgroupDriver: Systemd ; clusterDNS: [dns]", "~suspicious-field-value cgroupDriver, ~suspicious-field-value clusterDNS[0]"},
	{34, "containerRuntimeEndpoint: npipe:////./pipe/containerd", "~windows-only-value containerRuntimeEndpoint"},
	{34, "imageGCHighThresholdPercent: 70", "conflicting-fields imageGCHighThresholdPercent"},
	{34, "imageGCLowThresholdPercent: 85", "conflicting-fields imageGCLowThresholdPercent"},
	{29, "imageMaximumGCAge: 1h", "field-needs-gate imageMaximumGCAge"},
	{30, "imageMaximumGCAge: 1m", "conflicting-fields imageMaximumGCAge"},
	{34, "maxParallelImagePulls: 2", ""},
	{34, "maxParallelImagePulls: 2 ; serializeImagePulls: true", "conflicting-fields maxParallelImagePulls"},
	{35, "preloadedImagesVerificationAllowlist: [nginx, a.io/*]", "missing-field preloadedImagesVerificationAllowlist, field-value preloadedImagesVerificationAllowlist[0]"},
	{34, "containerLogMaxSize: 1.5Gi ; podLogsDir: /logs/", "field-value containerLogMaxSize, field-value podLogsDir"},
	{34, "registerWithTaints: [{effect: noSchedule}, {key: a, timeAdded: '2030-01-02T15:04:05Z'}]",
		"missing-field registerWithTaints[0], field-value registerWithTaints[0].effect, field-value registerWithTaints[1].timeAdded"},
	{34, "shutdownGracePeriodCriticalPods: 10s", "conflicting-fields shutdownGracePeriodCriticalPods"},
	{34, "allowedUnsafeSysctls: [net.*, kernel.shm*, vm.max_map_count]", "field-value allowedUnsafeSysctls[2]"},
	{36, "allowedUnsafeSysctls: [user.*]", "field-value allowedUnsafeSysctls[0]"},
	{37, "allowedUnsafeSysctls: [user.*, kernel.domainname, vm.swappiness]", "field-value allowedUnsafeSysctls[2]"},
	{37, "defaultPodSysctls: {net.core.somaxconn: '1024'}", "field-needs-gate defaultPodSysctls"},
	{37, "memoryThrottlingFactor: 0.8", ""},
	{37, "memoryThrottlingFactor: 0.8 ; featureGates: {MemoryQoS: false}", "field-needs-gate memoryThrottlingFactor"},
	{37, "memoryThrottlingFactor: 0.9 ; featureGates: {MemoryQoS: false}", ""},
	{34, "cpuCFSQuotaPeriod: 50ms", "field-needs-gate cpuCFSQuotaPeriod"},
	{34, "cpuCFSQuotaPeriod: 50ms ; featureGates: {AllAlpha: true}", ""},
	{34, "cpuCFSQuotaPeriod: 50ms ; featureGates: {AllAlpha: true, CustomCPUCFSQuotaPeriod: false}", "field-needs-gate cpuCFSQuotaPeriod"},
	{30, "tracing: {endpoint: ''}", "field-value tracing.endpoint"},
	{31, "tracing: {endpoint: ''}", ""},
	{31, "runOnce: true", "~suspicious-field-value runOnce"},
	{32, "runOnce: true", "field-value runOnce"},
	{34, "iptablesDropBit: 15 ; iptablesMasqueradeBit: 3 ; streamingConnectionIdleTimeout: 0s", "~deprecated-field iptablesMasqueradeBit"},
	{30, "memorySwap: {swapBehavior: UnlimitedSwap}", "field-value memorySwap.swapBehavior"},
	{34, "systemCgroups: /system", "missing-field systemCgroups"},
	{34, "enforceNodeAllocatable: [pods, pods, kube-reserved]", "field-value enforceNodeAllocatable[1], missing-field enforceNodeAllocatable[2]"},
	{34, "cgroupsPerQOS: false", "conflicting-fields cgroupsPerQOS"},
	{34, "cgroupsPerQOS: false ; enforceNodeAllocatable: []", ""},
	{30, "cgroupsPerQOS: false ; enforceNodeAllocatable: [none]", "conflicting-fields cgroupsPerQOS"},
	{31, "cgroupsPerQOS: false ; enforceNodeAllocatable: [none]", ""},
	{34, "kubeReserved: {Memory: 1Gi, cpu: '-1', pid: 1}", "field-value kubeReserved.Memory, field-value kubeReserved.cpu, wrong-type kubeReserved.pid"},
	{34, "kubeReserved: {cpu: some} ; reservedSystemCPUs: '0'", ""},
	{34, "evictionHard: {memory.available: 1GB}", "field-value evictionHard[\"memory.available\"]"},
	{34, "evictionSoft: {memory.available: 1Gi, pid.available: 0%}", "missing-field evictionSoft[\"memory.available\"]"},
	{34, "evictionSoft: {memory.available: 1Gi} ; evictionSoftGracePeriod: {memory.available: 1m}", ""},
	{34, "cpuManagerPolicy: static ; kubeReserved: {cpu: '0'}", "missing-field cpuManagerPolicy"},
	{34, "cpuManagerPolicyOptions: {full-pcpus-only: 'true'}", "missing-field cpuManagerPolicyOptions"},
	{32, "cpuManagerPolicy: static ; reservedSystemCPUs: '0' ; cpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}",
		"field-needs-gate cpuManagerPolicyOptions.strict-cpu-reservation"},
	{33, "cpuManagerPolicy: static ; reservedSystemCPUs: '0' ; cpuManagerPolicyOptions: {strict-cpu-reservation: 'true'}", ""},
	{34, "memoryManagerPolicy: Static", "missing-field memoryManagerPolicy"},
	{34, "memoryManagerPolicy: Static ; reservedMemory: [{limits: {memory: 1Gi}}] ; kubeReserved: {memory: 1Gi}", "conflicting-fields reservedMemory"},
	{34, "memoryManagerPolicy: Static ; reservedMemory: [{limits: {memory: 1124Mi}}] ; kubeReserved: {memory: 1Gi}", ""},
	{34, "memoryManagerPolicy: Static ; reservedMemory: [{limits: {memory: 1Gi}}] ; evictionHard: {memory.available: 5%}", "skip 2"},
	{34, "logging: {format: json, vmodule: [{filePattern: a}]}", "conflicting-fields logging.vmodule"},
	{34, "showHiddenMetricsForVersion: '1.32'", "field-value showHiddenMetricsForVersion"},
}

func TestKubelet(t *testing.T) { expect(t, kubeletConfig, reader{}, kubeletRows) }

func TestKubeletUnderKubeadm(t *testing.T) {
	expect(t, kubeletConfig, reader{Kubeadm: true}, []row{
		{34, "cgroupsPerQOS: false ; enforceNodeAllocatable: []", "conflicting-fields cgroupsPerQOS"},
		{34, "clusterDNS: [dns]", "suspicious-field-value clusterDNS[0]"},
		{34, "containerRuntimeEndpoint: http://replaced", ""},
	})
}

func TestProxy(t *testing.T) {
	expect(t, proxyConfig, reader{}, []row{
		{37, "mode: ipvs", ""},
		{37, "mode: ipvs ; featureGates: {KubeProxyIPVS: false}", "field-needs-gate mode, ~deprecated-gate featureGates.KubeProxyIPVS"},
		{34, "mode: IPVS", "field-value mode"},
		{25, "mode: userspace ; udpIdleTimeout: 1s", ""},
		{26, "mode: userspace ; udpIdleTimeout: 1s", "field-value mode, ~removed-field udpIdleTimeout"},
		{29, "mode: nftables", "field-needs-gate mode"},
		{31, "mode: nftables", ""},
		{34, "mode: kernelspace", "~windows-only-value mode"},
		{34, "iptables: {syncPeriod: 500ms, minSyncPeriod: 0s}", "conflicting-fields iptables.syncPeriod"},
		{30, "mode: ipvs ; iptables: {minSyncPeriod: 1m}", "conflicting-fields iptables.minSyncPeriod"},
		{31, "mode: ipvs ; iptables: {minSyncPeriod: 1m}", ""},
		{34, "mode: ipvs ; ipvs: {excludeCIDRs: [a], scheduler: b}", "field-value ipvs.excludeCIDRs[0], ~suspicious-field-value ipvs.scheduler"},
		{34, "metricsBindAddress: 0.0.0.0 ; healthzBindAddress: ':10256'", "field-value healthzBindAddress"},
		{34, "clusterCIDR: 10.0.0.0/8,11.0.0.0/8", "field-value clusterCIDR"},
		{34, "logging: {options: {json: {splitStream: true}}}", "~suspicious-field-value logging.options.json.splitStream"},
		{23, "detectLocalMode: BridgeInterface", "~field-value detectLocalMode"},
		{34, "detectLocalMode: BridgeInterface", "missing-field detectLocalMode"},
		{30, "nodePortAddresses: [primary]", "field-value nodePortAddresses[0]"},
		{34, "nodePortAddresses: [primary, 10.0.0.0/8]", "field-value nodePortAddresses[0]"},
		{37, "nodePortAddresses: [primary, localhost]", ""},
	})
}

func TestOnlyWhatNoReleaseAcceptsIsAnErrorWithoutOne(t *testing.T) {
	expect(t, kubeletConfig, reader{}, []row{
		{0, "imageGCHighThresholdPercent: 70", "conflicting-fields imageGCHighThresholdPercent"},
		{0, "containerLogMaxWorkers: 0", "field-value containerLogMaxWorkers"},
		{0, "runOnce: true", "skip 1"},
		{0, "imageMaximumGCAge: 1h", "skip 1"},
		{0, "showHiddenMetricsForVersion: '1.30'", "skip 1"},
		{0, "cgroupDriver: other", "~suspicious-field-value cgroupDriver"},
	})
}

func TestReleasesOutsideTheFacts(t *testing.T) {
	expect(t, kubeletConfig, reader{}, []row{
		{50, "hairpinMode: later ; topologyManagerScope: Pod ; maxPods: -1", "~field-value hairpinMode, field-value topologyManagerScope, field-value maxPods"},
		{50, "cpuCFSQuotaPeriod: 50ms", "skip 1"},
		{19, "maxPods: -1 ; port: a", "wrong-type port, skip 1"},
	})
}

func TestPlaceholdersAreNotChecked(t *testing.T) {
	expect(t, kubeletConfig, reader{}, []row{
		{34, "maxPods: ${PODS} ; hairpinMode: '{{ mode }}' ; staticPodPath: $DIR", "skip 1, skip 2"},
		{34, "imageGCHighThresholdPercent: 70 ; imageGCLowThresholdPercent: ${LOW}", "skip 2"},
		{34, "cpuManagerPolicy: static ; kubeReserved: ${RESERVED}", "skip 2"},
		{34, "evictionSoft: {memory.available: 1Gi} ; evictionSoftGracePeriod: {'${SIGNAL}': 1m}", "skip 2"},
		{34, "cpuCFSQuotaPeriod: 50ms ; featureGates: ${GATES}", "skip 1, skip 2"},
	})
}

func TestWhatIsSetElsewhereIsNotChecked(t *testing.T) {
	rows := []row{
		{34, "imageGCHighThresholdPercent: 70", "skip 1"},
		{34, "evictionSoft: {memory.available: 1Gi}", "skip 1"},
		{34, "hairpinMode: x ; port: x", "field-value hairpinMode, wrong-type port"},
	}
	expect(t, kubeletConfig, reader{Partial: true}, append(rows, row{34, "cpuCFSQuotaPeriod: 50ms", "skip 1"}))
	expect(t, kubeletConfig, reader{Flags: "--config-dir=/etc/kubelet.d"}, rows)
	flags := "--image_gc_low_threshold=1 --eviction-soft-grace-period=x --port=1 --max-pods=1 --feature-gates=CustomCPUCFSQuotaPeriod=true"
	expect(t, kubeletConfig, reader{Flags: flags}, append(rows, row{34, "cpuCFSQuotaPeriod: 50ms", ""}, row{34, "maxPods: -1", "skip 1"}))
}

func TestConfigFixes(t *testing.T) {
	for before, after := range map[string]string{
		"hairpinMode: None # why":                      "hairpinMode: none # why",
		"kubeReserved: {Memory: 1Gi}":                  "kubeReserved: {memory: 1Gi}",
		"maxpods: 5":                                   "", // The kubelet ignores the key today.
		"readonlyPort: 10255":                          "",
		"authentication: {anonymous: {Enabled: true}}": "",
		"authentication: {webhook: {cacheTtl: 1m}}":    "authentication: {webhook: {cacheTTL: 1m}}",
		"cgroupDriver: Systemd":                        "", // The kubelet starts with it.
		"podLogsDir: /logs//pods/":                     "podLogsDir: /logs/pods",
		"logging: {sanitization: true, format: ''}":    "logging: {format: ''}",
		"hairpinMode: hairpin-vet":                     "", // A guess is only a hint.
		"podLogsDir: /logs/../pods":                    "",
	} {
		report, err := checkText(t, file(kubeletConfig, before), kubeletConfig, reader{Release: 34})
		require.NoError(t, err)
		require.Len(t, report.Findings, 1, before)
		if fixes := report.Findings[0].Fixes; after == "" {
			assert.Empty(t, fixes, before)
		} else if assert.Len(t, fixes, 1, before) {
			fixed, err := fixes[0].Apply([]byte(file(kubeletConfig, before)))
			require.NoError(t, err)
			assert.Equal(t, file(kubeletConfig, after), string(fixed))
		}
	}
}

func TestFileForms(t *testing.T) {
	const start = `{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"`
	plain := file(kubeletConfig, "")
	for text, want := range map[string]errtypes.Rule{
		plain + "---\n":                                       "",
		plain + "---\nmaxPods: -1\n":                          "components/unread-document",
		"---" + plain + "---\na: b: c\n":                      "components/unread-document",
		strings.Replace(plain, "kind", "Kind", 1):             "components/unknown-field",
		start + `, "staticPodPath": "\/pods", "maxPods": 10}`: "",
		start + `, "maxPods": 10.0}`:                          yamltree.RuleWrongType.Rule,
		start + `, "memoryThrottlingFactor": 1.0}`:            "",
		start + ", maxPods: 10}\n":                            yamltree.RuleSyntax.Rule,
		"---\n" + start + ", maxPods: 10.0}\n":                "",
	} {
		report, err := checkText(t, text, kubeletConfig, reader{})
		require.NoError(t, err, text)
		if want == "" {
			assert.Empty(t, report.Findings, text)
		} else if assert.Len(t, report.Findings, 1, text) {
			assert.Equal(t, want, report.Findings[0].Rule, text)
		}
		lawful(t, text, kubeletConfig, reader{}, report)
	}
}

func FuzzCheckConfig(f *testing.F) {
	for _, r := range kubeletRows {
		f.Add(strings.ReplaceAll(r.config, " ; ", "\n"), uint8(r.release))
	}
	f.Add("mode: ipvs\nipvs: {excludeCIDRs: [a], syncPeriod: 1s}\nnodePortAddresses: [primary]\nclusterCIDR: 10.0.0.0/8", uint8(0))
	f.Fuzz(func(t *testing.T, config string, minor uint8) {
		for _, kind := range []components.ConfigKind{kubeletConfig, proxyConfig} {
			text, opts := file(kind, config), reader{Release: cluster.Release(minor % 40), Kubeadm: minor > 100}
			if report, err := checkText(t, text, kind, opts); err == nil {
				lawful(t, text, kind, opts, report)
			}
		}
	})
}

func BenchmarkCheckConfig(b *testing.B) {
	text := file(kubeletConfig, "cgroupDriver: systemd ; clusterDNS: [10.96.0.10] ; kubeReserved: {cpu: 100m, memory: 1Gi} ; evictionHard: {memory.available: 5%}")
	for _, m := range []cluster.Release{34, 0} {
		b.Run(fmt.Sprint("release=", int(m)), func(b *testing.B) {
			for range b.N {
				_, _ = checkText(b, text, kubeletConfig, reader{Release: m})
			}
		})
	}
}
