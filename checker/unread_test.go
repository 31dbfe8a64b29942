package checker_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

// The outcomes of a file that is not read.
const (
	passes = "passes"
	strict = "fails if strict"
	fails  = "fails"
)

// outcome checks the input beside a sound file, so that something is always checked.
func outcome(t *testing.T, fsys fs.FS, in checker.Input) (verdict, said string) {
	result, err := checker.Check(context.Background(), fsys, checker.Options{Inputs: []checker.Input{in, {Data: []byte(sound)}}})
	require.NoError(t, err)
	said = fmt.Sprint(result.Findings, result.Skipped)
	if result.Failed() {
		return fails, said
	}
	if result.Strict = true; result.Failed() {
		return strict, said
	}
	return passes, said
}

func TestWhatIsNotReadGivesNoAllClear(t *testing.T) {
	const conflict = "<<<<<<< HEAD\napiVersion: kubeadm.k8s.io/v1beta4\n=======\napiVersion: kubeadm.k8s.io/v1beta3\n>>>>>>> b\nkind: ClusterConfiguration\n"
	values := "a: [" + strings.Repeat("{},", 600_000) + "]\n"
	huge := strings.Repeat("# padding\n", 7<<20)
	for _, tc := range []struct{ name, text, found, named, cause string }{
		{"k.yaml", conflict, fails, fails, "conflict"},
		{"k", conflict, fails, fails, "conflict"},
		{"kubelet.yaml", "```yaml\n" + kubelet + "```\n", fails, fails, "Markdown fence"},
		{"admin.conf", "```\n" + kubeconfigFor("https://a.test", "") + "```\n", fails, fails, "Markdown fence"},
		{"config.yaml", "token:\u00A0a\ntls-san: [a.test]\n", fails, fails, "no-break space"},
		{"rancher/k3s/config.yaml", "token: [\n", fails, fails, "config.yaml:"},
		{"kubeadm.yaml", cluster + "\x00\x00", fails, fails, "control character"},
		{"list.yaml", "kind: List\nitems:\n-\n" + indent(configMap("dns", "Corefile", sound), 2) + values, fails, fails, "too many values"},
		{"k.yaml", cluster + huge, fails, fails, "64 MiB"},

		{"config.yaml", "node-name: one\n tls-san:\n- a.test\n", strict, fails, "config.yaml:2"},
		{"list.yml", "kind: List\nitems:\n\t- kind: KubeletConfiguration\n", strict, fails, "tabs"},
		{"dump.yaml", "note: kube-proxy --v=2\n" + values, strict, fails, "too many values"},
		{"other.yaml", "a: [\n", passes, fails, ""},
		{"all.yaml", service + huge, strict, fails, "64 MiB"},

		{"k.yaml.j2", cluster + "{{ a", strict, strict, "not rendered"},
		{"k.yaml", cluster + "{% if a %}\n", strict, strict, "not rendered"},
		{"Corefile.tmpl", "{{ .zones }} {\n{{ end }}\n", strict, strict, "not rendered"},
		{"k.yaml", cluster + "sops: {}\n", strict, strict, "encrypted"},
		{"rules.json", `{"nftables": [{"metainfo": {}}]}`, strict, strict, "without --json"},

		{"tasks.yml.j2", "- name: restart kube-proxy\n", passes, passes, ""},
		{"other.yaml", "a: {{ b }}-{{ c }}\n", passes, passes, ""},
		{"README.md", "Note: use this\n\n" + mistyped[:40] + ": :\n", passes, passes, ""},
		{"image.png", "\x89PNG\x00", passes, passes, ""},
	} {
		fsys := fsOf(files{tc.name: tc.text})
		for in, want := range map[string]string{".": tc.found, tc.name: tc.named} {
			got, said := outcome(t, fsys, checker.Input{Path: in})
			assert.Equal(t, want, got, "%s with %.40q, given as %s: %s", tc.name, tc.text, in, said)
			assert.Contains(t, said, tc.cause, tc.name)
		}
		if tc.named == fails && len(tc.text) < 1<<20 {
			got, said := outcome(t, fsys, checker.Input{Data: []byte(tc.text)})
			assert.Equal(t, fails, got, "%.40q as a stream: %s", tc.text, said)
		}
	}
}

// A guardedFS refuses to open one file or folder.
type guardedFS struct {
	fstest.MapFS
	private string
}

func (g guardedFS) Open(name string) (fs.File, error) {
	if name == g.private {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return g.MapFS.Open(name)
}

func (g guardedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(struct{ fs.FS }{g}, name)
}

func TestWhatCannotBeOpenedGivesNoAllClear(t *testing.T) {
	for name, want := range map[string]string{
		"kubernetes/admin.conf": fails, "rancher/rke2/config.yaml": fails, "Corefile": fails, "pki/apiserver.crt": fails, ".clustercfg.yaml": fails,
		"notes.txt": strict, "folder": strict,
	} {
		fsys := guardedFS{fsOf(files{strings.Replace(name, "folder", "folder/a", 1): ""}), name}
		got, said := outcome(t, fsys, checker.Input{})
		assert.Equal(t, want, got, name)
		assert.Contains(t, said, "permission denied", name)
	}
	_, err := checker.Check(context.Background(), guardedFS{fsOf(files{"a": ""}), "a"}, checker.Options{Inputs: []checker.Input{{Path: "a"}}})
	assert.ErrorIs(t, err, fs.ErrPermission, "it was named")
}

func TestTheListSaysWhatWasRead(t *testing.T) {
	var out strings.Builder
	require.NoError(t, check(t, files{
		"a/Corefile": sound, "b/k\t.yaml": cluster + "controlPlaneEndpoint: ${NAME}\n", "c/k.yaml.j2": cluster + "{{ a", "d/x.yaml": "kind: DaemonSet\nkube-proxy: [\n",
	}, checker.Options{}).WriteList(&out))
	assert.Regexp(t, `^checked\ta/Corefile:1\tcorefile\t\npartly\tb/k\\t.yaml:1\tkubeadm\t.*placeholder.*\n`+
		`unread\tc/k.yaml.j2:1\tkubeadm\ta template: .*\nunread\td/x.yaml:1\tunknown\t.*\n$`, out.String())
}

func TestEachInputMayAskForStrictness(t *testing.T) {
	tree := files{"a/f": cluster, "b/f": cluster, "b/.clustercfg.yaml": "strict: true\n"}
	assert.True(t, check(t, tree, checker.Options{Inputs: []checker.Input{{Path: "a"}, {Path: "b"}}}).Strict)
}

func onDisk(t *testing.T, tree files) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fsOf(tree)))
	return dir
}

func TestGitSaysWhatIsPassedOver(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	dir := onDisk(t, files{
		".gitignore": "*.tmp\nbuild/\n", "lost.tmp": cluster, "tracked.tmp": cluster, "new": cluster, "private": cluster,
		"build/lost": cluster, "a/build/tracked": cluster, "a/build/lost": cluster,
		"inner/.gitignore": "lost\n", "inner/lost": cluster, "inner/kept.tmp": cluster,
	})
	found := func(path string) string {
		result, err := checker.Check(context.Background(), os.DirFS(dir), checker.Options{Inputs: []checker.Input{{Path: path}}})
		require.NoError(t, err)
		return strings.ReplaceAll(documents(result), ":1 kubeadm", "")
	}
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} { // The tests may run in a hook.
		t.Setenv(name, "")
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	assert.Contains(t, found("."), "lost.tmp", "outside a repository, nothing is ignored")

	for _, args := range []string{"init", "init inner", "add --force tracked.tmp a/build/tracked"} {
		out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	require.NoError(t, os.MkdirAll(filepath.Join(dir, ".git", "info"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".git", "info", "exclude"), []byte("private\n"), 0o600))
	t.Setenv("GIT_DIR", filepath.Join(dir, ".git")) // as in a hook
	for path, want := range map[string]string{
		".": "new; tracked.tmp; a/build/tracked; inner/kept.tmp", "a": "a/build/tracked", "build": "build/lost", "lost.tmp": "lost.tmp",
	} {
		assert.Equal(t, want, found(path), path)
	}
}
