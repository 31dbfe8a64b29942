package clustercfg_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// An edit is refused where the real consumer would misread the file. Here sed
// has left a second apiServer key, and kubeadm would silently drop the first.
func Example() {
	k, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  certSANs: [old.example.com]
apiServer:
  extraArgs: []
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(k.AddCertSANs("api.example.com") != nil, k.Changed())

	if err := k.FoldDuplicates(); err != nil {
		log.Fatal(err)
	}
	if err := k.AddCertSANs("api.example.com"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// true false
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// apiServer:
	//   certSANs: [old.example.com, api.example.com]
	//   extraArgs: []
}
