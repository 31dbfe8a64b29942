package kubeconfig

import (
	"time"

	"github.com/clustercfg/clustercfg/internal/redact"
)

// A CredentialKind says how a user authenticates.
type CredentialKind string

// The kinds of credential. A user with several has the first of them.
const (
	CredentialCertificate  CredentialKind = "certificate"
	CredentialToken        CredentialKind = "token" // in the kubeconfig or in a file
	CredentialPassword     CredentialKind = "password"
	CredentialAuthProvider CredentialKind = "auth-provider"
	CredentialExec         CredentialKind = "exec"
	CredentialNone         CredentialKind = "none" // also if the user is not defined
)

// A Summary describes a context. It holds no credential, so it is safe to print.
type Summary struct {
	ContextEntry
	Current bool
	// Server is the cluster's URL, with any password or query hidden. It is empty
	// if the cluster is not defined.
	Server     string
	Credential CredentialKind
	// Expires is when the client certificate or JSON web token expires, and
	// CAExpires when the last of the cluster's CAs does. Each is zero if it is
	// not known.
	Expires, CAExpires time.Time
}

// SummaryOptions adjust [Config.Summaries].
type SummaryOptions struct {
	// ReadFile is as in [CheckOptions]. Without it, the expiry of a named file is not known.
	ReadFile func(path string) ([]byte, error)
}

// Summaries describes each context, in the order of the file.
func (c *Config) Summaries(opts SummaryOptions) []Summary {
	r, current := newCredentials(opts.ReadFile), c.CurrentContext()
	named := c.byName()
	var all []Summary
	for _, context := range c.Contexts() {
		s := Summary{ContextEntry: context, Current: current != "" && context.Name == current, Credential: CredentialNone}
		if cluster, ok := named[reference{clusters, context.Cluster}]; ok {
			s.Server, s.CAExpires = redact.Address(cluster.get("server").Text()), r.caExpiry(cluster)
		}
		if user, ok := named[reference{users, context.User}]; ok {
			s.Credential, s.Expires = r.describe(user)
		}
		all = append(all, s)
	}
	return all
}

func (r *credentials) describe(user item) (kind CredentialKind, expires time.Time) {
	token, _ := r.token(user)
	switch {
	case user.hasPEM(certificateKey):
		return CredentialCertificate, r.certificateExpiry(user)
	case user.has("token", "tokenFile"):
		return CredentialToken, tokenExpiry(token)
	case user.has("username", "password"):
		return CredentialPassword, expires
	case user.has("auth-provider"):
		return CredentialAuthProvider, tokenExpiry(token)
	case user.has("exec"):
		return CredentialExec, expires
	}
	return CredentialNone, expires
}
