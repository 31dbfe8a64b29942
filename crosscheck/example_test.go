package crosscheck_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func text(name, content string) *source.Text {
	t, err := source.New(name, []byte(content))
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func Example() {
	config, err := kubeadmcfg.Load(text("kubeadm.yaml", `apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  certSANs: [api.example.com]
`))
	if err != nil {
		log.Fatal(err)
	}
	admin, err := kubeconfig.Load(text("admin.conf", `clusters:
- name: prod
  cluster: {server: "https://lb.example.com:6443"}
`))
	if err != nil {
		log.Fatal(err)
	}

	report := crosscheck.Check(crosscheck.Input{Facts: config.Facts(), Kubeconfig: admin})
	for _, finding := range report.Findings {
		fmt.Println(finding)
	}
	fmt.Println("not checked:", report.Skipped[0])
	// Output:
	// admin.conf:3:21: error: clusters[0].cluster.server: lb.example.com is not among the API server's SANs in kubeadm.yaml:4:3 (add it to apiServer.certSANs, or set tls-server-name to kubernetes)
	// not checked: the kubeconfig's server against the certificate: needs a certificate
}
