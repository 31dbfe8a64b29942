// Package placeholder recognises text that another tool fills in before the
// consumer reads it. Such a value is not checked, rather than wrong.
package placeholder

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// Why is the cause to give for a value that was skipped.
const Why = "it holds a placeholder that is filled in later"

// In reports whether text holds a placeholder: one that [Marked] knows, or a
// __NAME__ for sed, as in the add-on templates of Kubernetes.
func In(text string) bool { return Marked(text) || underscored(text) }

// underscored reports whether text holds a __NAME__. A word such as A__B__C is not
// one: its underscores only separate its parts.
func underscored(text string) bool {
	if !strings.Contains(text, "__") {
		return false
	}
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for text != "" {
		rest := strings.TrimLeft(text, letters+"0123456789_")
		word := text[:len(text)-len(rest)]
		before, name, _ := strings.Cut(word, "__")
		name = strings.TrimLeft(name, "_")
		if strings.Contains(name, "__") && name[0] >= 'A' && (!strings.ContainsAny(before, letters) || strings.HasSuffix(name, "__")) {
			return true
		}
		text = rest[min(1, len(rest)):]
	}
	return false
}

// Marked reports whether text holds the ${VAR} or $VAR of envsubst, clusterctl and
// Terraform, the $(VAR) of a pod, the {{ }} or {% %} of cloud-init, Helm and
// Ansible, the %{VAR}% of k3s, the <%= %> of ERB, or the @NAME@, %%NAME%%, <NAME> or
// << name >> that a script or a person replaces. It is for Corefiles, in which a
// __PILLAR__ word has rules of its own.
func Marked(text string) bool {
	if !strings.ContainsAny(text, "${<@%") {
		return false
	}
	for _, marks := range [][2]string{{"${", "}"}, {"$(", ")"}, {"%{", "}%"}, {"{{", "}}"}, {"{%", "%}"}, {"<%", "%>"}, {"@@", "@@"}, {"%%", "%%"}} {
		if _, rest, ok := strings.Cut(text, marks[0]); ok && strings.Contains(rest, marks[1]) {
			return true
		}
	}
	for _, rest := range strings.Split(text, "$")[1:] {
		if rest != "" && (rest[0] == '_' || 'A' <= rest[0] && rest[0] <= 'Z' || 'a' <= rest[0] && rest[0] <= 'z') {
			return true
		}
	}
	return slices.ContainsFunc(enclosed().FindAllString(text, -1), func(word string) bool { return !slices.Contains(notPlaceholders, word) && word[0] != '(' })
}

// enclosed also matches the (?P<name> of a regular expression, so that it can be told apart.
var enclosed = lazy.Regexp(`(\(\?P?)?<[A-Za-z][\w .:/-]*>|<< *\w[\w .:/-]*>>|@[A-Z][A-Z\d_]+@|\B@[a-z]\w*@`)

// notPlaceholders are what tools print for a value that they lack.
var notPlaceholders = []string{"<nil>", "<no value>", "<none>"}

// Capitals reports whether text holds a bare word in capitals, such as MASTER_IP. In a
// script or a template, that is there for sed to replace.
func Capitals(text string) bool {
	return slices.ContainsFunc(capitals().FindAllString(text, -1), func(word string) bool { return !realValue().MatchString(word) })
}

var (
	capitals = lazy.Regexp(`\bv?[A-Z][A-Z\d_]+\b`)
	// realValue matches the words in capitals that configs do have.
	realValue = lazy.Regexp(`^(TLS_[A-Z\d_]+_SHA\d*|[AR]BAC|TCP|UDP|SCTP|HTTPS?|RSA|ECDSA|P\d+|IN|AAAA)$`)
)
