package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A misspelt kind would otherwise pass for a choice of one word.
func TestUsageLinesNameKnownKinds(t *testing.T) {
	var visit func(grammars map[string]*grammar)
	visit = func(grammars map[string]*grammar) {
		for _, g := range grammars {
			for _, param := range g.params {
				if param == strings.ToUpper(param) && !strings.Contains(param, "|") {
					assert.Contains(t, theBook().kinds, param, g.usage)
				}
			}
			assert.Len(t, g.byName, len(g.options), "an option of %s is listed twice", g.name)
			visit(g.byName)
		}
	}
	visit(theBook().plugins)
	visit(theBook().rewrites)
	assert.Len(t, theBook().plugins, len(table()), "a plugin is listed twice")
}
