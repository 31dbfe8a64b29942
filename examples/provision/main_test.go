package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func provision(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	dir := t.TempDir()
	err := run(append(args, "-out", dir), &out)
	return strings.ReplaceAll(out.String(), dir, "OUT"), err
}

func TestOutput(t *testing.T) {
	want, err := os.ReadFile(filepath.Join("testdata", "output.txt"))
	require.NoError(t, err)
	got, err := provision(t)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

func TestASecondRunKeepsTheSecrets(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	require.NoError(t, run([]string{"-out", first}, io.Discard))
	require.NoError(t, run([]string{"-out", second, "-kubeadm", filepath.Join(first, "kubeadm.yaml")}, io.Discard))
	for _, name := range []string{"kubeadm.yaml", "join-control-plane.yaml", "join-worker.yaml"} {
		want, err := os.ReadFile(filepath.Join(first, name))
		require.NoError(t, err)
		got, err := os.ReadFile(filepath.Join(second, name))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
	}
}

func TestOnlyDockerNeedsARestart(t *testing.T) {
	got, err := provision(t, "-runtime", "containerd")
	require.NoError(t, err)
	assert.NotContains(t, got, "cri-docker")
}

func TestEachMistakeIsFound(t *testing.T) {
	want := map[string]string{
		"san":       "api-0a1b2c.elb.example.com is not among the API server's SANs",
		"nodeports": "host firewall blocks udp 32768-32999",
		"domain":    `the cluster domain is "cluster.internal" here`,
		"dns":       "10.43.0.10 is outside the service subnet 10.96.0.0/16",
		"overlap":   "the service subnet 10.40.0.0/16 overlaps the VPC",
	}
	require.Len(t, want, len(faults))
	for fault, finding := range want {
		got, err := provision(t, "-break", fault)
		require.Error(t, err, fault)
		assert.Contains(t, got, finding)
	}
}
