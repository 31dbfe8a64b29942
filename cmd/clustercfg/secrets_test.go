package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
)

// In each document, KEY and SECRET stand on one line. Every document has a fault that
// can be fixed, or takes an edit, next to that line.
var plantings = []struct{ path, text, edit string }{
	{"kubeconfig", kubeconfigHead + "users:\n- name: me\n  user:\n    KEY: SECRET\n    As: other\n", "kubeconfig rename user me you"},
	{"kubeconfig", kubeconfigHead + "users: [{name: me, user: {KEY: \"SECRET\", As: other}}]\n", "kubeconfig prune"},
	{"kubeconfig", kubeconfigHead + "users:\n- name: me\n  user:\n    exec:\n      command: login\n      args:\n      - --KEY=SECRET\n", "kubeconfig remove user me"},
	{"kubeconfig", `{"apiVersion":"v1","kind":"Config","users":[{"name":"me","user":{"KEY":"SECRET"}}]}`, "kubeconfig rename user me you"},
	{"kubeadm.yaml", kubeadmHead + "KEY: SECRET\napiServer:\n  certSANS: [a.test]\n", "kubeadm set-version v1.34.2"},
	{"kubeadm.yaml", kubeadmHead + "apiServer:\n  extraEnvs:\n  - name: KEY\n    value: SECRET\n", "kubeadm add-san b.test"},
	{"kubeadm.yaml", kubeadmHead + "apiServer:\n  extraArgs:\n  - {name: KEY, value: SECRET}\n", "kubeadm set-arg apiserver v=2"},
	{"kubeadm.yaml", "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ndiscovery:\n  bootstrapToken:\n    KEY: SECRET\n", "kubeadm set-arg kubelet v=2"},
	{"kubelet.yaml", "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nKEY: SECRET\n", "yaml set maxPods 9"},
	{"capi.yaml", "apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: KubeadmControlPlane\nspec:\n  version: v1.34.3\n  kubeadmConfigSpec:\n    KEY: SECRET\n", "kubeadm add-san b.test"},
	{"kind.yaml", "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nkubeadmConfigPatches:\n- |\n  kind: InitConfiguration\n  KEY: SECRET\n", "yaml set name lab"},
	{"rancher/k3s/config.yaml", "tls_san: [a.test]\nKEY: SECRET\n", "k3s set-arg kubelet v=2"},
	{"rancher/k3s/config.yaml", "kubelet-arg:\n- KEY=SECRET\n", "k3s set-arg kubelet v=2"},
	{"Corefile", ".:53 {\n  proxy . 10.0.0.2\n  etcd a.test {\n    KEY root SECRET\n  }\n  proxy b.test 10.0.0.3\n}\n", "corefile migrate --to 1.15.0"},
	{"cm.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  kubeconfig: |\n    apiVersion: v1\n    kind: Config\n    users:\n    - name: me\n      user:\n        KEY: SECRET\n", "kubeconfig rename user me you --key kubeconfig"},
	{"containerd/config.toml", "version = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n  KEY = \"SECRET\"\n", "containerd set-cgroup-driver systemd"},
	{"init.sh", "#!/bin/sh\nk3s server --cluster-cidr 10.0.0.0/33 --KEY=SECRET\n", "yaml set --create b 2"},
	{"kubeadm.yaml.j2", kubeadmHead + "{% if a %}\nKEY: SECRET\n{% endif %}\ncolour: {{ b }}\n", "kubeadm add-san b.test"},
	{"rancher/k3s/registries.yaml", "configs:\n  a.test:\n    auth:\n      KEY: SECRET\n", "yaml set b 2"},
	{"encryption.yaml", "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources:\n- providers:\n  - aescbc:\n      keys:\n      - KEY: SECRET\n", "yaml set b 2 --force"},
	{"values.yaml", "a:\n  KEY: SECRET\nb: 1\n", "yaml set b 2"},
}

const (
	kubeconfigHead = "apiVersion: v1\nkind: Config\ncurrent-context: lab\nclusters:\n- {name: lab, cluster: {server: 'https://a.test'}}\ncontexts:\n- {name: lab, context: {cluster: lab, user: me}}\n"
	kubeadmHead    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n"
)

func TestASecretIsInNoOutputWhateverSlipItsLineHas(t *testing.T) {
	// The keys are credentials', nobody's, and some whose values messages quote.
	keys := strings.Fields("token password credentials client-key-data agent-token certificateKey datastore-endpoint auth colour x name server clusterName as")
	secrets := []string{"Zq7madeupXy42pw", "f3Kd9madeup1Lq0Zr8"}
	const slips = " \t\n:;,.=-_#\"'{}[]&*!|>%@aA1"
	random, dir := rand.New(rand.NewPCG(20, 1)), t.TempDir()

	for _, p := range plantings {
		for range 30 {
			secret := secrets[random.IntN(len(secrets))]
			text := strings.NewReplacer("KEY", keys[random.IntN(len(keys))], "SECRET", secret).Replace(p.text)
			at := strings.Index(text, secret)
			start, end := strings.LastIndexByte(text[:at], '\n')+1, at+strings.IndexByte(text[at:]+"\n", '\n')
			i := start + random.IntN(end-start-len(secret)+1)
			if i > at {
				i += len(secret)
			}
			rest, slip := text[i:], string(slips[random.IntN(len(slips))])
			if kind := random.IntN(3); kind > 0 && i != at && rest != "" { // The slip replaces a character, or drops it.
				rest, slip = rest[1:], slip[:kind-1]
			}
			text = text[:i] + slip + rest

			path := filepath.Join(dir, p.path)
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			for _, command := range []string{
				"check %s", "check %s --format json", "check %s --format sarif", "check %s --format github", "check %s --diff",
				p.edit + " --diff -f %s",
			} {
				var out strings.Builder
				cmd := root()
				cmd.SetOut(&out)
				cmd.SetErr(&out)
				cmd.SetArgs(strings.Fields(fmt.Sprintf(command, path)))
				cmdkit.Main(cmd)
				require.NotContains(t, out.String(), "--help' for usage")
				if strings.Contains(strings.ToLower(out.String()), strings.ToLower(secret)) {
					t.Errorf("%s shows the secret of\n%s\n%s", command, text, out.String())
					break
				}
			}
		}
	}
}
