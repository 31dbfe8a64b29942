package spec

import (
	"net/url"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// The rules of this file.
var (
	RuleInvalidURL = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/invalid-url", Reason: errtypes.InvalidURL,
		Summary: "A URL is malformed, or has the wrong scheme.",
		Bad:     finding.InCluster("etcd:\n  external:\n    endpoints: [10.0.0.2]"),
		Good:    finding.InCluster("etcd:\n  external:\n    endpoints: [\"https://10.0.0.2:2379\"]"),
	})
	RuleInvalidValue = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/invalid-value", Reason: errtypes.InvalidValue,
		Summary: "A value is not one that its field allows.",
		Bad:     finding.InCluster("certificateValidityPeriod: 90d"),
		Good:    finding.InCluster("certificateValidityPeriod: 2160h"),
	})
	RuleUnpinnedVersion = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/unpinned-version", Reason: finding.ReasonUnpinnedVersion,
		Summary: "The file names no exact Kubernetes version.",
		Detail:  "kubeadm then asks the internet for one, so two runs may install different releases. Set kubernetesVersion.",
		Bad:     finding.Example(finding.Cluster + "kubernetesVersion: stable\n"),
		Good:    finding.Example(finding.Cluster + finding.Version),
	})
	RuleSocketWithoutScheme = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/socket-without-scheme", Reason: finding.ReasonDeprecated, Former: []errtypes.Rule{"kubeadm/unset-cri-socket"},
		Summary: "A CRI socket is a path and not a URL, which is deprecated.",
		Bad:     finding.Example(finding.Init + "nodeRegistration:\n  criSocket: /run/containerd/containerd.sock\n"),
		Good:    finding.Example(finding.Init + finding.Socket),
	})
)

// ContainerdSocket is where kubeadm looks for containerd on Linux.
const ContainerdSocket = "unix:///var/run/containerd/containerd.sock"

func oneOf(values ...string) *schema.Shape { return textThat(schema.OneOf(values...)) }

func matching(pattern, message, hint string) schema.Judge {
	re := lazy.Regexp(pattern)
	return func(s string) *errtypes.Finding {
		if re().MatchString(s) {
			return nil
		}
		return finding.Invalid(message, hint)
	}
}

const (
	registryLabel = `[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?`
	registryHost  = `(` + registryLabel + `(\.` + registryLabel + `)*|\[[a-fA-F0-9:]+\])(:\d+)?`
	imagePathPart = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
	// absolute takes Windows' form too, because a worker may run there.
	absolute = `^([/\\]|[A-Za-z]:[/\\])`
)

// The judges of values that a pattern describes.
var (
	TokenRule = matching(`^[a-z0-9]{6}\.[a-z0-9]{16}$`,
		"a bootstrap token is 6 lower-case letters or digits, a dot, and 16 more", `make one with "kubeadm token generate"`)
	tokenGroupRule = matching(`^system:bootstrappers:[a-z0-9:-]{0,255}[a-z0-9]$`,
		"a token's group is system:bootstrappers: followed by lower-case letters, digits, ':' and '-'", "")
	CertificateKeyRule = matching(`^[0-9a-fA-F]{64}$`,
		"a certificate key is 64 hexadecimal digits", `make one with "kubeadm certs certificate-key"`)
	CACertHashRule = matching(`^(?i)sha256:[0-9a-f]{64}$`,
		"a CA hash is sha256: followed by 64 hexadecimal digits", `see "kubeadm token create --print-join-command"`)
	AbsolutePathRule    = matching(absolute, "the path is not absolute", "")
	caCertPathRule      = matching(absolute+`(?s:.*)\.crt$`, "the path must be absolute and end in .crt", "")
	imageRepositoryRule = matching(`^(`+registryHost+`|`+imagePathPart+`)(/`+imagePathPart+`)*$`,
		"the value is not an image repository", "write it like registry.example.com/kubernetes, without scheme, tag or final slash")
)

var versionLabel = lazy.Regexp(`^(latest|stable)(-[1-9](\.[1-9]\d?)?)?$`)

// VersionRule judges kubernetesVersion.
func VersionRule(s string) *errtypes.Finding {
	if bucket, rest, _ := strings.Cut(s, "/"); bucket == "ci" || bucket == "release" {
		s = rest
	}
	if versionLabel().MatchString(s) {
		return finding.Warning(RuleUnpinnedVersion.Finding("kubeadm looks up "+phrase.Quote(s)+" at each run", PinHint))
	}
	if !IsFullVersion(s) {
		return finding.Invalid("the value is not a full Kubernetes version", PinHint)
	}
	return nil
}

// PinHint is for a version that is not exact.
const PinHint = "give a version such as v1.34.3"

// CRISocketRule judges a container runtime's socket.
func CRISocketRule(s string) *errtypes.Finding {
	if strings.HasPrefix(s, "/") {
		return finding.Warning(RuleSocketWithoutScheme.Finding("a socket without a scheme is deprecated", "put unix:// before the path"))
	}
	if u, err := url.Parse(s); err != nil || u.Scheme != "npipe" && (u.Scheme != "unix" || u.Host != "" || u.Path == "") {
		return finding.New(errtypes.InvalidURL, "the value is not the URL of a socket", "write it like "+ContainerdSocket)
	}
	return nil
}

// EtcdURLRule judges the URL of an etcd member.
func EtcdURLRule(s string) *errtypes.Finding {
	if u, err := url.Parse(s); err != nil || u.Scheme == "" {
		return finding.New(errtypes.InvalidURL, "the value is not a URL", "write it like https://10.0.0.2:2379")
	}
	return nil
}

func discoveryFileRule(s string) *errtypes.Finding {
	const driveLetter = 1
	if u, err := url.Parse(s); err != nil || len(u.Scheme) > driveLetter && u.Scheme != "https" {
		return finding.New(errtypes.InvalidURL, "the value is neither a path nor an https URL", "")
	}
	return nil
}
