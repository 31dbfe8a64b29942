package kubeconfig

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// secrets judges what kubectl reads only for a connection over TLS: the
// certificates, keys, tokens and plugins of an entry.
func (k *checker) secrets(it item) {
	switch {
	case it.section == clusters && !it.plainHTTP():
		k.authority(it)
	case it.section == users:
		if it.hasPEM(certificateKey) { // Without one, kubectl does not read the key.
			k.clientCertificate(it)
		}
		k.token(it)
		if it.has("auth-provider") {
			k.authProvider(it)
		}
		if it.has("exec") {
			k.execPlugin(it)
		}
	}
}

func (k *checker) execPlugin(user item) {
	if version := user.at("exec", "apiVersion"); !slices.Contains([]string{"", execV1, execV1beta1}, version.Node().Text()) {
		k.fail(version, ruleUnsupportedVersion, "kubectl refuses this version", "write "+execV1beta1+" or "+execV1)
	}
	k.skipOnce(user.at("exec"), "the credentials of exec plugins", "the plugins are not run")
}

var ruleInvalidToken = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-token", Reason: errtypes.InvalidValue,
	Summary: "A token cannot be sent as it is written.",
	Bad:     userExample("token: |", "  made-up"),
	Good:    example(),
})

var ruleExpiredToken = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/expired-token", Reason: ReasonExpired,
	Summary: "A JSON web token has expired.",
	Bad:     userExample("token: e30.eyJleHAiOjE2MDAwMDAwMDB9.made-up # expired in 2020"),
	Good:    userExample("token: e30.eyJleHAiOjQ3MDAwMDAwMDB9.made-up # expires in 2118"),
})

func (k *checker) token(user item) {
	if user.has("tokenFile") && user.badPath("tokenFile") == nil {
		data, err := k.credentials.file(user, "tokenFile")
		if err != nil {
			k.unread(user.at("tokenFile"), err)
			return
		}
		if strings.TrimSpace(string(data)) == "" && !user.has("token") {
			k.report(user.at("tokenFile"), ruleInvalidToken, errtypes.Warning,
				&errtypes.Finding{Reason: errtypes.Empty, Message: "the token file is empty", Hint: "check the program that writes it"})
		}
	}
	token, at := k.credentials.token(user)
	switch expiry := tokenExpiry(token); {
	case strings.ContainsFunc(token, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }):
		k.fail(at, ruleInvalidToken, "the token holds a line break or control character", "write it on one line, without | or >")
	case strings.HasPrefix(token, "Bearer "):
		k.warn(at, ruleInvalidToken, `the token starts with "Bearer", which kubectl adds by itself`, "remove that word")
	case strings.HasPrefix(token, "ZXlK"): // "eyJ" in base64
		k.warn(at, ruleEncodedTwice, "the token looks like a JSON web token in base64", "decode it")
	case !expiry.IsZero() && !k.opts.AsLibrary && k.opts.Now.After(expiry):
		k.warn(at, ruleExpiredToken, "the token expired on "+expiry.Format("2006-01-02 at 15:04 UTC"), "get a new one from its issuer")
	}
}

var ruleRemovedAuthProvider = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/removed-auth-provider", Reason: errtypes.Unsupported,
	Summary: "A user has the gcp, azure or openstack auth provider, which kubectl no longer has.",
	Detail:  "None of them works in kubectl 1.26 or later. Their replacements are the exec plugins gke-gcloud-auth-plugin, kubelogin and client-keystone-auth.",
	Bad:     userExample("auth-provider: {name: gcp}"),
	Good:    userExample("exec: {apiVersion: " + execV1beta1 + ", command: gke-gcloud-auth-plugin}"),
})

var ruleAuthProvider = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-auth-provider", Reason: errtypes.InvalidValue,
	Summary: "An auth-provider has a name that kubectl does not know.",
	Bad:     userExample("auth-provider:", "  name: openid", "  config: {client-id: lab, idp-issuer-url: https://id.example.com}"),
	Good:    userExample("auth-provider:", "  name: oidc", "  config: {client-id: lab, idp-issuer-url: https://id.example.com}"),
})

// replacements says how to replace each auth provider that kubectl has lost.
var replacements = map[string]string{
	"gcp":       "install gke-gcloud-auth-plugin, and run gcloud's get-credentials again",
	"azure":     `run Azure's "kubelogin convert-kubeconfig"`,
	"openstack": "use the exec plugin client-keystone-auth",
}

func (k *checker) authProvider(user item) {
	at := user.at("auth-provider", "name")
	switch name := at.Node().Text(); {
	case name == "oidc":
		k.require(user.at("auth-provider", "config", "idp-issuer-url"), "the oidc auth provider needs it")
		k.require(user.at("auth-provider", "config", "client-id"), "the oidc auth provider needs it")
	case k.opts.AsLibrary:
	case replacements[name] != "":
		k.fail(at, ruleRemovedAuthProvider, "kubectl no longer has the "+name+" auth provider", replacements[name])
	default:
		k.fail(at, ruleAuthProvider, "kubectl has no auth provider "+quoteName(name), "it has only oidc; use an exec plugin for any other")
	}
}
