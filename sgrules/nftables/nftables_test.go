package nftables_test

import (
	"fmt"
	"log"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
)

func Example_reading() {
	firewall, err := hostfw.Parse([]byte(`table inet filter {
	chain input {
		type filter hook input priority 0; policy drop;
		tcp dport 31000 drop
		tcp dport 30000-32000 accept
		iifname "eth1" tcp dport 32001-32767 accept
	}
}`))
	if err != nil {
		log.Fatal(err)
	}
	node := sgrules.Endpoint{Firewall: firewall}
	result, err := sgrules.Reach(sgrules.Endpoint{}, node, sgrules.MustParseTraffic("tcp 30000-32767"), sgrules.ReachOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, gap := range result.Gaps {
		fmt.Printf("%s: %s\n", gap.Position, gap)
	}
	// Output:
	// 4:3: host firewall blocks tcp 31000
	// 6:3: host firewall may block tcp 32001-32767: a rule depends on the node's main interface, which was not given
}

func reach(t *testing.T, firewall sgrules.Firewall, source string, traffic sgrules.Traffic) sgrules.Result {
	t.Helper()
	from := sgrules.Endpoint{Addresses: []netip.Prefix{netip.MustParsePrefix(source)}}
	result, err := sgrules.Reach(from, sgrules.Endpoint{Firewall: firewall}, traffic, sgrules.ReachOptions{})
	require.NoError(t, err)
	return result
}

func input(policy, rules string) string {
	return fmt.Sprintf("table inet t {\nchain input {\ntype filter hook input priority 0; policy %s;\n%s\n}\n}\n", policy, rules)
}

func TestVerdictOnPort80(t *testing.T) {
	const allowed, blocked, unknown = sgrules.Allowed, sgrules.Blocked, sgrules.Unknown
	open, closed := input("accept", ""), input("drop", "")
	for text, want := range map[string]sgrules.Verdict{
		closed: blocked,
		open:   allowed,
		input("drop", "tcp dport { ssh, http } counter packets 1 bytes 2 accept comment \"a } b\""): allowed,
		input("drop", "tcp dport \\\n 80 accept # comment {"):                                       allowed,
		input("drop", "tcp dport 80 drop; tcp dport 80 accept"):                                     blocked,
		input("drop", "tcp dport 80 accept; tcp dport 80 drop"):                                     allowed,
		input("drop", "ip saddr 10.0.0.0/25 accept"):                                                blocked,
		input("drop", "ip6 saddr ::/0 accept; iif lo accept; ct state established accept"):          blocked,
		input("drop", "meta protocol vmap { ip : accept, ip6 : drop }"):                             allowed,
		input("accept", "tcp dport 80 return"):                                                      allowed,
		input("accept", "reject with tcp reset"):                                                    blocked,
		input("accept", "reject with icmp type port-unreachable"):                                   blocked,
		input("accept", "reject with icmpv6 type no-route"):                                         allowed,
		input("accept", "limit rate 5/minute log prefix \"x\""):                                     allowed,

		// What is not understood matters only to the packets that it might affect.
		input("drop", "tcp dport 80 limit rate 1/second accept"):                  unknown,
		input("drop", "tcp dport 81 meta mark & 1 == 1 accept"):                   blocked,
		input("drop", "tcp dport gopher accept"):                                  unknown,
		input("drop", "tcp dport 080 accept"):                                     unknown,
		input("drop", "tcp dport $WEB accept"):                                    unknown,
		input("drop", "tcp dport @web accept"):                                    unknown,
		input("drop", "meta l4proto ipip accept"):                                 unknown,
		input("drop", "ip saddr . tcp dport { 10.0.0.0/24 . 81 } accept"):         blocked,
		input("drop", "tcp dport 81 . 1 accept"):                                  unknown,
		input("drop", "tcp dport set 80; accept"):                                 unknown,
		input("drop", "ct original proto-dst 80 accept"):                          unknown,
		input("drop", "tcp dport vmap @ports"):                                    unknown,
		input("drop", "queue num 1"):                                              unknown,
		input("accept", "ip daddr 10.9.9.9 drop"):                                 unknown,
		input("accept", "udp sport 53 drop; tcp flags & (syn|ack) != syn accept"): allowed,
		input("accept", "tcp dport 80 accept; xt target LOG"):                     allowed,
		input("accept", "counter packets 0 bytes 0 # xt_REJECT"):                  unknown,
		input("accept", "tcp dport 80 notrack accept"):                            unknown,
		input("accept", "include \"more.nft\""):                                   unknown,

		// The first packet is not enough.
		input("drop", "ct state new tcp dport 80 accept"):                              unknown,
		input("drop", "ct state new tcp dport 80 accept; ct state established accept"): allowed,
		input("drop", "ct state invalid drop; tcp dport 80 accept"):                    allowed,
		input("drop", "ct state vmap { new : accept, established : accept }"):          allowed,
		input("accept", "tcp dport 80 ct state != new drop"):                           unknown,
		input("drop", "ct state new tcp dport 81 accept"):                              blocked,

		// Commands.
		closed + "add rule inet t input tcp dport 80 accept":                                            allowed,
		input("accept", "drop") + "insert rule inet t input accept":                                     allowed,
		input("accept", "drop") + "flush chain inet t input":                                            allowed,
		input("drop", "accept") + "flush table inet t":                                                  blocked,
		closed + "delete table inet t":                                                                  allowed,
		closed + "flush ruleset":                                                                        allowed,
		closed + "table inet t { flags dormant; }":                                                      allowed,
		closed + "table inet t { flags dormant; }\nadd table inet t":                                    unknown,
		"define WEB = 80\n" + input("drop", "tcp dport { $WEB } accept"):                                allowed,
		input("drop", "tcp dport @s accept") + "add set inet t s {}\nadd element inet t s { 80 }":       allowed,
		input("accept", "ip saddr @s drop; udp dport 1 add @s { ip saddr }") + "add set inet t s {}":    unknown,
		open + "include \"more.nft\"":                                                                   unknown,
		open + "delete rule inet t input handle 4":                                                      unknown,
		"add rule inet t input accept":                                                                  unknown,
		open + "table ip6 u { chain c { type filter hook input priority 0; policy drop; }; }":           allowed,
		open + "table u { chain c { type filter hook prerouting priority 0; policy drop; }; }":          blocked,
		open + "table u { chain c { type filter hook forward priority 0; policy drop; }; }":             allowed,
		open + "table u { chain c { type nat hook prerouting priority 0; redirect to :81; }; }":         unknown,
		open + "table netdev u { chain c { type filter hook ingress device eth0 priority 0; drop; }; }": unknown,
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			firewall, err := hostfw.Parse([]byte(saved))
			require.NoError(t, err, text)
			result := reach(t, firewall, "10.0.0.0/24", sgrules.MustParseTraffic("tcp 80"))
			assert.Equal(t, want.String(), result.Verdict.String(), text)
			for _, gap := range result.Gaps {
				assert.Equal(t, gap.Verdict == unknown, gap.Why != "", text)
				assert.Positive(t, gap.Position.Line, text)
			}
		}
	}
}

func TestAChainThatLostItsHookDoesNotAdmitEverything(t *testing.T) {
	for text, want := range map[string]sgrules.Verdict{
		"table inet t { chain input { typ filter hook input priority 0; drop; }; }":         sgrules.Unknown,
		"table inet t { chain input { policy drop; }; }":                                    sgrules.Unknown,
		"table inet t { chain input { policy drop; type filter hook input priority 0; }; }": sgrules.Blocked,
		input("accept", "") + "add chain inet t input { policy drop; }":                     sgrules.Blocked,
	} {
		firewall, err := hostfw.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, reach(t, firewall, "10.0.0.0/24", sgrules.MustParseTraffic("tcp 80")).Verdict, text)
	}
	_, err := hostfw.Parse([]byte(strings.Replace(input("drop", ""), "type ", "type\u00A0", 1)))
	assert.ErrorIs(t, err, errtypes.Syntax)
}

func TestAResetStopsOnlyTCP(t *testing.T) {
	firewall, err := hostfw.Parse([]byte(input("accept", "reject with tcp reset")))
	require.NoError(t, err)
	assert.Equal(t, sgrules.Allowed, reach(t, firewall, "10.0.0.0/24", sgrules.MustParseTraffic("udp 80")).Verdict)
}

func TestTypicalServer(t *testing.T) {
	data, err := os.ReadFile("testdata/server.nft")
	require.NoError(t, err)
	firewall, err := hostfw.Parse(data)
	require.NoError(t, err)
	for _, test := range []struct{ source, traffic, want string }{
		{"10.40.1.0/24", "udp 4789", ""},
		{"10.40.2.0/24", "udp 4789", "47:25: host firewall blocks udp 4789 from 10.40.2.0/24"},
		{"10.40.0.0/23", "tcp 2379", "37:3: host firewall blocks tcp 2379 from 10.40.0.0/24"},
		{"203.0.113.0/24", "tcp 30000-32767", "32:3: host firewall blocks tcp 30000-32767 from 203.0.113.128/25"},
		{"192.0.2.7/32", "tcp 22", ""},
		{"192.0.2.7/32", "tcp 30000", "27:2: host firewall blocks tcp 30000 from 192.0.2.7/32"},
	} {
		var got string
		for _, gap := range reach(t, firewall, test.source, sgrules.MustParseTraffic(test.traffic)).Gaps {
			got += fmt.Sprintf("%s: %s", gap.Position, gap)
		}
		assert.Equal(t, test.want, got)
	}
}

func TestALongBlocklistDoesNotMultiplyRules(t *testing.T) {
	var rules strings.Builder
	rules.WriteString("ct state established accept\nicmp type echo-request accept\nip saddr { 10.0.0.0")
	for i := range 5000 {
		fmt.Fprintf(&rules, ", %d.%d.7.7", 11+i%200, i/200)
	}
	rules.WriteString(" } drop\n")
	for port := range 50 {
		fmt.Fprintf(&rules, "tcp dport %d accept\n", port)
	}
	firewall, err := hostfw.Parse([]byte(input("drop", rules.String())))
	require.NoError(t, err)
	assert.Len(t, firewall[0].Rules, 101)
	gaps := reach(t, firewall, "10.0.0.0/8", sgrules.MustParseTraffic("tcp 22")).Gaps
	assert.Equal(t, "[host firewall blocks tcp 22 from 10.0.0.0/32]", fmt.Sprint(gaps))
}

func TestWhatIsRenderedReadsBack(t *testing.T) {
	var g sgrules.Group
	for _, text := range []string{"4", "tcp", "udp 1-2", "icmp 3/4", "icmp 8", "all"} {
		source := netip.PrefixFrom(netip.AddrFrom4([4]byte{10, byte(len(g.Rules))}), 16)
		require.NoError(t, g.Set(sgrules.Rule{Traffic: sgrules.MustParseTraffic(text), Peer: sgrules.CIDRPeer(source)}, "$x # {"))
	}
	g.Rules[1].Description = strings.Repeat("x", 129)
	script, err := nftables.Render(g.Rules)
	require.NoError(t, err)
	assert.Contains(t, string(script), `ip saddr 10.0.0.0/16 meta l4proto 4 accept comment "$x # {"`)
	assert.Contains(t, string(script), "meta l4proto 6 accept # xxx")

	firewall, err := hostfw.Parse(script)
	require.NoError(t, err)
	assert.Empty(t, firewall[0].Unknown)
	diff, err := sgrules.DiffTraffic(g, sgrules.Group{Rules: firewall[0].Rules}, sgrules.DiffTrafficOptions{})
	require.NoError(t, err)
	assert.Equal(t, "{[] [ingress udp 546 from fe80::/10 ingress icmpv6 134-136 from ::/0]}", fmt.Sprint(diff))
}

func TestParseRefuses(t *testing.T) {
	doubling, sets := input("drop", "jump c0")+"table inet t {\nchain c60 { counter; }\n", "define s0 = { 1 }\n"
	for i := range 60 {
		doubling += fmt.Sprintf("chain c%d { jump c%d; jump c%[2]d; }\n", i, i+1)
		sets += fmt.Sprintf("define s%d = { $s%d, $s%[2]d }\n", i+1, i)
	}
	for text, reason := range map[string]errtypes.Reason{
		"\n":                               errtypes.Empty,
		`{"nftables": []}`:                 errtypes.WrongKind,
		"table inet t {":                   errtypes.Truncated,
		input("drop", `accept comment "x`): errtypes.Truncated,
		"table inet t {\r}":                errtypes.Syntax,
		"table inet t }":                   errtypes.Syntax,
		input("drop", "jump missing"):      errtypes.NotFound,
		input("drop", "jump input"):        errtypes.Cycle,
		"table inet t " + strings.Repeat("{", 100_000): errtypes.TooDeep,
		doubling + "}": errtypes.TooLarge,
		sets + input("drop", "tcp dport $s60 accept"): errtypes.TooLarge,
	} {
		_, err := hostfw.Parse([]byte(text))
		assert.ErrorIs(t, err, reason, "%.60s", text)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"server.nft", "opaque.nft"} {
		data, err := os.ReadFile("testdata/" + name)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		firewall, err := hostfw.Parse(data)
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		require.NotEmpty(t, firewall)
		for _, gap := range reach(t, firewall, "0.0.0.0/0", sgrules.AllTraffic()).Gaps {
			require.Positive(t, gap.Position.Line)
			require.Equal(t, gap.Verdict == sgrules.Unknown, gap.Why != "")
		}
	})
}
