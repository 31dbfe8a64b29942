package checker

import (
	"bytes"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

const unrendered = "it is not rendered yet; check the output of its tool instead"

func isTemplate(f *file) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(f.path, ".yaml"), ".yml")
	switch path.Ext(name) {
	case ".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".template", ".erb", ".sed", ".in":
		return true
	}
	has := func(text string) bool { return bytes.Contains(f.src.Content(), []byte(text)) }
	return strings.Contains("/"+f.path, "/templates/") && has("{{") && (has(".Values") || has(".Release") || has("{{ include") || has("{{- include"))
}

// standIn returns why a file with a telling name, such as apiserver.crt, does not
// hold what its name says, or "".
func standIn(f *file) string {
	if !isNamedLikeOurs(f.path) {
		return ""
	}
	switch first := firstLine(f.src.Content()); {
	case strings.HasPrefix(first, "$ANSIBLE_VAULT;"), first == "-----BEGIN AGE ENCRYPTED FILE-----", first == "-----BEGIN PGP MESSAGE-----",
		strings.HasPrefix(first, "{") && bytes.Contains(f.src.Content(), []byte(`"ENC[`)): // sops
		return "it is encrypted"
	case strings.HasPrefix(first, "version https://git-lfs."):
		return "it is only a pointer of Git LFS"
	case path.Ext(f.path) == ".crt" && placeholder.In(first):
		return unrendered
	}
	return ""
}

var (
	// shapesYAML matches template code that may write lines or leave them out.
	shapesYAML = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(- +)*(\{\{|\$|%\{|<%)|\{%|\{\{-|-\}\}|<%[^=]|(\{\{|\$\{).*(indent|include|template|yaml|Yaml)`)
	})
	// inValue matches template code that stands for a part of one value.
	inValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{.*?\}\}+|[$%]\{([^{}\n]|\{[^{}\n]*\})*\}%?|<%.*?%>`)
	})
)

// faultBesidePlaceholders is for YAML that does not parse. It returns the fault
// that no filling of its placeholders can mend, or nil if they may be the cause.
func faultBesidePlaceholders(src *source.Text, fault error) error {
	for line := range lines(src.Content()) {
		// A value may open in one line and close in another.
		if rest := inValue().ReplaceAllString(line, ""); shapesYAML().MatchString(line) || strings.Contains(rest, "{{") || strings.Contains(rest, "${") {
			return nil
		}
	}
	filled := inValue().ReplaceAllFunc(src.Content(), func(code []byte) []byte { return bytes.Repeat([]byte("x"), len(code)) })
	if bytes.Equal(filled, src.Content()) {
		return fault
	}
	_, err := yamltree.Parse(src.With(filled), yamltree.Options{Manifest: true})
	return err
}
