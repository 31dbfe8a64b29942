package checker_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

var update = flag.Bool("update", false, "write docs/rules.md")

func TestEachRuleIsNamedAndDescribedOnce(t *testing.T) {
	rules := checker.Rules()
	for i, info := range rules {
		assert.Regexp(t, `^[a-z0-9]+/[a-z0-9]+(-[a-z0-9]+)*$`, info.Rule)
		assert.Regexp(t, `^[^\n]{10,200}\.$`, info.Summary, info.Rule)
		assert.False(t, i > 0 && rules[i-1].Rule == info.Rule, info.Rule)
	}
}

func TestTheRulesPageIsCurrent(t *testing.T) {
	page := "# Rules\n\nEach finding names one of these rules. Use the name to [suppress a finding](check.md#suppressing-a-finding), or give it to\n" +
		"`clustercfg rules`. `make generate` writes this page from the table that the command prints.\n"
	escape := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "_", `\_`, "\n", " ")
	last := ""
	for _, info := range checker.Rules() {
		if group, _, _ := strings.Cut(string(info.Rule), "/"); group != last {
			page, last = page+"\n## "+group+"\n\n| Rule | Reports |\n|---|---|\n", group
		}
		page += fmt.Sprintf("| `%s` | %s |\n", info.Rule, escape.Replace(strings.TrimSpace(info.Summary+" "+info.Detail)))
	}
	const path = "../docs/rules.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	}
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, page == string(saved), "docs/rules.md is out of date: run make generate") //nolint:testifylint // A diff of the whole page would bury that advice.
}
