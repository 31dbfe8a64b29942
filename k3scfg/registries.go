package k3scfg

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

var (
	ruleRegistriesKey = rules.Add(errtypes.RuleInfo{
		Rule: "k3s/registries-key", Reason: errtypes.UnknownField,
		Summary: "registries.yaml has a key that the node ignores.",
		Detail:  "Source: pkg/registries/registries.go of rancher/wharfie.",
		Bad:     registries("mirrors:\n  docker.io:\n    endpoints: [https://mirror.example.com]\n"),
		Good:    registries(oneMirror),
	})
	ruleRegistriesValue = rules.Add(errtypes.RuleInfo{
		Rule: "k3s/registries-value", Reason: errtypes.InvalidValue,
		Summary: "registries.yaml has a registry's name, an endpoint, a rewrite or a client certificate that cannot be used.",
		Detail:  "Source: pkg/agent/containerd/config.go of k3s; pkg/registries/registries.go of rancher/wharfie.",
		Bad:     registries("mirrors:\n  https://docker.io:\n    endpoint: [https://mirror.example.com]\n"),
		Good:    registries(oneMirror),
	})
	ruleRegistriesHost = rules.Add(errtypes.RuleInfo{
		Rule: "k3s/registries-host", Reason: errtypes.Conflict, Whole: true,
		Summary: "registries.yaml has a mirror's TLS settings or login under another name than the host and port of its endpoint.",
		Detail:  "Source: pkg/agent/containerd/config.go of k3s.",
		Bad:     registries(oneMirror + "configs:\n  docker.io:\n    tls: {ca_file: /etc/ssl/mirror.crt}\n"),
		Good:    registries(oneMirror + "configs:\n  mirror.example.com:\n    tls: {ca_file: /etc/ssl/mirror.crt}\n"),
	})
)

const oneMirror = "mirrors:\n  docker.io:\n    endpoint: [https://mirror.example.com]\n"

func registries(text string) errtypes.Example {
	return errtypes.Example{"rancher/k3s/registries.yaml": text}
}

func registriesShape() *schema.Shape {
	text := schema.Either(schema.Text, schema.Number, schema.Bool) // The node reads any scalar as text.
	auth := schema.Object(schema.Fields{"username password auth identity_token": text})
	return schema.Object(schema.Fields{
		"mirrors": schema.MapOf(schema.Object(schema.Fields{"endpoint": schema.ListOf(text), "rewrite": schema.MapOf(text)})),
		"configs": schema.MapOf(schema.Object(schema.Fields{
			"auth": auth,
			"tls":  schema.Object(schema.Fields{"ca_file cert_file key_file": text, "insecure_skip_verify": schema.Bool}),
		})),
		"auths": schema.MapOf(auth),
	})
}

// CheckRegistries checks the registries.yaml of k3s or RKE2. A value of the wrong type stops
// the node, and is an error. The warnings are of settings that pulls do not use. Of the
// options, only Open counts. It fails if the text is not YAML.
func CheckRegistries(text *source.Text, opts CheckOptions) (errtypes.Report, error) {
	stream, err := yamltree.Parse(cmp.Or(text, &source.Text{}), yamltree.Options{})
	if err != nil {
		return errtypes.Report{}, err
	}
	c := registriesChecker{Collector: collect.Collector{Open: opts.Open}, root: stream.Document(0)}
	c.Merge(schema.Checker{
		Program: "the node", Rules: schema.Rules{UnknownField: ruleRegistriesKey.Rule, InvalidValue: ruleRegistriesValue.Rule},
		NoFixes: true, // Mending a key could turn off the check of a certificate, or send a password.
		Key: func(_ schema.Key, f *errtypes.Finding) *errtypes.Finding {
			f.Severity = errtypes.Warning
			return f
		},
	}.Check(c.root, registriesShape()))
	ignoredDocuments(&c.Collector, stream)
	c.names()
	c.mirrors()
	for name := range c.root.Node().Get("configs").Fields() {
		tls := c.root.Key("configs", name, "tls")
		if !opts.Open && (tls.Node().Get("cert_file").Text() == "") != (tls.Node().Get("key_file").Text() == "") {
			c.warnAtKey(ruleRegistriesValue, tls, "a client certificate needs both cert_file and key_file", "for the registry's CA, use ca_file")
		}
	}
	return c.Report(), nil
}

type registriesChecker struct {
	collect.Collector
	root yamltree.Place
}

func (c *registriesChecker) warnAtKey(rule *errtypes.RuleInfo, at yamltree.Place, message, hint string) {
	c.Warn(rule, at.KeyFinding(rule.Reason, message, hint))
}

// names reports the names of registries that no image has, and those that are written twice.
func (c *registriesChecker) names() {
	for _, section := range []string{"mirrors", "configs"} {
		seen := map[string]bool{}
		for name := range c.root.Node().Get(section).Written() {
			switch at := c.root.Key(section, name); {
			case placeholder.In(name):
			case strings.Contains(name, "/"):
				c.warnAtKey(ruleRegistriesValue, at, "no pull uses this, because a registry's name has no scheme and no path", "write only the host, and any port")
			case seen[name]:
				c.warnAtKey(ruleRepeatedKey, at, "this replaces the earlier entry for the registry", "join the two")
			}
			seen[name] = true
		}
	}
}

func (c *registriesChecker) mirrors() {
	type use struct {
		registry string
		endpoint *url.URL
	}
	var uses []use
	dialed, whole := map[string]bool{}, true
	for name, mirror := range c.root.Node().Get("mirrors").Fields() {
		for _, at := range c.root.Key("mirrors", name, "endpoint").Items() {
			if schema.Unfilled(at.Node()) {
				whole = false
			} else if u := c.endpoint(at); u != nil {
				uses, dialed[registryName(u.Host)] = append(uses, use{name, u}), true
			}
		}
		for pattern := range mirror.Get("rewrite").Fields() {
			if _, err := regexp.Compile(pattern); err != nil && !placeholder.In(pattern) {
				c.warnAtKey(ruleRegistriesValue, c.root.Key("mirrors", name, "rewrite", pattern), "this is not a regular expression, so nothing is rewritten", "")
			}
		}
	}

	configs := c.root.Node().Get("configs")
	configured, spare := map[string]bool{}, map[string]string{} // spare is by host without port
	for name, config := range configs.Fields() {
		whole = whole && name != "*" && !placeholder.In(name)
		if configured[registryName(name)] = true; !dialed[registryName(name)] && config.Len() > 0 && c.root.Node().Get("mirrors", name) == nil {
			spare[(&url.URL{Host: name}).Hostname()] = name
		}
	}
	if !whole || c.repeatsSection() {
		return
	}
	served := map[string]bool{}
	for _, u := range uses {
		served[u.registry] = served[u.registry] || configured[registryName(u.endpoint.Host)]
	}
	for _, u := range uses {
		host := phrase.Quote(u.endpoint.Host)
		switch near := spare[u.endpoint.Hostname()]; {
		case served[u.registry]:
			continue
		case near != "":
			c.warnAtKey(ruleRegistriesHost, c.root.Key("configs", near), fmt.Sprintf("this is not used for the endpoint %s, because the port differs", host), "name it "+host)
		// A login under the mirrored name serves the pulls that fall back to that registry.
		case configs.Get(u.registry, "tls").Len() > 0 && u.endpoint.Scheme != "http" && !dialed[registryName(u.registry)]:
			c.warnAtKey(ruleRegistriesHost, c.root.Key("configs", u.registry, "tls"),
				fmt.Sprintf("these TLS settings are not used for the mirror %s", host), "put them under "+host+" in configs")
		default:
			continue
		}
		served[u.registry] = true // Once is enough.
	}
}

// repeatsSection reports whether a key is at the top twice. The node merges the two.
func (c *registriesChecker) repeatsSection() bool {
	written := 0
	for range c.root.Node().Written() {
		written++
	}
	return written > c.root.Node().Len()
}

// endpoint returns the URL of a mirror, or nil if it cannot be used.
func (c *registriesChecker) endpoint(at yamltree.Place) *url.URL {
	text := at.Node().Text()
	if text == "" {
		return nil
	}
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || !slices.Contains([]string{"", "http", "https"}, u.Scheme) {
		c.Warn(ruleRegistriesValue, at.Finding(errtypes.InvalidURL, "no image can be pulled from this endpoint, because it is not an http or https URL", "write it like https://mirror.example.com:5000"))
		return nil
	}
	return u
}

// registryName returns one name for the two of Docker Hub.
func registryName(host string) string {
	if host == "registry-1.docker.io" {
		return "docker.io"
	}
	return host
}
