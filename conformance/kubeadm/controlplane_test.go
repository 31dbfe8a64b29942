package kubeadm_test

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// A controlPlane runs the static pods that one release of kubeadm writes, as a
// kubelet would: each program sees only its pod's volumes, and must pass its
// pod's probes. The node's address is on loopback, in the lab's own network.
type controlPlane struct {
	node
	release string // such as "1.34"
	running map[string]*lab.Process
}

const nodeAddress = "10.0.0.5"

// boot returns nil if the control plane of a config comes up, and else the cause.
// The files are put on the node first.
func boot(t *testing.T, release, config string, files map[string]string) error {
	t.Helper()
	return writeControlPlane(t, release, config, files).boot()
}

// writeControlPlane has kubeadm write the certificates and the static pods.
func writeControlPlane(t *testing.T, release, config string, files map[string]string) controlPlane {
	t.Helper()
	addAddress(t, nodeAddress)
	c := controlPlane{newNode(t), release, map[string]*lab.Process{}}
	lab.WriteFile(t, c.root, "kubeadm.yaml", config)
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(c.root, filepath.Dir(name)), 0o700))
		lab.WriteFile(t, c.root, name, content)
	}
	for _, phase := range [][]string{{"certs", "all"}, {"kubeconfig", "all"}, {"etcd", "local"}, {"control-plane", "all"}} {
		args := slices.Concat([]string{"init", "phase"}, phase, []string{"--rootfs", c.root, "--config", "/kubeadm.yaml"})
		lab.Run(t, lab.Command(t, "kubeadm-"+release, args...))
	}
	return c
}

func (c controlPlane) boot() error {
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		if err := c.start(name); err != nil {
			return err
		}
	}
	// The controller manager makes this account only once all its controllers have started.
	if err := c.await("the default service account", func() (bool, error) {
		return c.kubectl("get", "--raw", "/api/v1/namespaces/kube-system/serviceaccounts/default").OK(), nil
	}); err != nil {
		return err
	}
	// The kubelet validates a static pod with the API server's code.
	manifests := strconv.Quote(filepath.Join(c.root, "etc/kubernetes/manifests")) // Without quotes, -f splits a path at its commas.
	if result := c.kubectl("create", "--dry-run=server", "--validate=false", "-f", manifests); !result.OK() {
		return errors.New(result.Stderr)
	}
	return c.exited()
}

// addAddress gives the lab's loopback an address until the test ends. It must not
// stay, because it changes what kubeadm accepts as an advertise address.
func addAddress(t *testing.T, address string) {
	t.Helper()
	lab.Run(t, lab.Command(t, "ip", "address", "add", address+"/32", "dev", "lo"))
	t.Cleanup(func() { lab.Run(t, lab.Command(t, "ip", "address", "delete", address+"/32", "dev", "lo")) })
}

func (c controlPlane) kubectl(args ...string) lab.Result {
	admin := filepath.Join(c.root, "etc/kubernetes/super-admin.conf")
	return lab.Try(c.t, lab.Command(c.t, "kubectl", append([]string{"--kubeconfig", admin}, args...)...))
}

type staticPod struct {
	Spec struct {
		Containers []container
		Volumes    []struct {
			Name     string
			HostPath struct{ Path, Type string }
		}
	}
}

type container struct {
	Command      []string
	VolumeMounts []struct {
		Name, MountPath string
		ReadOnly        bool
	}
	Ports []struct {
		Name          string
		ContainerPort int
	}
	LivenessProbe struct {
		HTTPGet struct {
			Host, Path, Scheme string
			Port               any // a number or a name
		}
	}
}

// enter mounts "SOURCE TARGET MODE" triples up to "--", and runs the rest with
// its first argument as the root. The mounts are private, and end with the process.
const enter = `set -e; root=$1; shift
while [ "$1" != -- ]; do mount --bind -o "$3" "$1" "$root/$2"; shift 3; done
shift; exec chroot "$root" "$@"`

// start runs a pod, and waits until it passes its liveness probe.
func (c controlPlane) start(name string) error {
	var pod staticPod
	require.NoError(c.t, yaml.Unmarshal(c.read("etc/kubernetes/manifests/"+name+".yaml"), &pod))
	main, root := pod.Spec.Containers[0], c.t.TempDir()
	program, flags, serving := name+"-"+c.release, main.Command[1:], "Serving securely on"
	probe := main.LivenessProbe.HTTPGet
	if name == "etcd" {
		// The one etcd of the lab is 3.4, which lacks these two flags and /livez.
		program, serving, probe.Path = "etcd", "ready to serve client requests", "/health"
		flags = slices.DeleteFunc(flags, func(flag string) bool {
			return strings.HasPrefix(flag, "--feature-gates=") || strings.Contains(flag, "watch-progress-notify-interval=")
		})
	}
	args := []string{"--mount", "sh", "-c", enter, "sh", root, lab.Tool(c.t, program), name, "ro"}
	lab.WriteFile(c.t, root, name, "")
	for _, dir := range []string{"/lib", "/lib64"} { // Some builds need the loader.
		if _, err := os.Stat(dir); err == nil {
			c.prepareMount(dir, filepath.Join(root, dir))
			args = append(args, dir, dir, "ro")
		}
	}
	for _, mount := range main.VolumeMounts {
		for _, volume := range pod.Spec.Volumes {
			if volume.Name == mount.Name {
				source := filepath.Join(c.root, volume.HostPath.Path)
				if volume.HostPath.Path == "" { // A volume without a source is an emptyDir.
					source = c.t.TempDir()
				}
				c.prepareMount(source, filepath.Join(root, mount.MountPath))
				args = append(args, source, mount.MountPath, map[bool]string{true: "ro", false: "rw"}[mount.ReadOnly])
			}
		}
	}
	process := lab.Start(c.t, lab.Command(c.t, "unshare", slices.Concat(args, []string{"--", "/" + name}, flags)...))
	c.running[name] = process

	port := fmt.Sprint(probe.Port)
	for _, named := range main.Ports {
		if named.Name == port {
			port = strconv.Itoa(named.ContainerPort)
		}
	}
	target := strings.ToLower(probe.Scheme) + "://" + net.JoinHostPort(cmp.Or(probe.Host, nodeAddress), port) + probe.Path
	return c.await(name, func() (bool, error) {
		if !strings.Contains(process.Log(), serving) {
			return false, nil
		}
		status, err := probeStatus(target)
		switch {
		case status == http.StatusUnauthorized, status == http.StatusBadRequest:
			return false, fmt.Errorf("%s fails its probe: %s", name, http.StatusText(status))
		case errors.Is(err, syscall.ECONNREFUSED) && name != "etcd": // etcd opens that port last.
			return false, fmt.Errorf("%s fails its probe: %w\n%s", name, err, lastLines(process.Log()))
		}
		return status == http.StatusOK, nil
	})
}

// prepareMount makes the two ends of a mount. What the node lacks becomes a folder.
func (c controlPlane) prepareMount(source, target string) {
	if info, err := os.Stat(source); err == nil && !info.IsDir() {
		require.NoError(c.t, os.MkdirAll(filepath.Dir(target), 0o700))
		require.NoError(c.t, os.WriteFile(target, nil, 0o600))
		return
	}
	require.NoError(c.t, errors.Join(os.MkdirAll(source, 0o700), os.MkdirAll(target, 0o700)))
}

// probeStatus asks as the kubelet does: anonymously, and trusting any certificate.
func probeStatus(target string) (int, error) {
	client := http.Client{
		Timeout:   30 * time.Second,
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	}
	response, err := client.Get(target)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// await polls until done, or until that fails or any pod ends.
func (c controlPlane) await(what string, done func() (bool, error)) (failure error) {
	lab.Poll(c.t, what, func() error {
		ok, err := done()
		if failure = cmp.Or(c.exited(), err); ok || failure != nil {
			return nil //nolint:nilerr // A failure ends the wait too, and is the result.
		}
		return errors.New("not yet")
	})
	return failure
}

func (c controlPlane) exited() error {
	for name, process := range c.running {
		if process.Exited() {
			return fmt.Errorf("%s exits:\n%s", name, lastLines(process.Log()))
		}
	}
	return nil
}

var complaint = regexp.MustCompile(`(?i)error|fail|fatal|cannot|invalid|^[EF]\d{4} | [CE] \| `)

// lastLines returns the last lines of a log that complain of something.
func lastLines(log string) string {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		return !complaint.MatchString(line) || strings.HasPrefix(line, "  ") // as in a usage message
	})
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}
