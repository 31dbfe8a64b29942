package configfile

import (
	"strings"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

// audit follows pkg/apis/audit/validation of k8s.io/apiserver.
func (r *run) audit() {
	auditStages(r.field("omitStages"))
	for rule := range r.field("rules").required(`add a rule, such as "- level: Metadata"`).items() {
		rule.key("level").mustBe("None", "Metadata", "Request", "RequestResponse")
		auditStages(rule.key("omitStages"))
		urls := rule.key("nonResourceURLs")
		urls.excludes(rule.key("resources"))
		urls.excludes(rule.key("namespaces"))
		for url := range urls.items() {
			switch text := url.text(); {
			case url.state != plain, text == "*":
			case !strings.HasPrefix(text, "/"):
				url.invalid(`the path must start with "/"`, "")
			case strings.Contains(text[:len(text)-1], "*"):
				url.invalid(`"*" may only end the path`, "")
			}
		}
		for resources := range rule.key("resources").items() {
			switch group := resources.key("group"); {
			case group.text() != "*":
				if f := group.judge(kubevalue.DNSSubdomain); f != nil && strings.Contains(group.text(), "/") {
					f.hint = "write the group without its version"
				}
			case r.release < 36:
				group.invalid(`"*" stands for every group only from 1.36`, "list the groups, or remove resources to match them all")
			}
			if names := resources.key("resourceNames"); names.filled() && resources.key("resources").empty() {
				names.needs("it needs resources, which is not set", "name the kind of resource that has these names")
			}
		}
	}
}

func auditStages(stages value) {
	for stage := range stages.items() {
		stage.among("RequestReceived", "ResponseStarted", "ResponseComplete", "Panic")
	}
}
