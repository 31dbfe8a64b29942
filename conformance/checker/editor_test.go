package checker_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// validator returns a function that holds each document of a stream to the schema.
func validator(t *testing.T) func([]byte, error) func(string) error {
	return func(schema []byte, err error) func(string) error {
		require.NoError(t, err)
		parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
		require.NoError(t, err)
		compiler := jsonschema.NewCompiler()
		require.NoError(t, compiler.AddResource("schema.json", parsed))
		compiled, err := compiler.Compile("schema.json")
		require.NoError(t, err)
		return func(stream string) error {
			for _, document := range regexp.MustCompile(`(?m)^---.*$`).Split(stream, -1) {
				data, err := yaml.YAMLToJSON([]byte(document))
				require.NoError(t, err, document)
				value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
				require.NoError(t, err)
				if err := compiled.Validate(value); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// inputs returns the YAML files of every rule's examples, of every testdata folder, and of
// other people, by their text.
func inputs() map[string]string {
	names := map[string]string{}
	for _, rule := range checker.Rules() {
		for name, text := range rule.Good {
			names[text] = name
		}
	}
	for _, root := range []string{filepath.Join("..", ".."), os.Getenv("CLUSTERCFG_PUBLIC")} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error { // The second may be unset.
			if text, readErr := os.ReadFile(path); readErr == nil && filepath.Ext(path) == ".yaml" {
				names[string(text)] = filepath.Base(path)
			}
			return err
		})
	}
	return names
}

func TestARealValidatorAcceptsEverySoundInput(t *testing.T) {
	compile := validator(t)
	kubeadm := map[cluster.Release]func(string) error{}
	k3s, config := compile(k3scfg.JSONSchema("")), compile(checker.JSONSchema())
	accepted := map[checker.Format]int{}
	for text, name := range inputs() {
		result, err := checker.Check(t.Context(), fstest.MapFS{name: {Data: []byte(text)}}, checker.Options{})
		require.NoError(t, err)
		if name == ".clustercfg.yaml" {
			assert.NoError(t, config(text), text)
			accepted["config"]++
		}
		isPlain := len(result.Documents) == 1 && result.Documents[0].Line <= 1 && !regexp.MustCompile(`\$\{|\{\{|\{%|__[A-Z]|<[A-Z<]|ConfigMap|clustercfg:ignore`).MatchString(text)
		if !isPlain || result.Err() != nil || strings.Contains(findingsOf(result), "Field") {
			continue
		}
		format := result.Documents[0].Format
		switch format {
		case checker.Kubeadm, checker.ComponentConfig:
			if !regexp.MustCompile(`kubeadm\.k8s\.io/v1beta[34]|Kube(let|Proxy)Configuration`).MatchString(text) || regexp.MustCompile(`kubeadm\.k8s\.io/v1(alpha|beta[12])`).MatchString(text) {
				continue // The fields of these are not known.
			}
			releases := []cluster.Release{0}
			if m := regexp.MustCompile(`kubernetesVersion: "?(v[\d.]+)`).FindStringSubmatch(text); m != nil {
				// kubeadm may be newer than the cluster that it sets up.
				f, err := kubeadmcfg.Parse([]byte(text))
				if err == nil && f.Check(kubeadmcfg.CheckOptions{Kubernetes: m[1]}).Err() == nil {
					releases = append(releases, cluster.ReleaseOf(m[1]))
				}
			}
			for _, release := range releases {
				if kubeadm[release] == nil {
					kubeadm[release] = compile(kubeadmcfg.JSONSchema(release))
				}
				assert.NoError(t, kubeadm[release](text), "for %s:\n%s", release, text)
			}
		case checker.K3s:
			assert.NoError(t, k3s(text), text)
		default:
			continue
		}
		accepted[format]++
	}
	t.Log(accepted)
	assert.Len(t, accepted, 4)

	const header = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	assert.Error(t, kubeadm[0](header+"apiServer: {certSans: [a]}"))
	assert.Error(t, kubeadm[0](header+"apiServer: {extraArgs: {v: '2'}}"))
	assert.Error(t, compile(kubeadmcfg.JSONSchema(30))(header))
	assert.Error(t, k3s("tls_san: a"))
	assert.Error(t, config("strict: 'yes'"))
}

// findingsOf returns the reasons of the findings, of which those about a field end in "Field".
func findingsOf(result *checker.Result) (reasons string) {
	for _, f := range result.Findings {
		reasons += string(f.Reason) + " "
	}
	return reasons
}

func TestTheAction(t *testing.T) {
	root, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(root, "action.yml"))
	require.NoError(t, err)
	repository := t.TempDir()
	for _, dir := range []string{".git", ".github/workflows", "action", "my cluster"} {
		require.NoError(t, os.MkdirAll(filepath.Join(repository, dir), 0o700))
	}
	lab.WriteFile(t, repository, "action/action.yml", string(text))
	lint := func(input string) lab.Result {
		lab.WriteFile(t, repository, ".github/workflows/check.yml",
			"on: push\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n    - uses: ./action\n      with: {"+input+": a}\n")
		cmd := lab.Command(t, "actionlint")
		cmd.Dir = repository
		return lab.Try(t, cmd)
	}
	assert.True(t, lint("paths").OK(), lint("paths").Output())
	assert.Contains(t, lint("colour").Output(), "is not defined in action")

	// actionlint reads an action's metadata and not its scripts, so those are run.
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal(text, &action))
	lab.WriteFile(t, repository, "my cluster/Corefile", ".:53 {\n    forward\n}\n")
	cmd := lab.Command(t, "bash", "-e", "-o", "pipefail", "-c", action.Runs.Steps[0].Run+"\n"+action.Runs.Steps[1].Run)
	cmd.Dir = repository
	cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+t.TempDir(), "PATHS=my cluster\n", "STRICT=false", "KUBERNETES=", "SARIF=")
	result := lab.Try(t, cmd)
	assert.Equal(t, 1, result.ExitCode, result.Stderr)
	assert.Contains(t, result.Stdout, "::error file=my cluster/Corefile,line=2")
}
