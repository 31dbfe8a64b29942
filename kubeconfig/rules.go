package kubeconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pki"
)

// The reasons that are particular to kubeconfigs.
const (
	ReasonIgnoredDocument errtypes.Reason = "IgnoredDocument" // a YAML document after the first
	ReasonPlainHTTP       errtypes.Reason = "PlainHTTP"       // a server that is dialled without TLS
	ReasonUnused          errtypes.Reason = "Unused"          // a cluster or user that no context names

	ReasonExpired     = pki.ReasonExpired     // a certificate or token that has expired
	ReasonExpiresSoon = pki.ReasonExpiresSoon // a certificate that expires within 30 days
	ReasonNotYetValid = pki.ReasonNotYetValid // a certificate whose validity starts later
)

var rules collect.Rules

// CheckRules describes the rules of this package's findings. Those that any
// format may report, named input/... and yaml/..., are not among them.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

// about gives the one finding in err a rule, and the path and position of a place.
func about(at yamltree.Place, rule *errtypes.RuleInfo, err error) *errtypes.Finding {
	f := errtypes.FindingsOf(err)[0]
	f.Rule, f.Reason, f.Field = rule.Rule, cmp.Or(f.Reason, rule.Reason), at.Path()
	f.Position, f.End = at.Range()
	return &f
}

// sound is the kubeconfig that the examples of rules start from.
const sound = `apiVersion: v1
kind: Config
current-context: lab
contexts:
- name: lab
  context: {cluster: lab, user: me}
clusters:
- name: lab
  cluster:
    server: https://10.0.0.5:6443
users:
- name: me
  user:
    token: made-up
`

// example returns the sound kubeconfig, with each old text replaced by the one after it.
func example(oldNew ...string) errtypes.Example {
	text := sound
	for pair := range slices.Chunk(oldNew, 2) {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return errtypes.Example{"kubeconfig": text}
}

// userExample returns the sound kubeconfig, with other lines for its user.
func userExample(lines ...string) errtypes.Example {
	return example("token: made-up", strings.Join(lines, "\n    "))
}

// certificateExample returns a kubeconfig whose user has cert, and the sample key.
func certificateExample(cert string) errtypes.Example {
	files := userExample("client-certificate: me.pem", "client-key: me.key")
	files["me.pem"], files["me.key"] = cert, pemsample.Key
	return files
}
