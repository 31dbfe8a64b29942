package checker_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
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

func ExampleRule() {
	needsEndpoint := checker.Rule{
		RuleInfo: errtypes.RuleInfo{Rule: "acme/needs-endpoint", Summary: "A cluster has no controlPlaneEndpoint.", Whole: true},
		Format:   checker.Kubeadm,
		Check: func(text *source.Text) (report errtypes.Report) {
			f, _ := kubeadmcfg.Load(text) // A rule is given only documents that load.
			if endpoint := f.Facts().Endpoint; endpoint.Known() && endpoint.Value == "" {
				report.Findings = errtypes.Findings{{Position: endpoint.Position, Message: "every cluster needs a load balancer"}}
			}
			return report
		},
	}
	repository := fstest.MapFS{"kubeadm.yaml": {Data: []byte("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n")}}

	result, err := checker.Check(context.Background(), repository, checker.Options{Rules: []checker.Rule{needsEndpoint}})
	if err != nil {
		log.Fatal(err)
	}
	if err := result.WriteText(os.Stdout, checker.TextOptions{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// kubeadm.yaml:1:1: error: every cluster needs a load balancer [acme/needs-endpoint]
}
