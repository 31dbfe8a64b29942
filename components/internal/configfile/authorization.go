package configfile

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

var authorizerTypes = []string{"Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny"}

// authorization follows ValidateAuthorizationConfiguration of k8s.io/apiserver.
func (r *run) authorization() {
	types, names := distinct{}, distinct{}
	for authorizer := range r.field("authorizers").required("list the authorizers, such as Node and RBAC").items() {
		kind, name, webhook := authorizer.key("type"), authorizer.key("name"), authorizer.key("webhook")
		kind.mustBe(authorizerTypes...)
		name.required("give it a name in lower case").judge(kubevalue.DNSSubdomain)
		names.add(name)
		switch {
		case kind.text() == "Webhook" && webhook.absent():
			kind.needs("it needs webhook, which is not set", "")
		case kind.text() == "Webhook":
			authorizationWebhook(webhook)
		case kind.given():
			if own := strings.ToLower(kind.text()); slices.Contains(authorizerTypes, kind.text()) && name.text() != "" && name.text() != own {
				name.invalid("an authorizer of the type "+kind.text()+" must have the name "+own, "")
			}
			if types.add(kind); webhook.given() {
				webhook.conflicts(kind, "only the type Webhook takes webhook", "remove it")
			}
		}
	}
}

func authorizationWebhook(webhook value) {
	webhook.key("timeout").required("write up to 30s").lasts(time.Nanosecond, 30*time.Second)
	webhook.key("authorizedTTL").notNegative()
	webhook.key("unauthorizedTTL").notNegative()
	webhook.key("subjectAccessReviewVersion").mustBe("v1", "v1beta1")
	webhook.key("failurePolicy").mustBe("NoOpinion", "Deny")

	conditions, version, seen := webhook.key("matchConditions"), webhook.key("matchConditionSubjectAccessReviewVersion"), distinct{}
	if version.oneOf("v1"); conditions.length() > 0 {
		version.required("write v1, for matchConditions")
	}
	conditions.atMostItems(64)
	for condition := range conditions.items() {
		seen.add(condition.key("expression").required("").expression())
	}

	kind, file := webhook.key("connectionInfo").key("type"), webhook.key("connectionInfo").key("kubeConfigFile")
	switch kind.mustBe("KubeConfigFile", "InClusterConfig"); kind.text() {
	case "InClusterConfig":
		if file.present() {
			file.conflicts(kind, "only the type KubeConfigFile takes kubeConfigFile", "remove it")
		}
	case "KubeConfigFile":
		if file.required("write the path of the webhook's kubeconfig").text() != "" && !path.IsAbs(file.text()) {
			file.invalid("the path must be absolute", "")
		}
	}
}
