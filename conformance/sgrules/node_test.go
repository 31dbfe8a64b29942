package sgrules_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/firewalld"
	"github.com/clustercfg/clustercfg/sgrules/ufw"
)

const (
	nodeAddress = "10.40.0.1"
	podNetwork  = "10.42.0.0/16"
	localPod    = "10.42.0.5"
	remotePod   = "10.42.1.5"
)

// A node is a machine with a network and a mount namespace of its own. Its
// three links lead to the outside, to one of its pods, and to a pod of another
// node. All four ends are namespaces of the test.
type node struct {
	*namespace
	outside, local, remote *namespace
	zones                  string // firewalld's folder of zones, as the test sees it
}

func newNode(t *testing.T, sources ...string) *node {
	t.Helper()
	n := &node{namespace: newNamespace(t), outside: newNamespace(t), local: newNamespace(t), remote: newNamespace(t)}
	link := func(name, own string, far *namespace, address string) {
		n.ip(t, fmt.Sprintf("link add %s type veth peer name eth0 netns %d", name, far.thread), "address add "+own+"/24 dev "+name, "link set "+name+" up")
		far.ip(t, "link set lo up", "address add "+address+"/24 dev eth0", "link set eth0 up", "route add default via "+own)
	}
	link("eth0", nodeAddress, n.outside, "10.40.0.2")
	link("cni0", "10.42.0.1", n.local, localPod)
	link("flannel.1", "10.42.1.1", n.remote, remotePod)
	n.ip(t, "link set lo up", "route add default via 10.40.0.2")
	for _, source := range sources {
		n.outside.ip(t, "address add "+source+"/32 dev lo")
	}
	require.NoError(t, n.do(func() error {
		if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
			return err
		}
		if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
			return err
		}
		// This setting belongs to the thread's network namespace.
		return errors.Join(unix.Mount("tmpfs", "/run", "tmpfs", 0, ""), os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0o600))
	}))
	if modprobe, err := exec.LookPath("modprobe"); err == nil { // firewalld would call it.
		stub := writeTemp(t, "modprobe", []byte("#!/bin/sh\n"))
		require.NoError(t, os.Chmod(stub, 0o700))
		n.bind(t, stub, modprobe)
	}
	return n
}

func (n *node) bind(t *testing.T, source, target string) {
	t.Helper()
	require.NoError(t, n.do(func() error { return unix.Mount(source, target, "", unix.MS_BIND, "") }))
}

// start runs a server in the node's namespaces. lab.Start uses a thread of its
// own, so they cannot be inherited.
func (n *node) start(t *testing.T, tool string, args ...string) *lab.Process {
	t.Helper()
	spaces := fmt.Sprintf("/proc/%d/task/%d/ns/", os.Getpid(), n.thread)
	return lab.Start(t, lab.Command(t, "nsenter", append([]string{"--net=" + spaces + "net", "--mount=" + spaces + "mnt", lab.Tool(t, tool)}, args...)...))
}

func (n *node) try(t *testing.T, tool string, args ...string) error {
	t.Helper()
	cmd := lab.Command(t, tool, args...)
	return n.do(func() error {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	})
}

// ufwDefaults is Debian's, without its changes to kernel settings.
const ufwDefaults = `IPV6=yes
DEFAULT_INPUT_POLICY="DROP"
DEFAULT_OUTPUT_POLICY="ACCEPT"
DEFAULT_FORWARD_POLICY="DROP"
DEFAULT_APPLICATION_POLICY="SKIP"
MANAGE_BUILTINS=no
IPT_SYSCTL=
IPT_MODULES=""
`

// startUFW enables ufw with the rules that our script adds.
func (n *node) startUFW(t *testing.T, rules []sgrules.Entry) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("/usr/share/ufw/iptables")))
	lab.WriteFile(t, dir, "ufw.conf", "ENABLED=no\nLOGLEVEL=low\n")
	require.NoError(t, os.Mkdir(filepath.Join(dir, "applications.d"), 0o700))
	n.bind(t, dir, "/etc/ufw")
	n.bind(t, writeTemp(t, "ufw", []byte(ufwDefaults)), "/etc/default/ufw")
	script, err := ufw.Render(rules)
	require.NoError(t, err)
	n.run(t, "sh", writeTemp(t, "rules.sh", script))
	n.run(t, "ufw", "--force", "enable")
}

const busConfig = `<busconfig>
  <type>system</type>
  <listen>unix:path=/run/dbus/system_bus_socket</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>
`

// startFirewalld runs firewalld on a bus of its own, with the given files of
// zones. The default zone is "node".
func (n *node) startFirewalld(t *testing.T, zones map[string]string) {
	t.Helper()
	dir := t.TempDir()
	n.zones = filepath.Join(dir, "zones")
	require.NoError(t, os.Mkdir(n.zones, 0o700))
	lab.WriteFile(t, dir, "firewalld.conf", "DefaultZone=node\nCleanupModulesOnExit=no\nFirewallBackend=nftables\nIPv6_rpfilter=yes\n")
	for name, text := range zones {
		lab.WriteFile(t, n.zones, name+".xml", text)
	}
	n.bind(t, dir, "/etc/firewalld")
	n.run(t, "mkdir", "/run/dbus")
	bus := n.start(t, "dbus-daemon", "--nofork", "--config-file", writeTemp(t, "bus.conf", []byte(busConfig)))
	bus.Poll(t, "the bus", func() error { return n.try(t, "test", "-S", "/run/dbus/system_bus_socket") })
	daemon := n.start(t, "firewalld", "--nofork", "--nopid", "--log-target", "console", "--log-file", filepath.Join(t.TempDir(), "log"))
	daemon.Poll(t, "firewalld", func() error { return n.try(t, "firewall-cmd", "--state") })
}

// zoneOf returns our zone for the rules, bound to the main interface.
func zoneOf(t *testing.T, rules []sgrules.Entry) string {
	t.Helper()
	zone, err := firewalld.Render(rules)
	require.NoError(t, err)
	return strings.Replace(string(zone), "<zone>", "<zone>\n  <interface name=\"eth0\"/>", 1)
}

// proxyConfig leaves the machine's connection tracking and OOM score alone.
const proxyConfig = `apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: %s
hostnameOverride: node
clusterCIDR: ` + podNetwork + `
clientConnection: {kubeconfig: %q}
healthzBindAddress: 127.0.0.1:20256
metricsBindAddress: 127.0.0.1:20249
oomScoreAdj: 0
iptables: {minSyncPeriod: 10ms}
nftables: {minSyncPeriod: 10ms}
conntrack: {maxPerCore: 0, min: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
`

// startProxy runs kube-proxy, and relays the API server's port to the node's loopback.
func (n *node) startProxy(t *testing.T, server *lab.APIServer, mode string) *lab.Process {
	t.Helper()
	address := strings.TrimPrefix(server.URL, "https://")
	n.serveTCP(t, address, func(near net.Conn) {
		if far, err := net.Dial("tcp", address); err == nil {
			defer far.Close()
			go func() { _, _ = io.Copy(near, far) }()
			_, _ = io.Copy(far, near)
		}
	})
	return n.start(t, "kube-proxy-1.34", "--config", writeTemp(t, "proxy.yaml", fmt.Appendf(nil, proxyConfig, mode, server.Kubeconfig)))
}

func (n *namespace) serveTCP(t *testing.T, address string, serve func(net.Conn)) {
	t.Helper()
	var listener net.Listener
	require.NoError(t, n.do(func() (err error) {
		listener, err = net.Listen("tcp4", address)
		return err
	}))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
}

// echo answers on a TCP and a UDP port.
func (n *namespace) echo(t *testing.T, host string, port int) {
	t.Helper()
	address := net.JoinHostPort(host, fmt.Sprint(port))
	n.serveTCP(t, address, func(conn net.Conn) { _, _ = io.Copy(conn, conn) })
	var conn net.PacketConn
	require.NoError(t, n.do(func() (err error) {
		conn, err = net.ListenPacket("udp4", address)
		return err
	}))
	t.Cleanup(func() { conn.Close() })
	go func() {
		for buffer := make([]byte, 16); ; {
			size, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			_, _ = conn.WriteTo(buffer[:size], from)
		}
	}()
}

const nodeObject = `apiVersion: v1
kind: Node
metadata: {name: node}
status: {addresses: [{type: InternalIP, address: ` + nodeAddress + `}]}
`

// service returns a NodePort Service for TCP and UDP.
func service(name string, nodePort int) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec:
  type: NodePort
  ports:
  - {name: tcp, protocol: TCP, port: 80, nodePort: %[2]d}
  - {name: udp, protocol: UDP, port: 80, nodePort: %[2]d}
`, name, nodePort)
}

// endpoints returns the endpoints of a Service, which listen on 8080.
func endpoints(name string, pods ...string) string {
	text := fmt.Sprintf(`---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[1]s, labels: {kubernetes.io/service-name: %[1]s}}
addressType: IPv4
ports: [{name: tcp, protocol: TCP, port: 8080}, {name: udp, protocol: UDP, port: 8080}]
endpoints:
`, name)
	for _, pod := range pods {
		text += "- addresses: [" + pod + "]\n"
	}
	return text
}
