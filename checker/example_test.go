package checker_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/clustercfg/clustercfg/checker"
)

func ExampleCheck() {
	repository := fstest.MapFS{"prod/kubeadm.yaml": {Data: []byte(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.32.3
apiServer:
  extraArgs:
  - {name: cloud-provider, value: external}
`)}}

	// What would an upgrade break?
	result, err := checker.Check(context.Background(), repository, checker.Options{Settings: checker.Settings{Kubernetes: "1.33"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Println(f.File, f.Line, f.Severity, f.Rule)
	}
	fmt.Println("failed:", result.Failed())
	// Output:
	// prod/kubeadm.yaml 6 error components/removed-flag
	// failed: true
}

func ExampleFix() {
	rendered := []byte(`kind: ConfigMap
data:
  Corefile: |
    .:53 {
        cache 30s  # keep it short
        forward . 10.0.0.2
    }
`)
	_, changes, err := checker.Fix(context.Background(), nil, checker.Options{Inputs: []checker.Input{{Name: "chart", Data: rendered}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", changes[0].After)
	// Output:
	// kind: ConfigMap
	// data:
	//   Corefile: |
	//     .:53 {
	//         cache 30  # keep it short
	//         forward . 10.0.0.2
	//     }
}
