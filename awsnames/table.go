package awsnames

import (
	"math"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// A spec is all that is known about a kind.
type spec struct {
	// documented is the rule that Validate applies.
	documented rule
	// strictest is the rule that Generate stays inside. It is frozen: a change
	// would rename resources. When AWS relaxes a rule, narrow this one back.
	strictest rule
	caseRule  caseRule
	// trimsSpaces says that AWS stores a name without the spaces at its end.
	trimsSpaces bool
}

// A caseRule says whether names that differ only in case are one name.
type caseRule uint8

const (
	caseUnknown caseRule = iota // AWS does not say, or its services differ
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

var specs = sync.OnceValue(func() map[Kind]*spec {
	return map[Kind]*spec{
		LoadBalancer: newSpec(caseUnknown, rule{
			min: 1, max: 32, alphabet: hyphenated, edges: alnumBoth, reservedPrefixes: []string{"internal-"},
		}),
		ClassicLoadBalancer: newSpec(caseUnknown, rule{min: 1, max: 32, alphabet: hyphenated, edges: alnumBoth}),
		TargetGroup: newSpec(caseUnknown, rule{min: 1, max: 32, alphabet: hyphenated, edges: alnumBoth}).
			narrow(func(r *rule) { r.allowsRun = noRuns }), // moto refuses "--".

		SecurityGroup: newSpec(caseIgnored, rule{
			min: 1, max: 255, alphabet: groupAlphabet, reservedPrefixes: []string{"sg-"}, reservedName: "default",
		}).narrow(func(r *rule) { r.shape = endsInSpace }).trimmed(),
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
			shape:            bucketShape,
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
		KeyPair: newSpec(caseUnknown, rule{min: 1, max: 255, alphabet: printable}).
			narrow(func(r *rule) { r.shape = spaceAtAnEnd }), // The EC2 guide's rule.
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

		// Several services' guides allow one character less, and no space at an end. IAM
		// reserves "aws:" in values too, and ignores the case of a user's or a role's keys.
		TagKey: newSpec(caseUnknown, rule{min: 1, max: 128, alphabet: tagAlphabet, reservedPrefixes: []string{"aws:"}}).
			narrow(func(r *rule) { r.max, r.shape = 127, spaceAtAnEnd }),
		TagValue: newSpec(caseMatters, rule{max: 256, alphabet: tagAlphabet}).
			narrow(func(r *rule) { r.max, r.shape, r.reservedPrefixes = 255, spaceAtAnEnd, []string{"aws:"} }),

		LabelValue:   newSpec(caseMatters, rule{max: 63, alphabet: newCharset(upper+lower+digits, "-_."), edges: alnumBoth}),
		DNSLabel:     newSpec(caseMatters, rule{min: 1, max: 63, alphabet: dnsAlphabet, edges: alnumBoth}),
		DNS1035Label: newSpec(caseMatters, rule{min: 1, max: 63, alphabet: dnsAlphabet, edges: letterFirst | alnumLast}),
	}
})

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

func (s *spec) trimmed() *spec {
	s.trimsSpaces = true
	return s
}

func noRuns(string) bool { return false }

func onlyHyphens(run string) bool { return strings.Trim(run, "-") == "" }

var (
	dottedQuad      = lazy.Regexp(`^(?:[0-9]{1,3}\.){3}[0-9]{1,3}$`)
	accountRegional = lazy.Regexp(`-[0-9]{12}-[a-z0-9-]+-an$`)
)

func bucketShape(name string) string {
	switch {
	case dottedQuad().MatchString(name):
		return "looks like an IPv4 address"
	case strings.HasSuffix(name, "-an") && !accountRegional().MatchString(name):
		return `ends with "-an", which may only follow an account ID and a region`
	}
	return ""
}

func spaceAtAnEnd(name string) string {
	if strings.HasPrefix(name, " ") || strings.HasSuffix(name, " ") {
		return "starts or ends with a space"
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
		return "ends with a hyphen and six characters, like the suffix that AWS adds to its ARN"
	}
	return ""
}
