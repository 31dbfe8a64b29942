package configfile

import (
	"net/url"
	"strings"
)

const providerGroup = "credentialprovider.kubelet.k8s.io/"

// credentialProviders follows pkg/credentialprovider/plugin/config.go of Kubernetes.
func (r *run) credentialProviders() {
	versions := []string{providerGroup + "v1", providerGroup + "v1beta1", providerGroup + "v1alpha1"}
	names := distinct{}
	for provider := range r.field("providers").required("add a provider").items() {
		name := provider.key("name")
		if r.release >= 30 {
			name.required("write the name of the provider's program")
		}
		if text := name.text(); strings.ContainsAny(text, "/ ") || text == "." || text == ".." {
			name.invalid("the value is not the name of a file", "write the name of a program in --image-credential-provider-bin-dir, without a folder")
		}
		names.add(name)
		version := provider.key("apiVersion")
		version.required("write " + versions[0]).oneOf(versions...)
		for image := range provider.key("matchImages").required("list the registries that it serves").items() {
			if _, err := url.Parse("https://" + image.text()); err != nil {
				image.invalid("the value is not a host with an optional port and path", `"*" may stand only in the host's name`)
			}
		}
		provider.key("defaultCacheDuration").required("write a duration, such as 12h").notNegative()
		if token := provider.key("tokenAttributes"); token.given() {
			if version.given() && version.text() != versions[0] {
				token.conflicts(version, "tokenAttributes needs the apiVersion "+versions[0], "")
			}
			r.tokenAttributes(token)
		}
	}
}

func (r *run) tokenAttributes(token value) {
	token.key("serviceAccountTokenAudience").required("")
	if r.release >= 34 {
		token.key("cacheType").mustBe("ServiceAccount", "Token")
	}
	needed, required := token.key("requireServiceAccount").required("write true or false"), token.key("requiredServiceAccountAnnotationKeys")
	if required.filled() && !needed.boolean(true) {
		required.conflicts(needed, `required annotations need "requireServiceAccount: true"`, "")
	}
	seen := distinct{}
	for _, keys := range []value{required, token.key("optionalServiceAccountAnnotationKeys")} {
		for key := range keys.items() {
			seen.add(key)
		}
	}
}
