package kubeadmlife_test

import (
	"encoding/json"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// refusals returns what the programs of a release say against a configuration:
// kubeadm, and then each control-plane component about the flags in its manifest.
// With --version, a component reads its flags and gates and starts nothing.
func refusals(t *testing.T, release string, k *kubeadmcfg.File) []string {
	t.Helper()
	if result := kubeadm(t, release, k, "config", "validate"); !result.OK() {
		return []string{result.Stderr}
	}
	if !slices.Contains(k.Kinds(), kubeadmcfg.ClusterConfiguration) {
		return nil
	}
	// kubeadm writes no manifests without an address, and the lab has no route to take one from.
	k = parse(t, string(k.Bytes()))
	if address, _ := k.AdvertiseAddress(); address.Default {
		require.NoError(t, errors.Join(k.AddDocuments(kubeadmcfg.InitConfiguration), k.SetAdvertiseAddress(netip.MustParseAddr("10.0.0.2"))))
	}
	var said []string
	for c, pod := range controlPlane(t, release, k) {
		if result := lab.Try(t, lab.Command(t, string(c)+"-"+release, append(pod.Command[1:], "--version")...)); !result.OK() {
			said = append(said, result.Stderr)
		}
	}
	etcd := "etcd-3.5"
	if release >= "1.34" {
		etcd = "etcd-3.6"
	}
	if result := lab.Try(t, lab.Command(t, etcd, append(etcdFlags(t, k), "--version")...)); !result.OK() {
		said = append(said, result.Stderr)
	}
	return said
}

// etcdFlags returns the extra arguments of the local etcd, in either of their forms.
func etcdFlags(t *testing.T, k *kubeadmcfg.File) (flags []string) {
	var config struct {
		Etcd struct {
			Local struct{ ExtraArgs json.RawMessage }
		}
	}
	require.NoError(t, k.Decode(kubeadmcfg.ClusterConfiguration, &config))
	var mapping map[string]string
	var list []struct{ Name, Value string }
	if args := config.Etcd.Local.ExtraArgs; args != nil && json.Unmarshal(args, &mapping) != nil {
		require.NoError(t, json.Unmarshal(args, &list))
	}
	for name, value := range mapping {
		flags = append(flags, "--"+name+"="+value)
	}
	for _, arg := range list {
		flags = append(flags, "--"+arg.Name+"="+arg.Value)
	}
	return flags
}

// aged is a configuration for 1.28, each of whose settings a later release drops.
const aged = `apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
nodeRegistration:
  criSocket: unix:///none.sock
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.28.0
featureGates:
  EtcdLearnerMode: true
  UpgradeAddonsBeforeControlPlane: false
apiServer:
  timeoutForControlPlane: 9m
  extraArgs:
    feature-gates: CSINodeExpandSecret=true,ExpandedDNSConfig=true,DownwardAPIHugePages=true,KMSv2=true
controllerManager:
  extraArgs:
    feature-gates: JobReadyPods=true,ServiceNodePortStaticSubrange=true
scheduler:
  extraArgs:
    feature-gates: PodSchedulingReadiness=true
`

func TestUpgradeOneReleaseAtATime(t *testing.T) {
	k := parse(t, aged)
	for _, release := range lab.Releases() {
		_, err := k.Upgrade(release)
		require.NoError(t, err)
		assert.Empty(t, refusals(t, release, k), "%s\n%s", release, k.Bytes())

		// Setting the version alone would not have done.
		naive := parse(t, strings.Replace(aged, "v1.28.0", "v"+release+".0", 1))
		assert.NotEmpty(t, refusals(t, release, naive), release)
	}
}

// Each public file goes to each release from its own. The real programs must accept
// what Upgrade writes, and refuse what it refuses.
func TestUpgradeRealConfigs(t *testing.T) {
	type step struct {
		realConfig
		release string
	}
	var done, refused []step
	duplicates := 0
	for _, c := range realConfigs(t) {
		for _, release := range lab.Releases() {
			switch _, err := parse(t, c.text).Upgrade(release); {
			case err == nil:
				done = append(done, step{c, release})
			case errors.Is(err, errtypes.DuplicateKey):
				duplicates++ // No edit touches such a document, though kubeadm may take it.
			case !slices.Contains([]string{"kubernetesVersion", "apiVersion"}, errtypes.FindingsOf(err)[0].Field): // These would be downgrades.
				refused = append(refused, step{c, release})
			}
		}
	}
	for _, s := range lab.Sample(done, 30) {
		t.Run(s.name+" to "+s.release, func(t *testing.T) {
			k := parse(t, s.text)
			_, err := k.Upgrade(s.release)
			require.NoError(t, err)
			assert.Empty(t, refusals(t, s.release, k))
		})
	}
	for _, s := range lab.Sample(refused, 5) {
		t.Run(s.name+" not to "+s.release, func(t *testing.T) {
			assert.NotEmpty(t, refusals(t, s.release, parse(t, versionLine.ReplaceAllString(s.text, "${1}v"+s.release+".0"))))
		})
	}
	t.Logf("%d upgrades are made, %d refused for what the file holds, and %d for a duplicate key", len(done), len(refused), duplicates)
}
