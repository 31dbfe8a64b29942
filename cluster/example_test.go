package cluster_test

import (
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/cluster"
)

// A program can state facts of its own, such as those in its custom resource.
func ExampleFacts_Check() {
	facts := cluster.Facts{
		CNI:      cluster.Flannel,
		Pods:     cluster.Setting[[]netip.Prefix]{Field: "spec.pods", Value: []netip.Prefix{netip.MustParsePrefix("10.100.0.0/16")}},
		Services: cluster.Setting[[]netip.Prefix]{Field: "spec.services", Value: []netip.Prefix{netip.MustParsePrefix("10.96.0.0/12")}},
	}
	for _, f := range facts.Check().Findings {
		fmt.Println(f.Severity, f.Field+":", f.Message)
	}
	// Output: error spec.pods: pod subnet 10.100.0.0/16 overlaps service subnet 10.96.0.0/12
}
