package hack_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

func TestInputWithoutContentIsEditedOnlyToCreate(t *testing.T) {
	ctx := context.Background()
	for name, edit := range map[string]func(source.Store, bool) (source.Change, error){
		"yaml": func(s source.Store, create bool) (source.Change, error) {
			return yamledit.EditIn(ctx, s, yamledit.EditOptions{Create: create}, func(f *yamledit.File) error {
				doc, err := f.Document(yamledit.Selector{})
				if err != nil {
					return err
				}
				return doc.Set("a", 1)
			})
		},
		"k3s": func(s source.Store, create bool) (source.Change, error) {
			return k3scfg.EditIn(ctx, s, k3scfg.EditOptions{Create: create}, func(f *k3scfg.File) error { return f.AddSANs("a.test") })
		},
		"kubeadm": func(s source.Store, create bool) (source.Change, error) {
			return kubeadmcfg.EditIn(ctx, s, kubeadmcfg.EditOptions{Create: create}, func(f *kubeadmcfg.File) error {
				return f.AddDocuments(kubeadmcfg.ClusterConfiguration)
			})
		},
	} {
		for _, text := range []string{"", "null\n", "---\n", "# a\n", "--- # a\r\n~\r\n...\r\n"} {
			path := filepath.Join(t.TempDir(), "a.yaml")
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			_, err := edit(source.File(path), false)
			assert.ErrorIs(t, err, errtypes.Empty, "%s of %q", name, text)
			change, err := edit(source.File(path), true)
			if assert.NoError(t, err, "%s of %q", name, text) {
				assert.NotRegexp(t, "null|~", string(change.After.Bytes()), name)
			}
		}
	}
}

func TestABareSetterKeepsWhatTheClusterReliesOn(t *testing.T) {
	type file interface {
		SetArg(c components.Component, name, value string) error
		Changed() bool
	}
	kubeadm, err := kubeadmcfg.Parse([]byte("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n"))
	require.NoError(t, err)
	capi, err := clusterapi.Parse([]byte("apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: KubeadmControlPlane\nspec:\n  version: v1.34.3\n"))
	require.NoError(t, err)
	k3s, err := k3scfg.Parse([]byte("write-kubeconfig-mode: '0600'\n"))
	require.NoError(t, err)
	for _, f := range []file{kubeadm, capi, k3s} {
		for name, value := range map[string]string{"enable-admission-plugins": "AlwaysPullImages", "authorization-mode": "RBAC"} {
			err := f.SetArg(components.APIServer, name, value)
			require.ErrorIs(t, err, components.ReasonReplacesDefault, "%T", f)
			assert.ErrorIs(t, err, gate.ErrNeedsForce)
			assert.False(t, f.Changed())
		}
		assert.NoError(t, f.SetArg(components.APIServer, "enable-admission-plugins", "AlwaysPullImages,NodeRestriction"))
	}
	// In an Edit, a later step may say that the loss is meant.
	_, err = capi.Edit(clusterapi.EditOptions{}, func(f *clusterapi.File) error {
		return errors.Join(
			f.SetArg(components.APIServer, "enable-admission-plugins", "AlwaysPullImages"),
			f.SetArg(components.APIServer, "disable-admission-plugins", "NodeRestriction"))
	})
	require.NoError(t, err)
	assert.ErrorIs(t, capi.RemoveArg(components.APIServer, "disable-admission-plugins"), components.ReasonReplacesDefault)
}

func TestForceLiftsTheRefusalOfAReservedLabel(t *testing.T) {
	f, err := kubeadmcfg.Parse([]byte("apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"))
	require.NoError(t, err)
	assert.ErrorIs(t, f.SetNodeLabels(map[string]string{"node-role.kubernetes.io/worker": ""}), gate.ErrNeedsForce)
	assert.NotErrorIs(t, f.SetNodeLabels(map[string]string{"a b": ""}), gate.ErrNeedsForce)
}

func TestANumberMustFitItsField(t *testing.T) {
	for _, tc := range []struct {
		path, value string
		fits        bool
	}{
		{"spec.priority", "2147483647", true},
		{"spec.priority", "2147483648", false},
		{"spec.priority", "-2147483649", false},
		{"spec.containers[0].livenessProbe.tcpSocket.port", "2147483648", false},
		{"spec.activeDeadlineSeconds", "2147483648", true},
		{"spec.activeDeadlineSeconds", "9223372036854775808", false},
	} {
		f, err := yamledit.Parse([]byte("apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n"))
		require.NoError(t, err)
		err = f.Documents()[0].Set(tc.path, yamledit.Input(tc.value))
		assert.Equal(t, tc.fits, err == nil, "%+v: %v", tc, err)
	}
}
