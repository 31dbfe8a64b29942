// Package provision_test runs what examples/provision writes through the real
// tools. The load balancer's name is localhost. The other addresses are only
// written, never bound or dialled.
package provision_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestMain(m *testing.M) { lab.Main(m) }

// An output is a directory that the example wrote.
type output string

func provision(t *testing.T, args ...string) output {
	dir := t.TempDir()
	lab.Run(t, lab.Command(t, lab.Build(t, "./examples/provision"), append(args, "-lb", "localhost", "-out", dir)...))
	return output(dir)
}

func (o output) path(name string) string { return filepath.Join(string(o), name) }

func (o output) read(t *testing.T, name string) string {
	data, err := os.ReadFile(o.path(name))
	require.NoError(t, err)
	return string(data)
}

func (o output) write(t *testing.T, name, text string) string {
	require.NoError(t, os.WriteFile(o.path(name), []byte(text), 0o600))
	return o.path(name)
}

func TestKubernetes(t *testing.T) {
	cli, node := lab.Build(t, "./cmd/clustercfg"), provision(t)
	config := node.path("kubeadm.yaml")
	run := func(tool string, args ...string) string { return lab.Run(t, lab.Command(t, tool, args...)) }
	phase := func(args ...string) {
		run("kubeadm", append([]string{"init", "phase"}, append(args, "--config", config)...)...)
	}
	run("kubeadm", "config", "validate", "--config", config)

	// Keep the certificates out of /etc.
	run(cli, "kubeadm", "patch", "-f", config, "-w", node.write(t, "patch.yaml",
		fmt.Sprintf("kind: ClusterConfiguration\ncertificatesDir: %s\nencryptionAlgorithm: ECDSA-P256\n", node.path("pki"))))
	phase("certs", "ca")
	phase("certs", "apiserver")
	phase("kubeconfig", "super-admin", "--kubeconfig-dir", string(node))

	k, err := kubeadmcfg.Parse([]byte(node.read(t, "kubeadm.yaml")))
	require.NoError(t, err)
	var args []string
	for _, name := range []string{"feature-gates", "service-node-port-range"} {
		values, err := k.Arg(kubeadmcfg.APIServer, name)
		require.NoError(t, err)
		require.Len(t, values, 1)
		args = append(args, "--"+name+"="+values[0].Value)
	}
	lab.StartAPIServer(t, lab.APIServerOptions{PKI: node.path("pki"), Port: 6443, Args: args})

	admin := node.path("super-admin.conf")
	second := provision(t, "-admin-conf", admin, "-kubeadm", config)
	outside := second.path("kubeconfig")
	kubectl := func(args ...string) lab.Result {
		return lab.Try(t, lab.Command(t, "kubectl", append(args, "--kubeconfig", outside)...))
	}
	assert.Contains(t, kubectl("get", "--raw", "/metrics").Output(), `kubernetes_feature_enabled{name="DRAExtendedResource",stage="ALPHA"} 1`)
	assert.Contains(t, kubectl("create", "service", "nodeport", "a", "--tcp=80", "--node-port=32999").Output(), "created")
	assert.Contains(t, kubectl("create", "service", "nodeport", "b", "--tcp=80", "--node-port=30999").Output(), "31000-32999")

	assert.Empty(t, run(cli, "check", "--kubeadm", config, "--kubeconfig", outside, "--cert", node.path("pki/apiserver.crt"),
		"--corefile", node.path("Corefile"), "--sg", node.path("groups.json"), "--firewall", node.path("firewall.nft"),
		"--role", "control-plane=gpu-inference-staging-eu-central-control-plane", "--role", "worker=gpu-inference-staging-eu-central-worker",
		"--vpc-cidr", "10.40.0.0/16", "--admin-cidr", "198.51.100.0/24", "--distro", "kubeadm", "--cni", "calico-vxlan"), "nothing is found")

	// The node reaches its own API server on loopback here, under a name that every certificate has.
	run("kubectl", "--kubeconfig", admin, "config", "set-cluster", "kubernetes", "--server", "https://127.0.0.1:6443", "--tls-server-name", "kubernetes")
	phase("upload-config", "kubeadm", "--kubeconfig", admin)
	phase("bootstrap-token", "--skip-token-print", "--kubeconfig", admin)
	phase("addon", "kube-proxy", "--kubeconfig", admin)
	repointed := func() int {
		return strings.Count(kubectl("get", "configmaps", "-A", "-o", "yaml").Output(), "localhost:6443")
	}
	require.Zero(t, repointed())
	for step := range strings.Lines(node.read(t, "steps.txt")) {
		if strings.HasPrefix(strings.TrimSpace(step), "kubectl ") {
			cmd := lab.Command(t, "bash", "-o", "pipefail", "-c", step)
			cmd.Env = append(cmd.Environ(), "KUBECONFIG="+admin, "PATH="+filepath.Dir(cli)+":"+filepath.Dir(lab.Tool(t, "kubectl")))
			lab.Run(t, cmd)
		}
	}
	assert.Equal(t, 3, repointed())

	// The join files hold a token that the cluster knows, and the hash that kubeadm gives.
	tokens := run("kubeadm", "token", "list", "--kubeconfig", outside)
	command := strings.Fields(run("kubeadm", "token", "create", "--print-join-command", "--kubeconfig", outside))
	for _, name := range []string{"join-control-plane.yaml", "join-worker.yaml"} {
		run("kubeadm", "config", "validate", "--config", second.path(name))
		join, err := kubeadmcfg.Parse([]byte(second.read(t, name)))
		require.NoError(t, err)
		for field, in := range map[string]any{"token": tokens, "caCertHashes[0]": command, "apiServerEndpoint": command} {
			got, err := join.Get(kubeadmcfg.JoinConfiguration, "discovery.bootstrapToken."+field)
			require.NoError(t, err)
			require.False(t, got.Default)
			assert.Contains(t, in, got.Value)
		}
	}
}

func TestCoreDNS(t *testing.T) {
	out := provision(t)
	// The upstream is CoreDNS too, with a name for the cluster and one for the world.
	lab.Start(t, lab.Command(t, "coredns-1.15.0", "-conf", out.write(t, "upstream",
		".:5353 {\n bind 127.0.0.2\n hosts {\n 127.0.0.7 db.default.svc.cluster.local example.test\n }\n}\n")))
	// This is what node-cache does at its start, with loopback for the node's addresses.
	final := strings.NewReplacer(
		"__PILLAR__CLUSTER__DNS__", "127.0.0.2:5353", "__PILLAR__UPSTREAM__SERVERS__", "127.0.0.2:5353",
		"169.254.20.10", "127.0.0.10", "10.96.0.10", "127.0.0.11",
	).Replace(out.read(t, "Corefile"))
	cache := lab.Start(t, lab.Command(t, "coredns-1.15.0", "-conf", out.write(t, "final", final)))

	resolver := net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, "127.0.0.11:53")
	}}
	for _, name := range []string{"db.default.svc.cluster.local.", "example.test."} {
		cache.Poll(t, "an answer for "+name, func() error {
			addrs, err := resolver.LookupIP(t.Context(), "ip4", name)
			if err == nil {
				assert.Equal(t, "[127.0.0.7]", fmt.Sprint(addrs))
			}
			return err
		})
	}
}

func TestFirewall(t *testing.T) {
	lab.Run(t, lab.Command(t, "nft", "--check", "-f", provision(t).path("firewall.nft")))
}

func TestTerraform(t *testing.T) {
	out, tofu := provision(t), lab.InitTofu(t, "")
	names := map[string]string{}
	for line := range strings.Lines(out.read(t, "names.txt")) {
		kind, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		names[kind] = name
	}
	tofu.WriteFile(t, "groups.tf", out.read(t, "groups.tf"))
	tofu.WriteFile(t, "balancer.tf", fmt.Sprintf(`resource "aws_lb" "api" {
  name    = %q
  subnets = ["subnet-0123456789abcdef0"]
}
resource "aws_lb_target_group" "api" {
  name = %q
}
`, names["load-balancer"], names["target-group"]))
	lab.Run(t, tofu.Command(t, "validate"))
}
