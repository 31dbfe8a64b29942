package checker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
	facts "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/sgrules"
)

func TestK3s(t *testing.T) {
	const (
		agent  = "server: https://10.40.0.5:6443\ntoken: throwaway\n"
		server = "tls-san: [k3s.example.test]\n"
	)
	outside := kubeconfigFor("https://api.example.test:6443", "")
	for name, c := range map[string]struct {
		files     files
		distro    facts.Distro
		documents int
		want      string
	}{
		"by path":        {files{"etc/rancher/rke2/config.yaml": agent}, "", 1, "etc/rancher/rke2/config.yaml:1 k3s/join-port"},
		"by distro":      {files{"config.yaml": agent}, sgrules.RKE2, 1, "config.yaml:1 k3s/join-port"},
		"by keys":        {files{"node.yml": server + "debug: maybe\n"}, "", 1, "node.yml:2 k3s/bad-value"},
		"by port":        {files{"node.yml": "server: https://a:9345\nselinux: maybe\n"}, "", 1, "node.yml:2 k3s/bad-value"},
		"by a label":     {files{"node.yml": agent + "node-label: [a=b]\nselinux: maybe\n"}, "", 1, "node.yml:4 k3s/bad-value"},
		"by a range":     {files{"node.yml": "cni: canal\ncluster-cidr: 10.1.0.0\n"}, "", 1, "node.yml:2 k3s/bad-value"},
		"in a ConfigMap": {files{"a.yaml": configMap("node", "config.yaml", "tls-sans: [a]\n")}, "", 1, "a.yaml:6 k3s/unknown-key"},
		"no sign":        {files{"config.yaml": agent}, "", 0, ""},
		"other programs": {files{
			"a/config.yaml": "server: {port: 80}\n", "b/config.yaml": "debug: x\ntitle: a\ntheme: b\n", "c/config.yaml": "a: [\n",
			"d/values.yaml": server + "image: a\nreplicas: 1\n", "e/config.yaml.d/a.yaml": "role: server\n",
			"f/config.yaml": "name: caf\xe9\n", "g/config.yaml": "\x00\x01", "h/config.yaml": "", "templates/config.yaml": "a: {{ .Values.a }}\n",
		}, sgrules.K3s, 0, ""},
		"a template":    {files{"etc/rancher/k3s/config.yaml": "{% if a %}\n" + server}, "", 1, ""},
		"a missing SAN": {files{"config.yaml": server, "k3s.yaml": outside}, sgrules.K3s, 2, "k3s.yaml:7 cluster/name-not-in-sans"},
		"a SAN in a drop-in": {
			files{"config.yaml": "debug: maybe\n", "config.yaml.d/a.yaml": "tls-san+: api.example.test\n", "config.yaml.d/b.yaml": "debug: true\n", "k3s.yaml": outside},
			"", 4, "",
		},
		"a broken drop-in": {files{"config.yaml": server, "config.yaml.d/a.yaml": "- a\n", "k3s.yaml": outside}, "", 3, "config.yaml.d/a.yaml:1 input/wrong-kind"},
		"two servers": {
			files{"a.yaml": agent + server + "cluster-domain: a.test\n", "b.yaml": server + "cluster-domain: b.test\n"}, "", 2, "a.yaml:4 k3s/servers-disagree",
		},
		"two clusters": {files{"a.yaml": server + "cluster-domain: a.test\n", "b.yaml": server + "cluster-domain: b.test\n", "k3s.yaml": outside}, "", 3, ""},
	} {
		result := check(t, c.files, checker.Options{Settings: checker.Settings{Distro: c.distro}})
		assert.Equal(t, c.want, summary(result.Findings), name)
		assert.Len(t, result.Documents, c.documents, name)
		if c.documents == 0 {
			assert.Empty(t, result.Skipped, name)
		}
	}
}

func TestANamedK3sConfigBringsItsDropIns(t *testing.T) {
	node := files{
		"config.yaml": "tls-san: [k3s.example.test]\n", "config.yaml.d/a.yaml": "tls-san+: api.example.test\n",
		"k3s.yaml": kubeconfigFor("https://api.example.test:6443", ""),
	}
	named := []checker.Input{{Path: "config.yaml"}, {Path: "k3s.yaml"}}
	for _, inputs := range [][]checker.Input{named, append(named, checker.Input{Path: "config.yaml.d"})} {
		result := check(t, node, checker.Options{Inputs: inputs})
		assert.Empty(t, result.Findings)
		assert.Len(t, result.Documents, 3)
	}
}
