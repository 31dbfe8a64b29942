package awsnames_test

import (
	"strings"
	"testing"

	"github.com/clustercfg/clustercfg/awsnames"
)

var nameSink string

func BenchmarkGenerate(b *testing.B) {
	for _, tc := range []struct {
		name         string
		kind         awsnames.Kind
		base, suffix string
	}{
		{"unchanged", awsnames.LoadBalancer, "orchard-staging", "nlb"},
		{"cut", awsnames.LoadBalancer, "orchard-staging-inference-pool-east", "nlb"},
		{"cleaned", awsnames.TargetGroup, "prod.example.com", "6443"},
		{"bucket", awsnames.S3Bucket, "Orchard_Staging_Inference_Pool_East", "logs"},
		{"long", awsnames.IAMRole, strings.Repeat("orchard-staging-", 8), "nodes"},
	} {
		b.Run(tc.name, func(b *testing.B) {
			for range b.N {
				nameSink, _ = awsnames.Generate(tc.kind, tc.base, awsnames.GenerateOptions{Suffix: tc.suffix})
			}
		})
	}
}
