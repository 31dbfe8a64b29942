package kubeconfig

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The reasons that only this package reports.
const (
	ReasonIgnoredDocument errtypes.Reason = "IgnoredDocument" // a YAML document after the first
	ReasonPlainHTTP       errtypes.Reason = "PlainHTTP"       // a server that is dialled without TLS
	ReasonExpired         errtypes.Reason = "Expired"         // a certificate or token that has expired
	ReasonExpiresSoon     errtypes.Reason = "ExpiresSoon"     // a certificate that expires within 30 days
	ReasonNotYetValid     errtypes.Reason = "NotYetValid"     // a certificate whose validity starts later
	ReasonUnused          errtypes.Reason = "Unused"          // a cluster or user that no context names
)

const (
	ruleAuthProvider        errtypes.Rule = "kubeconfig/invalid-auth-provider"
	ruleConflictingFields   errtypes.Rule = "kubeconfig/conflicting-fields"
	ruleDuplicateName       errtypes.Rule = "kubeconfig/duplicate-name"
	ruleEncodedTwice        errtypes.Rule = "kubeconfig/encoded-twice"
	ruleExpired             errtypes.Rule = "kubeconfig/expired-certificate"
	ruleExpiredToken        errtypes.Rule = "kubeconfig/expired-token" //nolint:gosec // The name of a rule.
	ruleExpiring            errtypes.Rule = "kubeconfig/expiring-certificate"
	ruleIgnoredDocument     errtypes.Rule = "kubeconfig/ignored-document"
	ruleInvalidBase64       errtypes.Rule = "kubeconfig/invalid-base64"
	ruleInvalidPath         errtypes.Rule = "kubeconfig/invalid-path"
	ruleInvalidPEM          errtypes.Rule = "kubeconfig/invalid-pem"
	ruleInvalidAddress      errtypes.Rule = "kubeconfig/invalid-address"
	ruleInvalidToken        errtypes.Rule = "kubeconfig/invalid-token" //nolint:gosec // The name of a rule.
	ruleInvalidValue        errtypes.Rule = "kubeconfig/invalid-value"
	ruleKeyMismatch         errtypes.Rule = "kubeconfig/key-mismatch"
	ruleMissingEntry        errtypes.Rule = "kubeconfig/missing-entry"
	ruleMissingField        errtypes.Rule = "kubeconfig/missing-field"
	ruleMissingFile         errtypes.Rule = "kubeconfig/missing-file"
	ruleNotForClients       errtypes.Rule = "kubeconfig/not-a-client-certificate"
	ruleNotYetValid         errtypes.Rule = "kubeconfig/certificate-not-yet-valid"
	rulePlainHTTP           errtypes.Rule = "kubeconfig/plain-http"
	ruleRedacted            errtypes.Rule = "kubeconfig/redacted-value"
	ruleRemovedAuthProvider errtypes.Rule = "kubeconfig/removed-auth-provider"
	ruleUnknownField        errtypes.Rule = "kubeconfig/unknown-field"
	ruleUnsupportedVersion  errtypes.Rule = "kubeconfig/unsupported-version"
	ruleUnusedEntry         errtypes.Rule = "kubeconfig/unused-entry"
)

// CheckRules describes the rules of this package's findings. Those that any
// format may report, named input/... and yaml/..., are not among them.
func CheckRules() []errtypes.RuleInfo {
	return []errtypes.RuleInfo{
		{
			Rule: ruleNotYetValid, Summary: "A client certificate or CA is not valid yet.",
			Detail: "Usually the clock of this machine, or of the one that made the certificate, is wrong.",
		},
		{Rule: ruleConflictingFields, Summary: "An entry sets two fields that exclude each other."},
		{
			Rule: ruleDuplicateName, Summary: "Two clusters, contexts, users or extensions in one list have the same name.",
			Detail: "kubectl refuses the whole file.",
		},
		{
			Rule: ruleEncodedTwice, Summary: "A certificate, key or token has one layer of base64 too many.",
			Detail: "A field that ends in -data holds PEM that is encoded once. A named file holds plain PEM, and a token is not encoded at all. " +
				"Values that are copied from a Secret are already encoded.",
		},
		{
			Rule: ruleExpired, Summary: "A client certificate or CA has expired.",
			Detail: "It is a warning if something else may still work: the user's token, or another CA in the same bundle.",
		},
		{Rule: ruleExpiredToken, Summary: "A JSON web token has expired."},
		{Rule: ruleExpiring, Summary: "A client certificate or CA expires within 30 days."},
		{Rule: ruleIgnoredDocument, Summary: "The file has more than one YAML document, and kubectl reads only the first."},
		{Rule: ruleInvalidAddress, Summary: "A server URL, proxy URL or TLS server name is malformed, or a server URL holds a password."},
		{Rule: ruleAuthProvider, Summary: "An auth-provider has a name that kubectl does not know."},
		{Rule: ruleInvalidBase64, Summary: "A field that ends in -data is not base64."},
		{Rule: ruleInvalidPath, Summary: "A path starts with ~, which kubectl does not expand, or is the content of a file."},
		{Rule: ruleInvalidPEM, Summary: "A CA, client certificate or key is not PEM of the right kind."},
		{Rule: ruleInvalidToken, Summary: "A token cannot be sent as it is written."},
		{Rule: ruleInvalidValue, Summary: "A namespace or an exec setting has a value that kubectl refuses."},
		{Rule: ruleKeyMismatch, Summary: "A client key does not belong to the client certificate."},
		{Rule: ruleMissingEntry, Summary: "A reference names a cluster, context or user that is not defined."},
		{Rule: ruleMissingField, Summary: "A field that kubectl needs is missing or empty."},
		{
			Rule: ruleMissingFile, Summary: "A named certificate, key or token file cannot be read.",
			Detail: "It is a warning, because the kubeconfig may be meant for another machine.",
		},
		{Rule: ruleNotForClients, Summary: "A client certificate's extended key usage does not allow client authentication."},
		{Rule: rulePlainHTTP, Summary: "A server is dialled without TLS, although it has credentials, a CA or a port such as 6443."},
		{
			Rule: ruleRedacted, Summary: "A value is REDACTED or DATA+OMITTED.",
			Detail: `"kubectl config view" prints these in place of credentials, unless it is given --raw.`,
		},
		{
			Rule: ruleRemovedAuthProvider, Summary: "A user has the gcp, azure or openstack auth provider, which kubectl no longer has.",
			Detail: "None of them works in kubectl 1.26 or later. Their replacements are the exec plugins gke-gcloud-auth-plugin, kubelogin and client-keystone-auth.",
		},
		{Rule: ruleUnknownField, Summary: "A key is misspelled or indented too little, so kubectl ignores it."},
		{Rule: ruleUnsupportedVersion, Summary: "The file or an exec plugin has an API version that kubectl refuses."},
		{
			Rule: ruleUnusedEntry, Summary: "No context uses a cluster or user.",
			Detail: `"clustercfg kubeconfig prune" removes such entries. A file with no contexts at all is not reported.`,
		},
	}
}

// fault returns an error of a rule at a place.
func fault(at yamltree.Place, rule errtypes.Rule, reason errtypes.Reason, message, hint string) *errtypes.Finding {
	f := at.Finding(reason, message, hint)
	f.Rule = rule
	return f
}

// about gives the one finding in err a rule, and the path and position of a place.
func about(at yamltree.Place, rule errtypes.Rule, err error) *errtypes.Finding {
	f := errtypes.FindingsOf(err)[0]
	f.Rule, f.Field = rule, at.Path()
	f.Position, f.End = at.Range()
	return &f
}
