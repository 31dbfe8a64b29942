package lab

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// pinned holds the tools that only count if hack/tools.sh installed them.
var pinned = []string{
	"kubeadm", "kubectl", "kube-apiserver", "etcd", "helm", "helm-3.17.3", "controller-gen",
	"coredns-1.15.0", "coredns-1.8.4", "moto_server", "tofu", "tofu-plugins", "sarif-schema",
	"etcd-3.5", "etcd-3.6", "etcd-3.7", "containerd-1.6", "containerd-2.4", "kind", "cluster-api-crds", "yq", "actionlint", "jinja-python", "envsubst",
}

// Releases returns the Kubernetes releases whose programs hack/tools.sh installs,
// under names such as "kubeadm-1.29" and "kube-proxy-1.34".
func Releases() []string { return []string{"1.29", "1.30", "1.31", "1.32", "1.33", "1.34"} }

var releasedProgram = regexp.MustCompile(`^kube[a-z-]+-1\.\d+$`)

// Tool returns the path of a tool, and fails the test if it is missing. One that
// is not pinned, such as nft, comes from PATH.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := FindTool(name)
	require.NoError(tb, err, "%s is missing: run hack/tools.sh conformance", name)
	return path
}

// FindTool is [Tool] for a program that is not a test.
func FindTool(name string) (string, error) {
	if !slices.Contains(pinned, name) && !releasedProgram.MatchString(name) {
		return exec.LookPath(name)
	}
	cache := os.Getenv("CLUSTERCFG_TOOLS")
	if cache == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		cache = filepath.Join(dir, "clustercfg")
	}
	return filepath.EvalSymlinks(filepath.Join(cache, "bin", name))
}

// Command prepares to run a tool, by name or by path, with a throw-away home
// directory. Set its Dir, Stdin or Env as needed, and pass it to [Run], [Try] or
// [Start].
func Command(tb testing.TB, name string, args ...string) *exec.Cmd {
	tb.Helper()
	requireLab(tb)
	cmd := exec.Command(Tool(tb, name), args...)
	cmd.Env = os.Environ()
	if name != "go" && name != "controller-gen" { // These need the go command's caches.
		cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home)
	}
	return cmd
}

// A Result is what a command left behind.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// OK reports whether the command succeeded.
func (r Result) OK() bool { return r.ExitCode == 0 }

// Output returns standard output followed by standard error.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Try runs cmd to its end and returns its verdict. The test fails only if cmd
// cannot start or is killed, which is no verdict.
func Try(tb testing.TB, cmd *exec.Cmd) Result {
	tb.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	done, err := launch(cmd)
	require.NoError(tb, err)
	<-done
	require.True(tb, cmd.ProcessState.Exited(), "%s: %s\n%s", cmd, cmd.ProcessState, &stderr)
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs cmd, which must succeed, and returns its standard output.
func Run(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	result := Try(tb, cmd)
	require.True(tb, result.OK(), "%s: exit code %d\n%s", cmd, result.ExitCode, result.Output())
	return result.Stdout
}

// WriteFile makes a file in dir, and returns its path.
func WriteFile(tb testing.TB, dir, name, content string) string {
	tb.Helper()
	path := filepath.Join(dir, name)
	require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Build compiles a program of the root module, such as "./cmd/clustercfg", and
// returns its path.
func Build(tb testing.TB, pkg string) string {
	tb.Helper()
	root := Run(tb, Command(tb, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/clustercfg/clustercfg"))
	program := filepath.Join(tb.TempDir(), filepath.Base(pkg))
	Run(tb, Command(tb, "go", "build", "-C", strings.TrimSpace(root), "-o", program, pkg))
	return program
}
