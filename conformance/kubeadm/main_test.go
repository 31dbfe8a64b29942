// Package kubeadm_test holds kubeadmcfg against the real kubeadm, and against a
// reference implementation of JSON patches.
package kubeadm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestMain(m *testing.M) { lab.Main(m) }

// release is that of the pinned kubeadm. Every configuration that it reads names
// a version, or it would ask the internet for one.
const release = "v1.34.3"

func header(version, kind string) string {
	return "apiVersion: kubeadm.k8s.io/" + version + "\nkind: " + kind + "\n"
}

func stream(docs ...string) string { return strings.Join(docs, "---\n") }

func clusterIn(version, body string) string {
	return header(version, "ClusterConfiguration") + "kubernetesVersion: " + release + "\n" + body + "\n"
}

func cluster(body string) string { return clusterIn("v1beta4", body) }

func testdata(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "kubeadmcfg", "testdata", name))
	require.NoError(tb, err)
	return string(data)
}

func parse(tb testing.TB, config string) *kubeadmcfg.File {
	tb.Helper()
	k, err := kubeadmcfg.Parse([]byte(config))
	require.NoError(tb, err)
	return k
}

// kubeadm runs kubeadm with the configuration.
func kubeadm(t *testing.T, config string, args ...string) lab.Result {
	t.Helper()
	path := lab.WriteFile(t, t.TempDir(), "kubeadm.yaml", config)
	return lab.Try(t, lab.Command(t, "kubeadm", append(args, "--config", path)...))
}

// check returns the errors of Parse or Check for the pinned kubeadm.
func check(config string) error {
	k, err := kubeadmcfg.Parse([]byte(config))
	if err != nil {
		return err
	}
	return k.Check(kubeadmcfg.CheckOptions{Kubernetes: release}).Err()
}

// metLater reports whether a finding is about what kubeadm passes on unread, and
// only a component will meet.
func metLater(f errtypes.Finding) bool {
	format, name, _ := strings.Cut(string(f.Rule), "/")
	switch format {
	case "components": // kubeadm decodes the kubelet's and kube-proxy's documents.
		return !slices.Contains([]string{"unknown-field", "removed-field", "field-too-new"}, name)
	case "pod", "cluster":
		return true
	}
	return slices.Contains([]string{"etcd-address", "ip-family", "port-in-use", "volume-clash"}, name)
}

// forKubeadm returns those errors of check that kubeadm itself should have.
func forKubeadm(err error) error { return slices.DeleteFunc(errtypes.FindingsOf(err), metLater).Err() }

// validate runs "kubeadm config validate" of a release such as "1.34".
func validate(t *testing.T, release, config string) lab.Result {
	t.Helper()
	path := lab.WriteFile(t, t.TempDir(), "kubeadm.yaml", config)
	return lab.Try(t, lab.Command(t, "kubeadm-"+release, "config", "validate", "--config", path))
}
