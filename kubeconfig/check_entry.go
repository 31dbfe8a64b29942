package kubeconfig

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pki"
)

// entry checks the fields of an entry, but does not look inside its
// certificates, keys and tokens.
func (k *checker) entry(it item) {
	for _, pathKey := range it.embeddable {
		k.exclusive(it, pathKey, pathKey+dataSuffix)
	}
	for _, key := range it.body.Names() {
		if f := it.damaged(key); f != nil {
			k.fault(it.at(key), f)
		}
	}
	for _, keys := range it.paths {
		if f := it.badPath(keys...); f != nil {
			k.fault(it.at(keys...), f)
		}
	}
	switch it.section {
	case clusters:
		k.cluster(it)
	case users:
		k.user(it)
	default:
		k.references(it)
		k.namespace(it)
	}
}

var ruleRedacted = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/redacted-value", Reason: errtypes.InvalidValue,
	Summary: "A value is REDACTED or DATA+OMITTED.",
	Detail:  `"kubectl config view" prints these in place of credentials, unless it is asked for the raw data.`,
	Bad:     userExample("token: REDACTED"),
	Good:    example(),
})

var ruleEncodedTwice = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/encoded-twice", Reason: errtypes.InvalidValue,
	Summary: "A certificate, key or token has one layer of base64 too many.",
	Detail: "A field that ends in -data holds PEM that is encoded once. A named file holds plain PEM, and a token is not encoded at all. " +
		"Values that are copied from a Secret are already encoded.",
	Bad:  userExample("token: ZXlKaGJHY2lPaUp1YjI1bEluMC5lMzAu"),
	Good: userExample("token: eyJhbGciOiJub25lIn0.e30."),
})

// damaged returns the fault of a value that was spoiled while it was copied, or nil.
func (it item) damaged(key string) *errtypes.Finding {
	value, isData := it.get(key), below(it.body, key) == encoded
	if text := value.Text(); text == "DATA+OMITTED" || text == redact.Redacted && (isData || key == "token" || key == "password") {
		return it.at(key).Breaks(ruleRedacted, `the value is a placeholder from "kubectl config view"`, "run that again with --raw")
	}
	if !isData {
		return nil
	}
	switch pki.Spoiled(decodeBase64(value)) {
	case errtypes.Truncated:
		return it.at(key).Breaks(input.Truncated, "the PEM data has no END line", "it was probably cut short; fetch it again")
	case pki.ReasonEncoded:
		return it.at(key).Breaks(ruleEncodedTwice, "the PEM data is encoded with base64 twice", "decode it once")
	}
	return nil
}

var ruleInvalidPath = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-path", Reason: errtypes.InvalidValue,
	Summary: "A path starts with ~, which kubectl does not expand, or is the content of a file.",
	Bad:     userExample("tokenFile: ~/token"),
	Good:    userExample("tokenFile: /home/me/token"),
})

// badPath returns the fault of a field that names a file, or nil.
func (it item) badPath(keys ...string) *errtypes.Finding {
	switch path := it.get(keys...).Text(); {
	case strings.HasPrefix(path, "~/"):
		return it.at(keys...).Breaks(ruleInvalidPath, "kubectl does not expand ~", "write the whole path")
	case slices.Contains(it.embeddable, keys[0]) && (strings.Contains(path, "-----BEGIN ") || pki.Spoiled([]byte(path)) == pki.ReasonEncoded):
		return it.at(keys...).Breaks(ruleInvalidPath, "this is a file's content, not its path", "put it in "+keys[0]+dataSuffix+", in base64")
	case keys[0] == "tokenFile" && strings.HasPrefix(path, "eyJ") && strings.Count(path, ".") == 2:
		return it.at(keys...).Breaks(ruleInvalidPath, "the field must name a file, but holds a token", "rename the key to token")
	}
	return nil
}

// has reports whether any of the keys of the entry's body is set.
func (it item) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !unset(below(it.body, key), it.get(key)) })
}

var ruleConflictingFields = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/conflicting-fields", Reason: errtypes.Conflict,
	Summary: "An entry sets two fields that exclude each other.",
	Bad:     userExample("token: made-up", "username: me"),
	Good:    example(),
})

// exclusive reports the first of others that is set together with key.
func (k *checker) exclusive(it item, key string, others ...string) {
	if i := slices.IndexFunc(others, func(other string) bool { return it.has(other) }); i >= 0 && it.has(key) {
		k.fault(it.at(key), bothSet(it, key, others[i]))
	}
}

func bothSet(it item, key, other string) *errtypes.Finding {
	f := it.at(key).Breaks(ruleConflictingFields, fmt.Sprintf("%s sets both %s and %s", it, key, other), "kubectl refuses that; remove one")
	f.Related = []errtypes.Position{it.at(other).Position()}
	return f
}

var ruleMissingField = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/missing-field", Reason: errtypes.Required, Whole: true,
	Summary: "A field that kubectl needs is missing or empty.",
	Detail:  "It is a warning if the file looks like that of a webhook and no context is current, since the API server reads no other.",
	Bad:     example("https://10.0.0.5:6443", `""`),
	Good:    example(),
})

func (k *checker) require(at yamltree.Place, hint string) {
	if at.Node().Text() == "" {
		k.fail(at, ruleMissingField, "the field is missing or empty", hint)
	}
}

// plainHTTP reports whether a cluster is dialled without TLS. kubectl then reads
// neither its CA nor the user's credentials.
func (it item) plainHTTP() bool {
	scheme, _, _ := strings.Cut(it.get("server").Text(), "://")
	return strings.EqualFold(scheme, "http")
}

var ruleInvalidAddress = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-address", Reason: errtypes.InvalidURL,
	Summary: "A server URL, proxy URL or TLS server name is malformed, or a server URL holds a password.",
	Bad:     example("https://", ""),
	Good:    example(),
})

var rulePlainHTTP = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/plain-http", Reason: ReasonPlainHTTP,
	Summary: "A server is dialled without TLS, although it has credentials, a CA or a port such as 6443.",
	Detail:  "If the server really has no TLS, remove the credentials and the CA.",
	Bad:     example("https://", "http://"),
	Good:    example(),
})

func (k *checker) cluster(it item) {
	server := it.get("server").Text()
	switch f := validateServer(server); {
	case server == "":
		k.require(it.at("server"), "a cluster needs a server")
	case f != nil && worksWithPassword(server):
		k.report(it.at("server"), ruleInvalidAddress, errtypes.Warning, f)
	case f != nil:
		k.report(it.at("server"), ruleInvalidAddress, errtypes.Error, f)
	case it.plainHTTP() && k.expectsTLS(it):
		k.warn(it.at("server"), rulePlainHTTP, "without TLS, kubectl sends no credentials and uses no CA", "start it with https://")
	}
	if !it.plainHTTP() {
		k.tls(it)
	}
	if proxy := it.get("proxy-url").Text(); proxy != "" {
		if u, err := url.Parse(proxy); err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, u.Scheme) {
			k.fail(it.at("proxy-url"), ruleInvalidAddress, "the proxy URL is malformed", "use http://, https:// or socks5://, and %-escape any password")
		}
	}
}

// expectsTLS reports whether a cluster has a CA or a port for TLS, or a context
// gives it credentials. A webhook or "kubectl proxy" may well have none of them.
func (k *checker) expectsTLS(cluster item) bool {
	if k.withCredentials == nil {
		k.withCredentials = map[string]bool{}
		for context := range k.config.all(contexts) {
			user, ok := k.lookup(context.refersTo(users))
			if ok && (user.hasPEM(certificateKey) || user.has("token", "tokenFile", "username", "password", "exec", "auth-provider")) {
				k.withCredentials[context.refersTo(clusters).name] = true
			}
		}
	}
	u, _ := cutURL(cluster.get("server").Text())
	return k.withCredentials[cluster.name()] || cluster.hasPEM(caKey) || strings.HasSuffix(u.authority, "443")
}

func (k *checker) tls(cluster item) {
	k.exclusive(cluster, "insecure-skip-tls-verify", caKey, caKey+dataSuffix)
	if name := cluster.get("tls-server-name").Text(); name != "" {
		if _, err := parseHost(name); err != nil {
			k.report(cluster.at("tls-server-name"), ruleInvalidAddress, errtypes.Error, err)
		}
	}
}

func (k *checker) user(it item) {
	k.exclusive(it, "token", "username", "password")
	k.exclusive(it, "auth-provider", "exec")
	if it.hasPEM(certificateKey) && !it.hasPEM(privateKeyKey) {
		k.require(it.at(privateKeyKey+dataSuffix), "a client certificate needs its key")
	}
	if it.has("as-uid", "as-groups", "as-user-extra") {
		k.require(it.at("as"), "as-uid, as-groups and as-user-extra need it")
	}
	if it.has("exec") {
		k.exec(it)
	}
}

// The API versions in which kubectl talks to an exec plugin.
const execV1, execV1beta1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"

func (k *checker) exec(it item) {
	k.require(it.at("exec", "command"), "name the program that prints the credentials")
	version := it.at("exec", "apiVersion")
	k.require(version, "write "+execV1)
	for _, env := range it.at("exec", "env").Items() {
		k.require(env.Key("name"), "name the environment variable")
	}
	const modes = "write Never, IfAvailable or Always"
	switch mode := it.at("exec", "interactiveMode"); mode.Node().Text() {
	case "Never", "IfAvailable", "Always":
	case "":
		// Only the older API versions have a default.
		if version.Node().Text() == execV1 {
			k.require(mode, modes)
		}
	default:
		k.fail(mode, ruleInvalidValue, "kubectl does not know this mode", modes)
	}
}

var ruleInvalidValue = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/invalid-value", Reason: errtypes.InvalidValue,
	Summary: "A namespace or an exec setting has a value that kubectl refuses.",
	Bad:     example("user: me", "user: me, namespace: Team_A"),
	Good:    example("user: me", "user: me, namespace: team-a"),
})

func (k *checker) references(context item) {
	k.reference(context.at("cluster"), clusters)
	if context.has("user") { // without one, requests are anonymous
		k.reference(context.at("user"), users)
	}
}

func (k *checker) namespace(it item) {
	if name := it.get("namespace").Text(); name != "" && kubevalue.DNSLabel(name) != nil {
		k.fail(it.at("namespace"), ruleInvalidValue, "the namespace is not a DNS label",
			"use at most 63 lower-case letters, digits and inner hyphens")
	}
}
