package clustercfgtest

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clustercfg/clustercfg/pki"
)

// A Cluster is the files of a small kubeadm cluster, in which no check finds anything.
// A test changes one of them, and asserts on the outcome.
type Cluster struct {
	// Server is the URL of the API server.
	Server string
	// CA has issued APIServer and Admin.
	CA               *pki.CA
	APIServer, Admin *pki.Pair

	// Kubeadm has an InitConfiguration, a ClusterConfiguration and a KubeletConfiguration.
	Kubeadm []byte
	// Kubeconfig has the cluster "lab", the user "admin" and the context "admin@lab".
	Kubeconfig []byte
	// Corefile is that of the cluster's DNS. CoreDNS is the manifest of the ConfigMap
	// kube-system/coredns, which holds it under the key "Corefile".
	Corefile, CoreDNS []byte
}

// NewCluster returns a cluster whose certificates and keys are new.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	ca, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256})
	if err != nil {
		t.Fatal(err)
	}
	issue := func(request pki.Request) *pki.Pair {
		pair, err := ca.Issue(request)
		if err != nil {
			t.Fatal(err)
		}
		return pair
	}
	c := &Cluster{
		Server: "https://api.lab.test:6443", CA: ca,
		APIServer: issue(pki.Serving("kube-apiserver", "api.lab.test", "cp1", "10.0.0.10", "10.96.0.1",
			"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local")),
		Admin:    issue(pki.Client("kubernetes-admin", "kubeadm:cluster-admins")),
		Kubeadm:  []byte(kubeadmText),
		Corefile: []byte(corefileText),
		CoreDNS:  []byte(configMapText + "    " + strings.ReplaceAll(strings.TrimSuffix(corefileText, "\n"), "\n", "\n    ") + "\n"),
	}
	encode := base64.StdEncoding.EncodeToString
	c.Kubeconfig = fmt.Appendf(nil, kubeconfigText, encode(ca.CertificatePEM()), c.Server, encode(c.Admin.CertificatePEM()), encode(c.Admin.KeyPEM()))
	return c
}

// FS returns the cluster as kubeadm.yaml, admin.conf, coredns.yaml, and in the folder
// pki, ca.crt, ca.key, apiserver.crt and apiserver.key.
func (c *Cluster) FS() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range map[string][]byte{
		"kubeadm.yaml": c.Kubeadm, "admin.conf": c.Kubeconfig, "coredns.yaml": c.CoreDNS,
		"pki/ca.crt": c.CA.CertificatePEM(), "pki/ca.key": c.CA.KeyPEM(),
		"pki/apiserver.crt": c.APIServer.CertificatePEM(), "pki/apiserver.key": c.APIServer.KeyPEM(),
	} {
		fsys[name] = &fstest.MapFile{Data: data, Mode: 0o600}
	}
	return fsys
}

// Dir writes the files of [Cluster.FS] to a new temporary folder, and returns its path.
func (c *Cluster) Dir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "pki"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, file := range c.FS() {
		if err := os.WriteFile(filepath.Join(dir, name), file.Data, file.Mode); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Format prints the server under every verb, and none of the keys.
func (c Cluster) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "clustercfgtest.Cluster(%s)", c.Server) }

const kubeadmText = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: 10.0.0.10
nodeRegistration:
  name: cp1
  criSocket: unix:///var/run/containerd/containerd.sock
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: lab
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.lab.test:6443 # the load balancer
networking:
  podSubnet: 10.244.0.0/16
  serviceSubnet: 10.96.0.0/12
apiServer:
  extraArgs:
  - name: profiling
    value: "false"
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
`

const kubeconfigText = `apiVersion: v1
kind: Config
current-context: admin@lab
clusters:
- name: lab
  cluster:
    certificate-authority-data: %s
    server: %s
contexts:
- name: admin@lab
  context:
    cluster: lab
    user: admin
users:
- name: admin
  user:
    client-certificate-data: %s
    client-key-data: %s
`

const corefileText = `.:53 {
    errors
    health
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
    }
    forward . /etc/resolv.conf
    cache 30
    loop
    reload
    loadbalance
}
`

const configMapText = `apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
  namespace: kube-system
data:
  Corefile: |
`
