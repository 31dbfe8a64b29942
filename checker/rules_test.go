package checker_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/source"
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

// onlyIn returns the first few lines that one example has and the other lacks, for a table's cell.
func onlyIn(example, other errtypes.Example) string {
	const most, width = 3, 90
	var cell []string
	for _, name := range slices.Sorted(maps.Keys(example)) {
		others := strings.Split(other[name], "\n")
		for _, line := range strings.Split(example[name], "\n") {
			if i := slices.Index(others, line); i >= 0 {
				others = slices.Delete(others, i, i+1)
			} else if line = printable.Text(strings.TrimSpace(line)); line != "" {
				if runes := []rune(line); len(runes) > width {
					line = strings.TrimRight(string(runes[:width]), "-abcdefghijklmnopqrstuvwxyz") + "…" // Half a flag would be no flag.
				}
				cell = append(cell, "`"+strings.NewReplacer("|", `\|`, "`", "'").Replace(line)+"`")
			}
		}
	}
	if len(cell) > most {
		cell = append(cell[:most], "…")
	}
	return strings.Join(cell, "<br>")
}

func TestTheRulesPageIsCurrent(t *testing.T) {
	page := "# Rules\n\nEach finding names one of these rules. Use the name to [suppress a finding](check.md#suppressing-a-finding), or give it to\n" +
		"`clustercfg rules`, which shows the two examples whole; here are the lines in which they differ. `make generate` writes this page.\n"
	escape := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "_", `\_`, "\n", " ")
	last := ""
	for _, info := range checker.Rules() {
		if group, _, _ := strings.Cut(string(info.Rule), "/"); group != last {
			page, last = page+"\n## "+group+"\n\n| Rule | Reports | Bad | Good |\n|---|---|---|---|\n", group
		}
		page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", info.Rule, escape.Replace(strings.TrimSpace(info.Summary+" "+info.Detail)),
			onlyIn(info.Bad, info.Good), onlyIn(info.Good, info.Bad))
	}
	const path = "../docs/rules.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	}
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, page == string(saved), "docs/rules.md is out of date: run make generate") //nolint:testifylint // A diff of the whole page would bury that advice.
}

// Users have stored these names in comments and configs. Add to the file, and never remove from it.
func TestEveryReleasedNameStillSuppresses(t *testing.T) {
	text, err := os.ReadFile("testdata/released-rules.txt")
	require.NoError(t, err)
	released := strings.Fields(string(text))
	require.GreaterOrEqual(t, len(released), 221)
	config := "ignore:\n"
	for _, name := range released {
		config += "- {rule: " + name + ", paths: [elsewhere]}\n"
	}
	result := check(t, files{".clustercfg.yaml": config, "f": cluster}, checker.Options{Inputs: []checker.Input{{Path: "f"}}})
	assert.Empty(t, result.Findings)
}

func TestAFormerNameSuppressesEachOfItsSuccessors(t *testing.T) {
	tried := 0
	for _, rule := range checker.Rules() {
		if rule.Bad[".clustercfg.yaml"]+rule.Bad["command"]+rule.Bad["example.go"] != "" {
			continue
		}
		breaks := func(f errtypes.Finding) bool { return f.Rule == rule.Rule }
		for _, name := range rule.Former {
			tree := files{".clustercfg.yaml": "ignore: [{rule: " + string(name) + "}]\n"}
			maps.Copy(tree, rule.Bad)
			result, err := checker.Check(context.Background(), fsOf(tree), checker.Options{Now: exampleTime})
			require.NoError(t, err)
			assert.True(t, slices.ContainsFunc(result.Suppressed, breaks), "%s for %s", name, rule.Rule)
			assert.False(t, slices.ContainsFunc(result.Findings, breaks), "%s for %s", name, rule.Rule)
			tried++
		}
	}
	assert.Greater(t, tried, 10)
}

// needsEndpoint is a rule of a caller's own.
func needsEndpoint() checker.Rule {
	return checker.Rule{
		RuleInfo: errtypes.RuleInfo{Rule: "acme/needs-endpoint", Summary: "A cluster has no endpoint.", Former: []errtypes.Rule{"acme/endpoint"}},
		Format:   checker.Kubeadm,
		Check: func(text *source.Text) (report errtypes.Report) {
			if !strings.Contains(string(text.Content()), "controlPlaneEndpoint") {
				report.Findings = errtypes.Findings{{Position: text.At(2, 1), Message: "there is no endpoint"}}
			}
			return report
		},
	}
}

func TestACallersRuleIsTreatedLikeOurs(t *testing.T) {
	ignored := func(name string) string {
		return strings.Replace(cluster, "kind:", "# clustercfg:ignore "+name+"\nkind:", 1)
	}
	rule := needsEndpoint()
	inner := rule.Check
	rule.Check = func(text *source.Text) errtypes.Report {
		report := inner(text)
		for i := range report.Findings {
			report.Findings[i].Position = text.Position(strings.Index(string(text.Content()), "kind:"))
		}
		return report
	}
	result, err := checker.Check(context.Background(), fsOf(files{
		"a/f": configMap("c", "x", cluster), "b/f": ignored("acme/needs-endpoint"), "c/f": ignored("acme/endpoint"),
		"d/f": cluster + "controlPlaneEndpoint: api.test:6443\n", "e/Corefile": sound,
	}), checker.Options{Rules: []checker.Rule{rule}})
	require.NoError(t, err)
	assert.Equal(t, "a/f:7 acme/needs-endpoint", summary(result.Findings))
	assert.Len(t, result.Suppressed, 2)
	var out strings.Builder
	require.NoError(t, result.WriteSARIF(&out))
	assert.Contains(t, out.String(), "A cluster has no endpoint.")
}

func TestAFaultyRuleIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(*checker.Rule){
		"no name":      func(r *checker.Rule) { r.Rule = "" },
		"our name":     func(r *checker.Rule) { r.Rule = "yaml/syntax" },
		"a former one": func(r *checker.Rule) { r.Rule = "kubeadm/subnet-overlap" },
		"no format":    func(r *checker.Rule) { r.Format = "" },
		"no function":  func(r *checker.Rule) { r.Check = nil },
	} {
		rule := needsEndpoint()
		spoil(&rule)
		_, err := checker.Check(context.Background(), fsOf(nil), checker.Options{Rules: []checker.Rule{rule}})
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), name)
	}
}
