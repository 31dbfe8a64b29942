package components_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
)

const kubeletHeader = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"

func ExampleProgram_CheckConfig() {
	const config = `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
imageGCHighThresholdPercent: 70
singleProcessOOMKill: true
`
	kubelet, err := components.New(components.Kubelet, "1.31")
	if err != nil {
		log.Fatal(err)
	}
	report, err := kubelet.CheckConfig(strings.NewReader(config), components.ConfigOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f)
	}
	// Output:
	// 3:30: error: imageGCHighThresholdPercent: imageGCLowThresholdPercent (80 by default) must be less than imageGCHighThresholdPercent (70) (set both)
	// 4:1: warning: singleProcessOOMKill: kubelet 1.31 does not have this field, which was added in 1.32 (remove it, or use a later release)
}

func TestCheckConfigOfAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(path, []byte(kubeletHeader+"cpuManagerPolicy: static\n"), 0o600))
	kubelet, err := components.New(components.Kubelet, "1.34")
	require.NoError(t, err)
	check := func(opts components.ConfigOptions) errtypes.Report {
		file, err := os.Open(path)
		require.NoError(t, err)
		defer file.Close()
		report, err := kubelet.CheckConfig(file, opts)
		require.NoError(t, err)
		return report
	}

	findings := check(components.ConfigOptions{}).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, errtypes.Position{File: path, Line: 3, Column: 19}, findings[0].Position)
	var listed []errtypes.Rule
	for _, info := range components.CheckRules() {
		listed = append(listed, info.Rule)
	}
	assert.Contains(t, listed, findings[0].Rule)

	for _, opts := range []components.ConfigOptions{{Partial: true}, {CommandLine: []string{"--reserved-cpus", "0"}}} {
		report := check(opts)
		assert.Empty(t, report.Findings)
		assert.Len(t, report.Skipped, 1)
	}
}

func TestCheckConfigRefuses(t *testing.T) {
	_, err := components.Program{Component: components.Etcd}.CheckConfig(strings.NewReader(kubeletHeader), components.ConfigOptions{})
	assert.ErrorIs(t, err, errtypes.Unsupported)

	proxy, err := components.New(components.KubeProxy, "1.34")
	require.NoError(t, err)
	_, err = proxy.CheckConfig(nil, components.ConfigOptions{})
	assert.Error(t, err)
	for text, want := range map[string]errtypes.Reason{
		"": errtypes.Empty, "# nothing\n": errtypes.Empty, "a: b: c\n": errtypes.Syntax, "[]": errtypes.WrongKind, kubeletHeader: errtypes.WrongKind,
		"kind: KubeProxyConfiguration\napiVersion: kubeproxy.config.k8s.io/v1\n": errtypes.UnsupportedVersion,
	} {
		_, err := proxy.CheckConfig(strings.NewReader(text), components.ConfigOptions{})
		assert.ErrorIs(t, err, want, text)
	}
}

func TestTheDirectivesOfAPatchSetNothing(t *testing.T) {
	const patch = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: {$patch: delete}\n" +
		"evictionHard: {$patch: replace, memory.available: 1Gi}\nfeatureGates: {$patch: replace, NoneSuch: {$patch: delete}}\n"
	kubelet := components.Program{Component: components.Kubelet, Release: 34}
	report, err := kubelet.CheckConfig(strings.NewReader(patch), components.ConfigOptions{Partial: true})
	require.NoError(t, err)
	assert.Empty(t, report.Findings)
	report, err = kubelet.CheckConfig(strings.NewReader(patch), components.ConfigOptions{})
	require.NoError(t, err)
	assert.Error(t, report.Err())
}

func TestASchedulerConfigOfTheFirstGroupIsRefused(t *testing.T) {
	const apiVersion, kind = "componentconfig/v1alpha1", "KubeSchedulerConfiguration"
	assert.True(t, components.ConfigKind{Kind: kind}.Matches(apiVersion, kind))
	report, err := components.Program{Release: 34}.CheckConfig(strings.NewReader("apiVersion: "+apiVersion+"\nkind: "+kind+"\n"), components.ConfigOptions{})
	require.NoError(t, err)
	assert.ErrorIs(t, report.Err(), errtypes.UnsupportedVersion)
}
