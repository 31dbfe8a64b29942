package kubeadmlife_test

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// newCluster returns a cluster's configuration with a new token and certificate key.
func newCluster(t *testing.T, release, endpoint string) *kubeadmcfg.File {
	t.Helper()
	k, err := kubeadmcfg.New(release)
	require.NoError(t, err)
	token, tokenErr := kubeadmcfg.NewToken()
	key, keyErr := kubeadmcfg.NewCertificateKey()
	require.NoError(t, errors.Join(tokenErr, keyErr,
		k.AddBootstrapToken(token),
		k.SetCertificateKey(key),
		k.SetAdvertiseAddress(netip.MustParseAddr("10.0.0.2")),
		k.SetCRISocket(t.TempDir()+"/none.sock"),
		k.SetControlPlaneEndpoint(endpoint, kubeadmcfg.SetEndpointOptions{}),
	))
	return k
}

func TestNewAndJoinAreValid(t *testing.T) {
	for _, release := range lab.Releases() {
		t.Run(release, func(t *testing.T) {
			bare, err := kubeadmcfg.New(release)
			require.NoError(t, err)
			requireValid(t, release, bare)

			k := newCluster(t, release, "lb.example.com")
			require.NoError(t, errors.Join(
				k.SetVolume(kubeadmcfg.APIServer, kubeadmcfg.Volume{Name: "a", HostPath: "/a"}),
				k.SetVolume(kubeadmcfg.APIServer, kubeadmcfg.Volume{Name: "b", HostPath: "/b", MountPath: "/c", ReadOnly: true, PathType: "File"}),
				k.SetExternalEtcd(kubeadmcfg.ExternalEtcd{
					Endpoints: []string{"https://a:2379", "https://[fd00::1]:2379"}, CAFile: "/e/ca", CertFile: "/e/crt", KeyFile: "/e/key",
				}),
				k.SetNodeLabels(map[string]string{"example.com/gpu": "true"}),
				k.AddTaints(kubeadmcfg.Taint{Key: "gpu", Effect: "NoSchedule"}),
				k.Set(kubeadmcfg.ClusterConfiguration, "clusterName", "007"),
				k.AddDocuments(kubeadmcfg.KubeletConfiguration),
				k.Set(kubeadmcfg.KubeletConfiguration, "maxPods", "250"),
			))
			requireValid(t, release, k)
			server := controlPlane(t, release, k)[kubeadmcfg.APIServer]
			assert.Subset(t, server.VolumeMounts, []mount{{"a", "/a", false}, {"b", "/c", true}})
			assert.Subset(t, server.Command, []string{"--etcd-servers=https://a:2379,https://[fd00::1]:2379", "--etcd-keyfile=/e/key"})

			hashes := []string{"sha256:" + strings.Repeat("0", 64)}
			for _, j := range []kubeadmcfg.Join{
				{CACertHashes: hashes},
				{CACertHashes: hashes, ControlPlane: true, AdvertiseAddress: netip.MustParseAddr("10.0.0.3"), BindPort: 8443},
			} {
				derived, err := k.JoinConfig(j)
				require.NoError(t, err)
				requireValid(t, release, derived)
				j.Endpoint, j.Token = "[fd00::1]:443", "012345.0123456789012345"
				plain, err := kubeadmcfg.NewJoin(release, j)
				require.NoError(t, err)
				requireValid(t, release, plain)
			}
		})
	}
}

// SetVolume refuses the mount paths of kubeadm's own volumes, and AddTaints keeps
// kubeadm's own taint. Both must know what kubeadm does.
func TestKubeadmsOwnVolumesAndTaint(t *testing.T) {
	for _, release := range lab.Sample(lab.Releases(), 2) {
		k := newCluster(t, release, "lb.example.com")
		for c, pod := range controlPlane(t, release, k) {
			for _, m := range pod.VolumeMounts {
				if m.Name == strings.ReplaceAll(m.MountPath[1:], "/", "-") {
					continue // kubeadm mounts this folder of CAs only where the node has it.
				}
				assert.ErrorContains(t, k.SetVolume(c, kubeadmcfg.Volume{Name: "other", HostPath: m.MountPath}), m.Name)
			}
		}
		defaulted := migratedByKubeadm(t, release, string(k.Bytes()))
		own, err := parse(t, defaulted).Get(kubeadmcfg.InitConfiguration, "nodeRegistration.taints[0].key")
		require.NoError(t, err)
		require.NoError(t, k.AddTaints(kubeadmcfg.Taint{Key: "gpu", Effect: "NoSchedule"}))
		assert.Contains(t, string(k.Bytes()), "key: "+own.Value+"\n")
	}
}
