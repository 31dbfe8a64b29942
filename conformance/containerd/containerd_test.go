// Package containerd_test compares containerdcfg with the real containerd.
package containerd_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/containerdcfg"
)

func TestMain(m *testing.M) { lab.Main(m) }

var releases = []string{"1.6", "2.4"}

// Each config takes one line of each group. CRI, RUNTIME and IMAGES stand for the sections.
var groups = [][]string{
	{"", "", "", "", "", "", "", "", "", "", "disabled_plugins = []", `disabled_plugins = ["cri"]`, `disabled_plugins = ["io.containerd.grpc.v1.cri"]`,
		`disabled_plugins = ["io.containerd.snapshotter.v1.zfs"]`, `disabled_plugins = ["zfs"]`, `disabled_plugins = "zfs"`, "oom_score = yes"},
	{"", "", "", "[CRI]\nsystemd_cgroup = false", "[CRI]\nsystemd_cgroup = true", "[CRI]\nstream_server_port = '0'", "[CRI]\nstream_idle_timeout = 'long'"},
	{"", "", "", "[RUNTIME.containerd]\ndefault_runtime_name = 'runc'", "[RUNTIME.containerd]\ndefault_runtime_name = 'gpu'"},
	{"", runc, runc, runc + "\n[RUNTIME.containerd.runtimes.runc.options]\nSystemdCgroup = true", runc + "\noptions.SystemdCgroup = false",
		runc + "\nSystemdCgroup = true", runc + "\n" + runc},
	{"", "", "[RUNTIME.containerd.runtimes.gpu]\nruntime_type = 'io.containerd.runc.v2'"},
	{"", "[IMAGES.registry]\nconfig_path = ''", "[IMAGES.registry]\nconfig_path = '/etc/containerd/certs.d'"},
	{"", "", "[IMAGES.registry.mirrors]", "[IMAGES.registry.mirrors.'docker.io']\nendpoint = ['https://mirror.test']",
		"[IMAGES.registry.configs.'a.test'.tls]\ninsecure_skip_verify = true"},
}

const runc = "[RUNTIME.containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'"

// configs returns n configs for a release. One in five has the sections of any version.
func configs(release string, n int) []string {
	const old = `plugins."io.containerd.grpc.v1.cri"`
	split := strings.NewReplacer("CRI", old, "RUNTIME", `plugins."io.containerd.cri.v1.runtime"`, "IMAGES", `plugins."io.containerd.cri.v1.images"`)
	sections := []*strings.Replacer{
		strings.NewReplacer("CRI", "plugins.cri", "RUNTIME", "plugins.cri", "IMAGES", "plugins.cri"),
		strings.NewReplacer("CRI", old, "RUNTIME", old, "IMAGES", old), split, split,
	}
	random := rand.New(rand.NewPCG(25, 1))
	texts := make([]string, n)
	for i := range texts {
		version := random.IntN(map[string]int{"1.6": 2, "2.4": 4}[release])
		var lines []string
		if version > 0 {
			lines = append(lines, fmt.Sprint("version = ", version+1))
		}
		for _, group := range groups {
			lines = append(lines, group[random.IntN(len(group))])
		}
		if random.IntN(5) == 0 {
			version = random.IntN(len(sections))
		}
		texts[i] = sections[version].Replace(strings.Join(lines, "\n")) + "\n"
	}
	return texts
}

// serves starts containerd, and reports whether it comes up with its CRI plugin. It gets
// empty folders in place of those that it writes to, and runs no container.
func serves(t *testing.T, release, text string) (bool, string) {
	const script = `for dir in /etc /opt /run /var/lib; do mount -t tmpfs tmpfs $dir || exit; done; exec "$0" --config "$1"`
	config := lab.WriteFile(t, t.TempDir(), "config.toml", text)
	p := lab.Start(t, lab.Command(t, "unshare", "--mount", "sh", "-c", script, lab.Tool(t, "containerd-"+release), config))
	defer p.Stop()
	p.Await(t, "containerd to boot", func() bool { return strings.Contains(p.Log(), "successfully booted") })
	p.AwaitRest(t) // The plugin starts beside the server.
	return !p.Exited() && strings.Contains(p.Log(), "Start subscribing containerd event"), p.Log()
}

func TestVerdictsAgree(t *testing.T) {
	for _, release := range releases {
		texts, agreed, started := configs(release, 120), 0, 0
		for _, text := range texts {
			ok, log := serves(t, release, text)
			f, err := containerdcfg.Parse([]byte(text))
			unversioned := err
			if err == nil {
				err, unversioned = f.Check(containerdcfg.CheckOptions{Containerd: release}).Err(), f.Check(containerdcfg.CheckOptions{}).Err()
			}
			if ok {
				started++
				assert.NoError(t, err, "a false error on %s for\n%s", release, text)
				assert.NoError(t, unversioned, "a false error on %s for\n%s", release, text)
			}
			if ok == (err == nil) {
				agreed++
			} else {
				t.Logf("containerd %s disagrees on\n%s\n%s", release, text, regexp.MustCompile(`.*(failed to load plugin.*cri|^containerd:).*`).FindString(log))
			}
		}
		t.Logf("containerd %s: %d of %d agree; %d came up", release, agreed, len(texts), started)
		assert.GreaterOrEqual(t, agreed*100, 97*len(texts))
		assert.Greater(t, started, len(texts)/4)
	}
}

func TestTheEditedDriverIsTheOneThatContainerdReads(t *testing.T) {
	edited := 0
	for _, release := range releases {
		program := "containerd-" + release
		for _, text := range append(configs(release, 60), lab.Run(t, lab.Command(t, program, "config", "default"))) {
			f, err := containerdcfg.Parse([]byte(text))
			if err != nil || f.Check(containerdcfg.CheckOptions{Containerd: release}).Err() != nil || f.SetCgroupDriver(containerdcfg.Systemd) != nil {
				continue
			}
			edited++
			config := lab.WriteFile(t, t.TempDir(), "config.toml", string(f.Bytes()))
			dump, err := containerdcfg.Parse([]byte(lab.Run(t, lab.Command(t, program, "--config", config, "config", "dump"))))
			require.NoError(t, err)
			// 1.6 prints its plugins under their full names, whatever the version.
			if !strings.Contains(text, "version =") && release == "1.6" {
				dump, err = containerdcfg.Parse(regexp.MustCompile(`(?m)^version = \d`).ReplaceAll(dump.Bytes(), []byte("version = 2")))
				require.NoError(t, err)
			}
			assert.Equal(t, containerdcfg.Systemd, dump.CgroupDriver(containerdcfg.CheckOptions{Containerd: release}).Value, "%s reads\n%s", program, f.Bytes())
		}
	}
	assert.Greater(t, edited, 30)
	t.Logf("%d configs were edited", edited)
}
