package kubeconfig

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The reasons that only this package reports. [Config.Check] gives both as warnings.
const (
	ReasonIgnoredDocument errtypes.Reason = "IgnoredDocument" // a YAML document after the first
	ReasonPlainHTTP       errtypes.Reason = "PlainHTTP"       // a server that is dialled without TLS
)

// Check reports what kubectl would refuse or misread: duplicate keys and names,
// references to entries that do not exist, bad URLs, redacted or cut-off
// credentials, and settings that exclude each other. It reads no other file, so
// it does not notice a missing certificate. In a [List], entries that an earlier
// file shadows are not judged.
func (c *Config) Check() errtypes.Findings {
	if err := c.emptiness(); err != nil {
		return errtypes.FindingsOf(err)
	}
	k := checker{config: c}
	for _, file := range c.files {
		k.text(file)
	}
	for _, sec := range sections {
		for _, it := range c.effective(sec) {
			k.entry(it)
		}
	}
	if c.CurrentContext() != "" {
		k.reference(c.current(), contexts)
	}
	k.findings.Sort()
	return k.findings
}

type checker struct {
	config   *Config
	findings errtypes.Findings

	// Made when first needed.
	defined    map[*section]map[string]item
	candidates map[*section]string
}

func (k *checker) add(f *errtypes.Finding) { k.findings = append(k.findings, *f) }

func (k *checker) warn(f *errtypes.Finding) {
	f.Severity = errtypes.Warning
	k.add(f)
}

// text reports what is in a file but never reaches client-go.
func (k *checker) text(file *document) {
	k.findings = slices.Concat(k.findings, file.duplicateNames, file.root().Duplicates())
	for _, f := range file.ignoredDocuments() {
		k.warn(&f)
	}
	fileSchema.walk(file.root(), file.root().Node(), func(s *schema, at yamltree.Place, n *yamltree.Node) {
		for key := range n.Fields() {
			if hint := s.correction(key); hint != "" {
				f := at.Key(key).Finding(errtypes.UnknownField, "kubectl ignores this key", hint)
				f.Position = at.Key(key).KeyPosition()
				k.warn(f)
			}
		}
	})
}

// correction says what an unknown key was probably meant to be: one that s spells
// differently, or one that belongs a level further in. It is "" for any other key.
func (s *schema) correction(key string) string {
	if s.below(key) != nil {
		return ""
	}
	for _, f := range s.fields {
		if loosely(f.key) == loosely(key) {
			return "did you mean " + f.key + "?"
		}
	}
	for _, f := range s.fields {
		if f.fields != nil && f.below(key) != nil {
			return "indent it under " + f.key
		}
	}
	return ""
}

// loosely returns a key without the case and punctuation that people get wrong.
func loosely(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(key), "-", ""), "_", "")
}

func (k *checker) entry(it item) {
	for _, f := range it.body.fields {
		if f.base64 {
			k.exclusive(it, strings.TrimSuffix(f.key, "-data"), f.key)
		}
		k.content(it, f)
	}
	for _, keys := range it.paths {
		if strings.HasPrefix(it.get(keys...).Text(), "~/") {
			k.add(it.at(keys...).Finding(errtypes.InvalidValue, "kubectl does not expand ~", "write the whole path"))
		}
	}
	switch it.section {
	case clusters:
		k.cluster(it)
	case users:
		k.user(it)
	default:
		k.context(it)
	}
}

// content reports a certificate or a credential that is not all there.
func (k *checker) content(it item, f field) {
	switch value := it.get(f.key); {
	case value.Text() == "REDACTED" && (f.base64 || f.key == "token" || f.key == "password"), value.Text() == "DATA+OMITTED":
		k.add(it.at(f.key).Finding(errtypes.InvalidValue, "the value is a placeholder from kubectl config view", "run that again with --raw"))
	case f.base64 && unfinishedPEM(decodeBase64(value)):
		k.add(it.at(f.key).Finding(errtypes.Truncated, "the PEM data has no end", "it was probably cut short; fetch it again"))
	}
}

// has reports whether any of the keys of the entry's body is set.
func (it item) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return !it.body.below(key).unset(it.get(key)) })
}

// exclusive reports the first of others that is set together with key.
func (k *checker) exclusive(it item, key string, others ...string) {
	if i := slices.IndexFunc(others, func(other string) bool { return it.has(other) }); i >= 0 && it.has(key) {
		k.add(bothSet(it, key, others[i]))
	}
}

func bothSet(it item, key, other string) *errtypes.Finding {
	f := it.at(key).Finding(errtypes.Conflict, fmt.Sprintf("%s %q sets both %s and %s", it.noun, it.name(), key, other), "kubectl refuses that; remove one")
	f.Related = []errtypes.Position{it.at(other).Position()}
	return f
}

func (k *checker) require(at yamltree.Place, hint string) {
	if at.Node().Text() == "" {
		k.add(at.Finding(errtypes.Required, "the field is missing or empty", hint))
	}
}

func (k *checker) cluster(it item) {
	server := it.get("server").Text()
	if f := validateServer(server); server == "" {
		k.require(it.at("server"), "a cluster needs a server")
	} else if f != nil {
		k.add(about(it.at("server"), f))
	} else if strings.HasPrefix(canonical(server), "http:") {
		k.warn(it.at("server").Finding(ReasonPlainHTTP, "the server is dialled without TLS, so kubectl sends it no credentials", "start it with https://"))
	}
	k.exclusive(it, "insecure-skip-tls-verify", "certificate-authority", "certificate-authority-data")
	if name := it.get("tls-server-name").Text(); name != "" {
		if _, err := parseHost(name); err != nil {
			k.add(about(it.at("tls-server-name"), err))
		}
	}
	if proxy := it.get("proxy-url").Text(); proxy != "" {
		if u, err := url.Parse(proxy); err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, u.Scheme) {
			k.add(it.at("proxy-url").Finding(errtypes.InvalidURL, "the proxy URL is malformed", "start it with http://, https:// or socks5://"))
		}
	}
}

func (k *checker) user(it item) {
	k.exclusive(it, "token", "username", "password")
	k.exclusive(it, "auth-provider", "exec")
	if it.has("client-certificate", "client-certificate-data") && !it.has("client-key", "client-key-data") {
		k.require(it.at("client-key-data"), "a client certificate needs its key")
	}
	if it.has("as-uid", "as-groups", "as-user-extra") {
		k.require(it.at("as"), "groups, a UID and extras are impersonated only together with a user")
	}
	if it.has("exec") {
		k.exec(it)
	}
}

func (k *checker) exec(it item) {
	const v1, v1beta1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
	k.require(it.at("exec", "command"), "name the program that prints the credentials")
	version := it.at("exec", "apiVersion")
	k.require(version, "write "+v1)
	if !slices.Contains([]string{"", v1, v1beta1}, version.Node().Text()) {
		k.add(version.Finding(errtypes.UnsupportedVersion, "kubectl refuses this version", "write "+v1beta1+" or "+v1))
	}
	for _, env := range it.at("exec", "env").Items() {
		k.require(env.Key("name"), "")
	}
	const modes = "write Never, IfAvailable or Always"
	switch mode := it.at("exec", "interactiveMode"); mode.Node().Text() {
	case "Never", "IfAvailable", "Always":
	case "":
		// Only the older API versions have a default.
		if version.Node().Text() == v1 {
			k.require(mode, modes)
		}
	default:
		k.add(mode.Finding(errtypes.InvalidValue, "unknown mode", modes))
	}
}

var namespaceName = regexp.MustCompile(`^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$`)

func (k *checker) context(it item) {
	k.reference(it.at("cluster"), clusters)
	if it.has("user") { // without one, requests are anonymous
		k.reference(it.at("user"), users)
	}
	if !namespaceName.MatchString(it.get("namespace").Text()) {
		k.add(it.at("namespace").Finding(errtypes.InvalidValue, "the namespace is not a DNS label", "use at most 63 lower-case letters, digits and inner hyphens"))
	}
}

// reference reports a name, at a place, that no entry of sec has.
func (k *checker) reference(at yamltree.Place, sec *section) {
	if k.defined == nil {
		k.defined, k.candidates = map[*section]map[string]item{}, map[*section]string{}
	}
	if k.defined[sec] == nil {
		k.defined[sec], k.candidates[sec] = k.config.byName(sec), k.config.candidates(sec)
	}
	name := at.Node().Text()
	if _, ok := k.defined[sec][name]; !ok {
		k.add(at.Finding(errtypes.NotFound, fmt.Sprintf("there is no %s %q", sec.noun, name), k.candidates[sec]))
	}
}
