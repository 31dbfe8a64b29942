package sgrules_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// A call is a whole connection: a message and its echo.
type call struct {
	network, source, target string
	port                    int
}

func (c call) traffic() sgrules.Traffic {
	return sgrules.MustParseTraffic(fmt.Sprint(c.network, " ", c.port))
}

// succeeds makes the call from the namespace that has its source address.
func (n *node) succeeds(c call, patience time.Duration) bool {
	from := map[string]*namespace{localPod: n.local, remotePod: n.remote}[c.source]
	if from == nil {
		from = n.outside
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine.
		result <- func() error {
			space, err := os.Open(fmt.Sprintf("/proc/%d/task/%d/ns/net", os.Getpid(), from.thread))
			if err != nil {
				panic(err)
			}
			defer space.Close()
			if err := unix.Setns(int(space.Fd()), unix.CLONE_NEWNET); err != nil {
				panic(err)
			}
			dialer := net.Dialer{Timeout: patience, LocalAddr: &net.TCPAddr{IP: net.ParseIP(c.source)}}
			if c.network == "udp" {
				dialer.LocalAddr = &net.UDPAddr{IP: net.ParseIP(c.source)}
			}
			conn, err := dialer.Dial(c.network+"4", net.JoinHostPort(c.target, fmt.Sprint(c.port)))
			if err != nil {
				return err
			}
			defer conn.Close()
			_, writeErr := conn.Write([]byte("ping"))
			deadlineErr := conn.SetDeadline(time.Now().Add(patience))
			_, readErr := io.ReadFull(conn, make([]byte, 4))
			return errors.Join(writeErr, deadlineErr, readErr)
		}()
	}()
	return <-result == nil
}

// confirm makes the calls that should succeed, and then the others, which get
// far longer than the slowest of the first took.
func (n *node) confirm(t *testing.T, want map[call]bool) {
	t.Helper()
	patience := time.Minute
	for _, allowed := range []bool{true, false} {
		start := time.Now()
		var calls sync.WaitGroup
		for c := range want {
			if want[c] == allowed {
				calls.Go(func() { assert.Equal(t, allowed, n.succeeds(c, patience), "%+v", c) })
			}
		}
		calls.Wait()
		patience = min(500*time.Millisecond+5*time.Since(start), 10*time.Second)
	}
}

// The NodePorts that are called. The last gets its Service only after the rules
// were listed.
var nodePorts = []int{30000, 32767, lateNodePort}

const lateNodePort = 31000

var sources = map[sgrules.Role][]string{
	sgrules.ControlPlane: {"10.40.0.2", "10.40.255.254"},
	sgrules.Worker:       {"10.40.0.2", "10.40.255.254"},
	sgrules.LoadBalancer: {"10.40.7.7"},
	sgrules.Admin:        {"198.51.100.9"},
	sgrules.Client:       {"203.0.113.1", "203.0.113.254"},
	sgrules.Pod:          {localPod},
}

// callsOf returns calls that stand for a flow: from each source, to its first
// and last port.
func callsOf(f sgrules.Flow) []call {
	networks, ports := []string{f.Traffic.Protocol().String()}, nodePorts
	switch first, last := f.Traffic.Ports(); {
	case f.To == sgrules.Pod:
		return []call{{networks[0], localPod, remotePod, 8080}, {networks[0], remotePod, localPod, 8080}}
	case f.From == sgrules.Pod:
		networks, ports = []string{"tcp", "udp"}, []int{22, 6443, 10250}
	case f.From != sgrules.Client:
		ports = slices.Compact([]int{first, last})
	}
	var calls []call
	for _, network := range networks {
		for _, source := range sources[f.From] {
			for _, port := range ports {
				calls = append(calls, call{network, source, nodeAddress, port})
			}
		}
	}
	return calls
}

// strangers returns calls that the cluster does not need.
func strangers() []call {
	return []call{
		{"tcp", "192.0.2.7", nodeAddress, 6443}, {"tcp", "198.51.100.9", nodeAddress, 22}, {"tcp", "203.0.113.1", nodeAddress, 10250},
		{"udp", "10.40.0.2", nodeAddress, 6443}, {"tcp", "192.0.2.7", nodeAddress, 30000}, {"udp", "192.0.2.7", nodeAddress, 32767},
	}
}

// A score counts verdicts on required flows, and the calls that tested verdicts.
type score struct {
	flows             tally
	states, listings  int
	made, madeBlocked int
	distinct          map[call]bool
}

// A trial is a node with a real firewall, a real kube-proxy, or both.
type trial struct {
	*node
	*score
	cluster         sgrules.Cluster
	firewall, proxy string
	server          *lab.APIServer
	process         *lab.Process
}

// listings returns each way to give the node's rules, as the files to read together.
func (r *trial) listings(t *testing.T) map[string][]io.Reader {
	t.Helper()
	output := func(tool string, args ...string) io.Reader {
		cmd := lab.Command(t, tool, args...)
		var out []byte
		require.NoError(t, r.do(func() (err error) {
			out, err = cmd.Output()
			return err
		}))
		return strings.NewReader(string(out))
	}
	all := map[string][]io.Reader{"nft": {output("nft", "list ruleset")}}
	if r.firewall != "firewalld" && r.proxy != "nftables" {
		all["iptables-save"] = []io.Reader{output("iptables-save"), output("ip6tables-save")}
	}
	if r.firewall == "firewalld" {
		paths, err := filepath.Glob(filepath.Join(r.zones, "*.xml"))
		require.NoError(t, err)
		for _, path := range paths {
			file, err := os.Open(path)
			require.NoError(t, err)
			t.Cleanup(func() { file.Close() })
			all["zones"] = append(all["zones"], file)
		}
	}
	return all
}

// judge reads the node's rules in each format, with neither its address nor its
// interface given, and holds every definite verdict against real calls. The
// named flows, and no others, must be blocked.
func (r *trial) judge(t *testing.T, blocked ...string) {
	t.Helper()
	want := map[call]bool{}
	expect := func(format string, c call, allowed bool) {
		if earlier, ok := want[c]; ok {
			require.Equal(t, earlier, allowed, "%s disagrees on %+v", format, c)
		}
		want[c] = allowed
	}
	for format, files := range r.listings(t) {
		firewall, err := hostfw.ReadAll(files, hostfw.Options{Pods: r.cluster.Pods})
		require.NoError(t, err)
		host := sgrules.Endpoint{Firewall: firewall}
		report := sgrules.Check(r.cluster, map[sgrules.Role]sgrules.Endpoint{sgrules.ControlPlane: host, sgrules.Worker: host}, sgrules.CheckOptions{})
		require.NotEmpty(t, report.Flows, "%v", report.Findings)
		names := map[string]bool{}
		for _, f := range report.Flows {
			if r.flows[f.Result.Verdict]++; f.Result.Verdict == sgrules.Unknown {
				t.Logf("%s: %s: %s", format, f.Flow, f.Result.Gaps)
				continue
			}
			if f.Result.Verdict == sgrules.Blocked {
				names[f.Flow.Name] = true
			}
			for _, c := range callsOf(f.Flow) {
				expect(format, c, !slices.ContainsFunc(f.Result.Gaps, func(g sgrules.Gap) bool {
					return g.Traffic.Contains(c.traffic()) && (g.Addresses == nil ||
						slices.ContainsFunc(g.Addresses, func(p netip.Prefix) bool { return p.Contains(netip.MustParseAddr(c.source)) }))
				}))
			}
		}
		assert.ElementsMatch(t, blocked, slices.Collect(maps.Keys(names)), format)
		for _, c := range strangers() {
			if format == "zones" && c.port >= nodePorts[0] {
				continue // Zones do not say which ports have a Service.
			}
			result, err := sgrules.Reach(sgrules.Endpoint{Addresses: cidrs(c.source + "/32")}, host, c.traffic(), sgrules.ReachOptions{})
			require.NoError(t, err)
			require.NotEqual(t, sgrules.Unknown, result.Verdict, "%s: %+v: %s", format, c, result.Gaps)
			expect(format, c, result.Verdict == sgrules.Allowed)
		}
		r.score.listings++
	}
	r.withLateService(t, func() { r.confirm(t, want) })
	r.states++
	for c, allowed := range want {
		if r.made++; !allowed {
			r.madeBlocked++
		}
		r.distinct[c] = true
	}
}

func (r *trial) withLateService(t *testing.T, f func()) {
	t.Helper()
	if r.proxy == "" {
		f()
		return
	}
	objects := writeTemp(t, "late.yaml", []byte(service("late", lateNodePort)))
	lab.Run(t, r.server.Kubectl(t, "create", "-f", objects))
	r.await(t, fmt.Sprint(lateNodePort), 2)
	f()
	lab.Run(t, r.server.Kubectl(t, "delete", "--wait=false", "-f", objects))
	r.await(t, fmt.Sprint(lateNodePort), 0)
}

// await waits until kube-proxy sends a NodePort to endpoints for so many protocols,
// and rejects it for none.
func (r *trial) await(t *testing.T, port string, protocols int) {
	t.Helper()
	r.process.Poll(t, "the rules for "+port, func() error {
		served := 0
		for line := range strings.Lines(r.run(t, "nft", "list ruleset")) {
			switch {
			case !strings.Contains(line, "dport "+port+" ") && !strings.Contains(line, " . "+port+" ") || strings.Contains(line, "127.0.0.0/8"):
			case strings.Contains(line, "jump KUBE-EXT-") || strings.Contains(line, "goto external-"):
				served++
			default:
				return errors.New(line)
			}
		}
		if served != protocols {
			return fmt.Errorf("%d rules serve it", served)
		}
		return nil
	})
}

func (r *trial) begin(t *testing.T, rules []sgrules.Entry) {
	t.Helper()
	r.node = newNode(t, "10.40.255.254", "10.40.7.7", "198.51.100.9", "203.0.113.1", "203.0.113.254", "192.0.2.7")
	for _, port := range []int{22, 2379, 2380, 6443, 8472, 10250, 10256} {
		r.echo(t, nodeAddress, port)
	}
	r.local.echo(t, localPod, 8080)
	r.remote.echo(t, remotePod, 8080)
	switch r.firewall {
	case "ufw":
		r.startUFW(t, rules)
	case "firewalld":
		r.startFirewalld(t, map[string]string{"node": zoneOf(t, rules)})
	}
	if r.proxy == "" {
		for _, port := range nodePorts {
			r.echo(t, nodeAddress, port)
		}
		return
	}
	r.process = r.startProxy(t, r.server, r.proxy)
	r.await(t, "30000", 2)
	r.await(t, "32767", 2)
}

// forward makes the change that lets the firewall forward traffic from and to pods.
func (r *trial) forward(t *testing.T) {
	t.Helper()
	if r.firewall == "ufw" {
		r.run(t, "ufw", "route", "allow", "to", podNetwork)
		return
	}
	r.changeZone(t, "--zone=trusted", "--add-source="+podNetwork)
}

// changeZone changes a zone and its file. A reload would remove kube-proxy's
// iptables rules until its next sync.
func (r *trial) changeZone(t *testing.T, args ...string) {
	t.Helper()
	r.run(t, "firewall-cmd", args...)
	r.run(t, "firewall-cmd", append(args, "--permanent")...)
}

// shut closes a port that the rules opened to the VPC.
func (r *trial) shut(t *testing.T, protocol, port string) {
	t.Helper()
	switch r.firewall {
	case "ufw":
		r.run(t, "ufw", "delete", "allow", "proto", protocol, "from", "10.40.0.0/16", "to", "any", "port", port)
	case "firewalld":
		r.changeZone(t, "--zone=node", fmt.Sprintf(`--remove-rich-rule=rule family="ipv4" source address="10.40.0.0/16" port port=%q protocol=%q accept`, port, protocol))
	default:
		r.run(t, "iptables", "-A", "INPUT", "-s", "10.40.0.0/16", "-p", protocol, "--dport", port, "-j", "DROP")
	}
}

func TestRealFirewallsAndKubeProxy(t *testing.T) {
	server := lab.SharedAPIServer(t)
	objects := nodeObject + service("one", 30000) + service("two", 32767) + service("none", 30080) +
		endpoints("one", localPod) + endpoints("two", localPod, remotePod) + endpoints("late", remotePod)
	lab.Run(t, server.Kubectl(t, "create", "-f", writeTemp(t, "objects.yaml", []byte(objects))))
	c := sgrules.Cluster{
		Distro: sgrules.Kubeadm, CNI: sgrules.Flannel,
		VPC: cidrs("10.40.0.0/16"), Admins: cidrs("198.51.100.0/24"), Clients: cidrs("203.0.113.0/24"), Pods: cidrs(podNetwork),
	}
	rules := hostRules(t, c, sgrules.SelfNone)
	total := &score{flows: tally{}, distinct: map[call]bool{}}
	for i, pair := range [][2]string{
		{"ufw", ""}, {"firewalld", ""}, {"", "iptables"}, {"", "nftables"},
		{"ufw", "iptables"}, {"ufw", "nftables"}, {"firewalld", "iptables"}, {"firewalld", "nftables"},
	} {
		t.Run(strings.Trim(pair[0]+"+"+pair[1], "+"), func(t *testing.T) {
			r := &trial{score: total, cluster: c, firewall: pair[0], proxy: pair[1], server: server}
			r.begin(t, rules)
			if r.firewall != "" { // Neither forwards by default, and only in iptables mode can kube-proxy overrule ufw.
				r.judge(t, map[bool][]string{false: {"pod-forward"}, true: {"pod-forward", "nodeports"}}[pair == [2]string{"ufw", "nftables"}]...)
				r.forward(t)
			}
			r.judge(t)
			closed := [][]string{{"tcp", "6443", "api"}, {"udp", "8472", "vxlan"}, {"tcp", "10250", "kubelet"}}[i%3]
			r.shut(t, closed[0], closed[1])
			r.judge(t, closed[2:]...)
		})
	}
	verdicts := total.flows[sgrules.Allowed] + total.flows[sgrules.Blocked] + total.flows[sgrules.Unknown]
	t.Logf("%d states of the rules, in %d listings; %d verdicts on required flows: %v", total.states, total.listings, verdicts, total.flows)
	t.Logf("%d distinct calls; %d made, of which %d were to be blocked", len(total.distinct), total.made, total.madeBlocked)
	assert.LessOrEqual(t, total.flows[sgrules.Unknown]*20, verdicts, "at most 5% may be unknown")
}
