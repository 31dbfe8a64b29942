package corefile_test

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// The upstream servers of a node. Each answers every A query for a name in
// test., or in cluster.local., with an address of its own.
const (
	upstream4, upstream4Answer = "127.0.0.2:53", "127.0.0.2"
	upstream6, upstream6Answer = "[::1]:5353", "127.0.0.6"
	second4, second4Answer     = "127.0.0.3:53", "127.0.0.3"
)

const resolvConf = "nameserver 127.0.0.2\n"

// A node makes the lab look like a Kubernetes node to CoreDNS: resolv.conf names
// a loopback upstream, and the in-cluster configuration leads to the real API
// server. Its mounts are seen only inside the lab's mount namespace.
type node struct {
	env   []string
	files map[string]string // in the working directory
}

func newNode(t *testing.T) *node {
	t.Helper()
	api := lab.SharedAPIServer(t) // This also fails outside the lab, before anything is mounted.
	config := func(path string) string {
		return lab.Run(t, api.Kubectl(t, "config", "view", "--raw", "-o", "jsonpath={"+path+"}"))
	}
	token, authority := config(".users[0].user.token"), readFile(t, config(".clusters[0].cluster.certificate-authority"))

	mount(t, lab.WriteFile(t, t.TempDir(), "resolv.conf", resolvConf), "/etc/resolv.conf", "", unix.MS_BIND)
	mount(t, "tmpfs", "/var/run", "tmpfs", 0)
	const account = "/var/run/secrets/kubernetes.io/serviceaccount"
	require.NoError(t, os.MkdirAll(account, 0o700))
	lab.WriteFile(t, account, "token", token)
	lab.WriteFile(t, account, "ca.crt", authority)

	mount(t, "tmpfs", "/var/lib", "tmpfs", 0) // The sign plugin writes there by default.

	serveUpstream(t, upstream4, upstream4Answer)
	serveUpstream(t, upstream6, upstream6Answer)
	serveUpstream(t, second4, second4Answer)
	server, err := url.Parse(api.URL)
	require.NoError(t, err)
	return &node{
		env:   []string{"KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=" + server.Port(), "GODEBUG=netdns=go"},
		files: workingFiles(t),
	}
}

func mount(t *testing.T, source, target, kind string, flags uintptr) {
	t.Helper()
	require.NoError(t, unix.Mount(source, target, kind, flags, ""), "mount %s", target)
	t.Cleanup(func() { require.NoError(t, unix.Unmount(target, unix.MNT_DETACH)) })
}

// serveUpstream shares its port, so that CoreDNS can listen on all other addresses.
func serveUpstream(t *testing.T, address, answer string) {
	t.Helper()
	handler := dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if q := query.Question[0]; !dns.IsSubDomain("test.", q.Name) && !dns.IsSubDomain("cluster.local.", q.Name) {
			reply.Rcode = dns.RcodeNameError
		} else if q.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Name, Rrtype: dns.TypeA, Class: dns.ClassINET, Ttl: 30}, A: net.ParseIP(answer)}}
		}
		_ = w.WriteMsg(reply) // The client may have been stopped.
	})
	for _, network := range []string{"udp", "tcp"} {
		started := make(chan error, 2)
		server := &dns.Server{Addr: address, Net: network, Handler: handler, ReusePort: true, NotifyStartedFunc: func() { started <- nil }}
		go func() { started <- server.ListenAndServe() }()
		require.NoError(t, <-started)
		t.Cleanup(func() { require.NoError(t, server.Shutdown()) })
	}
}

var addressPattern = regexp.MustCompile(`\b\d+\.\d+\.\d+\.\d+\b|[0-9a-f:]*::[0-9a-f:]*(?:/\d+)?`)

// cloudPattern matches what would make CoreDNS call a service on the internet.
var cloudPattern = regexp.MustCompile(`route53|azure|clouddns|aws_secretsmanager|acme`)

// start runs CoreDNS until it has exited, or serves and has found no loop. The file
// may name only loopback addresses, and no cloud service.
func (n *node) start(t *testing.T, version, text string) (p *lab.Process, serves bool) {
	t.Helper()
	require.NotRegexp(t, cloudPattern, text)
	for _, word := range addressPattern.FindAllString(text, -1) {
		if addr, err := netip.ParseAddr(word); err == nil {
			require.True(t, onLoopback(t, addr), "%s is not on loopback in\n%s", addr, text)
		}
	}
	cmd := lab.Command(t, "coredns-"+version, "-conf", "Corefile")
	cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Environ(), n.env...)
	lab.WriteFile(t, cmd.Dir, "Corefile", text)
	for name, content := range n.files {
		lab.WriteFile(t, cmd.Dir, name, content)
	}
	loops, stop := watchLoops(t, text)
	defer stop()
	p = lab.Start(t, cmd)
	// It prints its version once all its servers listen.
	p.Await(t, "CoreDNS to start on\n"+text, func() bool { return strings.Contains(p.Log(), "CoreDNS-"+version) })
	loops.await(t, p)
	p.AwaitRest(t)
	return p, !p.Exited()
}

// onLoopback reports whether an address is a loopback address, or one of the
// lab's only interface.
func onLoopback(t *testing.T, addr netip.Addr) bool {
	t.Helper()
	own, err := net.InterfaceAddrs()
	require.NoError(t, err)
	return addr.IsLoopback() || addr.IsUnspecified() ||
		slices.ContainsFunc(own, func(a net.Addr) bool { return a.String() == addr.String()+"/128" })
}

// lookup returns the first address of a name.
func lookup(server, name string) (string, error) {
	client := dns.Client{Timeout: time.Second}
	reply, _, err := client.Exchange(new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.TypeA), server)
	if err != nil {
		return "", err
	}
	for _, record := range reply.Answer {
		if a, ok := record.(*dns.A); ok {
			return a.A.String(), nil
		}
	}
	return "", fmt.Errorf("%s has no address at %s: %s", name, server, dns.RcodeToString[reply.Rcode])
}

// requireAnswers starts the newest CoreDNS on text, and asks it at server.
func (n *node) requireAnswers(t *testing.T, text, server string, want map[string]string) {
	t.Helper()
	p, serves := n.start(t, "1.15.0", text)
	defer p.Stop()
	require.True(t, serves, "%s\n%s", text, p.Log())
	for name, address := range want {
		var got string
		p.Poll(t, name, func() (err error) {
			got, err = lookup(server, name)
			return err
		})
		require.Equal(t, address, got, "%s in\n%s", name, text)
	}
}
