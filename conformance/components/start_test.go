package components

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// starts says how to start each program with nothing to talk to, and what it logs
// once it has judged all its arguments. DIR is the folder of [writeFiles].
// kube-proxy exits at that point, before it could change a rule or a sysctl. The
// kubelet needs a sandbox, so its cases are in package configtest.
var starts = map[components.Component]struct {
	args    string
	reached *regexp.Regexp
}{
	components.APIServer: {
		serving + " --etcd-servers=http://127.0.0.1:1 --advertise-address=192.0.2.1 --service-cluster-ip-range=10.96.0.0/12" +
			" --service-account-issuer=https://issuer.invalid --service-account-key-file=DIR/tls.key --service-account-signing-key-file=DIR/tls.key",
		regexp.MustCompile(`Using reconciler: (lease|none|master-count)\b`),
	},
	components.ControllerManager: {
		serving + " --kubeconfig=DIR/kubeconfig",
		regexp.MustCompile(`(?i)attempting to acquire leader lease|failed to wait for apiserver being healthy`),
	},
	components.Scheduler: {serving + " --kubeconfig=DIR/kubeconfig", regexp.MustCompile(`Starting Kubernetes Scheduler`)},
	components.KubeProxy: {"--write-config-to=/dev/null", regexp.MustCompile(`Wrote configuration`)},
}

const serving = "--bind-address=127.0.0.1 --secure-port=PORT --tls-cert-file=DIR/tls.crt --tls-private-key-file=DIR/tls.key"

// start returns why the program does not start, or "".
func (p program) start(t *testing.T, dir string, args []string) string {
	t.Helper()
	how := starts[p.component]
	// The scheduler judges the times of its lease only once it has an API server.
	elects := p.component == components.Scheduler && strings.HasPrefix(args[0], "--leader-elect-")
	if elects {
		how.args, how.reached = serving+" --kubeconfig=ADMIN", starts[components.ControllerManager].reached
	}
	words := slices.Concat(strings.Fields(how.args), args)
	return p.remembered(t, words, func() string {
		admin := ""
		if elects {
			admin = lab.SharedAPIServer(t).Kubeconfig
		}
		fill := strings.NewReplacer("DIR", dir, "ADMIN", admin, "PORT", strconv.Itoa(lab.FreePort(t)))
		cmd := lab.Command(t, p.String(), strings.Fields(fill.Replace(strings.Join(words, " ")))...)
		cmd.Env = append(cmd.Env, quickStart...)
		process := lab.Start(t, cmd)
		defer process.Stop()
		for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
			exited, log := process.Exited(), process.Log()
			if how.reached.MatchString(log) {
				return ""
			} else if exited {
				require.NotContains(t, complaint(log), "context deadline exceeded", "%s %q lacks etcd, which is no verdict", p, args)
				return complaint(log)
			}
			require.True(t, time.Now().Before(deadline), "%s %q neither starts nor exits", p, args)
		}
	})
}

// writeFiles writes the files that the cases name, and returns their folder.
func writeFiles(t *testing.T) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalECPrivateKey(key)
	require.NoError(t, err)
	dir := t.TempDir()
	for name, content := range map[string]string{
		"tls.crt":             string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		"tls.key":             string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})),
		"policy.yaml":         "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None}]\n",
		"authentication.yaml": "apiVersion: apiserver.config.k8s.io/v1alpha1\nkind: AuthenticationConfiguration\n",
		"authorization.yaml":  "apiVersion: apiserver.config.k8s.io/v1alpha1\nkind: AuthorizationConfiguration\nauthorizers: [{type: RBAC, name: rbac}]\n",
		"kubeconfig": "apiVersion: v1\nkind: Config\ncurrent-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\n" +
			"clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]\nusers: [{name: u, user: {token: t}}]\n",
	} {
		lab.WriteFile(t, dir, name, content)
	}
	return dir
}

// The rules for values and for flags together, which only a start applies.
func TestStart(t *testing.T) {
	type attempt struct {
		program
		args []string
	}
	var attempts []attempt
	for _, c := range slices.DeleteFunc(slices.Clone(all), func(c components.Component) bool { return c == components.Kubelet }) {
		text, err := os.ReadFile("testdata/" + string(c) + ".txt")
		require.NoError(t, err)
		for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
			for _, version := range lab.Releases() {
				attempts = append(attempts, attempt{program{c, version}, strings.Fields(line)})
			}
		}
	}
	dir := writeFiles(t)
	var score tally
	t.Cleanup(func() { score.demand(t, 95) })
	attempts = lab.Sample(attempts, 100)
	for _, version := range lab.Releases() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			for _, a := range attempts {
				if a.release == version {
					score.count(t, a.program, a.args, a.predict(t, a.args), a.start(t, dir, a.args))
				}
			}
		})
	}
}
