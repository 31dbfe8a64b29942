package kubeadmcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

// faulty has errors of its own, which block no edit.
const faulty = `apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
certificatesDir: pki
scheduler:
  extraArgs: [{name: none-such, value: "1"}, {name: v, value: "2"}]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
podsPerCore: -1
imageGCHighThresholdPercent: 85
`

func TestABareSetOrPatchRefusesWhatIsWrongByItself(t *testing.T) {
	const config, node, kubelet = kubeadmcfg.ClusterConfiguration, kubeadmcfg.InitConfiguration, kubeadmcfg.KubeletConfiguration
	for _, tt := range []struct {
		kind        kubeadmcfg.Kind
		path, value string
		refused     errtypes.Rule
	}{
		{config, "apiServer.extraArgs", "[{name: cloud-provider, value: external}]", "components/removed-flag"},
		{config, "apiServer.extraArgs", "[{name: audit-log-maxage, value: 30d}]", "components/flag-value"},
		{config, "apiServer.extraArgs", "[{name: feature-gates, value: DryRun=true}]", "components/removed-gate"},
		{config, "apiServer.extraArgs", "[{name: enable-admission-plugins, value: Priority}]", "components/replaces-default"},
		{config, "etcd.local.extraArgs", "[{name: none-such, value: '1'}]", "components/unknown-flag"},
		{config, "featureGates", "{ImageVolume: true}", "kubeadm/unknown-gate"},
		{node, "nodeRegistration.kubeletExtraArgs", "[{name: network-plugin, value: cni}]", "components/removed-flag"},
		{node, "skipPhases", "[kube-proxy]", "kubeadm/unknown-phase"},
		{kubelet, "maxPods", "-1", "components/field-value"},
		{kubelet, "podsPerCore", "-2", "components/field-value"},
		{kubelet, "featureGates", "{NoneSuch: true}", "components/unknown-gate"},

		// A later edit may make these agree with the rest.
		{config, "apiServer.extraArgs", "[{name: oidc-client-id, value: a}]", ""},
		{config, "apiServer.extraArgs", "[{name: audit-policy-file, value: /etc/policy.yaml}]", ""},
		{config, "kubernetesVersion", "v1.33.4", ""},
		{kubelet, "imageGCLowThresholdPercent", "90", ""},
	} {
		patch := tt.value
		keys := strings.Split(tt.path, ".")
		for i := len(keys) - 1; i >= 0; i-- {
			patch = fmt.Sprintf("{%s: %s}", keys[i], patch)
		}
		for name, edit := range map[string]func(*kubeadmcfg.File) error{
			"Set": func(f *kubeadmcfg.File) error { return f.Set(tt.kind, tt.path, tt.value) },
			"Patch": func(f *kubeadmcfg.File) error {
				_, err := f.Patch([]byte(patch), kubeadmcfg.PatchOptions{Kind: tt.kind})
				return err
			},
		} {
			t.Run(name+" "+patch, func(t *testing.T) {
				text, err := source.New("kubeadm.yaml", []byte(faulty))
				require.NoError(t, err)
				f, err := kubeadmcfg.Load(text)
				require.NoError(t, err)
				if err = edit(f); tt.refused == "" {
					require.NoError(t, err)
					return
				}
				require.Len(t, errtypes.FindingsOf(err), 1, "%v", err)
				assert.Equal(t, tt.refused, errtypes.FindingsOf(err)[0].Rule)
				assert.False(t, f.Changed())
				_, err = f.Edit(kubeadmcfg.EditOptions{Force: true}, edit)
				require.NoError(t, err)
				assert.True(t, f.Changed())
			})
		}
	}
}

func TestSetRefusesOneWrongValueInPlaceOfAnother(t *testing.T) {
	f, err := kubeadmcfg.Parse([]byte(faulty))
	require.NoError(t, err)
	require.ErrorIs(t, f.Set(kubeadmcfg.ClusterConfiguration, "certificatesDir", "other"), errtypes.InvalidValue)
	require.ErrorIs(t, f.Set(kubeadmcfg.ClusterConfiguration, "scheduler.extraArgs[name=v].value", "high"), errtypes.WrongType)
	assert.False(t, f.Changed())
}

func TestADocumentOfAKindYetToBeFilledInIsNotChecked(t *testing.T) {
	f, err := kubeadmcfg.Parse([]byte("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ${KIND}\n---\n" +
		"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 'fd00::5'}\n"))
	require.NoError(t, err)
	report := f.Check(kubeadmcfg.CheckOptions{})
	assert.Empty(t, report.Findings)
	assert.NotEmpty(t, report.Skipped)
}
