package kubeadmcfg_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func ExampleNew() {
	k, err := kubeadmcfg.New("v1.34.3")
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		k.SetCRISocket(kubeadmcfg.ContainerdSocket),
		k.SetArg(kubeadmcfg.APIServer, "audit-log-path", "/var/log/audit/api.log"),
		k.SetVolume(kubeadmcfg.APIServer, kubeadmcfg.Volume{Name: "audit", HostPath: "/var/log/audit"}),
		k.Set(kubeadmcfg.ClusterConfiguration, "clusterName", "staging"),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: InitConfiguration
	// nodeRegistration:
	//   criSocket: unix:///var/run/containerd/containerd.sock
	// ---
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// kubernetesVersion: v1.34.3
	// apiServer:
	//   extraArgs:
	//   - name: audit-log-path
	//     value: /var/log/audit/api.log
	//   extraVolumes:
	//   - name: audit
	//     hostPath: /var/log/audit
	//     mountPath: /var/log/audit
	// clusterName: staging
}

func ExampleNewJoin() {
	ca, err := os.Open("testdata/ca.crt")
	if err != nil {
		log.Fatal(err)
	}
	hashes, err := kubeadmcfg.CACertHashes(ca)
	if err := errors.Join(err, ca.Close()); err != nil {
		log.Fatal(err)
	}
	k, err := kubeadmcfg.NewJoin("v1.34.3", kubeadmcfg.Join{Endpoint: "lb.example.com", Token: "abcdef.0123456789abcdef", CACertHashes: hashes})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: JoinConfiguration
	// discovery:
	//   bootstrapToken:
	//     apiServerEndpoint: lb.example.com:6443
	//     token: abcdef.0123456789abcdef
	//     caCertHashes:
	//     - sha256:9dfbd7f38a736c8e6d5640cb29a569cb0e0ff09719d8e7d488af4bfd0010ec34
}

func ExampleFile_Upgrade() {
	k, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.30.3
apiServer:
  extraArgs:
    profiling: "false" # asked for by the audit
    feature-gates: CSINodeExpandSecret=true
`))
	if err != nil {
		log.Fatal(err)
	}
	changes, err := k.Upgrade("v1.31.4")
	if err != nil {
		log.Fatal(err) // It lists what would change the cluster's behaviour.
	}
	for _, change := range changes {
		fmt.Printf("line %d: %s\n", change.Line, change.Hint)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// line 7: done: remove CSINodeExpandSecret
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// kubernetesVersion: v1.31.4
	// apiServer:
	//   extraArgs:
	//   - name: profiling
	//     value: "false" # asked for by the audit
}
