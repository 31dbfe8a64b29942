package checker

import (
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

const encrypted = "it is encrypted"

// standInContainer is a file with a telling name, such as apiserver.crt, that only
// stands for what its name says.
func standInContainer() container {
	return container{inText: func(_ *run, d *document) ([]*document, bool) {
		f := formatOwning(d.name)
		if f == nil {
			return nil, false
		}
		why := standInCause(d)
		return d.notRead(f, "a file", why), why != ""
	}}
}

func standInCause(d *document) string {
	switch first := firstLine(d.src.Content()); {
	case strings.HasPrefix(first, "$ANSIBLE_VAULT;"), first == "-----BEGIN AGE ENCRYPTED FILE-----", first == "-----BEGIN PGP MESSAGE-----",
		strings.HasPrefix(first, "{") && containsAny(d.src.Content(), `"ENC[`): // sops
		return encrypted
	case strings.HasPrefix(first, "version https://git-lfs."):
		return "it is only a pointer of Git LFS"
	case path.Ext(d.name) == ".crt" && placeholder.In(first):
		return unrendered
	}
	return ""
}

// isEncrypted reports whether sops has encrypted the values of a YAML document.
func isEncrypted(n *yamltree.Node) bool { return n.Get("sops") != nil }
