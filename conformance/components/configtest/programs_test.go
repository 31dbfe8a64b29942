package configtest

import (
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

const runtimeSocket = "/run/containerd/containerd.sock"

// A node runs the real programs. Its folder holds the runtime's socket, and a
// serving certificate that saves each kubelet from making RSA keys.
type node struct{ dir, kubeconfig string }

func newNode(t *testing.T) node {
	t.Helper()
	n := node{dir: t.TempDir()}
	// A config may name the address of the node that it was written for. This
	// setting belongs to the lab's own network namespace.
	require.NoError(t, os.WriteFile("/proc/sys/net/ipv4/ip_nonlocal_bind", []byte("1"), 0o600))
	certificate, key, err := cert.GenerateSelfSignedCertKey("node", nil, nil)
	require.NoError(t, err)
	lab.WriteFile(t, n.dir, "kubelet.crt", string(certificate))
	lab.WriteFile(t, n.dir, "kubelet.key", string(key))
	n.kubeconfig = lab.WriteFile(t, n.dir, "kubeconfig", `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]}`)
	listener, err := net.Listen("unix", filepath.Join(n.dir, filepath.Base(runtimeSocket)))
	require.NoError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(standInRuntime), Protocols: new(http.Protocols)}
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return n
}

// standInRuntime answers the two gRPC calls that a kubelet needs to be built. It
// never reports a status, so the kubelet never starts its container manager,
// which is the part that would make cgroups and set sysctls.
func standInRuntime(w http.ResponseWriter, r *http.Request) {
	const version = "\x0a\x050.1.0" + "\x12\x04none" + "\x1a\x051.0.0" + "\x22\x02v1" // a VersionResponse
	w.Header().Set("Content-Type", "application/grpc")
	reply, ok := map[string]string{"Version": version, "ImageFsInfo": ""}[path.Base(r.URL.Path)]
	if !ok {
		w.Header().Set("Grpc-Status", "12") // unimplemented
		return
	}
	w.Header().Set("Trailer", "Grpc-Status")
	_, _ = w.Write(append([]byte{0, 0, 0, 0, byte(len(reply))}, reply...))
	w.Header().Set("Grpc-Status", "0")
}

// A verdict is what a real program made of a config.
type verdict struct {
	Starts  bool
	Ignored bool   // it logged a key that it does not read
	Output  string // the end of its output, if it did not start
}

func newVerdict(starts bool, output string) verdict {
	v := verdict{Starts: starts, Ignored: strings.Contains(output, "lenient decoding")}
	if !starts {
		lines := strings.Split(strings.TrimSpace(output), "\n")
		v.Output = lines[len(lines)-1]
		for _, line := range lines {
			if strings.HasPrefix(line, "panic:") || strings.Contains(line, "Failed to listen") {
				v.Output = line
			}
		}
		v.Output = v.Output[:min(len(v.Output), 500)]
	}
	return v
}

// proxy has kube-proxy read and validate a config, write it out again, and exit.
func (n node) proxy(t *testing.T, release, config string) verdict {
	t.Helper()
	file := lab.WriteFile(t, n.dir, "config.yaml", config)
	result := lab.Try(t, sandboxed(t, n.dir, "kube-proxy-"+release, "--config", file, "--write-config-to", "/run/written.yaml"))
	return newVerdict(result.OK(), result.Output())
}

// kubelet starts a kubelet, which has started once it has built all its managers,
// says so, and comes to rest. It opens its ports between those last two, and may
// exit then. If it is expected to fail, its timers also get the time to end it.
func (n node) kubelet(t *testing.T, release, config string, expectFailure bool, flags ...string) verdict {
	t.Helper()
	const lastWords, interval = 10 * time.Second, 10 * time.Millisecond
	file := lab.WriteFile(t, n.dir, "config.yaml", config)
	flags = append([]string{"--config", file, "--kubeconfig", n.kubeconfig, "--hostname-override", "node"}, flags...)
	p := lab.Start(t, sandboxed(t, n.dir, "kubelet-"+release, flags...))
	defer p.Stop()
	p.Await(t, "the kubelet to start on\n"+config, func() bool { return strings.Contains(p.Log(), "Started kubelet") })
	p.AwaitRest(t)
	for deadline := time.Now().Add(lastWords); expectFailure && !p.Exited() && time.Now().Before(deadline); {
		time.Sleep(interval)
	}
	starts := !p.Exited()
	require.NotContains(t, p.Log(), "sandbox: ")
	return newVerdict(starts, p.Log())
}
