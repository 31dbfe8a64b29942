package kubeadm_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	facts "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// A node is a directory that kubeadm takes for the root of the file system.
type node struct {
	t    *testing.T
	root string
}

func newNode(t *testing.T) node { return node{t, t.TempDir()} }

// phase runs a phase of "kubeadm init".
func (n node) phase(k *kubeadmcfg.File, phase ...string) string {
	n.t.Helper()
	require.NoError(n.t, os.WriteFile(filepath.Join(n.root, "kubeadm.yaml"), k.Bytes(), 0o600))
	args := slices.Concat([]string{"init", "phase"}, phase, []string{"--rootfs", n.root, "--config", "/kubeadm.yaml"})
	return lab.Run(n.t, lab.Command(n.t, "kubeadm", args...))
}

func (n node) read(path string) []byte {
	n.t.Helper()
	data, err := os.ReadFile(filepath.Join(n.root, path))
	require.NoError(n.t, err)
	return data
}

func (n node) certificate(name string) *x509.Certificate {
	n.t.Helper()
	block, _ := pem.Decode(n.read("etc/kubernetes/pki/" + name + ".crt"))
	require.NotNil(n.t, block)
	cert, err := x509.ParseCertificate(block.Bytes)
	require.NoError(n.t, err)
	return cert
}

// flags returns the values of a flag in a component's static pod.
func (n node) flags(c kubeadmcfg.Component, name string) []string {
	n.t.Helper()
	var pod struct {
		Spec struct{ Containers []struct{ Command []string } }
	}
	require.NoError(n.t, yaml.Unmarshal(n.read("etc/kubernetes/manifests/"+string(c)+".yaml"), &pod))
	var values []string
	for _, arg := range pod.Spec.Containers[0].Command {
		if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

func sansOf(cert *x509.Certificate) []string {
	sans := slices.Clone(cert.DNSNames)
	for _, ip := range cert.IPAddresses {
		sans = append(sans, ip.String())
	}
	return sans
}

func values(settings []facts.Setting[string]) []string {
	var values []string
	for _, s := range settings {
		values = append(values, s.Value)
	}
	return values
}

func firstNode(version, name, address, clusterBody string) string {
	return stream(
		header(version, "InitConfiguration")+
			"nodeRegistration: {name: "+name+", criSocket: \"unix:///cri.sock\"}\nlocalAPIEndpoint: {advertiseAddress: \""+address+"\"}\n",
		clusterIn(version, "featureGates: {PublicKeysECDSA: true} # quick keys\n"+clusterBody))
}

func TestEffectiveSANsAreThoseIssued(t *testing.T) {
	for name, config := range map[string]string{
		"defaults":         firstNode("v1beta4", "cp1", "192.0.2.10", ""),
		"v1beta3":          firstNode("v1beta3", "CP1.Example.com", "192.0.2.10", "controlPlaneEndpoint: lb.example.com"),
		"dual-stack":       firstNode("v1beta4", "cp1", "192.0.2.10", `networking: {serviceSubnet: "10.20.30.40/20,fd00:96::/112", dnsDomain: k8s.internal}`),
		"IPv6":             firstNode("v1beta4", "cp1", "FD00:0::10", "controlPlaneEndpoint: \"[fd00::1]:443\"\nnetworking: {serviceSubnet: \"fd00:96::/112\"}"),
		"overlapping":      firstNode("v1beta4", "cp1", "192.0.2.10", "controlPlaneEndpoint: 192.0.2.10:6443\napiServer: {certSANs: [cp1, kubernetes, 10.96.0.1]}"),
		"spellings":        firstNode("v1beta4", "cp1", "192.0.2.10", `apiServer: {certSANs: [A.test, a.test, "*.b.test", 010.0.0.1, 999.1.1.1, "::ffff:192.0.2.1", "fd00::1", "FD00:0::1"]}`),
		"a duplicated key": firstNode("v1beta4", "cp1", "192.0.2.10", "apiServer: {certSANs: [lost.test]}\napiServer: {certSANs: [kept.test]}"),
		"a mistyped key":   firstNode("v1beta4", "cp1", "192.0.2.10", "apiServer: {certSans: [lost.test]}"),
	} {
		t.Run(name, func(t *testing.T) {
			k, n := parse(t, config), newNode(t)
			n.phase(k, "certs", "ca")
			n.phase(k, "certs", "apiserver")
			cert := n.certificate("apiserver")

			sans, complete, err := k.EffectiveSANs()
			require.NoError(t, err)
			assert.True(t, complete)
			assert.ElementsMatch(t, sansOf(cert), values(sans))
			missing, err := k.MissingSANs(cert)
			require.NoError(t, err)
			assert.Empty(t, missing)
		})
	}
}

func TestEditsReachTheCertificates(t *testing.T) {
	k, n := parse(t, firstNode("v1beta4", "cp1", "192.0.2.10", "controlPlaneEndpoint: old.test:6443")), newNode(t)
	n.phase(k, "certs", "ca")
	n.phase(k, "certs", "apiserver")

	require.NoError(t, k.SetControlPlaneEndpoint("LB-1.Example.com", kubeadmcfg.SetEndpointOptions{}))
	require.NoError(t, k.AddCertSANs("no", "*.apps.test", "fd00::"))
	require.NoError(t, k.AddEtcdServerSANs("Server.test"))
	require.NoError(t, k.AddEtcdPeerSANs("Peer.test"))
	added := []string{"lb-1.example.com", "no", "*.apps.test", "fd00::"}

	n.phase(k, "certs", "etcd-ca")
	n.phase(k, "certs", "etcd-server")
	n.phase(k, "certs", "etcd-peer")
	assert.Contains(t, sansOf(n.certificate("etcd/server")), "server.test")
	assert.Contains(t, sansOf(n.certificate("etcd/peer")), "peer.test")

	missing, err := k.MissingSANs(n.certificate("apiserver"))
	require.NoError(t, err)
	assert.Equal(t, added, values(missing))

	for _, file := range []string{"apiserver.crt", "apiserver.key"} {
		require.NoError(t, os.Remove(filepath.Join(n.root, "etc/kubernetes/pki", file)))
	}
	n.phase(k, "certs", "apiserver")
	assert.Subset(t, sansOf(n.certificate("apiserver")), append(added, "old.test"))
}

func TestEditsReachTheFlags(t *testing.T) {
	for _, version := range []string{"v1beta3", "v1beta4"} {
		t.Run(version, func(t *testing.T) {
			k, n := parse(t, firstNode(version, "cp1", "192.0.2.10", "")), newNode(t)
			// No component runs here, so the flags and gates need not exist.
			_, refusal := k.Edit(kubeadmcfg.EditOptions{Force: true}, func(k *kubeadmcfg.File) error {
				editEverything(t, k)
				return nil
			})
			require.NoError(t, refusal)
			if version != "v1beta3" {
				require.NoError(t, k.AppendArg(kubeadmcfg.APIServer, "service-account-issuer", "https://b.test"))
			}
			require.NoError(t, forKubeadm(check(string(k.Bytes()))))
			require.True(t, kubeadm(t, string(k.Bytes()), "config", "validate").OK())

			n.phase(k, "control-plane", "all")
			n.phase(k, "etcd", "local")
			for _, c := range []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.ControllerManager, kubeadmcfg.Scheduler, kubeadmcfg.Etcd} {
				for _, value := range awkward {
					assert.Equal(t, []string{value}, n.flags(c, "awkward-"+string(rune('a'+slices.Index(awkward, value)))), c)
				}
				assert.Empty(t, n.flags(c, "removed"), c)
			}
			issuers, err := k.Arg(kubeadmcfg.APIServer, "service-account-issuer")
			require.NoError(t, err)
			assert.Equal(t, values(issuers), n.flags(kubeadmcfg.APIServer, "service-account-issuer"))
			assert.Equal(t, []string{"Old=true,A=true,B=false"}, n.flags(kubeadmcfg.APIServer, "feature-gates"))
			assert.Equal(t, []string{"A=true,B=false"}, n.flags(kubeadmcfg.ControllerManager, "feature-gates"))
			assert.Equal(t, []string{"A=true,B=false"}, n.flags(kubeadmcfg.Scheduler, "feature-gates"))
			assert.Equal(t, []string{"192.0.2.20"}, n.flags(kubeadmcfg.APIServer, "advertise-address"))
			assert.Equal(t, []string{"10.200.0.0/16,fd00:96::/112"}, n.flags(kubeadmcfg.APIServer, "service-cluster-ip-range"))
			assert.Equal(t, []string{"10.244.0.0/16,fd00:244::/56"}, n.flags(kubeadmcfg.ControllerManager, "cluster-cidr"))
			assert.Contains(t, string(n.read("etc/kubernetes/manifests/kube-apiserver.yaml")), "kube-apiserver:v1.34.1")

			assertKubelet(t, k, n)
			assert.Regexp(t, `featureGates:\s+A: true\s+B: false`, n.phase(k, "addon", "kube-proxy", "--print-manifest"))
		})
	}
}

// awkward holds values that YAML would read as something else without quotes.
var awkward = []string{"2", "true", "on", "0123", "1e3", "*", "::", "a: b #c", ""}

func editEverything(t *testing.T, k *kubeadmcfg.File) {
	for _, c := range []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.ControllerManager, kubeadmcfg.Scheduler, kubeadmcfg.Etcd} {
		require.NoError(t, k.SetArg(c, "removed", "1"))
		for i, value := range awkward {
			require.NoError(t, k.SetArg(c, "awkward-"+string(rune('a'+i)), "before"))
			require.NoError(t, k.SetArg(c, "awkward-"+string(rune('a'+i)), value))
		}
		require.NoError(t, k.RemoveArg(c, "removed"))
	}
	require.NoError(t, k.SetArg(kubeadmcfg.APIServer, "service-account-issuer", "https://a.test"))
	require.NoError(t, k.SetArg(kubeadmcfg.APIServer, "feature-gates", "Old=true,A=false"))
	require.NoError(t, k.SetArg(kubeadmcfg.Kubelet, "feature-gates", "A=false"))
	require.NoError(t, k.SetArg(kubeadmcfg.Kubelet, "v", "2"))
	require.NoError(t, k.AddDocuments(kubeadmcfg.KubeletConfiguration, kubeadmcfg.KubeProxyConfiguration))
	require.NoError(t, k.SetFeatureGates(map[string]bool{"A": true, "B": false}, kubeadmcfg.SetFeatureGatesOptions{}))
	require.NoError(t, k.SetKubeadmFeatureGates(map[string]bool{"ControlPlaneKubeletLocalMode": false}))
	require.NoError(t, k.SetKubernetesVersion("1.34.1"))
	require.NoError(t, k.SetAdvertiseAddress(netip.MustParseAddr("192.0.2.20")))
	require.NoError(t, k.SetCRISocket(kubeadmcfg.CRIOSocket))
	require.NoError(t, k.SetNetworking(kubeadmcfg.Networking{
		PodSubnets:     []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16"), netip.MustParsePrefix("fd00:244::/56")},
		ServiceSubnets: []netip.Prefix{netip.MustParsePrefix("10.200.0.0/16"), netip.MustParsePrefix("fd00:96::/112")},
		DNSDomain:      "k8s.internal",
	}))
}

// assertKubelet has kubeadm write the kubelet's files. The node's root holds no
// init system, so nothing is started.
func assertKubelet(t *testing.T, k *kubeadmcfg.File, n node) {
	n.phase(k, "kubelet-start")
	flags := string(n.read("var/lib/kubelet/kubeadm-flags.env"))
	assert.Regexp(t, `--feature-gates=A=true[ "]`, flags)
	assert.Contains(t, flags, "--v=2")

	var config struct {
		FeatureGates                            map[string]bool
		ClusterDNS                              []netip.Addr
		ClusterDomain, ContainerRuntimeEndpoint string
	}
	require.NoError(t, yaml.Unmarshal(n.read("var/lib/kubelet/config.yaml"), &config))
	assert.Equal(t, map[string]bool{"A": true, "B": false}, config.FeatureGates)
	assert.Equal(t, kubeadmcfg.CRIOSocket, config.ContainerRuntimeEndpoint)
	dns, err := k.ClusterDNS()
	require.NoError(t, err)
	assert.Equal(t, config.ClusterDNS, dns.Value)
	domain, err := k.ClusterDomain()
	require.NoError(t, err)
	assert.Equal(t, config.ClusterDomain, domain.Value)
}
