package configfile

import (
	"net/url"
	"strings"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/pki"
)

// authentication follows ValidateAuthenticationConfiguration of k8s.io/apiserver.
func (r *run) authentication() {
	authenticators := r.field("jwt")
	if authenticators.atMostItems(64); r.release < 30 {
		authenticators.atMostItems(1)
		authenticators.required("add an authenticator")
	}
	urls, discoveryURLs := distinct{}, distinct{}
	for jwt := range authenticators.items() {
		issuer := jwt.key("issuer")
		r.issuer(issuer)
		urls.add(issuer.key("url"))
		discoveryURLs.add(issuer.key("discoveryURL"))
		claimRules(jwt.key("claimValidationRules"))
		r.claimMappings(jwt)
		seen := distinct{}
		for rule := range jwt.key("userValidationRules").items() {
			seen.add(rule.key("expression").required("").expression())
		}
	}
	anonymous := r.field("anonymous")
	anonymous.needsGate(anonymous.given(), "AnonymousAuthConfigurableEndpoints")
	if anonymous.given() && r.flag("anonymous-auth") != "" {
		anonymous.conflicts(anonymous, "it cannot be set together with --anonymous-auth", "remove the flag").related = nil
	}
	if conditions, enabled := anonymous.key("conditions"), anonymous.key("enabled"); conditions.filled() && known(enabled) && !enabled.boolean(false) {
		conditions.needs(`it needs "enabled: true"`, "set that, or remove the conditions")
	}
}

func (r *run) issuer(issuer value) {
	address, discovery := issuer.key("url").required("write the issuer's https:// address"), issuer.key("discoveryURL")
	for _, v := range []value{address, discovery} {
		switch u, err := url.Parse(v.text()); {
		case v.text() == "":
		case err != nil || u.Scheme != "https":
			v.invalid("the value is not an https:// address", "")
		case u.User != nil || u.RawQuery != "" || u.Fragment != "":
			v.invalid("the address may not have a user, a query or a fragment", "")
		}
	}
	if discovery.text() != "" && strings.TrimRight(discovery.text(), "/") == strings.TrimRight(address.text(), "/") {
		discovery.conflicts(address, "discoveryURL must differ from url", "remove it")
	}
	if address.text() != "" && address.text() == r.flag("service-account-issuer") && r.release >= 30 {
		address.invalid("this is the cluster's own issuer, which --service-account-issuer names", "remove the authenticator")
	}
	audiences, policy, seen := issuer.key("audiences").required("list the client IDs that tokens are issued to"), issuer.key("audienceMatchPolicy"), distinct{}
	for audience := range audiences.items() {
		seen.add(audience.required("remove the item"))
	}
	switch policy.oneOf("MatchAny"); {
	case r.release < 30:
		audiences.atMostItems(1)
	case audiences.length() > 1 && policy.empty():
		audiences.needs(`several audiences need "audienceMatchPolicy: MatchAny"`, "add it beside audiences")
	}
	if ca := issuer.key("certificateAuthority"); ca.text() != "" {
		if _, err := pki.ParseBundle([]byte(ca.text())); err != nil {
			ca.invalid("the value is not a certificate in PEM", "paste the certificate itself, not its path or its base64")
		}
	}
	issuer.key("egressSelectorType").oneOf("controlplane", "cluster")
}

// claimOrExpression judges an object that may have only one of the two, and returns both.
func claimOrExpression(v value, required bool) (claim, expression value) {
	claim, expression = v.key("claim"), v.key("expression").expression()
	if claim.excludes(expression); required && claim.empty() && expression.empty() {
		v.needs("it needs a claim or an expression", "")
	}
	return claim, expression
}

func claimRules(rules value) {
	claims, expressions := distinct{}, distinct{}
	for rule := range rules.items() {
		claim, expression := claimOrExpression(rule, true)
		rule.key("message").excludes(claim)
		rule.key("requiredValue").excludes(expression)
		claims.add(claim)
		expressions.add(expression)
	}
}

var usesEmail = lazy.Regexp(`^[^"'/]*(^|[^\w."'/])claims\.email\b`)

func (r *run) claimMappings(jwt value) {
	mappings := jwt.key("claimMappings")
	for _, name := range []string{"username", "groups"} {
		claim, expression := claimOrExpression(mappings.key(name), name == "username")
		if prefix := mappings.key(name).key("prefix"); expression.filled() && prefix.present() {
			prefix.clash(expression)
		} else if claim.filled() && expression.empty() && prefix.absent() {
			claim.needs("it needs prefix, which is not set", `for none, write prefix: ""`)
		}
	}
	claimOrExpression(mappings.key("uid"), false)
	username, keys := mappings.key("username").key("expression"), distinct{}
	mayVerify := func(v value) bool { return v.state != plain || strings.Contains(v.text(), "email_verified") }
	verified := mayVerify(username) || !known(mappings.key("extra"), jwt.key("claimValidationRules"))
	for extra := range mappings.key("extra").items() {
		keys.add(r.extraKey(extra.key("key").required("write a key such as example.com/team")))
		verified = mayVerify(extra.key("valueExpression").required("").expression()) || verified
	}
	for rule := range jwt.key("claimValidationRules").items() {
		verified = verified || mayVerify(rule.key("expression"))
	}
	if r.release >= 30 && !verified && usesEmail().MatchString(username.text()) {
		username.needs("it uses claims.email, and no expression uses claims.email_verified",
			`add "expression: claims.?email_verified.orValue(true) == true" to claimValidationRules`)
	}
}

func (r *run) extraKey(key value) value {
	domain, path, _ := strings.Cut(key.text(), "/")
	switch {
	case key.text() == "":
	case path == "" || kubevalue.DNSSubdomain(domain) != nil || path != strings.ToLower(path):
		key.invalid("the key must be a domain and a path, in lower case", "write a key such as example.com/team")
	case r.release >= 32 && (strings.HasSuffix("."+domain, ".k8s.io") || strings.HasSuffix("."+domain, ".kubernetes.io")):
		key.invalid("this domain is reserved for Kubernetes", "use one of your own")
	}
	return key
}
