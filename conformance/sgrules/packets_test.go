package sgrules_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kube "github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
)

func probes() []probe {
	kinds := []string{"4", "50", "94", "icmp 8/0", "icmp 8/1"}
	for _, port := range []int{22, 53, 179, 443, 2378, 2379, 2380, 2381, 4789, 6443, 8472, 10250, 10255, 29999, 30000, 32767, 32768, 35535, 35536} {
		kinds = append(kinds, fmt.Sprint("tcp ", port), fmt.Sprint("udp ", port))
	}
	var all []probe
	for source := range strings.FieldsSeq("10.40.0.2 10.40.1.5 10.40.9.9 10.41.0.1 192.0.2.7 198.51.100.9 203.0.113.127 203.0.113.128") {
		for _, kind := range kinds {
			all = append(all, probe{netip.MustParseAddr(source), sgrules.MustParseTraffic(kind)})
		}
	}
	return all
}

// A tally counts verdicts that were held against real packets.
type tally map[sgrules.Verdict]int

// try loads a script and sends every probe at it. The packets must bear out the
// verdicts on the script, on nft's listing of it, and on the other endpoints.
func (n tally) try(t *testing.T, script []byte, others ...sgrules.Endpoint) {
	t.Helper()
	host, peer := wire(t)
	host.run(t, "nft", "-f", writeTemp(t, "rules.nft", script))
	for _, text := range []string{string(script), host.run(t, "nft", "list ruleset")} {
		firewall, err := hostfw.Parse([]byte(text))
		require.NoError(t, err)
		others = append(others, sgrules.Endpoint{Firewall: firewall})
	}
	n.compare(t, host, peer, script, others)
}

// compare sends every probe, and holds each endpoint's definite verdicts against it.
func (n tally) compare(t *testing.T, host, peer *namespace, script []byte, others []sgrules.Endpoint) {
	t.Helper()
	all := probes()
	for i, arrived := range send(t, host, peer, all) {
		from := sgrules.Endpoint{Addresses: []netip.Prefix{netip.PrefixFrom(all[i].source, 32)}}
		for j, to := range others {
			result, err := sgrules.Reach(from, to, all[i].traffic, sgrules.ReachOptions{})
			require.NoError(t, err)
			if n[result.Verdict]++; result.Verdict != sgrules.Unknown {
				require.Equal(t, arrived, result.Verdict == sgrules.Allowed, "%s from %s, judge %d, by\n%s", all[i].traffic, all[i].source, j, script)
			}
		}
	}
}

func (n tally) tryRules(t *testing.T, rules []sgrules.Entry) {
	t.Helper()
	script, err := nftables.Render(rules)
	require.NoError(t, err)
	n.try(t, script, sgrules.Endpoint{Groups: sgrules.Groups{{ID: "sg-1", Rules: rules}}})
}

func (n tally) requireCertain(t *testing.T) {
	t.Helper()
	t.Log(n)
	assert.Zero(t, n[sgrules.Unknown])
	assert.Positive(t, n[sgrules.Allowed])
	assert.Positive(t, n[sgrules.Blocked])
}

func TestPacketsThroughBuiltRules(t *testing.T) {
	n := tally{}
	for i, d := range kube.Distros() {
		n.tryRules(t, hostRules(t, cluster(d, []kube.CNI{sgrules.CalicoIPIP, sgrules.Flannel}[i%2]), sgrules.SelfRules(i%3)))
	}
	n.tryRules(t, everyHostRule(t))
	n.requireCertain(t)
}

func TestIPIPNeedsProtocol4(t *testing.T) {
	rules := []sgrules.Entry{entry("tcp", "10.40.0.0/16", ""), entry("udp", "10.40.0.0/16", ""), entry("icmp", "10.40.0.0/16", "")}
	ipip := probe{netip.MustParseAddr("10.40.0.2"), sgrules.MustParseTraffic("4")}
	for extra, want := range map[string]bool{"50": false, "94": false, "4": true} {
		script, err := nftables.Render(append(rules, entry(extra, "10.40.0.0/16", "")))
		require.NoError(t, err)
		host, peer := wire(t)
		host.run(t, "nft", "-f", writeTemp(t, "rules.nft", script))
		assert.Equal(t, []bool{want}, send(t, host, peer, []probe{ipip}), "with protocol %s", extra)
	}
}

// A whole IPv6 connection needs neighbour discovery too.
func TestIPv6ConnectionThroughBuiltRules(t *testing.T) {
	script, err := nftables.Render(hostRules(t, cluster(sgrules.K3s, ""), sgrules.SelfNone))
	require.NoError(t, err)
	host, peer := wire(t)
	host.run(t, "nft", "-f", writeTemp(t, "rules.nft", script))
	host.ip(t, "address add 2001:db8::1/64 dev eth0 nodad")
	peer.ip(t, "address add 2001:db8::2/64 dev veth1 nodad")
	connect := func(address string, patience time.Duration) error {
		var listener net.Listener
		require.NoError(t, host.do(func() (err error) {
			listener, err = net.Listen("tcp", address)
			return err
		}))
		defer listener.Close()
		return peer.do(func() error {
			conn, err := net.DialTimeout("tcp", address, patience)
			if err != nil {
				return err
			}
			return conn.Close()
		})
	}
	assert.NoError(t, connect("[2001:db8::1]:6443", time.Minute))
	assert.ErrorContains(t, connect("[2001:db8::1]:10250", time.Second), "timeout")
}

func TestPacketsThroughFixedRulesets(t *testing.T) {
	read := func(name string) []byte {
		script, err := os.ReadFile("../../sgrules/nftables/testdata/" + name)
		require.NoError(t, err)
		return script
	}
	n := tally{}
	n.try(t, read("server.nft"))
	n.requireCertain(t)

	n = tally{}
	n.try(t, read("opaque.nft"))
	t.Log(n)
	assert.Len(t, n, 3)
}

func TestPacketsThroughRejectsAndUntracked(t *testing.T) {
	n := tally{}
	n.try(t, []byte(`table inet t {
	chain input {
		type filter hook input priority 0;
		ip saddr 10.40.0.0/16 reject with tcp reset
		udp dport 53 reject with icmp type port-unreachable
		reject with icmpv6 type no-route
	}
}
`))
	n.requireCertain(t)

	n = tally{}
	n.try(t, []byte(`table inet t {
	chain raw { type filter hook prerouting priority raw; udp dport 53 notrack accept; }
	chain input { type filter hook input priority 0; policy drop; ct state new,established accept; }
}
`))
	t.Log(n)
	assert.Positive(t, n[sgrules.Unknown])
}

func TestAPacketForTheNodeHasNoOutgoingInterface(t *testing.T) {
	n := tally{}
	n.try(t, []byte(`table inet t {
	chain input {
		type filter hook input priority 0; policy drop;
		oifname "eth0" accept
		oifname != "eth0" ip protocol tcp accept
	}
}
`))
	n.requireCertain(t)
}

func TestPacketsThroughRandomRulesets(t *testing.T) {
	certain, doubtful := tally{}, tally{}
	for _, seed := range seeds(30, 10) {
		certain.try(t, randomRuleset(seed))
		certain.try(t, randomRuleset(seed, "meta mark set meta mark | 1", "meta mark set meta mark ^ 3", "meta mark set 2", "meta mark 1", "meta mark & 2 == 2",
			"meta mark != 0", "fib daddr type local", `iifname != "cni0"`, "ct status dnat", "ip saddr . meta l4proto { 192.0.2.7 . tcp, 10.40.0.2 . udp }"))
		doubtful.try(t, randomRuleset(seed, `iifname "eth0"`, `iifname "eth9"`, "ip ttl 64", "ip ttl 64 meta mark set 1", "meta mark 1", "ip saddr & 0.0.0.1 == 0.0.0.1", "ip daddr 10.40.0.1"))
	}
	certain.requireCertain(t)
	t.Log(doubtful)
	assert.Len(t, doubtful, 3)
}

// seeds returns the seeds of a sweep, or of its sample.
func seeds(all, sampled int) []uint64 {
	var numbers []uint64
	for seed := range uint64(all) {
		numbers = append(numbers, seed)
	}
	return lab.Sample(numbers, sampled)
}

// randomRuleset has two base chains and two that they jump to. Some of its
// rules have one of the further matches.
func randomRuleset(seed uint64, further ...string) []byte {
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	chain := func(name, head string, targets ...string) string {
		text := fmt.Sprintf("chain %s {\n%s\n", name, head)
		for range 2 + r.IntN(5) {
			verdict := pick("accept", "accept", "drop", "return", "counter")
			if len(targets) > 0 && r.IntN(3) == 0 {
				verdict = pick("jump ", "goto ") + pick(targets...)
			}
			text += strings.Join([]string{
				pick("", "ip saddr "+pick("", "!= ")+pick("10.40.0.0/16", "10.40.0.2-10.40.1.5", "{ 192.0.2.7, 203.0.113.0/25 }")),
				pick("", "", "", "ct state new", "ct state established,related", "ct state != invalid", "iif != lo"),
				pick(pick("tcp", "udp")+" dport "+pick("", "!= ")+pick("ssh", "2379-2380", "{ 53, 443, 30000-32767 }"),
					"tcp dport "+pick("<", "<=", ">", ">=")+" 2380", "meta l4proto "+pick("", "!= ")+pick("4", "tcp", "{ udp, esp }"),
					"ip protocol icmp", "icmp type 8 icmp code "+pick("0", "!= 0")),
				pick(append([]string{"", "", "", "", "", ""}, further...)...),
				verdict,
			}, " ") + "\n"
		}
		return text + "}\n"
	}
	const replies = " ct state established accept" // A probe is only a first packet.
	return []byte("table inet shuffled {\n" + chain("c", "") + chain("b", "", "c") +
		chain("one", "type filter hook input priority 0; policy "+pick("accept", "drop")+";"+replies, "b", "c") +
		chain("two", "type filter hook input priority 1;"+replies, "c") + "}\n")
}
