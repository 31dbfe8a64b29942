package configfile

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

const newKeyHint = `make one with "head -c 32 /dev/urandom | base64"`

// encryption follows ValidateEncryptionConfiguration and package encryptionconfig of
// k8s.io/apiserver. No message quotes a value, since a slip may put a key in any field.
func (r *run) encryption() {
	wildcards, kmsNames := map[string]value{}, distinct{}
	for entry := range r.field("resources").required("list what to encrypt, and with which providers").items() {
		resources := entry.key("resources").required("list what to encrypt, such as secrets")
		if r.release >= 27 {
			encryptedResources(resources, wildcards)
		}
		for provider := range entry.key("providers").required("add a provider, such as aescbc").items() {
			r.encryptionProvider(provider, kmsNames)
		}
	}
}

// encryptedResources judges one list. wildcards holds those of the lists before it, by group.
func encryptedResources(list value, wildcards map[string]value) {
	seen, firstOfGroup := distinct{}, map[string]value{}
	for item := range list.items() {
		if !item.given() {
			continue
		}
		seen.add(item)
		resource, group, _ := strings.Cut(item.text(), ".")
		switch {
		case item.text() != strings.ToLower(item.text()):
			item.invalid("the name of a resource has no capitals", "write its plural in lower case, such as secrets")
		case item.text() == "*":
			item.invalid(`"*" alone is not a resource`, `write "*." for the core group, or "*.*" for every group`)
		case slices.Contains([]string{"apiserveripinfo", "serviceipallocations", "servicenodeportallocations"}, item.text()):
			item.invalid("this resource cannot be encrypted", "remove it")
		case group == "events.k8s.io":
			item.invalid("these events are stored as those of the core group", "write events")
		case group == "extensions":
			item.invalid("the group extensions has been removed", "name the group that has the resource now")
		case group == "*" && resource != "*":
			item.invalid("one resource cannot be named in every group", "name its group")
		}
		for _, wildcard := range []value{wildcards[group], wildcards["*"]} {
			if wildcard.given() {
				item.conflicts(wildcard, "the wildcard in "+wildcard.name()+" already covers it", "remove it, or give it an entry before that of the wildcard")
			}
		}
		if first := firstOfGroup[group]; resource == "*" && first.given() {
			item.conflicts(first, "the wildcard also covers "+first.name(), "remove that, or give it an earlier entry of its own")
		}
		firstOfGroup[group], firstOfGroup["*"] = item, item
		if resource == "*" {
			wildcards[group] = item
		}
	}
}

func (r *run) encryptionProvider(provider value, kmsNames distinct) {
	var chosen []value
	certain := true
	for _, name := range []string{"aescbc", "aesgcm", "secretbox", "kms", "identity"} {
		v := provider.key(name)
		if certain = certain && v.state == plain; !v.given() {
			continue
		}
		switch chosen = append(chosen, v); name {
		case "aescbc", "aesgcm":
			encryptionKeys(v, "16, 24 or 32", 16, 24, 32)
		case "secretbox":
			encryptionKeys(v, "32", 32)
		case "kms":
			r.kms(v, kmsNames)
		}
	}
	switch {
	case len(chosen) > 1:
		chosen[1].conflicts(chosen[0], "the item has more than one provider", `start each with its own "- "`).onKey = true
	case len(chosen) == 0 && certain:
		provider.needs("the item has no provider", `give it aescbc, aesgcm, secretbox or kms with keys indented under it, or "identity: {}"`)
	}
}

func encryptionKeys(provider value, wanted string, sizes ...int) {
	for key := range provider.key("keys").required("add a key, with a name and a secret").items() {
		key.key("name").required("give the key a name")
		secret := key.key("secret").required(newKeyHint)
		switch decoded, err := base64.StdEncoding.DecodeString(secret.text()); {
		case secret.text() == "":
		case err != nil:
			secret.invalid("the secret is not base64", newKeyHint)
		case !slices.Contains(sizes, len(decoded)):
			secret.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("the secret must decode to %s bytes, but gives %d", wanted, len(decoded)), newKeyHint)
		}
	}
}

func (r *run) kms(kms value, names distinct) {
	name, version, cache := kms.key("name").required("give the provider a name"), kms.key("apiVersion"), kms.key("cachesize")
	if timeout := kms.key("timeout"); timeout.given() && timeout.duration() <= 0 {
		timeout.invalid("must be more than 0s", "")
	}
	endpoint := kms.key("endpoint").required("write the plugin's socket, as unix:///path")
	if u, err := url.Parse(endpoint.text()); endpoint.text() != "" && (err != nil || u.Scheme != "unix") {
		endpoint.invalid("the endpoint is not a Unix socket", "write it as unix:///path")
	}
	switch {
	case version.state != plain:
	case version.text() == "v2":
		if strings.Contains(name.text(), ":") {
			name.invalid(`the name of a v2 provider may not hold ":"`, "")
		}
		if names.add(name); cache.given() && r.release >= 27 {
			cache.invalid("a v2 provider has no cache size", "remove it").removable()
		}
	case version.text() == "v1", version.text() == "":
		if cache.integer(1) == 0 {
			cache.invalid("must not be 0", "a negative size turns the cache off")
		}
		version.needsGate(true, "KMSv1")
	default:
		version.invalid("the API server does not know this version of KMS", "use v1 or v2")
	}
}
