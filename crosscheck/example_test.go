package crosscheck_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func Example() {
	kubeadm, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  certSANs: [api.example.com]
`))
	if err != nil {
		log.Fatal(err)
	}
	admin, err := kubeconfig.ParseFile("admin.conf", []byte(`clusters:
- name: prod
  cluster: {server: "https://lb.example.com:6443"}
`))
	if err != nil {
		log.Fatal(err)
	}

	report := crosscheck.Check(crosscheck.Input{
		Kubeadm:    kubeadm,
		Kubeconfig: admin,
		Names:      crosscheck.FileNames{Kubeadm: "kubeadm.yaml"},
	})
	for _, finding := range report.Findings {
		fmt.Println(finding)
	}
	fmt.Println("not checked:", report.Skipped[0])
	// Output:
	// admin.conf:3:21: error: clusters[0].cluster.server: lb.example.com is not among the API server's SANs in kubeadm.yaml:4:14 (add it to apiServer.certSANs, or set tls-server-name to kubernetes)
	// not checked: the kubeconfig's server against the certificate: needs a certificate
}
