package kubeadm_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/yamledit"
)

// realConfigs returns the kubeadm configs that other people wrote, by file name.
func realConfigs(t *testing.T) (names []string, configs map[string]string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(lab.Public(t, "kubeadm-real"), "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	configs = map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		names, configs[filepath.Base(path)] = append(names, filepath.Base(path)), string(data)
	}
	return names, configs
}

// errorsFor returns the errors of Parse or Check for a release.
func errorsFor(release, config string) errtypes.Findings {
	k, err := kubeadmcfg.Parse([]byte(config))
	if err == nil {
		err = k.Check(kubeadmcfg.CheckOptions{Kubernetes: release}).Err()
	}
	return errtypes.FindingsOf(err)
}

// TestRealConfigsAgainstValidate wants every config refused that kubeadm refuses.
// Where only Check refuses, a component must, or kubeadm must be ignoring a part.
func TestRealConfigsAgainstValidate(t *testing.T) {
	names, configs := realConfigs(t)
	var count tally
	causes := map[errtypes.Rule]int{}
	for _, name := range lab.Sample(names, 15) {
		for _, release := range []string{"1.29", "1.31", "1.34"} {
			result, found := validate(t, release, configs[name]), errorsFor(release, configs[name])
			count.add(result.OK(), len(found) == 0)
			if !result.OK() {
				assert.NotEmpty(t, found, "%s in %s: %s", name, release, result.Output())
				continue
			}
			if len(found) > 0 {
				causes[found[0].Rule]++
			}
			for _, f := range found {
				ignored := slices.Contains([]errtypes.Reason{errtypes.WrongKind, errtypes.UnknownField, errtypes.DuplicateKey}, f.Reason)
				assert.True(t, ignored || forComponent(f), "%s in %s: %v", name, release, f)
			}
		}
	}
	t.Logf("%v; by their first rule: %v", &count, causes)
}

var argField = regexp.MustCompile(`^(apiServer|controllerManager|scheduler|etcd\.local|nodeRegistration)\.\w+Args(?:\[(\d+)\]|\.(.+))`)

func forComponent(f errtypes.Finding) bool { return metLater(f) || argField.MatchString(f.Field) }

// A claim is an error that says that a component does not work with an argument.
type claim struct {
	release, section, name, value string
	networking                    string // of the config, in JSON
}

// TestRealComponentsConfirmEachError takes each error that blames a component, in
// every release, and gives the real component that argument alone.
func TestRealComponentsConfirmEachError(t *testing.T) {
	names, configs := realConfigs(t)
	var claims []claim
	total, files := 0, map[string]bool{}
	for _, name := range names {
		for _, release := range lab.Releases() {
			for _, f := range errorsFor(release, configs[name]) {
				// conformance/components/configtest starts the kubelet and kube-proxy on this corpus.
				inTheirDocuments := strings.HasPrefix(string(f.Rule), "components/") && !argField.MatchString(f.Field)
				if !forComponent(f) || inTheirDocuments || f.Rule == "yaml/wrong-type" {
					continue
				}
				total, files[name] = total+1, true
				if c := claimOf(t, release, configs[name], f); !slices.Contains(claims, c) {
					claims = append(claims, c)
				}
			}
		}
	}
	require.NotEmpty(t, claims)
	sample := lab.Sample(claims, 4)
	for _, c := range sample {
		t.Run(c.release+" "+c.section+" "+c.name, c.confirm)
	}
	t.Logf("%d errors in %d files make %d distinct claims, of which %d were tried", total, len(files), len(claims), len(sample))
}

func claimOf(t *testing.T, release, config string, f errtypes.Finding) claim {
	t.Helper()
	m := argField.FindStringSubmatch(f.Field)
	require.NotNil(t, m, "there is no way yet to confirm %v", f)
	file, err := yamledit.Parse([]byte(config))
	require.NoError(t, err)
	kind := "ClusterConfiguration"
	if m[1] == "nodeRegistration" {
		kind = "InitConfiguration"
	}
	doc, err := file.Document(yamledit.Selector{Kind: kind})
	require.NoError(t, err)
	get := func(path string) yamledit.Value {
		value, err := doc.Get(path)
		require.NoError(t, err)
		return value
	}
	c := claim{release: release, section: m[1], name: m[3]}
	if m[2] != "" {
		c.name, c.value = get(m[0]+".name").String(), get(m[0]+".value").String()
	} else {
		c.value = get(m[0]).String()
	}
	if f.Rule == "cluster/node-mask" {
		data, err := json.Marshal(get("networking"))
		require.NoError(t, err)
		c.networking = string(data)
	}
	return c
}

func (c claim) confirm(t *testing.T) {
	programs := map[string]string{
		"apiServer": "kube-apiserver", "controllerManager": "kube-controller-manager", "scheduler": "kube-scheduler", "nodeRegistration": "kubelet",
	}
	if program, ok := programs[c.section]; ok {
		if result := lab.Try(t, lab.Command(t, program+"-"+c.release, "--"+c.name+"="+c.value, "--version")); !result.OK() {
			require.Regexp(t, "unknown flag: --"+c.name+"|invalid (argument|value)", result.Output())
			return
		}
	}
	// The argument may name an address of the author's node.
	for _, address := range regexp.MustCompile(`\d+\.\d+\.\d+\.\d+`).FindAllString(c.value, -1) {
		addAddress(t, address)
	}
	body := "{ARGS(" + c.name + "=" + c.value + ")}"
	for _, key := range slices.Backward(strings.Split(c.section, ".")) {
		body = "{" + key + ": " + body + "}"
	}
	config := bootCase{release: c.release, cluster: body[1:len(body)-1] + "\nnetworking: " + cmp.Or(c.networking, "{}")}.config(t)
	err := boot(t, c.release, config, nil)
	require.Error(t, err)
	t.Log(err)
}
