package kubeadmcfg_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func upgradeTo(version string) edit {
	return func(k *kubeadmcfg.File) error {
		_, err := k.Upgrade(version)
		return err
	}
}

func atVersion(header, version string) string { return header + "kubernetesVersion: " + version + "\n" }

func TestUpgrade(t *testing.T) {
	old, now := atVersion(cluster3, "v1.29.4"), atVersion(clusterDoc, "v1.34.3")
	to34 := upgradeTo("v1.34.3")
	testChanges(t, []change{
		{"before 1.31, v1beta3 stays", old, upgradeTo("1.30"), atVersion(cluster3, "v1.30.0")},
		{"from 1.31, it goes", old + "scheduler: {extraArgs: {v: '2'}}\n", to34, now + "scheduler: {extraArgs: [{name: v, value: '2'}]}\n"},
		{"the same release keeps its patch", now, upgradeTo("1.34"), ""},
		{"no version yet", clusterDoc, to34, now},
		{
			"a gate that is always on",
			old + "apiServer:\n  extraArgs:\n    feature-gates: CSINodeExpandSecret=true,WatchList=true # mine\n" + next + kubelet + "featureGates:\n  CSINodeExpandSecret: true\n",
			to34,
			now + "apiServer:\n  extraArgs:\n  - name: feature-gates\n    value: WatchList=true # mine\n" + next + kubelet + "featureGates: {}\n",
		},
		{
			"a file for joining", join3 + "nodeRegistration:\n  kubeletExtraArgs:\n    container-runtime: remote\n    v: '2'\n", to34,
			join + "nodeRegistration:\n  kubeletExtraArgs:\n  - name: v\n    value: '2'\n",
		},
		{"kubeadm's own gates", old + "featureGates: {EtcdLearnerMode: true, UpgradeAddonsBeforeControlPlane: false}\n", to34, now + "featureGates: {}\n"},
		{
			"a gate that became a field", old + "featureGates: {PublicKeysECDSA: true}\n", upgradeTo("1.37"),
			atVersion(clusterDoc, "v1.37.0") + "featureGates: {}\nencryptionAlgorithm: ECDSA-P256\n",
		},
		{
			"a gate that overrode its field", now + "featureGates: {PublicKeysECDSA: false}\nencryptionAlgorithm: RSA-4096\n", upgradeTo("1.37"),
			atVersion(clusterDoc, "v1.37.0") + "featureGates: {}\nencryptionAlgorithm: RSA-2048\n",
		},
		{"idle fields", proxy + "udpIdleTimeout: 250ms\n" + next + kubelet + "logging: {sanitization: false}\n", to34, proxy + next + kubelet + "logging: {}\n"},
		{"the upgrade's own document", upgrade + "apply: {kubernetesVersion: v1.33.0}\nplan: {}\n", to34, upgrade + "apply: {kubernetesVersion: v1.34.3}\nplan: {}\n"},
		{"an old fault elsewhere stays", old + "bogus: 1\n", to34, now + "bogus: 1\n"},
	})
	testRefusals(t, []refusal{
		{"not a version", old, upgradeTo("latest"), errtypes.InvalidValue, "not a Kubernetes version"},
		{"downgrade", now, upgradeTo("1.33"), errtypes.UnsupportedVersion, "later than 1.33"},
		{"v1beta4 is too new", join, upgradeTo("1.30"), errtypes.UnsupportedVersion, "came in 1.31"},
		{"nowhere to put the version", init3, to34, errtypes.NotFound, "no ClusterConfiguration"},
		{"kubeadm's gate the other way", old + "featureGates: {EtcdLearnerMode: false}\n", to34, errtypes.UnsupportedVersion, "always acts as with EtcdLearnerMode: true"},
		{"it cannot be migrated", old + "featureGates:\n  EtcdLearnerMode: true\ndns: {disabled: true}\n", to34, errtypes.UnknownField, "6:17: dns.disabled"},
	})
}

func described(findings errtypes.Findings) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Line, " ", f.Severity, " ", f.Field))
	}
	return lines
}

func TestUpgradeWarnsOfAnUnknownRelease(t *testing.T) {
	changes, err := parse(t, atVersion(clusterDoc, "v1.98.0")).Upgrade("1.99")
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, errtypes.UnsupportedVersion, changes[0].Reason)
	assert.Equal(t, errtypes.Warning, changes[0].Severity)
}

func TestUpgradeRemovesAGateWithItsSeparator(t *testing.T) {
	k := parse(t, atVersion(cluster3, "v1.29.4")+"scheduler:\n  extraArgs:\n    feature-gates: CSINodeExpandSecret=true, WatchList=true\n")
	require.NoError(t, upgradeTo("1.34")(k))
	assert.Contains(t, string(k.Bytes()), "value: WatchList=true\n")
}

func TestUpgradeListsItsChanges(t *testing.T) {
	const body = "featureGates:\n  EtcdLearnerMode: true\nscheduler:\n  extraArgs:\n    feature-gates: CSINodeExpandSecret=true\n"
	changes, err := parse(t, atVersion(cluster3, "v1.29.4")+body).Upgrade("1.34")
	require.NoError(t, err)
	require.Equal(t, []string{
		"3 warning kubernetesVersion", "5 warning featureGates.EtcdLearnerMode", "8 warning scheduler.extraArgs.feature-gates",
	}, described(changes))
	assert.Equal(t, kubeadmcfg.ReasonSkippedRelease, changes[0].Reason)
	assert.Equal(t, "done: remove CSINodeExpandSecret", changes[2].Hint)

	changes, err = parse(t, atVersion(cluster3, "v1.33.4")).Upgrade("1.34")
	require.NoError(t, err)
	assert.Empty(t, changes)
}

func TestUpgradeListsEveryBlocker(t *testing.T) {
	config := atVersion(cluster3, "v1.24.3") + `apiServer:
  extraArgs:
    feature-gates: CSIMigration=true
    enable-admission-plugins: NodeRestriction,PodSecurityPolicy
` + next + kubelet + `featureGates:
  SidecarContainers: false
` + next + proxy + `udpIdleTimeout: 1s
mode: userspace
`
	k := parse(t, config)
	changes, err := k.Upgrade("1.34")
	assert.Empty(t, changes)
	assert.Equal(t, []string{
		"7 error apiServer.extraArgs.enable-admission-plugins", "12 error featureGates.SidecarContainers", "17 error mode",
	}, described(errtypes.FindingsOf(err)))
	assert.Equal(t, config, string(k.Bytes()))
	assert.False(t, k.Changed())
}

func FuzzUpgrade(f *testing.F) {
	for i, config := range oldLayouts(f) {
		require.NoError(f, upgradeTo("1.37")(parse(f, config)))
		f.Add(config, uint8(i+10))
	}
	f.Add(atVersion(cluster3, "v1.23.1")+"featureGates: {PublicKeysECDSA: true, IPv6DualStack: true}\n"+next+proxy+"udpIdleTimeout: 1s\n", uint8(15))
	f.Fuzz(func(t *testing.T, config string, release uint8) {
		k, err := kubeadmcfg.Parse([]byte(config))
		if err != nil {
			return
		}
		version := fmt.Sprintf("v1.%d.1", 22+release%17)
		wasValid := k.Check(kubeadmcfg.CheckOptions{}).Findings.Err() == nil
		k, done := rewritten(t, config, upgradeTo(version))
		if !done || !wasValid {
			return
		}
		require.NoError(t, k.Check(kubeadmcfg.CheckOptions{Kubernetes: version}).Findings.Err(), "a valid file stays valid")
		old, readable := read([]byte(config))
		if !readable {
			return
		}
		docs, readable := read(k.Bytes())
		require.True(t, readable)
		for _, doc := range slices.Concat(old, docs) {
			for _, target := range []string{
				"kubernetesVersion", "apply.kubernetesVersion", "plan.kubernetesVersion", "diff.kubernetesVersion",
				"featureGates", "encryptionAlgorithm", "udpIdleTimeout", "logging.sanitization",
				"apiServer.extraArgs", "controllerManager.extraArgs", "scheduler.extraArgs", "nodeRegistration.kubeletExtraArgs",
			} {
				without(doc, target)
			}
		}
		require.Equal(t, asV1beta4(old), asV1beta4(docs), "nothing else changes")
	})
}

func TestUpgradeTo137(t *testing.T) {
	const old, now = clusterDoc + "kubernetesVersion: v1.36.2\n", clusterDoc + "kubernetesVersion: v1.37.1\n"
	to := upgradeTo("v1.37.1")
	testChanges(t, []change{
		{"a gate of kubeadm", old + "featureGates: {NodeLocalCRISocket: true}\n", to, now + "featureGates: {}\n"},
		{"a gate that was locked", old + withArgs("scheduler", "feature-gates=SidecarContainers=true", "v=2"), to, now + withArgs("scheduler", "v=2")},
		{"a flag without effect", old + withArgs("controllerManager", "concurrent-service-syncs=5", "v=2"), to, now + withArgs("controllerManager", "v=2")},
	})
	testRefusals(t, []refusal{
		{"a flag of etcd", old + withEtcd("experimental-initial-corrupt-check=true"), to, errtypes.UnsupportedVersion, "etcd 3.7"},
		{"a gate that was off", old + "featureGates: {NodeLocalCRISocket: false}\n", to, errtypes.UnsupportedVersion, "always acts"},
	})
}
