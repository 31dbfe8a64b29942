package sgrules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/firewalld"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
	"github.com/clustercfg/clustercfg/sgrules/ufw"
)

func TestNftLoadsOurScriptTwice(t *testing.T) {
	rules := everyHostRule(t)
	script, err := nftables.Render(rules)
	require.NoError(t, err)
	host, path := newNamespace(t), writeTemp(t, "rules.nft", script)
	host.run(t, "nft", "add table ip other")
	host.run(t, "nft", "-f", path)
	first := host.run(t, "nft", "list ruleset")
	host.run(t, "nft", "-f", path)
	assert.Equal(t, first, host.run(t, "nft", "list ruleset"))
	assert.Contains(t, first, "table ip other")
	assert.Contains(t, first, `comment "`+awkward+`"`)

	firewall, err := hostfw.Parse([]byte(first))
	require.NoError(t, err)
	assert.Empty(t, firewall[0].Unknown)
	diff, err := sgrules.DiffTraffic(sgrules.Group{Rules: rules}, sgrules.Group{Rules: firewall[0].Rules}, sgrules.DiffTrafficOptions{})
	require.NoError(t, err)
	assert.Len(t, diff.Gained, 2, "only neighbour discovery and DHCPv6: %v", diff.Gained)
}

func TestFirewalldReadsOurZone(t *testing.T) {
	rules := everyHostRule(t)
	zone, err := firewalld.Render(rules)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "zones"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "zones", "node.xml"), zone, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "firewalld.conf"), []byte("DefaultZone=public\n"), 0o600))

	// firewalld skips a rule that it dislikes with only a warning, so count them.
	checked := lab.Try(t, lab.Command(t, "firewall-offline-cmd", "--system-config", dir, "--check-config"))
	assert.Equal(t, lab.Result{}, checked)
	listed := lab.Run(t, lab.Command(t, "firewall-offline-cmd", "--system-config", dir, "--zone=node", "--list-rich-rules"))
	lines := strings.Split(strings.TrimSpace(listed), "\n")
	assert.Len(t, lines, len(rules))
	assert.Subset(t, lines, []string{
		`rule family="ipv4" source address="10.40.0.0/16" protocol value="4" accept`,
		`rule family="ipv4" source address="203.0.113.0/24" port port="30000-32767" protocol="udp" accept`,
		`rule family="ipv6" source address="::/0" icmp-type name="echo-request" accept`,
		`rule family="ipv6" source address="fd00::/8" accept`,
	})
}

// privateUFW gives ufw a fresh configuration, in which it is not enabled, in the
// lab's own mount namespace.
func privateUFW(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("/usr/share/ufw/iptables")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ufw.conf"), []byte("ENABLED=no\nLOGLEVEL=off\n"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "applications.d"), 0o700))
	for target, source := range map[string]string{"/etc/ufw": dir, "/run": t.TempDir()} {
		require.NoError(t, unix.Mount(source, target, "", unix.MS_BIND, ""))
		t.Cleanup(func() { assert.NoError(t, unix.Unmount(target, unix.MNT_DETACH)) })
	}
}

func TestUFWRunsOurScript(t *testing.T) {
	privateUFW(t)
	var refused []string
	rules := slices.DeleteFunc(everyHostRule(t), func(e sgrules.Entry) bool {
		_, err := ufw.Render([]sgrules.Entry{e})
		if err != nil {
			refused = append(refused, e.Rule.Traffic.String())
		}
		return err != nil
	})
	script, err := ufw.Render(rules)
	require.NoError(t, err)
	lab.Run(t, lab.Command(t, "sh", writeTemp(t, "rules.sh", script)))
	added := lab.Run(t, lab.Command(t, "ufw", "show", "added"))
	assert.Equal(t, len(rules), strings.Count(added, "\nufw allow"))
	assert.Contains(t, added, "ufw allow from 203.0.113.0/24 to any port 30000:32767 proto udp")
	assert.Contains(t, added, "comment '"+awkward+"'")

	// What the renderer refuses, ufw refuses too.
	assert.Equal(t, []string{"icmp", "icmp 3", "icmp 8/0", "protocol 4", "udp 0-5", "icmpv6 2", "icmpv6 128", "protocol 132"}, refused)
	for _, rule := range []string{"proto icmp", "proto 4", "proto ipencap", "proto udp to any port 0:5", "proto ipv6-icmp", "proto sctp"} {
		args := strings.Fields("--dry-run allow from 192.0.2.0/24 " + rule)
		assert.False(t, lab.Try(t, lab.Command(t, "ufw", args...)).OK(), rule)
	}
}
