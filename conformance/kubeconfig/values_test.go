package kubeconfig_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/source"
)

func TestPublicValuesCompareWithGoCmp(t *testing.T) {
	values := func(name string, ca *pki.CA) []any {
		ca, err := pki.ParseCA(ca.CertificatePEM(), ca.KeyPEM())
		require.NoError(t, err)
		text, err := source.New("", ca.CertificatePEM())
		require.NoError(t, err)
		bundle, err := pki.Load(text)
		require.NoError(t, err)
		f, err := kubeconfig.New(kubeconfig.ClusterEntry{Name: name, Server: "https://a.test"}, kubeconfig.UserEntry{Token: name})
		require.NoError(t, err)
		return []any{
			ca, &ca.Pair, bundle, pki.Request{KeyOf: &ca.Pair}, f, &f.Config, kubeconfig.NewList(f), f.Clusters(), f.Users(), f.Contexts(),
			f.Summaries(kubeconfig.SummaryOptions{}), kubeconfig.Cluster(name), kubeconfig.OfUser(name),
		}
	}
	ca, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256})
	require.NoError(t, err)
	otherCA, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256})
	require.NoError(t, err)
	same, other := values("a", ca), values("b", otherCA)
	for i, v := range values("a", ca) {
		assert.Empty(t, cmp.Diff(v, same[i]))
		assert.NotEmpty(t, cmp.Diff(v, other[i]), "%T", v)
	}
}
