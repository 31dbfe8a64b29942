package clustercfg_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func publish(ctx context.Context, kubeadmYAML []byte, host string) ([]byte, error) {
	k, err := kubeadmcfg.Parse(kubeadmYAML)
	if err != nil {
		return nil, err
	}
	if err := k.AddCertSANs(host); err != nil {
		return nil, err
	}
	return k.Bytes(), kubeconfig.EditFile(ctx, "~/.kube/config", func(f *kubeconfig.File) error {
		return f.SetHost(kubeconfig.Current(), host)
	})
}

func FuzzAddSAN(f *testing.F) {
	addSAN := func(k *kubeadmcfg.File) error { return k.AddCertSANs("new.lab.test") }
	clustercfgtest.FuzzEdit(f, kubeadmcfg.Parse, addSAN, clustercfgtest.NewCluster(f).Kubeadm)
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func readmeBlocks(t *testing.T, language string) []string {
	var blocks []string
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, "README.md"), -1) {
		blocks = append(blocks, m[1])
	}
	require.NotEmpty(t, blocks)
	return blocks
}

func TestReadmeCodeIsTheCodeCompiledHere(t *testing.T) {
	for _, block := range readmeBlocks(t, "go") {
		unindented := strings.NewReplacer("\t", "").Replace
		assert.Contains(t, unindented(read(t, "readme_test.go")+read(t, "adapters/kube/readme_test.go")), unindented(block))
	}
}

func TestReadmeDiffIsWhatTheCodeDoes(t *testing.T) {
	// side returns the text of a hunk without the lines of the other side.
	side := func(hunk string, without byte) (text string) {
		for _, line := range strings.SplitAfter(hunk, "\n") {
			if line != "" && line[0] != without {
				text += line[1:]
			}
		}
		return text
	}
	hunks := regexp.MustCompile("(?m)^@@.*\n").Split(readmeBlocks(t, "diff")[0], -1)[1:]
	require.Len(t, hunks, 2)
	const header = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"

	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	path := filepath.Join(home, ".kube", "config")
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("clusters:\n"+side(hunks[1], '+')), 0o600))

	got, err := publish(context.Background(), []byte(header+side(hunks[0], '+')), "api.example.com")
	require.NoError(t, err)
	assert.Equal(t, header+side(hunks[0], '-'), string(got))
	assert.Equal(t, "clusters:\n"+side(hunks[1], '-'), read(t, path))
}

func TestReadmeOutputIsWhatTheCommandPrints(t *testing.T) {
	command, want, _ := strings.Cut(readmeBlocks(t, "console")[0], "\n")
	words := strings.Fields(command)
	got, err := exec.Command(words[1], words[2:]...).CombinedOutput()
	require.Error(t, err, "the sample has a fault")
	assert.Equal(t, want+"exit status 1\n", string(got))
}

func TestDocLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join("docs", "*.md"))
	require.NoError(t, err)
	for _, page := range pages {
		assert.Contains(t, read(t, "README.md"), "("+filepath.ToSlash(page)+")", "the README must list every page")
	}
	link, heading := regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "CHANGELOG.md") {
		for _, m := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), m[1])
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || m[2] == "" {
				continue
			}
			var anchors []string
			for _, h := range heading.FindAllStringSubmatch(read(t, target), -1) {
				anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, m[2], "%s links to %s", page, m[1])
		}
	}
}
