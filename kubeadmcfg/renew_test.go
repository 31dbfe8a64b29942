package kubeadmcfg_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/pki"
)

func TestRenewCertificate(t *testing.T) {
	fixture, root := clustercfgtest.NewCluster(t), t.TempDir()
	require.NoError(t, os.CopyFS(root, fixture.FS()))
	dir, k := filepath.Join(root, "pki"), parse(t, string(fixture.Kubeadm))
	saved := func() *pki.Pair {
		pair, err := pki.ReadPair(filepath.Join(dir, "apiserver.crt"), filepath.Join(dir, "apiserver.key"))
		require.NoError(t, err)
		return pair
	}
	renew := func(k *kubeadmcfg.File, opts kubeadmcfg.RenewOptions) kubeadmcfg.Renewal {
		renewal, err := k.RenewCertificate(context.Background(), dir, opts)
		require.NoError(t, err)
		return renewal
	}
	assert.False(t, renew(k, kubeadmcfg.RenewOptions{}).Changed)

	require.NoError(t, k.AddCertSANs("new.test", "fd00::1"))
	require.NoError(t, k.Set(kubeadmcfg.ClusterConfiguration, "certificateValidityPeriod", 2400*time.Hour))
	assert.True(t, renew(k, kubeadmcfg.RenewOptions{DryRun: true}).Changed)
	assert.Equal(t, fixture.APIServer.CertificatePEM(), saved().CertificatePEM())

	renewal := renew(k, kubeadmcfg.RenewOptions{})
	assert.Equal(t, []string{"new.test", "fd00::1"}, renewal.Added)
	assert.WithinDuration(t, time.Now().Add(2400*time.Hour), renewal.NotAfter, time.Hour)
	require.NoError(t, saved().Certificate().VerifyHostname("new.test"))
	require.NoError(t, saved().Certificate().CheckSignatureFrom(fixture.CA.Certificate()))
	assert.Equal(t, fixture.APIServer.KeyPEM(), saved().KeyPEM(), "with one file to save, the pair always matches")
	assert.False(t, renew(k, kubeadmcfg.RenewOptions{}).Changed)
	assert.True(t, renew(k, kubeadmcfg.RenewOptions{Force: true, DryRun: true}).Changed)
	assert.True(t, renew(k, kubeadmcfg.RenewOptions{Now: renewal.NotAfter.Add(time.Hour), DryRun: true}).Changed, "it has expired")

	// The cluster's ConfigMap does not name the node.
	shared := parse(t, pinned+"apiServer: {certSANs: [other.test]}\n")
	assert.Subset(t, renew(shared, kubeadmcfg.RenewOptions{}).Kept, []string{"cp1", "10.0.0.10", "new.test"})
	require.NoError(t, saved().Certificate().VerifyHostname("10.0.0.10"))
	assert.Equal(t, []string{"other.test"}, renew(k, kubeadmcfg.RenewOptions{DropOtherSANs: true}).Dropped)

	before := saved().CertificatePEM()
	renewing := func(opts kubeadmcfg.RenewOptions) edit {
		return func(k *kubeadmcfg.File) error {
			_, err := k.RenewCertificate(context.Background(), dir, opts)
			return err
		}
	}
	testRefusals(t, []refusal{
		{"the node's own names would go", pinned, renewing(kubeadmcfg.RenewOptions{DropOtherSANs: true}), errtypes.Required, "nodeRegistration.name"},
		{"a mistyped key", pinned + "apiServer: {certSans: [a]}\n", renewing(kubeadmcfg.RenewOptions{}), errtypes.UnknownField, "certSANs?"},
		{"a placeholder", pinned + "apiServer: {certSANs: [$NAME]}\n", renewing(kubeadmcfg.RenewOptions{}), errtypes.InvalidHost, "certSANs[0]"},
	})
	require.NoError(t, os.Remove(filepath.Join(dir, "ca.key")))
	require.ErrorContains(t, renewing(kubeadmcfg.RenewOptions{Force: true})(k), "ca.key")
	assert.Equal(t, before, saved().CertificatePEM())
}
