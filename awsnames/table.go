package awsnames

import (
	"math"
	"regexp"
	"strings"
)

// A spec is all that is known about a kind.
type spec struct {
	// documented is the rule that Validate applies.
	documented rule
	// strictest is the rule that Generate stays inside. It is frozen: a change
	// would rename resources.
	strictest rule
	caseRule  caseRule
}

// A caseRule says whether names that differ only in case are one name.
type caseRule uint8

const (
	caseUnknown caseRule = iota // AWS does not say
	caseIgnored
	caseMatters
)

var (
	hyphenated    = newCharset(upper+lower+digits, "-")
	identifier    = newCharset(upper+lower+digits, "-_")
	dnsAlphabet   = newCharset(lower+digits, "-")
	iamAlphabet   = newCharset(upper+lower+digits, "_+=,.@-")
	groupAlphabet = newCharset(upper+lower+digits, " ._-:/()#,@[]+=&;{}!$*")
	tagAlphabet   = newCharset(upper+lower+digits, " _.:/=+-@").withUnicode()
	printable     = newCharset(upper+lower+digits, " "+punctuation)
)

var specs = map[Kind]*spec{
	LoadBalancer: newSpec(caseUnknown, rule{
		min: 1, max: 32, alphabet: hyphenated, edges: alnumBoth, reservedPrefixes: []string{"internal-"},
	}),
	ClassicLoadBalancer: newSpec(caseUnknown, rule{min: 1, max: 32, alphabet: hyphenated, edges: alnumBoth}),
	TargetGroup: newSpec(caseUnknown, rule{min: 1, max: 32, alphabet: hyphenated, edges: alnumBoth}).
		narrow(func(r *rule) { r.allowsRun = noRuns }), // moto refuses "--".

	SecurityGroup: newSpec(caseIgnored, rule{
		min: 1, max: 255, alphabet: groupAlphabet, reservedPrefixes: []string{"sg-"}, reservedName: "default",
	}).narrow(func(r *rule) { r.shape = endsInSpace }),
	SecurityGroupDescription: newSpec(caseMatters, rule{min: 1, max: 255, alphabet: groupAlphabet}),
	RuleDescription:          newSpec(caseMatters, rule{max: 255, alphabet: groupAlphabet}),

	IAMRole:            newSpec(caseIgnored, rule{min: 1, max: 64, alphabet: iamAlphabet}),
	IAMUser:            newSpec(caseIgnored, rule{min: 1, max: 64, alphabet: iamAlphabet}),
	IAMPolicy:          newSpec(caseIgnored, rule{min: 1, max: 128, alphabet: iamAlphabet}),
	IAMInstanceProfile: newSpec(caseUnknown, rule{min: 1, max: 128, alphabet: iamAlphabet}),
	STSSession:         newSpec(caseMatters, rule{min: 2, max: 64, alphabet: iamAlphabet}),

	S3Bucket: newSpec(caseMatters, rule{
		min: 3, max: 63, alphabet: newCharset(lower+digits, ".-"), edges: alnumBoth,
		allowsRun:        func(run string) bool { return !strings.Contains(run, "..") },
		reservedPrefixes: []string{"xn--", "sthree-", "amzn-s3-demo-"},
		reservedSuffixes: []string{"-s3alias", "--ol-s3", ".mrap", "--x-s3", "--table-s3"},
		shape:            looksLikeIPv4,
	}).narrow(func(r *rule) { r.allowsRun = onlyHyphens }), // ".-" and "-." cannot be part of a host name.

	EKSCluster:   newSpec(caseMatters, rule{min: 1, max: 100, alphabet: identifier, edges: alnumFirst}),
	EKSNodeGroup: newSpec(caseUnknown, rule{min: 1, max: 63, alphabet: identifier, edges: alnumFirst}),
	EKSFargateProfile: newSpec(caseUnknown, rule{min: 1, max: math.MaxInt, alphabet: identifier, edges: alnumFirst}).
		narrow(func(r *rule) { r.max = 63 }), // No limit is documented; this is a node group's.

	LaunchTemplate: newSpec(caseUnknown, rule{min: 3, max: 128, alphabet: newCharset(upper+lower+digits, "().-/_")}).
		narrow(func(r *rule) { r.max = 125 }), // The Terraform provider's limit.
	AutoScalingGroup: newSpec(caseUnknown, rule{
		min: 1, max: 255, alphabet: newCharset(upper+lower+digits, strings.ReplaceAll(punctuation, ":", "")),
	}),
	KeyPair:        newSpec(caseUnknown, rule{min: 1, max: 255, alphabet: printable}),
	PlacementGroup: newSpec(caseUnknown, rule{min: 1, max: 255, alphabet: printable}),

	SQSQueue:        newSpec(caseMatters, rule{min: 1, max: 80, alphabet: identifier, ending: ".fifo"}),
	EventBridgeRule: newSpec(caseUnknown, rule{min: 1, max: 64, alphabet: newCharset(upper+lower+digits, ".-_")}),
	LogGroup: newSpec(caseUnknown, rule{
		min: 1, max: 512, alphabet: newCharset(upper+lower+digits, ".-_/#"), reservedPrefixes: []string{"aws/"},
	}),
	KMSAlias: newSpec(caseUnknown, rule{
		min: 1, max: 256, alphabet: newCharset(upper+lower+digits, "/_-"), opening: "alias/", reservedPrefixes: []string{"aws/"},
	}),
	ECRRepository: newSpec(caseMatters, rule{
		min: 2, max: 256, alphabet: newCharset(lower+digits, "._-/"), edges: alnumBoth,
		allowsRun: func(run string) bool { return run == "__" || onlyHyphens(run) },
	}).narrow(func(r *rule) {
		// That is the API's pattern. Its prose wants a letter first and lists no dot, and moto refuses "--".
		r.alphabet, r.edges, r.allowsRun = newCharset(lower+digits, "_-/"), letterFirst|alnumLast, noRuns
	}),
	LambdaFunction:      newSpec(caseUnknown, rule{min: 1, max: 64, alphabet: identifier}),
	CloudFormationStack: newSpec(caseMatters, rule{min: 1, max: 128, alphabet: hyphenated, edges: letterFirst}),
	Secret: newSpec(caseUnknown, rule{min: 1, max: 512, alphabet: newCharset(upper+lower+digits, "/_+=.@-")}).
		narrow(func(r *rule) { r.shape = endsLikeSecretARN }),

	TagKey: newSpec(caseMatters, rule{min: 1, max: 128, alphabet: tagAlphabet, reservedPrefixes: []string{"aws:"}}).
		narrow(func(r *rule) { r.max = 127 }), // EC2's limit.
	TagValue: newSpec(caseMatters, rule{max: 256, alphabet: tagAlphabet}),

	LabelValue:   newSpec(caseMatters, rule{max: 63, alphabet: newCharset(upper+lower+digits, "-_."), edges: alnumBoth}),
	DNSLabel:     newSpec(caseMatters, rule{min: 1, max: 63, alphabet: dnsAlphabet, edges: alnumBoth}),
	DNS1035Label: newSpec(caseMatters, rule{min: 1, max: 63, alphabet: dnsAlphabet, edges: letterFirst | alnumLast}),
}

func newSpec(c caseRule, r rule) *spec {
	s := &spec{documented: r, strictest: r, caseRule: c}
	s.documented.reservedInAnyCase = c == caseIgnored
	s.strictest.reservedInAnyCase = true
	return s
}

// narrow tightens the strictest rule, where sources disagree.
func (s *spec) narrow(tighten func(*rule)) *spec {
	tighten(&s.strictest)
	return s
}

func noRuns(string) bool { return false }

func onlyHyphens(run string) bool { return strings.Trim(run, "-") == "" }

var dottedQuad = regexp.MustCompile(`^(?:[0-9]{1,3}\.){3}[0-9]{1,3}$`)

func looksLikeIPv4(name string) string {
	if len(name) <= len("255.255.255.255") && dottedQuad.MatchString(name) {
		return "looks like an IPv4 address"
	}
	return ""
}

func endsInSpace(name string) string {
	if strings.HasSuffix(name, " ") {
		return "ends with a space, which AWS trims"
	}
	return ""
}

func endsLikeSecretARN(name string) string {
	if i := len(name) - len("-AbCdEf"); i >= 0 && name[i] == '-' {
		return "ends with a hyphen and six characters, which a search by partial ARN takes for the ARN's own ending"
	}
	return ""
}
