package kind_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/kubeadmcfg/kind"
)

func ExampleFile_Check() {
	f, err := kind.Parse([]byte(`kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- image: kindest/node:v1.36.1
kubeadmConfigPatches:
- |
  apiVersion: kubeadm.k8s.io/v1beta3
  kind: ClusterConfiguration
  apiServer: {certSANs: [api.example.com]}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range f.Check(kind.CheckOptions{}).Findings {
		fmt.Println(finding.Line, finding.Message)
	}
	// Output:
	// 7 kind ignores this patch: it writes kubeadm.k8s.io/v1beta4 for Kubernetes 1.36
}
