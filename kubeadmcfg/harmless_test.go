package kubeadmcfg_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// settingsOf flattens a file, as Kubernetes' own YAML reader sees it, into one string for
// each thing that it sets. An item goes by its name, and a list in a flag by its parts.
func settingsOf(t *testing.T, config []byte) map[string]bool {
	settings := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"/"+key, inner)
			}
		case []any:
			for _, item := range value {
				if named, _ := item.(map[string]any); named["name"] != nil {
					walk(fmt.Sprint(path, "/", named["name"]), item)
				} else {
					walk(path, item)
				}
			}
		case nil:
		default:
			for _, part := range strings.Split(fmt.Sprint(value), ",") {
				settings[strings.TrimSuffix(path, "/value")+":"+part] = true
			}
		}
	}
	docs, readable := read(config)
	require.True(t, readable)
	for _, doc := range docs {
		walk(fmt.Sprint(doc["kind"]), doc)
	}
	return settings
}

// A namedEdit is an edit, with a pattern for the old settings that it names.
type namedEdit struct {
	edit  edit
	names string
}

// randomEdit returns an edit with sound or harmful arguments.
func randomEdit(r *rand.Rand) namedEdit {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	flag, value, _ := strings.Cut(pick("v=4", "v=loud", "profiling=true", "anonymous-auth=false", "secure-port=443", "insecure-port=0",
		"audit-policy-file=/a/policy", "audit-log-path=/b/log", "oidc-issuer-url=https://a", "authorization-mode=Webhook",
		"enable-admission-plugins=AlwaysPullImages", "service-account-key-file=/etc/kubernetes/pki/old.pub"), "=")
	gate, on := pick("WatchList", "ImageVolume", "SidecarContainers", "Nonesuch"), r.IntN(2) == 0
	host, volume, path := pick("a.test", "localhost", "10.0.0.9", "no host"), pick("a", "b", "k8s-certs"), pick("/a", "/b", "/etc/ssl/certs")
	const nothing = "^$"
	edits := []namedEdit{
		{setArg(api, flag, value), "/" + flag + ":"},
		{appendArg(api, flag, value), nothing},
		{removeArg(api, flag), "/" + flag + "[:/]"},
		{merging(fmt.Sprintf("apiServer: {extraArgs: [{name: %s, value: %q}]}", flag, value)), "/" + flag + ":"},
		{merging(fmt.Sprintf("apiServer: {extraArgs: {feature-gates: %s=%t}}", gate, on)), gate},
		{setGatesAdding(map[string]bool{gate: on}), gate},
		{addSANs(host), nothing},
		{removeSANs(host), "certSANs:" + host},
		{merging("apiServer: {certSANs: [" + host + "]}"), nothing},
		{setEndpoint(host, kubeadmcfg.SetEndpointOptions{}), "controlPlaneEndpoint"},
		{setVolume(api, volume, path), volume + "/hostPath"},
		{func(k *kubeadmcfg.File) error {
			return k.SetVolume(api, kubeadmcfg.Volume{Name: volume, ReadOnly: true})
		}, nothing},
		{merging("apiServer: {extraVolumes: [{name: " + volume + ", hostPath: " + path + "}]}"), volume + "/hostPath"},
		{removeVolume(volume), "extraVolumes/" + volume},
		{merging("apiServer:\n  " + pick("extraArgs:", "certSANs:", "extraArgs: []", "certSANs: []")), nothing},
		{patch("kind: InitConfiguration\nnodeRegistration: {taints: [{key: " + volume + ", effect: NoExecute}]}"), nothing},
		{patch("kind: InitConfiguration\nbootstrapTokens: [{ttl: 1h}]"), nothing},
		{patch(anyCluster + "patch: [{op: add, path: /apiServer, value: {certSANs: [" + host + "]}}]"), nothing},
		{setLabel(volume, gate), "node-labels:" + volume},
		{setPods(pick("10.244.0.0/16", "10.96.0.0/16", "fd00::/56")), "podSubnet"},
		{setVersion(pick("v1.29.1", "v1.33.1", "v1.37.1")), "kubernetesVersion"},
		{setInKubelet("evictionSoft", "{memory.available: 1Gi}"), nothing},
	}
	return edits[r.IntN(len(edits))]
}

func TestNoDefaultEditDoesHarm(t *testing.T) {
	r, configs := rand.New(rand.NewPCG(1, 2)), layoutsOf(t, testdata(t, "cluster.yaml"))
	configs = append(configs, testdata(t, "v1beta3.yaml"))
	made, refused := 0, 0
	for range 60 {
		k := parse(t, configs[r.IntN(len(configs))])
		for range 12 {
			before, e := k.Bytes(), randomEdit(r)
			if _, err := k.Edit(kubeadmcfg.EditOptions{}, e.edit); err != nil {
				require.Equal(t, string(before), string(k.Bytes()))
				refused++
				continue
			}
			made++
			require.NoError(t, k.Check(kubeadmcfg.CheckOptions{}).Err(), "%s", k.Bytes())
			after, named := settingsOf(t, k.Bytes()), regexp.MustCompile(e.names)
			for setting := range settingsOf(t, before) {
				require.True(t, after[setting] || named.MatchString(setting), "%s is gone from\n%s", setting, k.Bytes())
			}
		}
	}
	assert.Greater(t, min(made, refused), 150, "both outcomes are tried")
}

// Each key of a file gets a slip. A fix may bring it back only if it is a list of SANs
// or the lifetime of a cache.
func TestNoFixDoesHarm(t *testing.T) {
	config := testdata(t, "cluster.yaml") + next + upgrade + "apply: {forceUpgrade: true}\n"
	config = strings.Replace(config, "cgroupDriver:", "authorization:\n  mode: Webhook\nauthentication:\n  webhook:\n    cacheTTL: 1m\ncgroupDriver:", 1)
	config = strings.Replace(config, "scheduler: {}", "etcd:\n  local:\n    dataDir: /mnt/etcd\n    peerCertSANs: [a]", 1)
	r, fixed := rand.New(rand.NewPCG(3, 4)), map[string]bool{}
	for _, at := range regexp.MustCompile(`(?m)^[ -]*(\w+):`).FindAllStringSubmatchIndex(config, -1) {
		key := config[at[2]:at[3]]
		i := r.IntN(len(key))
		for _, slip := range []string{strings.ToUpper(key[:1]) + key[1:], key[:i] + key[i+1:], key + "s", "_" + key} {
			broken := []byte(config[:at[2]] + slip + config[at[3]:])
			findings := parse(t, string(broken)).Check(kubeadmcfg.CheckOptions{}).Findings
			for _, f := range findings {
				for _, fix := range f.Fixes {
					result, err := fix.Apply(broken)
					require.NoError(t, err)
					require.Equal(t, config, string(result), "the fix of %s", slip)
					require.NotEqual(t, '_', rune(slip[0]))
					fixed[key] = true
				}
			}
		}
	}
	// The two mappings hold nothing but cacheTTL.
	assert.Equal(t, []string{"authentication", "cacheTTL", "certSANs", "peerCertSANs", "webhook"}, slices.Sorted(maps.Keys(fixed)))
}
