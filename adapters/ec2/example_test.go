package ec2_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"

	"github.com/clustercfg/clustercfg/adapters/ec2"
	"github.com/clustercfg/clustercfg/sgrules"
)

func ExampleSync() {
	var client ec2.Client = &fake{} // In a program, the SDK's ec2.NewFromConfig(cfg).

	cluster := sgrules.Cluster{Distro: sgrules.K3s, Admins: []netip.Prefix{netip.MustParsePrefix("198.51.100.0/24")}}
	groups, err := sgrules.Build(cluster, sgrules.BuildOptions{
		Groups: map[sgrules.Role]string{sgrules.ControlPlane: "sg-0123", sgrules.Worker: "sg-0123"},
		Self:   sgrules.SelfAll,
	})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		result, err := ec2.Sync(context.Background(), client, groups[0], "my-cluster", ec2.SyncOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(result.Steps), "steps")
	}
	// Output:
	// 5 steps
	// 0 steps
}
