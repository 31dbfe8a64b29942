package lab

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// APIServerOptions configures [StartAPIServer].
type APIServerOptions struct {
	// PKI is a kubeadm certificates directory. The server then presents its
	// apiserver.crt and trusts clients of its ca.crt. By default the server
	// signs a certificate itself.
	PKI string
	// Port is the port on 127.0.0.1. The default is a free one.
	Port int
	// Args are further flags for kube-apiserver.
	Args []string
}

// An APIServer is a running kube-apiserver with its own etcd.
type APIServer struct {
	// URL is https://127.0.0.1:PORT.
	URL string
	// Kubeconfig is the path of a kubeconfig for a cluster administrator.
	Kubeconfig string
}

// StartAPIServer starts etcd and kube-apiserver for the length of the test, and
// waits until they are ready, which takes about ten seconds.
func StartAPIServer(tb testing.TB, options APIServerOptions) *APIServer {
	tb.Helper()
	return startAPIServer(tb, options, Start)
}

// SharedAPIServer returns the one server that the package's tests share. The
// first call starts it, and [Main] stops it.
func SharedAPIServer(tb testing.TB) *APIServer {
	tb.Helper()
	shared.once.Do(func() { shared.server = startAPIServer(tb, APIServerOptions{}, shared.start) })
	require.NotNil(tb, shared.server, "the shared API server did not start")
	return shared.server
}

// Kubectl prepares to run kubectl as the administrator.
func (s *APIServer) Kubectl(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	return Command(tb, "kubectl", append([]string{"--kubeconfig", s.Kubeconfig}, args...)...)
}

var shared sharedServer

type sharedServer struct {
	once      sync.Once
	server    *APIServer
	processes []*Process
}

func (s *sharedServer) start(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	p := start(tb, cmd)
	s.processes = append(s.processes, p)
	return p
}

func (s *sharedServer) stop(failed bool) {
	for _, p := range s.processes {
		p.Stop()
		if failed {
			log.Print(p.tail())
		}
	}
}

type startFunc func(testing.TB, *exec.Cmd) *Process

func startAPIServer(tb testing.TB, options APIServerOptions, start startFunc) *APIServer {
	tb.Helper()
	port := strconv.Itoa(cmp.Or(options.Port, FreePort(tb)))
	dir, err := os.MkdirTemp(home, "apiserver") //nolint:usetesting // The shared server outlives the test that starts it.
	require.NoError(tb, err)
	token := rand.Text()
	serviceAccountKey := WriteFile(tb, dir, "sa.key", newKey(tb))
	args := []string{
		"--etcd-servers", startEtcd(tb, dir, start),
		"--bind-address", "127.0.0.1", "--secure-port", port, "--cert-dir", dir,
		"--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.96.0.0/12", "--allow-privileged",
		"--service-account-issuer", "https://kubernetes.default.svc",
		"--service-account-key-file", serviceAccountKey, "--service-account-signing-key-file", serviceAccountKey,
		"--token-auth-file", WriteFile(tb, dir, "tokens.csv", token+",admin,1,system:masters\n"),
		"--authorization-mode", "RBAC",
	}
	authority := filepath.Join(dir, "apiserver.crt")
	if options.PKI != "" {
		authority = filepath.Join(options.PKI, "ca.crt")
		args = append(args, "--client-ca-file", authority,
			"--tls-cert-file", filepath.Join(options.PKI, "apiserver.crt"),
			"--tls-private-key-file", filepath.Join(options.PKI, "apiserver.key"))
	}
	server := &APIServer{URL: "https://127.0.0.1:" + port}
	server.Kubeconfig = WriteFile(tb, dir, "admin.conf", fmt.Sprintf(adminKubeconfig, server.URL, authority, token))

	process := start(tb, Command(tb, "kube-apiserver", append(args, options.Args...)...))
	// The default namespace is made a moment after the server says that it is ready.
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		process.Poll(tb, path, func() error {
			if result := Try(tb, server.Kubectl(tb, "get", "--raw", path, "--request-timeout", "10s")); !result.OK() {
				return errors.New(result.Stderr)
			}
			return nil
		})
	}
	return server
}

// adminKubeconfig asks for the name "kubernetes", which every API server
// certificate holds, whatever else a test puts in it or leaves out.
const adminKubeconfig = `apiVersion: v1
kind: Config
current-context: lab
contexts:
- name: lab
  context: {cluster: lab, user: admin}
clusters:
- name: lab
  cluster:
    server: %s
    tls-server-name: kubernetes
    certificate-authority: %q
users:
- name: admin
  user:
    token: %q
`

// startEtcd returns the URL for clients.
func startEtcd(tb testing.TB, dir string, start startFunc) string {
	tb.Helper()
	client := fmt.Sprintf("http://127.0.0.1:%d", FreePort(tb))
	peer := fmt.Sprintf("http://127.0.0.1:%d", FreePort(tb))
	start(tb, Command(tb, "etcd", "--data-dir", filepath.Join(dir, "etcd"),
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer))
	return client
}

func newKey(tb testing.TB) string {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	der, err := x509.MarshalECPrivateKey(key)
	require.NoError(tb, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}
