package awsnames_test

import (
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/clustercfg/clustercfg/awsnames"
)

var (
	nameSink string
	sumSink  [sha256.Size]byte
)

// BenchmarkGenerate sets each name beside the bare SHA-256 of its base and suffix.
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
		b.Run(tc.name+"/name", func(b *testing.B) {
			for range b.N {
				nameSink, _ = awsnames.Generate(tc.kind, tc.base, awsnames.GenerateOptions{Suffix: tc.suffix})
			}
		})
		b.Run(tc.name+"/sha256", func(b *testing.B) {
			input := []byte(tc.base + tc.suffix)
			for range b.N {
				sumSink = sha256.Sum256(input)
			}
		})
	}
}
