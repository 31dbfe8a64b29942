package awsnames

import (
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Kind is a kind of name, with its own length, alphabet and reserved words.
// Its value is what the command line calls it.
type Kind string

// Names in AWS.
const (
	AutoScalingGroup         Kind = "auto-scaling-group"
	ClassicLoadBalancer      Kind = "classic-load-balancer"
	CloudFormationStack      Kind = "cloudformation-stack"
	ECRRepository            Kind = "ecr-repository"
	EKSCluster               Kind = "eks-cluster"
	EKSFargateProfile        Kind = "eks-fargate-profile"
	EKSNodeGroup             Kind = "eks-node-group"
	EventBridgeRule          Kind = "eventbridge-rule"
	IAMInstanceProfile       Kind = "iam-instance-profile"
	IAMPolicy                Kind = "iam-policy"
	IAMRole                  Kind = "iam-role"
	IAMUser                  Kind = "iam-user"
	KeyPair                  Kind = "key-pair"
	KMSAlias                 Kind = "kms-alias" // with its "alias/"
	LambdaFunction           Kind = "lambda-function"
	LaunchTemplate           Kind = "launch-template"
	LoadBalancer             Kind = "load-balancer" // application, network or gateway
	LogGroup                 Kind = "log-group"
	PlacementGroup           Kind = "placement-group"
	RuleDescription          Kind = "rule-description" // of a security group's rule
	S3Bucket                 Kind = "s3-bucket"
	Secret                   Kind = "secret" // in Secrets Manager
	SecurityGroup            Kind = "security-group"
	SecurityGroupDescription Kind = "security-group-description"
	SQSQueue                 Kind = "sqs-queue" // with ".fifo" for a FIFO queue
	STSSession               Kind = "sts-session"
	TagKey                   Kind = "tag-key"
	TagValue                 Kind = "tag-value"
	TargetGroup              Kind = "target-group"
)

// Names in Kubernetes, which often have to match those in AWS.
const (
	DNSLabel     Kind = "dns-label"      // RFC 1123, as for a namespace
	DNS1035Label Kind = "dns-1035-label" // RFC 1035: a letter comes first
	LabelValue   Kind = "label-value"
)

// Kinds returns every kind, sorted.
func Kinds() []Kind {
	return slices.Sorted(maps.Keys(specs()))
}

func lookUp(kind Kind) (*spec, error) {
	if s, ok := specs()[kind]; ok {
		return s, nil
	}
	var known []string
	for _, k := range Kinds() {
		known = append(known, string(k))
	}
	hint := "use one of " + strings.Join(known, ", ")
	if meant := phrase.Closest(string(kind), known); meant != "" {
		hint = "did you mean " + meant + "?"
	}
	return nil, &errtypes.Finding{
		Reason:  errtypes.NotFound,
		Field:   "kind",
		Message: "there is no kind " + phrase.Quote(string(kind)),
		Hint:    hint,
	}
}
