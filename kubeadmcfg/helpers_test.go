package kubeadmcfg_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// The first lines of documents. What follows one starts on line 3.
const (
	clusterDoc = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	cluster3   = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n"
	cluster1   = "apiVersion: kubeadm.k8s.io/v1\nkind: ClusterConfiguration\n"
	initDoc    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
	init3      = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: InitConfiguration\n"
	join       = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n"
	join3      = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: JoinConfiguration\n"
	reset      = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ResetConfiguration\n"
	upgrade    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: UpgradeConfiguration\n"
	kubelet    = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	proxy      = "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n"
	next       = "---\n"

	token   = "abcdef.0123456789abcdef"
	certKey = "e6a2eb8581237ab72a4f494f30285ec12a9694d750b9785706a83bfcbbbd2204"
)

type edit = func(*kubeadmcfg.File) error

func testdata(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(tb, err)
	return string(data)
}

func parse(tb testing.TB, config string) *kubeadmcfg.File {
	tb.Helper()
	k, err := kubeadmcfg.Parse([]byte(config))
	require.NoError(tb, err)
	return k
}

// A change is an edit with the bytes that it must give.
type change struct {
	name   string
	before string
	edit   edit
	after  string // or "" if nothing changes
}

// testChanges also checks that a second run changes nothing.
func testChanges(t *testing.T, changes []change) {
	t.Helper()
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			k, want := parse(t, c.before), c.after
			if want == "" {
				want = c.before
			}
			for range 2 {
				require.NoError(t, c.edit(k))
				require.Equal(t, want, string(k.Bytes()))
				assert.Equal(t, c.after != "", k.Changed())
			}
		})
	}
}

// A refusal is an edit that must fail and change nothing.
type refusal struct {
	name   string
	before string
	edit   edit
	reason errtypes.Reason
	says   string
}

func testRefusals(t *testing.T, refusals []refusal) {
	t.Helper()
	for _, r := range refusals {
		t.Run(r.name, func(t *testing.T) {
			k := parse(t, r.before)
			err := r.edit(k)
			require.ErrorIs(t, err, r.reason)
			assert.ErrorContains(t, err, r.says)
			assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			assertNoCredential(t, err.Error())
			assert.Equal(t, r.before, string(k.Bytes()))
			assert.False(t, k.Changed())
		})
	}
}

func assertNoCredential(t *testing.T, text string) {
	t.Helper()
	for _, secret := range []string{token[7:13], certKey[:10], "hunter2"} {
		assert.NotContains(t, text, secret)
	}
}

func all(edits ...edit) edit {
	return func(k *kubeadmcfg.File) error {
		for _, e := range edits {
			if err := e(k); err != nil {
				return err
			}
		}
		return nil
	}
}

// forced lets an edit write flags and gates that no release has, which keeps cases short.
func forced(e edit) edit {
	return func(k *kubeadmcfg.File) error {
		_, err := k.Edit(kubeadmcfg.EditOptions{Force: true}, e)
		return err
	}
}
