package k3scfg_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/k3scfg"
)

func Example() {
	f, err := k3scfg.Parse([]byte("tls-san:\n  - k3s.example.com # the load balancer\n"))
	if err != nil {
		log.Fatal(err)
	}
	if err := f.AddSANs("203.0.113.7"); err != nil {
		log.Fatal(err)
	}
	if err := f.SetArg(k3scfg.Kubelet, "max-pods", "200"); err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(f.Bytes()))
	// Output:
	// tls-san:
	//   - k3s.example.com # the load balancer
	//   - 203.0.113.7
	// kubelet-arg:
	//   - max-pods=200
}

func ExampleFile_Check() {
	f, err := k3scfg.Parse([]byte("server: https://10.40.0.5:6443\nnode-lable: [zone=a]\n"))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range f.Check(k3scfg.CheckOptions{Distro: k3scfg.RKE2}).Findings {
		fmt.Println(finding.Line, finding.Severity, finding.Rule, finding.Hint)
	}
	// Output:
	// 1 error k3s/join-port write 9345, and forward it on any load balancer
	// 2 warning k3s/unknown-key did you mean node-label?
}
