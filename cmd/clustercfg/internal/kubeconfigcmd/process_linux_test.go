package kubeconfigcmd_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const lab = `current-context: lab
clusters:
- {name: lab, cluster: {server: "https://lab.test", certificate-authority: pki/ca.crt}}
contexts:
- {name: lab, context: {cluster: lab, user: me}}
users:
- {name: me, user: {token: SEKRET}}
`

// command prepares to run clustercfg kubeconfig in dir.
func command(dir, kubeconfig string, args ...string) *exec.Cmd {
	cmd := exec.Command("clustercfg", append([]string{"kubeconfig"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "KUBECONFIG="+kubeconfig, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func writeFile(t *testing.T, dir, name, text string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), mode))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestContentGivenAsAPathIsNotShown(t *testing.T) {
	dir, encoded := t.TempDir(), base64.StdEncoding.EncodeToString([]byte(lab))
	for _, content := range []string{lab, encoded} {
		for _, cmd := range []*exec.Cmd{
			command(dir, content, "check"), command(dir, content, "list"), command(dir, content, "use", "lab", "-w"),
			command(dir, "", "check", "-f", content), command(dir, "", "check", content), command(dir, "", "merge", content, "-w"),
			command(dir, "", "merge", "-", "-f", content, "-w"), command(dir, "", "merge", "-", "-f", content),
		} {
			cmd.Stdin = strings.NewReader(lab)
			out, _ := cmd.CombinedOutput()
			assert.Equal(t, 2, cmd.ProcessState.ExitCode(), cmd.Args)
			assert.Contains(t, string(out), "the content of a file, not a path", cmd.Args)
			assert.NotRegexp(t, "SEKRET|"+encoded[:20], string(out))
		}
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestMergeFromAPipe(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	writeFile(t, dir, "lab", lab, 0o600)
	run := func(input, kubeconfig string, args ...string) (string, error) {
		cmd := command(dir, kubeconfig, args...)
		cmd.Stdin = strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for _, pipe := range []string{"-", "/dev/stdin", "/dev/fd/0"} {
		out, err := run(lab, "", "merge", pipe, "-f", "elsewhere/config")
		require.NoError(t, err, out)
		assert.Contains(t, out, "certificate-authority: "+filepath.Join(dir, "pki/ca.crt"))

		out, err = run("", "", "merge", pipe, "-f", "lab", "-w")
		assert.Error(t, err)
		assert.Contains(t, out, "is empty")

		out, err = run("", "", "merge", "lab", "-f", pipe)
		assert.Error(t, err)
		assert.Contains(t, out, "error: the input is empty")
	}
	out, err := run(lab, "/dev/fd/0", "extract", "lab", "--keep-paths")
	require.NoError(t, err, out)
	assert.Contains(t, out, "certificate-authority: "+filepath.Join(dir, "pki/ca.crt"))
}

func TestNoCommandIsDeafWhileItWaitsForAFIFO(t *testing.T) {
	for _, args := range [][]string{
		{"check"}, {"list"}, {"extract", "lab"}, {"use", "lab", "--diff"}, {"prune", "-w", "--lock-timeout", "1h"},
		{"check", "-f", "fifo"}, {"list", "-f", "fifo"}, {"use", "lab", "-f", "fifo"}, {"merge", "fifo", "-f", "new", "-w"},
	} {
		dir := t.TempDir()
		fifo := filepath.Join(dir, "fifo")
		require.NoError(t, syscall.Mkfifo(fifo, 0o600))
		cmd := command(dir, "fifo", args...)
		require.NoError(t, cmd.Start())
		// This returns once the command has opened the FIFO. Nothing is written.
		writer, err := os.OpenFile(fifo, os.O_WRONLY, 0)
		require.NoError(t, err)
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		killer := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
		killer.Stop()
		assert.NoError(t, writer.Close())
		assert.Equal(t, 2, cmd.ProcessState.ExitCode(), args)
		assert.NoFileExists(t, fifo+".lock")
	}
}

// These would wait for ever if they opened the FIFO, which has no writer.
func TestAFIFOIsNeitherSavedToNorReadAsACertificate(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	writeFile(t, dir, "lab", strings.Replace(lab, "pki/ca.crt", "fifo", 1), 0o600)
	for _, args := range [][]string{{"use", "lab", "-f", "fifo", "-w"}, {"check"}, {"extract", "lab"}} {
		out, _ := command(dir, "lab", args...).CombinedOutput()
		assert.Contains(t, string(out), "not a regular file", args)
	}
}

func TestNothingIsSavedIfALaterFileIsReadOnly(t *testing.T) {
	dir := t.TempDir()
	first := writeFile(t, dir, "first", lab, 0o600)
	writeFile(t, dir, "second", "clusters: [{name: other, cluster: {server: 'https://other.test'}}]\n", 0o400)
	cmd := command(dir, "first:second", "set-host", "new.test", "--all", "-w")
	if os.Geteuid() == 0 { // The same owner, without root's right to write any file.
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, Size: 1}}}
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Skip("cannot give up root's rights:", err)
	}
	assert.Equal(t, 2, cmd.ProcessState.ExitCode())
	assert.Regexp(t, "second.*permission denied", string(out))
	assert.Equal(t, lab, readFile(t, first))
}

// BenchmarkMerge reports the processor time of merging files that all use the same names.
func BenchmarkMerge(b *testing.B) {
	for format, into := range map[string]string{"YAML": "", "JSON": "{\n  \"kind\": \"Config\"\n}\n"} {
		for _, n := range []int{100, 1000} {
			dir, args := b.TempDir(), []string{"merge", "-f", "into", "--create", "--on-conflict", "rename"}
			require.NoError(b, os.WriteFile(filepath.Join(dir, "into"), []byte(into), 0o600))
			for i := range n {
				name, padding := fmt.Sprint(i), strings.Repeat("AAAA", 1000)
				text := strings.NewReplacer("lab.test", name+".test", "SEKRET", name+padding).Replace(lab)
				require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
				args = append(args, name)
			}
			b.Run(fmt.Sprintf("%s/files=%d", format, n), func(b *testing.B) {
				var used time.Duration
				for range b.N {
					cmd := command(dir, "", args...)
					require.NoError(b, cmd.Run())
					used += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				}
				b.ReportMetric(float64(used.Microseconds())/1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}
