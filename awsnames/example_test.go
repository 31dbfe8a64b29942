package awsnames_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/awsnames"
)

func ExampleGenerate() {
	for _, cluster := range []string{"orchard", "orchard-staging-inference-pool-east", "orchard-staging-inference-pool-west"} {
		name, err := awsnames.Generate(awsnames.LoadBalancer, cluster, awsnames.GenerateOptions{Suffix: "nlb"})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(name)
	}
	// Output:
	// orchard-nlb
	// orchard-staging-i-5bov4dbcgm-nlb
	// orchard-staging-i-pf3ufk5fao-nlb
}

func ExampleValidate() {
	fmt.Println(awsnames.Validate(awsnames.S3Bucket, "build_logs"))
	// Output: s3-bucket "build_logs" contains "_" (use only lower-case ASCII letters, digits and .-)
}

func ExampleCheck() {
	for _, finding := range awsnames.Check(awsnames.IAMRole, []string{"Nodes", "nodes"}) {
		fmt.Println(finding)
	}
	// Output: error: names[1]: "nodes" differs only in case from names[0] (rename one, or generate both with AlwaysHash)
}
