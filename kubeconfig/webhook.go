package kubeconfig

import (
	"strings"
)

// IsWebhook reports whether the kubeconfig looks like one from which the API server
// reads the address of a webhook: its first server has a path or is a Service, its
// current context is "webhook", or its only user is named like "api-server".
func (c *Config) IsWebhook() bool {
	all, callers := c.effective(clusters), c.effective(users)
	if len(all) == 0 {
		return false
	}
	u, _ := cutURL(all[0].get("server").Text())
	return strings.TrimSuffix(u.rest, "/") != "" || strings.Contains(u.authority, ".svc") || c.CurrentContext() == "webhook" ||
		len(callers) == 1 && strings.HasSuffix(strings.ReplaceAll(callers[0].name(), "-", ""), "apiserver")
}

// webhook reports a webhook that the API server cannot find, because it reads only
// the current context. It is a warning, since the file may be for kubectl.
func (k *checker) webhook() {
	all := k.config.effective(clusters)
	if len(all) == 1 && all[0].name() != "" && k.config.CurrentContext() == "" && k.config.IsWebhook() {
		k.warn(all[0].at("server"), ruleMissingField, "no context is current, so an API server cannot use this webhook", "set current-context")
	}
}

// forAdmission reports whether it is a user that needs no context, because the API
// server finds it by the host of an admission webhook.
func (it item) forAdmission() bool {
	host, _, _ := strings.Cut(it.name(), ":")
	return it.section == users && (strings.HasPrefix(host, "*") || strings.HasSuffix(host, ".svc"))
}
