package clusterapi_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
)

func ExampleFile_Upgrade() {
	f, err := clusterapi.Parse([]byte(`apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
spec:
  version: v1.32.3
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: [api.example.com] # the load balancer
        extraArgs:
        - {name: cloud-provider, value: external}
`))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := f.Upgrade("v1.33.4"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", f.Bytes())
	// Output:
	// apiVersion: controlplane.cluster.x-k8s.io/v1beta2
	// kind: KubeadmControlPlane
	// spec:
	//   version: v1.33.4
	//   kubeadmConfigSpec:
	//     clusterConfiguration:
	//       apiServer:
	//         certSANs: [api.example.com] # the load balancer
}
