package kubeadmlife_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

var (
	tokenLine   = regexp.MustCompile(`token: \w{6}\.\w{16}`)
	timeoutLine = regexp.MustCompile(`(?m)^  (controlPlaneComponentHealthCheck|discovery): \d.*$`)
	versionLine = regexp.MustCompile(`(?m)^(kubernetesVersion: +).*$`)
	comment     = regexp.MustCompile(`(?m)(?:^|[ \t])(#.*?)\r?$`)
	separator   = regexp.MustCompile(`(?m)^---.*$`)
	v1beta3     = regexp.MustCompile(`(?m)^[^#\n]*kubeadm.k8s.io/v1beta3`)
)

// migratedByKubeadm returns what a configuration means: kubeadm's newest form of
// it, with every default. A token that kubeadm made up is replaced by a fixed one.
func migratedByKubeadm(t *testing.T, release, config string) string {
	t.Helper()
	out := lab.Run(t, lab.Command(t, "kubeadm-"+release, "config", "migrate", "--old-config", lab.WriteFile(t, t.TempDir(), "old.yaml", config)))
	return tokenLine.ReplaceAllStringFunc(out, func(line string) string {
		if strings.Contains(config, strings.TrimPrefix(line, "token: ")) {
			return line
		}
		return "token: random.randomrandomrand"
	})
}

func comments(config string) []string {
	var all []string
	for _, m := range comment.FindAllStringSubmatch(config, -1) {
		all = append(all, m[1])
	}
	return all
}

// movedTimeouts returns, by kind, the two timeouts that a migration moves, or their
// defaults. They are compared apart, because "kubeadm config migrate" overwrites
// them in a file that is in v1beta4 already.
func movedTimeouts(t *testing.T, config string, kinds ...string) map[string][2]time.Duration {
	t.Helper()
	found := map[string][2]time.Duration{}
	for _, kind := range kinds {
		found[kind] = [2]time.Duration{4 * time.Minute, 5 * time.Minute}
	}
	for _, text := range separator.Split(config, -1) {
		var doc struct {
			Kind     string
			Timeouts struct{ ControlPlaneComponentHealthCheck, Discovery metav1.Duration }
		}
		doc.Timeouts.ControlPlaneComponentHealthCheck.Duration, doc.Timeouts.Discovery.Duration = 4*time.Minute, 5*time.Minute
		require.NoError(t, yaml.Unmarshal([]byte(text), &doc))
		if doc.Kind == "InitConfiguration" || doc.Kind == "JoinConfiguration" {
			found[doc.Kind] = [2]time.Duration{doc.Timeouts.ControlPlaneComponentHealthCheck.Duration, doc.Timeouts.Discovery.Duration}
		}
	}
	return found
}

func assertMigrates(t *testing.T, config string) {
	t.Helper()
	k, readErr := kubeadmcfg.ReadFile(lab.WriteFile(t, t.TempDir(), "kubeadm.yaml", config))
	require.NoError(t, readErr)
	// Some of the files are for a release that does not read v1beta4.
	_, refusal := k.Edit(kubeadmcfg.EditOptions{Force: true}, (*kubeadmcfg.File).Migrate)
	require.NoError(t, refusal)
	ours := string(k.Bytes())
	assert.NotRegexp(t, v1beta3, ours)

	// kubeadm migrates only the files of its own release and the one before.
	defaulted := func(config string) string {
		return migratedByKubeadm(t, newest, versionLine.ReplaceAllString(config, "${1}v1.34.3"))
	}
	theirs := defaulted(config)
	assert.Equal(t, timeoutLine.ReplaceAllString(theirs, ""), timeoutLine.ReplaceAllString(defaulted(ours), ""))
	want := movedTimeouts(t, theirs)
	assert.Equal(t, want, movedTimeouts(t, ours, slices.Collect(maps.Keys(want))...))

	assert.ElementsMatch(t, comments(config), comments(ours))
	for _, doc := range separator.Split(config, -1) {
		if !v1beta3.MatchString(doc) {
			assert.Contains(t, ours, doc, "other documents stay as they are")
		}
	}
}

func TestMigrateRealConfigs(t *testing.T) {
	configs := slices.DeleteFunc(realConfigs(t), func(c realConfig) bool { return !v1beta3.MatchString(c.text) })
	kept := 0
	for _, c := range configs {
		if t.Run(c.name, func(t *testing.T) { assertMigrates(t, c.text) }) {
			kept += len(comments(c.text))
		}
	}
	t.Logf("%d valid files in v1beta3, with %d comments", len(configs), kept)
}

// The public files have no anchors, and few timeouts other than the default.
func TestMigrateRareForms(t *testing.T) {
	const (
		header  = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: "
		cluster = header + "ClusterConfiguration\nkubernetesVersion: v1.34.3\n"
		join    = header + "JoinConfiguration\nnodeRegistration: {kubeletExtraArgs: {v: '2'}}\ndiscovery:\n  timeout: 9m # far away\n" +
			"  bootstrapToken: {token: abcdef.0123456789abcdef, apiServerEndpoint: 'a:1', unsafeSkipCAVerification: true}\n"
		timeout = "apiServer:\n  # slow disks\n  timeoutForControlPlane: 7m # measured\n"
	)
	for name, config := range map[string]string{
		"join":             join,
		"timeout alone":    cluster + timeout,
		"timeout for both": cluster + timeout + "---\n" + header + "InitConfiguration\n---\n" + join,
		"default timeout":  cluster + "apiServer:\n  timeoutForControlPlane: 240s # usual\n",
		"anchors":          cluster + "apiServer:\n  extraArgs: &a\n    a: b # one\nscheduler:\n  extraArgs: *a\ncontrollerManager:\n  extraArgs:\n    <<: *a # two\n    c: d\n",
		"long values":      cluster + "etcd:\n  local:\n    extraArgs:\n      a: >-\n        b\n        c\n      # one\n      d: \"e\n        f\"\n      g: |\n        h\n",
		"JSON":             `{"apiVersion":"kubeadm.k8s.io/v1beta3","kind":"ClusterConfiguration","kubernetesVersion":"v1.34.3","apiServer":{"timeoutForControlPlane":"1m","extraArgs":{"a":"b"}}}`,
	} {
		t.Run(name, func(t *testing.T) { assertMigrates(t, config) })
	}
}
