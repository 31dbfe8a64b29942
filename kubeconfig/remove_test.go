package kubeconfig_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

const (
	devCluster = "- name: dev\n  cluster:\n    server: https://Dev.test/ # shared\n"
	devContext = "- name: admin@dev\n  context: {cluster: dev, user: admin}\n"
	spareUser  = "- name: spare # old\n  user: {token: s3cret}\n"
)

func remove(names kubeconfig.Names, ignoreMissing bool) func(*kubeconfig.File) error {
	return func(f *kubeconfig.File) error {
		_, err := f.Remove(names, kubeconfig.RemoveOptions{IgnoreMissing: ignoreMissing})
		return err
	}
}

func prune(f *kubeconfig.File) error {
	_, err := f.Prune(kubeconfig.PruneOptions{})
	return err
}

func TestRemoveAndPrune(t *testing.T) {
	removeDev := func(f *kubeconfig.File) error { return f.RemoveCluster("dev") }
	orphaned, withoutDev := replaced(twoClusters, devContext, ""), replaced(twoClusters, devContext, "", devCluster, "")
	devAndAbsent := kubeconfig.Names{Contexts: []string{"admin@dev", "absent", "admin@dev"}, Clusters: []string{"dev"}}
	hiddenContext := replaced(twoClusters, "- name: admin@prod", "contexts:\n- name: admin@prod")
	runEdits(t, map[string]editCase{
		"cluster":           {in: orphaned, edit: removeDev, want: withoutDev},
		"user":              {in: twoClusters + spareUser, edit: func(f *kubeconfig.File) error { return f.RemoveUser("spare") }, want: twoClusters},
		"cluster in use":    {twoClusters, removeDev, `cluster "dev" is still in use (first remove the contexts that use it: "admin@dev")`, errtypes.Conflict},
		"one is missing":    {twoClusters, remove(devAndAbsent, false), `no context "absent"`, errtypes.NotFound},
		"missing ignored":   {in: twoClusters, edit: remove(devAndAbsent, true), want: withoutDev},
		"empty file":        {in: "", edit: remove(devAndAbsent, true), want: ""},
		"hidden, not gone":  {hiddenContext, remove(devAndAbsent, true), "contexts", errtypes.DuplicateKey},
		"prune":             {in: orphaned + spareUser, edit: prune, want: withoutDev},
		"nothing to prune":  {in: twoClusters, edit: prune, want: twoClusters},
		"prune, hidden use": {hiddenContext, prune, "contexts", errtypes.DuplicateKey},
		"prune, empty":      {"", prune, "empty", errtypes.Empty},
	})
}

func TestRemoveSaysWhatWent(t *testing.T) {
	f := parse(t, twoClusters+spareUser)
	removed, err := f.Remove(kubeconfig.Names{Contexts: []string{"admin@prod", "admin@dev"}}, kubeconfig.RemoveOptions{})
	require.NoError(t, err)
	assert.Equal(t, kubeconfig.Names{Contexts: []string{"admin@dev", "admin@prod"}, Clusters: []string{"dev", "prod"}, Users: []string{"admin"}}, removed)
	assert.Empty(t, f.CurrentContext())
	assert.Len(t, f.Users(), 1)
}

func TestTeardownNeedsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, kubeconfig.EditFile(context.Background(), path, remove(kubeconfig.Names{Contexts: []string{"lab"}}, true)))
	assert.NoFileExists(t, path)
}

func TestPruneRefusesWhatItMayHaveMisread(t *testing.T) {
	const sound = "current-context: a\nclusters: [{name: c, cluster: {server: 'https://c'}}]\nusers: [{name: admin, user: {token: s3cret}}]\n" +
		"contexts:\n- name: a\n  context:\n    cluster: c\n    user: admin\n"
	for name, in := range map[string]string{
		"key in capitals":     replaced(sound, "user: admin", "User: admin"),
		"key of another name": replaced(sound, "user: admin", "auth-info: admin"),
		"key not indented":    replaced(sound, "    user: admin", "  user: admin"),
		"list misspelled":     replaced(sound, "contexts:", "context:"),
		"name misspelled":     replaced(sound, "user: admin", "user: admn"),
		"placeholder":         replaced(sound, "user: admin", "user: ${USER}"),
		"second document":     replaced(sound, "    user: admin\n", "---\ncontexts: [{name: b, context: {user: admin}}]\n"),
		"no contexts":         "users: [{name: admin, user: {token: s3cret}}]\n",
	} {
		f := parse(t, in)
		assert.ErrorContains(t, prune(f), "nothing was pruned", name)
		assert.False(t, f.Changed(), name)
		removed, err := f.Prune(kubeconfig.PruneOptions{Force: true})
		require.NoError(t, err, name)
		assert.Equal(t, []string{"admin"}, removed.Users, name)
	}
	l := kubeconfig.NewList(parse(t, twoClusters+"- {name: '*.hooks.svc', user: {}}\n"), parse(t, "users:\n"+spareUser))
	removed, err := l.Prune(kubeconfig.PruneOptions{})
	require.NoError(t, err)
	assert.Zero(t, removed)
}

func TestRemoveKeepsWhatAMisreadContextNames(t *testing.T) {
	f := parse(t, replaced(twoClusters, "prod, user:", "prod, User:"))
	require.NoError(t, f.RemoveContext("admin@dev"))
	assert.Len(t, f.Users(), 1)
}

func TestRemoveFromEveryFile(t *testing.T) {
	const lab = "clusters: [{name: k, cluster: {server: 'https://lab'}}]\nusers: [{name: u, user: {token: s3cret}}]\n" +
		"contexts: [{name: x, context: {cluster: k, user: u}}]\n"
	elsewhere := replaced(lab, "lab", "prod", secret, "prod")
	for _, names := range []kubeconfig.Names{{Contexts: []string{"x"}}, {Contexts: []string{"x"}, Clusters: []string{"k"}, Users: []string{"u"}}} {
		for _, everywhere := range []bool{false, true} {
			files := []*kubeconfig.File{parse(t, lab), parse(t, elsewhere), parse(t, replaced(lab, secret, "older"))}
			_, err := kubeconfig.NewList(files...).Remove(names, kubeconfig.RemoveOptions{Everywhere: everywhere})
			require.NoError(t, err)
			assert.NotContains(t, string(files[0].Bytes())+string(files[2].Bytes()), "name")
			assert.Equal(t, everywhere, files[1].Changed(), "another cluster that has the same names")
			assert.Equal(t, everywhere, len(files[1].Users()) == 0)
		}
	}
}
