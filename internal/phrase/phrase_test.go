package phrase_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/internal/phrase"
)

func TestQuote(t *testing.T) {
	full := strings.Repeat("é", 80)
	for value, want := range map[string]string{
		"":         `""`,
		"token=a":  `"token=<hidden>"`,
		"a\n\xff":  `"a\n\xff"`,
		full:       `"` + full + `"`,
		full + "a": `"` + full + `"...`,
	} {
		assert.Equal(t, want, phrase.Quote(value))
	}
}

func TestField(t *testing.T) {
	assert.Equal(t, "name", phrase.Field("", "name"))
	assert.Equal(t, "spec.ref.name", phrase.Field("spec.ref", "name"))
}

func TestClosest(t *testing.T) {
	names := []string{"dns", "hosts", "host", "current-context", "certSANs", "heartbeatInterval"}
	for word, want := range map[string]string{
		"DNS":               "dns",
		"dnz":               "",
		"Host":              "host",
		"hots":              "hosts",
		"currentContext":    "current-context",
		"cert_sans":         "certSANs",
		"certSAN":           "certSANs",
		"cretSANs":          "certSANs",
		"cretSAN":           "",
		"hartbeatIntreval":  "heartbeatInterval",
		"hartbeatIntrevall": "",
		"":                  "",
	} {
		assert.Equal(t, want, phrase.Closest(word, names), word)
	}
}
