package checker_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func TestKubeconfigsOfWebhooks(t *testing.T) {
	const hook = "kind: Config\nclusters: [{name: c, cluster: {server: 'https://hook.test:9000'}}]\nusers: [{name: USER}]\n" +
		"contexts: [{name: CONTEXT, context: {cluster: c, user: USER}}]\ncurrent-context: CONTEXT\n"
	named := func(user, context string) string {
		return strings.NewReplacer("USER", user, "CONTEXT", context).Replace(hook)
	}
	noneCurrent := func(text string) string { return strings.Replace(text, "current-context: a\n", "", 1) }
	for name, c := range map[string]struct{ text, want string }{
		"by its user":       {named("api-server", "a"), ""},
		"by its context":    {named("me", "webhook"), ""},
		"for kubectl":       {named("me", "a"), "a:2 cluster/name-not-in-sans"},
		"none current":      {noneCurrent(named("kube-apiserver", "a")), "a:2 kubeconfig/missing-field"},
		"no context at all": {"clusters: [{name: c, cluster: {server: 'https://hook.test/images'}}]\n", "a:1 kubeconfig/missing-field"},
		"a nameless one":    {"clusters: [{name: '', cluster: {server: 'https://hook.test/images'}}]\n", ""},
		"kubectl's choice":  {noneCurrent(kubeconfigFor("https://api.test:6443", "")), ""},
	} {
		result := check(t, files{"k": cluster + "controlPlaneEndpoint: api.test:6443\n", "a": c.text}, checker.Options{})
		assert.Equal(t, c.want, summary(result.Findings), name)
	}
}
