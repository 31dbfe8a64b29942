package kubeconfig_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

func TestTheGateIsTheSameForFilesAndLists(t *testing.T) {
	setUser := func(user kubeconfig.UserEntry) func(*kubeconfig.Config) error {
		return func(c *kubeconfig.Config) error { return c.SetUser(user) }
	}
	broken, unused := setUser(kubeconfig.UserEntry{Name: "admin", Token: "a\n"}), setUser(kubeconfig.UserEntry{Name: "new"})
	rename := func(c *kubeconfig.Config) error { return c.RenameUser("admin", "root") }
	for name, tc := range map[string]struct {
		in            string
		opts          kubeconfig.EditOptions
		edit          func(*kubeconfig.Config) error
		findings      string
		refused, kept bool
	}{
		"error":     {in: twoClusters, edit: broken, findings: "error invalid-token", refused: true},
		"forced":    {in: twoClusters, opts: kubeconfig.EditOptions{Force: true}, edit: broken, findings: "error invalid-token", kept: true},
		"warning":   {in: twoClusters, edit: unused, findings: "warning unused-entry", kept: true},
		"strict":    {in: twoClusters, opts: kubeconfig.EditOptions{Strict: true}, edit: unused, findings: "warning unused-entry", refused: true},
		"dry run":   {in: twoClusters, opts: kubeconfig.EditOptions{DryRun: true}, edit: rename},
		"old error": {in: twoClusters + "    password: p\n", edit: rename, kept: true},
		"empty":     {in: "\n", edit: unused, refused: true},
		"created":   {in: "\n", opts: kubeconfig.EditOptions{Create: true}, edit: unused, kept: true},
	} {
		t.Run(name, func(t *testing.T) {
			onFile := func(f *kubeconfig.File) error { return tc.edit(&f.Config) }
			onList := func(l *kubeconfig.List) error { return tc.edit(&l.Config) }
			expect := func(findings errtypes.Findings, err error, result string) {
				t.Helper()
				assert.Equal(t, tc.findings, verdict(findings))
				assert.Equal(t, tc.refused, err != nil, err)
				assert.Equal(t, tc.kept, result != tc.in)
			}
			l := kubeconfig.NewList(parse(t, tc.in))
			findings, err := l.Files()[0].Edit(tc.opts, onFile)
			expect(findings, err, string(l.Files()[0].Bytes()))

			f := parse(t, tc.in)
			findings, err = kubeconfig.NewList(f).Edit(tc.opts, onList)
			expect(findings, err, string(f.Bytes()))
			assert.Equal(t, tc.kept, f.Changed())

			path := write(t, filepath.Join(t.TempDir(), "config"), tc.in)
			change, err := kubeconfig.EditIn(background, source.File(path), tc.opts, onFile)
			expect(change.Findings, err, read(t, path))

			listChange, err := kubeconfig.EditListIn(background, []string{path + "-absent", write(t, path, tc.in)}, tc.opts, onList)
			expect(listChange.Findings, err, read(t, path))
			assert.Equal(t, tc.refused, len(listChange.Files) == 0)
		})
	}
}

// A generator makes kubeconfigs whose few names collide, and some of which have slips.
type generator struct {
	*rand.Rand
	secrets int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *generator) name() string                  { return g.pick("a", "b", "c") }

// key returns a key, now and then misspelled.
func (g *generator) key(key string) string {
	if g.IntN(12) == 0 {
		return strings.ToUpper(key[:1]) + key[1:]
	}
	return key
}

func (g *generator) kubeconfig() string {
	text := "kind: Config\n" + g.key("current-context") + ": " + g.name() + "\n"
	for _, noun := range []string{"cluster", "context", "user"} {
		text += noun + "s:\n"
		for _, i := range g.Perm(3)[g.IntN(2):] {
			g.secrets++
			body := map[string]string{
				"cluster": fmt.Sprintf("%s: 'https://%s.test'%s", g.key("server"), g.name(), g.pick("", "", ", insecure_skip_tls_verify: true")),
				"context": fmt.Sprintf("%s: %s, %s: %s", g.key("cluster"), g.name(), g.key("user"), g.name()),
				"user":    fmt.Sprintf("%s: t%d%s", g.key("token"), g.secrets, g.pick("", "", ", Username: bob")),
			}[noun]
			text += fmt.Sprintf("- {name: %c, %s: {%s}}\n", 'a'+i, noun, body)
		}
	}
	return text
}

// A call is what kubectl does in a context.
type call struct {
	server, token, username, namespace string
	unverified                         bool
}

func calls(f *kubeconfig.File) map[string]call {
	all := map[string]call{}
	for _, context := range f.Contexts() {
		cluster, _ := f.Cluster(context.Cluster)
		user, _ := f.User(context.User)
		all[context.Name] = call{cluster.Server, user.Token, user.Username, context.Namespace, cluster.InsecureSkipTLSVerify}
	}
	return all
}

func errorCount(f *kubeconfig.File) int {
	return len(errtypes.FindingsOf(f.Check(kubeconfig.CheckOptions{}).Err()))
}

func TestNoDefaultEditOrFixDoesHarm(t *testing.T) {
	g, kept := &generator{Rand: rand.New(rand.NewPCG(20, 1))}, map[string]int{}
	for range 400 {
		text, other, name := g.kubeconfig(), parse(t, g.kubeconfig()), g.name()
		original, theirs := parse(t, text), calls(other)
		before := calls(original)
		clusterOf := func(context string) string { entry, _ := original.Context(context); return entry.Cluster }
		merge := func(policy kubeconfig.ConflictPolicy) func(*kubeconfig.File) error {
			return func(f *kubeconfig.File) error { return f.Merge(other, kubeconfig.MergeOptions{OnConflict: policy}) }
		}
		// named undoes the part of a context's change that the edit asked for.
		type named func(context string, was, is call) call
		nothing := func(_ string, _, is call) call { return is }
		filledIn := func(_ string, was, is call) call { // A merge may define an entry that was missing.
			return call{choose(was.server == "", "", is.server), choose(was.token == "", "", is.token), is.username, is.namespace, is.unverified}
		}
		for label, edit := range map[string]struct {
			apply func(*kubeconfig.File) error
			named named
		}{
			"prune":  {prune, nothing},
			"use":    {func(f *kubeconfig.File) error { return f.SetCurrentContext(name) }, nothing},
			"rename": {func(f *kubeconfig.File) error { return f.RenameUser(name, "z") }, nothing},
			"remove": {func(f *kubeconfig.File) error { return f.RemoveContext(name) },
				func(context string, was, is call) call { return choose(context == name, was, is) }},
			"namespace": {func(f *kubeconfig.File) error { return f.SetNamespace(name, "n") },
				func(context string, _, is call) call {
					is.namespace = choose(context == name, "", is.namespace)
					return is
				}},
			"server": {func(f *kubeconfig.File) error { return f.SetHost(kubeconfig.Cluster(name), "new.test") },
				func(context string, was, is call) call {
					is.server = choose(clusterOf(context) == name, was.server, is.server)
					return is
				}},
			"merge, rename": {merge(kubeconfig.ConflictRename), filledIn},
			"merge, replace": {merge(kubeconfig.ConflictReplace), func(context string, was, is call) call {
				_, incoming := theirs[context]
				is.token = was.token // A new credential for the same server is what was asked.
				return choose(incoming, was, filledIn(context, was, is))
			}},
		} {
			f := parse(t, text)
			if _, err := f.Edit(kubeconfig.EditOptions{}, edit.apply); err != nil || !f.Changed() {
				require.Equal(t, text, string(f.Bytes()), label)
				continue
			}
			kept[label]++
			require.LessOrEqual(t, errorCount(f), errorCount(original), "%s of\n%s", label, text)
			after := calls(f)
			for context, was := range before {
				require.Equal(t, was, edit.named(context, was, after[context]), "%s of %s in\n%s\nwith\n%s", label, context, text, other.Bytes())
			}
			if strings.HasPrefix(label, "merge") {
				requireNoNewPairs(t, after, before, theirs)
			}
		}
		for _, finding := range original.Check(kubeconfig.CheckOptions{}).Findings {
			for _, fix := range finding.Fixes {
				fixed, err := fix.Apply([]byte(text))
				require.NoError(t, err)
				f := parse(t, string(fixed))
				kept["fix"]++
				require.Less(t, errorCount(f), errorCount(original), text)
				for context, is := range calls(f) {
					is.server = choose(before[context].server == "", "", is.server)
					require.Equal(t, before[context], is, text)
				}
			}
		}
	}
	assert.Len(t, kept, 9, "an edit was never kept: %v", kept)
}

// requireNoNewPairs fails if a token that either file sent to a server now goes to another.
func requireNoNewPairs(t *testing.T, after map[string]call, files ...map[string]call) {
	t.Helper()
	servers := map[string][]string{}
	for _, file := range files {
		for _, c := range file {
			if c.server != "" {
				servers[c.token] = append(servers[c.token], c.server)
			}
		}
	}
	for context, c := range after {
		if c.token != "" && c.server != "" && servers[c.token] != nil {
			require.True(t, slices.Contains(servers[c.token], c.server), "%s in %v, from %v", context, after, files)
		}
	}
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
