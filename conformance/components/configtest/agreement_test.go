package configtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestEachValue(t *testing.T) {
	compare(t, append(lab.Sample(singles(t, components.Kubelet), 40), lab.Sample(singles(t, components.KubeProxy), 60)...))
}

// TestMixtures takes another seed from $CLUSTERCFG_SEED.
func TestMixtures(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("CLUSTERCFG_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	compare(t, append(lab.Sample(mixtures(t, components.Kubelet, 300, seed), 30), lab.Sample(mixtures(t, components.KubeProxy, 150, seed), 30)...))
}

// TestFlagsOverrideFields checks that a field is not blamed when a flag repairs it.
func TestFlagsOverrideFields(t *testing.T) {
	var configs []config
	for text, flag := range map[string]string{
		"imageGCHighThresholdPercent: 70":       "--image-gc-low-threshold=60",
		"evictionSoft: {memory.available: 1Gi}": "--eviction-soft-grace-period=memory.available=1m",
		"cpuManagerPolicy: static":              "--reserved-cpus=0",
		"kubeReserved: {memory: 1GB}":           "--kube-reserved=cpu=100m",
		"cpuCFSQuotaPeriod: 50ms":               "--feature-gates=CustomCPUCFSQuotaPeriod=true",
		"cgroupsPerQOS: false":                  "--enforce-node-allocatable=",
		"maxPods: many":                         "--max-pods=10",
		"featureGates: {NoSuchGate: true}":      "--feature-gates=AllBeta=true",
	} {
		configs = append(configs, config{components.Kubelet, "1.34", headers[components.Kubelet] + text + "\n", []string{flag}})
	}
	compare(t, configs)
}

// TestFileForms gives the programs one config as it may be saved.
func TestFileForms(t *testing.T) {
	var configs []config
	for component, header := range headers {
		words := strings.Fields(header)
		asJSON := func(rest string) string {
			return fmt.Sprintf("{\n\t\"apiVersion\": %q,\n\t\"kind\": %q%s\n}\n", words[1], words[3], rest)
		}
		flow := "{" + strings.ReplaceAll(header, "\n", ", ") + "}\n"
		wide := "\xff\xfe" + strings.Join(strings.Split(header, ""), "\x00") + "\x00"
		for _, text := range []string{
			"", "# nothing\n", "\uFEFF" + header, wide, strings.ReplaceAll(header, "\n", "\r\n"),
			"# why\n---\n" + header + "---\n", "---\n---\n" + header, header + "---\noomScoreAdj: 5000\n", header + "---\na: b: c\n",
			header + "<<: {oomScoreAdj: 5000}\n", strings.Replace(header, "kind", "Kind", 1), strings.Replace(header, "/v1", "/v2", 1),
			flow, "---\n" + flow, "# why\n" + flow,
			asJSON(""), "\uFEFF" + asJSON(""), asJSON(","), asJSON("") + "# why\n", asJSON(`, "showHiddenMetricsForVersion": "\u0031.33"`),
			asJSON(`, "oomScoreAdj": 1.0`), asJSON(`, "oomScoreAdj": 1e2`), asJSON(`, "logging": {"vmodule": [{"filePattern": "a\/b"}]}`),
		} {
			configs = append(configs, config{component: component, release: "1.34", text: text})
		}
	}
	compare(t, configs)
}

// hostFiles are the flags that take the place of fields which name a node's files.
var hostFiles = []string{"--client-ca-file=", "--tls-cert-file=", "--tls-private-key-file=", "--container-runtime-endpoint=unix://" + runtimeSocket}

// TestOtherPeoplesConfigs gives each kubelet and kube-proxy document of the public
// kubeadm files to the oldest and the newest release.
func TestOtherPeoplesConfigs(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(lab.Public(t, "kubeadm-real"), "*.yaml"))
	require.NoError(t, err)
	var configs []config
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, text := range regexp.MustCompile(`(?m)^---.*\n`).Split(string(data), -1) {
			for _, release := range []string{lab.Releases()[0], lab.Releases()[len(lab.Releases())-1]} {
				if regexp.MustCompile(`(?m)^kind: *"?KubeletConfiguration`).MatchString(text) {
					configs = append(configs, config{components.Kubelet, release, text, hostFiles})
				}
				if regexp.MustCompile(`(?m)^kind: *"?KubeProxyConfiguration`).MatchString(text) {
					configs = append(configs, config{components.KubeProxy, release, text, nil})
				}
			}
		}
	}
	compare(t, lab.Sample(configs, 30))
}

// compare requires that no config which a program starts with has an error, that
// the two agree on 97% of the configs, and that each key which a program logs as
// unread has a warning.
func compare(t *testing.T, configs []config) {
	t.Helper()
	require.NotEmpty(t, configs)
	n := newNode(t)
	var refused, misses, falseErrors int
	byProgram := map[components.Component]int{}
	for _, c := range configs {
		findings := check(t, c)
		wrong := findings.Err() != nil
		var got verdict
		// In a subtest, so that a later failure does not print the log of every program.
		require.True(t, t.Run(string(c.component), func(t *testing.T) { got = n.run(t, c, wrong) }))
		byProgram[c.component]++
		if !got.Starts {
			refused++
		}
		switch {
		case got.Starts && wrong:
			falseErrors++
			t.Errorf("false error: %s %s starts with\n%s%v", c.component, c.release, c.text, findings)
		case !got.Starts && !wrong:
			misses++
			t.Logf("miss: %s %s refuses\n%s%s\nwarnings: %v", c.component, c.release, c.text, got.Output, findings)
		case got.Starts:
			unread := slices.ContainsFunc(findings, func(f errtypes.Finding) bool {
				return f.Reason == errtypes.UnknownField || f.Reason == errtypes.DuplicateKey
			})
			assert.Equal(t, got.Ignored, unread, "whether %s %s ignores a key of\n%s", c.component, c.release, c.text)
		}
	}
	agreed := len(configs) - misses - falseErrors
	t.Logf("%d of %d agree (%v); the programs refuse %d; %d misses, %d false errors", agreed, len(configs), byProgram, refused, misses, falseErrors)
	assert.GreaterOrEqual(t, 100*agreed, 97*len(configs))
}

func check(t *testing.T, c config) errtypes.Findings {
	t.Helper()
	program, err := components.New(c.component, c.release)
	require.NoError(t, err)
	report, err := program.CheckConfig(strings.NewReader(c.text), components.ConfigOptions{CommandLine: c.flags})
	if err != nil {
		return errtypes.Findings{{Message: err.Error()}}
	}
	return report.Findings
}

func (n node) run(t *testing.T, c config, expectFailure bool) verdict {
	t.Helper()
	if c.component == components.KubeProxy {
		return n.proxy(t, c.release, c.text)
	}
	return n.kubelet(t, c.release, c.text, expectFailure, c.flags...)
}
