package kubeconfig

import (
	"github.com/clustercfg/clustercfg/errtypes"
)

// The reasons of [Config.LocalAccess].
const (
	ReasonExecPlugin   errtypes.Reason = "ExecPlugin"   // a command that the client runs
	ReasonAuthProvider errtypes.Reason = "AuthProvider" // a plugin inside the client, which may use its credentials
	ReasonLocalFile    errtypes.Reason = "LocalFile"    // a file that the client reads, and may send to the server
)

// LocalAccess returns an error finding for each field through which a context makes
// its client use more than the kubeconfig holds. Whoever wrote the kubeconfig gets
// that access. "" stands for the current context.
func (c *Config) LocalAccess(context string) (errtypes.Findings, error) {
	chosen, err := c.context(context)
	if err != nil {
		return nil, err
	}
	var findings errtypes.Findings
	for _, sec := range referred {
		it, defined := c.lookup(sec, chosen.refersTo(sec).name)
		report := func(key string, reason errtypes.Reason, what string) {
			if defined && it.has(key) {
				findings = append(findings, *it.at(key).KeyFinding(reason, it.String()+" "+what, ""))
			}
		}
		for _, key := range sec.embeddable {
			report(key, ReasonLocalFile, "reads a file of this machine")
		}
		if sec == users {
			report("tokenFile", ReasonLocalFile, "reads a file of this machine")
			report("exec", ReasonExecPlugin, "runs a command on this machine")
			report("auth-provider", ReasonAuthProvider, "uses an auth provider of this program")
		}
	}
	findings.Sort()
	return findings, nil
}
