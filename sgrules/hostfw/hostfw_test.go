package hostfw_test

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/source"
)

// The files in testdata were listed from real ufw 0.36.2, firewalld 1.3.3 and
// kube-proxy 1.34.3, running the rules that we build for k3s. NodePorts 30000 and
// 32767 have endpoints, and 30080 has none.

func ExampleReadAll() {
	dump := strings.NewReader(`*filter
:INPUT DROP [0:0]
-A INPUT -i ens5 -p tcp -m multiport --dports 22,10250 -j ACCEPT
COMMIT
`)
	firewall, err := hostfw.ReadAll([]io.Reader{dump}, hostfw.Options{Interface: "ens5"})
	if err != nil {
		log.Fatal(err)
	}
	for _, port := range []string{"tcp 10250", "tcp 6443"} {
		result, err := sgrules.Reach(sgrules.Endpoint{}, sgrules.Endpoint{Firewall: firewall}, sgrules.MustParseTraffic(port), sgrules.ReachOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(port, result.Verdict)
	}
	// Output:
	// tcp 10250 allowed
	// tcp 6443 blocked
}

const allowed, blocked, unknown = sgrules.Allowed, sgrules.Blocked, sgrules.Unknown

func cidrs(text string) []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix(text)} }

func read(t *testing.T, opts hostfw.Options, texts ...string) sgrules.Firewall {
	t.Helper()
	var files []io.Reader
	for _, text := range texts {
		files = append(files, strings.NewReader(text))
	}
	firewall, err := hostfw.ReadAll(files, opts)
	require.NoError(t, err, texts)
	return firewall
}

func reach(t *testing.T, firewall sgrules.Firewall, source, traffic string) sgrules.Result {
	t.Helper()
	result, err := sgrules.Reach(sgrules.Endpoint{Addresses: cidrs(source)}, sgrules.Endpoint{Firewall: firewall}, sgrules.MustParseTraffic(traffic), sgrules.ReachOptions{})
	require.NoError(t, err)
	for _, gap := range result.Gaps {
		require.Equal(t, gap.Verdict == unknown, gap.Why != "")
		require.Positive(t, gap.Position.Line)
	}
	return result
}

// savings returns a text as editors on Windows may save it.
func savings(text string) []string {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), string(wide)}
}

func hook(name, policy, rules string) string {
	kind := "filter"
	if name == "nat" {
		kind, name = "nat", "prerouting"
	}
	return fmt.Sprintf("table inet t {\nchain %s_%s {\ntype %[1]s hook %[2]s priority 0; policy %[3]s;\n%[4]s\n}\n}\n", kind, name, policy, rules)
}

func inputChain(policy, rules string) string { return hook("input", policy, rules) }

func filter(policy string, rules ...string) string {
	return "*filter\n:INPUT " + policy + " [0:0]\n:own - [0:0]\n" + strings.Join(rules, "\n") + "\nCOMMIT\n"
}

func TestVerdictOnPort80(t *testing.T) {
	const (
		ports = "table inet t { map m { type inet_proto . inet_service : verdict; elements = { tcp . 80 comment \"a\" : accept,\n udp . 80 : drop }; }; }\n"
		zones = "table inet t { chain zone { tcp dport 80 accept; reject; }; chain other { reject; }; }\n"
		dnat  = "tcp dport 80 dnat ip to 192.168.0.2:8080"
	)
	known := hostfw.Options{Addresses: []netip.Addr{netip.MustParseAddr("10.0.1.1")}, Interface: "ens5"}
	for text, want := range map[string][2]sgrules.Verdict{ // without the options, and with them
		inputChain("drop", "iifname ens5 accept"):                                             {unknown, allowed},
		inputChain("drop", `iifname "en*" accept`):                                            {unknown, allowed},
		inputChain("drop", "iifname wg0 accept"):                                              {unknown, blocked},
		inputChain("drop", `iifname { cni0, docker0, flannel.1, "cali*" } accept`):            {blocked, blocked},
		inputChain("drop", "ip daddr 10.0.1.0/24 accept"):                                     {unknown, allowed},
		inputChain("accept", "ip daddr { 224.0.0.0/4, 169.254.20.10, 255.255.255.255 } drop"): {allowed, allowed},
		inputChain("drop", "fib daddr type local accept"):                                     {allowed, allowed},
		inputChain("accept", "fib saddr . iif oif missing drop; meta pkttype broadcast drop"): {allowed, allowed},
		inputChain("drop", "ct status dnat accept; tcp sport 53 accept"):                      {blocked, blocked},
		inputChain("drop", "tcp sport 5000 accept"):                                           {unknown, unknown},
		inputChain("accept", "tcp flags & (fin|syn|rst|ack) != syn ct state new drop"):        {allowed, allowed},
		inputChain("accept", "tcp flags syn / fin,syn,rst,ack drop"):                          {blocked, blocked},
		inputChain("accept", "tcp flags ! fin,syn,rst,ack drop"):                              {allowed, allowed},
		inputChain("drop", "ip saddr . tcp dport { 10.0.0.0/24 . 70-90 } accept"):             {allowed, allowed},
		ports + inputChain("drop", "meta l4proto . th dport vmap @m"):                         {allowed, allowed},
		zones + inputChain("accept", "iifname ens5 goto zone; goto zone"):                     {allowed, allowed},
		zones + inputChain("accept", "iifname ens5 goto zone; goto other"):                    {unknown, allowed},
		zones + inputChain("accept", "limit rate 1/second jump other; accept"):                {unknown, unknown},
		zones + inputChain("drop", "limit rate 1/second return; jump zone"):                   {unknown, unknown},

		// Marks last from chain to chain.
		inputChain("drop", "meta mark 1 accept"): {blocked, blocked},
		hook("prerouting", "accept", "tcp dport 80 meta mark set 3") + inputChain("drop", "meta mark & 1 == 1 accept"):          {allowed, allowed},
		hook("prerouting", "accept", "tcp dport 80 accept; meta mark set 3") + inputChain("drop", "meta mark 3 accept"):         {blocked, blocked},
		hook("prerouting", "accept", "meta mark set 3; meta mark set mark ^ 1") + inputChain("drop", "meta mark 2 accept"):      {allowed, allowed},
		hook("prerouting", "accept", "meta mark set ct mark") + inputChain("drop", "meta mark 1 accept"):                        {unknown, unknown},
		hook("nat", "accept", "meta mark set 1") + inputChain("drop", "meta mark 1 accept"):                                     {unknown, unknown},
		hook("prerouting", "accept", "iifname ens5 meta mark set 1") + inputChain("accept", "meta mark != 0 tcp dport 80 drop"): {unknown, blocked},

		// What is translated is forwarded, unless it is for the node itself.
		hook("nat", "accept", dnat) + inputChain("drop", ""):                                                {unknown, allowed},
		hook("nat", "accept", dnat) + hook("forward", "drop", "tcp dport 80 accept"):                        {unknown, blocked},
		hook("nat", "accept", dnat) + hook("forward", "drop", "ip daddr 192.168.0.2 tcp dport 8080 accept"): {unknown, allowed},
		hook("nat", "accept", "dnat ip to 10.0.1.1:81") + inputChain("drop", "tcp dport 80 accept"):         {unknown, blocked},

		// iptables.
		filter("DROP"): {blocked, blocked},
		filter("DROP", "[1:60] -A INPUT -p tcp -m tcp --dport 70:90 -j ACCEPT"):                                   {allowed, allowed},
		filter("DROP", "-A INPUT ! -s 10.0.0.0/8 -j ACCEPT", "-6 -A INPUT -j ACCEPT"):                             {blocked, blocked},
		filter("DROP", "-A INPUT -i en+ -g own", "-A own -j ACCEPT"):                                              {unknown, allowed},
		filter("DROP", "-A INPUT -j DROP", "-I INPUT -p 6 --dport 80 -j ACCEPT"):                                  {allowed, allowed},
		filter("DROP", `-A INPUT -m comment --comment "-j ACCEPT \" accept; }"`):                                  {blocked, blocked},
		filter("DROP", "-A INPUT -m set --match-set nodes src -j ACCEPT"):                                         {unknown, unknown},
		filter("ACCEPT", "-A INPUT -m socket -j REJECT"):                                                          {unknown, unknown},
		filter("ACCEPT", "-A INPUT -j NFQUEUE --queue-num 1"):                                                     {unknown, unknown},
		filter("ACCEPT", "-A INPUT -m recent --set", `-A INPUT -m limit --limit 3/min -j LOG --log-prefix "-x "`): {allowed, allowed},
		filter("ACCEPT", "-A INPUT -m rpfilter --invert -j DROP", "-A INPUT -f -j DROP"):                          {allowed, allowed},
		filter("ACCEPT", "-I INPUT 2 -j DROP"):                                                                    {unknown, unknown},
		"*filter\n:ufw-user-input - [0:0]\nCOMMIT\n":                                                              {unknown, unknown},
		"# Generated by ip6tables-save v1.8.9\n" + filter("DROP"):                                                 {unknown, unknown},

		// firewalld.
		`<zone/>`: {blocked, blocked},
		`<?xml version="1.0" encoding="utf-16"?><!-- x --><zone><service name="http"/></zone>`:  {allowed, allowed},
		`<zone><service name="mine"/></zone>`:                                                   {unknown, unknown},
		`<zone target="ACCEPT"><source address="10.42.0.0/16"/></zone>`:                         {unknown, unknown},
		`<zone target="ACCEPT"><interface name="cni0"/></zone>`:                                 {unknown, unknown},
		`<zone target="ACCEPT"><interface name="eth1"/></zone>`:                                 {allowed, unknown},
		`<zone><service name="http"/><rule><source ipset="bad"/><drop/></rule></zone>`:          {unknown, unknown},
		`<zone><rule><service name="http"/><accept><limit value="1/m"/></accept></rule></zone>`: {unknown, unknown},
		`<zone><forward-port port="80" protocol="tcp" to-port="81"/></zone>`:                    {unknown, unknown},
		`<zone><short>x</short><novel/></zone>`:                                                 {unknown, unknown},
	} {
		for i, opts := range []hostfw.Options{{}, known} {
			for _, saved := range savings(text) {
				assert.Equal(t, want[i].String(), reach(t, read(t, opts, saved), "10.0.0.0/24", "tcp 80").Verdict.String(), "%+v\n%s", opts, text)
			}
		}
	}
}

func TestPodsUseThePluginsInterfaces(t *testing.T) {
	opts := hostfw.Options{Pods: cidrs("10.42.0.0/16")}
	for rules, want := range map[string]sgrules.Verdict{
		"":                                   blocked,
		"iifname cni0 accept":                blocked,
		"iifname { cni0, flannel.1 } accept": allowed,
		`iifname "cali*" accept; oifname "cali*" accept`: allowed,
		"iifname cni0 accept; iifname eth0 accept":       unknown,
		"ip daddr 10.42.0.0/16 accept":                   allowed,
		"ip daddr 10.42.1.0/24 accept":                   unknown,
		"ct state invalid drop; accept":                  allowed,
	} {
		firewall := read(t, opts, hook("forward", "drop", rules))
		assert.Equal(t, want.String(), reach(t, firewall.On(sgrules.PodToPod), "10.42.0.0/16", "all").Verdict.String(), rules)
		assert.Equal(t, allowed, reach(t, firewall.On(sgrules.PodToNode), "10.42.0.0/16", "all").Verdict, rules)
	}
	firewall := read(t, opts, inputChain("drop", "iifname cni0 accept"))
	assert.Equal(t, allowed, reach(t, firewall.On(sgrules.PodToNode), "10.42.0.0/16", "all").Verdict)
	assert.Equal(t, blocked, reach(t, firewall, "10.42.0.0/16", "all").Verdict)
}

func TestRealListings(t *testing.T) {
	c := sgrules.Cluster{Distro: sgrules.K3s, VPC: cidrs("10.40.0.0/16"), Admins: cidrs("2001:db8::/48"), Clients: cidrs("192.0.2.0/24"), Pods: cidrs("10.42.0.0/16")}
	for name, want := range map[string][]errtypes.Rule{
		"ufw-and-proxy.nft":       {"firewall/forward-blocked", "firewall/forward-blocked"},
		"ufw-and-proxy.iptables":  {"firewall/forward-blocked", "firewall/forward-blocked"},
		"firewalld-and-proxy.nft": nil,
	} {
		file, err := os.Open("testdata/" + name)
		require.NoError(t, err)
		firewall, err := hostfw.Read(file)
		require.NoError(t, file.Close())
		require.NoError(t, err)
		host := sgrules.Endpoint{Firewall: firewall}
		var rules []errtypes.Rule
		for _, f := range sgrules.Check(c, map[sgrules.Role]sgrules.Endpoint{sgrules.ControlPlane: host, sgrules.Worker: host}, sgrules.CheckOptions{}).Findings {
			rules = append(rules, f.Rule)
			assert.Equal(t, file.Name(), f.File)
			assert.Equal(t, errtypes.Warning, f.Severity)
		}
		assert.Equal(t, want, rules, name)

		// The input chain admits none of these clients, but kube-proxy forwards them.
		assert.Equal(t, allowed, reach(t, firewall, "192.0.2.0/24", "udp 32767").Verdict, name)
		assert.Equal(t, blocked, reach(t, firewall, "192.0.2.0/24", "udp 31000").Verdict, name)
		assert.Equal(t, blocked, reach(t, firewall, "203.0.113.0/24", "tcp 30080").Verdict, name)
	}
}

// This is how nft 1.0.6 lists the rules if the table ip6 nat is the older one.
func TestAListingWithoutItsNATTargets(t *testing.T) {
	data, err := os.ReadFile("testdata/ufw-and-proxy.nft")
	require.NoError(t, err)
	text := regexp.MustCompile(`dnat to \S+`).ReplaceAllString(string(data), "")
	assert.Equal(t, allowed, reach(t, read(t, hostfw.Options{}, text), "192.0.2.0/24", "tcp 30000").Verdict)
	text += "add rule ip nat PREROUTING tcp dport 80 counter packets 0 bytes 0\n"
	assert.Equal(t, unknown, reach(t, read(t, hostfw.Options{}, text), "192.0.2.0/24", "tcp 80").Verdict)
}

func TestFilesOfOneHostAreReadTogether(t *testing.T) {
	const public, trusted = `<zone><port port="6443" protocol="tcp"/></zone>`, `<zone target="ACCEPT"><source address="10.42.0.0/16"/></zone>`
	zones := read(t, hostfw.Options{}, trusted, public)
	assert.Equal(t, allowed, reach(t, zones, "10.42.0.0/16", "tcp 80").Verdict)
	assert.Equal(t, allowed, reach(t, zones.On(sgrules.PodToPod), "10.42.0.0/16", "tcp").Verdict)
	assert.Equal(t, blocked, reach(t, zones, "10.40.0.0/16", "tcp 80").Verdict)
	assert.Equal(t, allowed, reach(t, zones.On(sgrules.ToNodePort), "10.40.0.0/16", "tcp 30000-32767").Verdict)
	assert.Equal(t, unknown, reach(t, read(t, hostfw.Options{}, public, "<zone/>"), "10.40.0.0/16", "tcp 6443").Verdict)

	v4, v6 := filter("ACCEPT"), filter("DROP", "-A INPUT -s fd00::/8 -j ACCEPT")
	assert.Equal(t, "the output of ip6tables-save was not given", reach(t, read(t, hostfw.Options{}, v4), "fd00::/8", "tcp 80").Gaps[0].Why)
	both := read(t, hostfw.Options{}, v4, v6)
	assert.Equal(t, allowed, reach(t, both, "fd00::/8", "tcp 80").Verdict)
	assert.Equal(t, blocked, reach(t, both, "2001:db8::/32", "tcp 80").Verdict)
	assert.Equal(t, allowed, reach(t, both, "10.0.0.0/8", "tcp 80").Verdict)
}

func TestABlockedNodePortSaysIfKubeProxysRulesAreMissing(t *testing.T) {
	const closed = "*filter\n:INPUT DROP [0:0]\n:FORWARD DROP [0:0]\nCOMMIT\n"
	const proxy = "*nat\n:KUBE-NODEPORTS - [0:0]\n-A PREROUTING -m addrtype --dst-type LOCAL -j KUBE-NODEPORTS\nCOMMIT\n"
	cluster := sgrules.Cluster{Distro: sgrules.K3s, VPC: cidrs("10.40.0.0/16"), Clients: cidrs("192.0.2.0/24")}
	for text, missing := range map[string]bool{closed: true, closed + proxy: false} {
		node := sgrules.Endpoint{Firewall: read(t, hostfw.Options{}, text)}
		findings := sgrules.Check(cluster, map[sgrules.Role]sgrules.Endpoint{sgrules.ControlPlane: node, sgrules.Worker: node}, sgrules.CheckOptions{}).Findings
		require.True(t, slices.ContainsFunc(findings, func(f errtypes.Finding) bool { return f.Field == "nodeports" }), text)
		for _, f := range findings {
			assert.Equal(t, missing && f.Field == "nodeports", strings.Contains(f.Hint, "kube-proxy may forward"), f)
		}
	}
}

func TestThousandsOfServices(t *testing.T) {
	var services, nodePorts, chains, rules strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&chains, ":KUBE-SVC-%d - [0:0]\n:KUBE-SEP-%[1]d - [0:0]\n", i)
		fmt.Fprintf(&services, "-A KUBE-SERVICES -d 10.96.%d.%d/32 -p tcp --dport 80 -j KUBE-SVC-%d\n", i/250, i%250, i)
		fmt.Fprintf(&rules, "-A KUBE-SVC-%d -j MARK --set-xmark 0x4000/0x4000\n-A KUBE-SVC-%[1]d -j KUBE-SEP-%[1]d\n", i)
		fmt.Fprintf(&rules, "-A KUBE-SEP-%d -p tcp -j DNAT --to-destination 10.42.%d.%d:8080\n", i, i/250, i%250)
		if i%4 == 0 {
			fmt.Fprintf(&nodePorts, "-A KUBE-NODEPORTS -p tcp --dport %d -j KUBE-SVC-%d\n", 30000+i, i)
		}
	}
	firewall := read(t, hostfw.Options{}, "*nat\n:KUBE-SERVICES - [0:0]\n:KUBE-NODEPORTS - [0:0]\n"+chains.String()+"-A PREROUTING -j KUBE-SERVICES\n"+
		services.String()+"-A KUBE-SERVICES -m addrtype --dst-type LOCAL -j KUBE-NODEPORTS\n"+nodePorts.String()+rules.String()+"COMMIT\n"+
		filter("DROP", ":FORWARD DROP [0:0]", "-A FORWARD -m mark --mark 0x4000/0x4000 -j ACCEPT", "-A FORWARD -m state --state ESTABLISHED -j ACCEPT"))
	assert.Equal(t, allowed, reach(t, firewall, "192.0.2.0/24", "tcp 31996").Verdict)
	assert.Equal(t, blocked, reach(t, firewall, "192.0.2.0/24", "tcp 31997").Verdict)
	assert.Equal(t, allowed, reach(t, firewall.On(sgrules.ToNodePort), "192.0.2.0/24", "tcp 30000-32767").Verdict)
}

func TestRefusals(t *testing.T) {
	known := slices.Concat(sgrules.CheckRules(), input.Rules())
	for text, want := range map[string]errtypes.Reason{
		" \n":                                     errtypes.Empty,
		"kind: Pod\n":                             errtypes.WrongKind,
		"include \"mime.types\";":                 errtypes.WrongKind,
		"it's a \"table {":                        errtypes.WrongKind,
		"Status: active\nOwner: nobody\n":         errtypes.WrongKind,
		`{"nftables": []}`:                        errtypes.WrongKind,
		`<zone name="x"><spawn/></zone>`:          errtypes.WrongKind,
		"Status: inactive\n":                      errtypes.Unsupported,
		"Status: active\n\nTo     Action  From\n": errtypes.Unsupported,
		"Status: active\r\nLogging: on (low)\r\n": errtypes.Unsupported,
		"public (active)\n  target: default\n  icmp-block-inversion: no\n": errtypes.Unsupported,
		"Chain INPUT (policy DROP)\n":                                      errtypes.Unsupported,
		"*filter\n:INPUT DROP [0:0]\n":                                     errtypes.Truncated,
		"<zone>\n<port":                                                    errtypes.Truncated,
		"table inet t {":                                                   errtypes.Truncated,
		"<zone><port></zone>\n":                                            errtypes.Syntax,
		"*filter\rCOMMIT\r":                                                errtypes.Syntax,
		"<zone/><zone/>":                                                   errtypes.Syntax,
		filter("DROP") + "-A INPUT -j DROP\n":                              errtypes.Syntax,
		filter("DROP", `-A INPUT --comment "x`):                            errtypes.Syntax,
		filter("DROP", "-A INPUT -j own", "-A own -j own"):                 errtypes.Cycle,
		inputChain("drop", "jump missing"):                                 errtypes.NotFound,
		"<zone>" + strings.Repeat("<rule>", 300):                           errtypes.TooDeep,
		inputChain("drop", strings.Repeat("counter\n", 1_100_000)):         errtypes.TooLarge,
		"<zone>" + strings.Repeat("<rule/>", 100_000):                      errtypes.TooLarge,
		filter("DROP", strings.Repeat("\n", 1_000_000)):                    errtypes.TooLarge,
		filter("DROP", strings.Repeat("a ", 8_000_000)):                    errtypes.TooLarge,
		filter("DROP", "-A INPUT"+strings.Repeat(" -f", 1_000)):            errtypes.TooLarge,
	} {
		src, err := source.New("rules", []byte(text))
		require.NoError(t, err)
		_, err = hostfw.Load(src)
		text = text[:min(len(text), 200)]
		require.ErrorIs(t, err, want, text)
		f := errtypes.FindingsOf(err)[0]
		assert.Equal(t, "rules", f.File, text)
		assert.True(t, slices.ContainsFunc(known, func(r errtypes.RuleInfo) bool { return r.Rule == f.Rule }), "%s: %q", text, f.Rule)
		assert.True(t, !strings.HasPrefix(text, "Status") || strings.Contains(f.Hint, "iptables-save"), text)
	}
}

func TestWhatCopyingLeavesInAFileIsNamed(t *testing.T) {
	for _, sound := range []string{inputChain("drop", `tcp dport 80 accept comment "a b" # c d`), filter("DROP", `-A INPUT -m comment --comment "a b" -j ACCEPT`, "# c d")} {
		before, after, _ := strings.Cut(sound, "\n")
		for odd, name := range map[string]string{"\u00A0": "no-break space", "\x1b[32m": "colour code", "\u200B": "U+200B", "\u3000": "U+3000"} {
			_, err := hostfw.Parse([]byte(before + "\n" + odd + after))
			require.ErrorIs(t, err, errtypes.Syntax, "%q", odd)
			assert.ErrorContains(t, err, name)
			assert.Equal(t, errtypes.Position{Line: 2, Column: 1}, errtypes.FindingsOf(err)[0].Position)

			_, err = hostfw.Parse([]byte(strings.NewReplacer("a b", "a"+odd+"b", "c d", "c"+odd+"d").Replace(sound)))
			assert.NoError(t, err, "a string or a comment may hold %q", odd)
		}
		_, err := hostfw.Parse([]byte("\x1b[32m" + sound))
		assert.ErrorContains(t, err, "colour code")
	}
}

func TestFreeTextMayHoldANoBreakSpace(t *testing.T) {
	for _, text := range []string{
		filter("DROP", "-A INPUT -m comment --comment rule\u00A01 -j ACCEPT"),
		filter("DROP", "-A INPUT -j LOG --log-prefix dropped\u00A0:"),
		inputChain("drop", "tcp dport 80 accept comment \"C:\\\" # a\"\u00A0b"),
		inputChain("drop", "tcp dport 80 accept comment \"a\nb\u00A0c\""),
	} {
		_, err := hostfw.Parse([]byte(text))
		assert.NoError(t, err, text)
	}
	_, err := hostfw.Parse([]byte(filter("DROP", "-A INPUT -m comment --comment a -j\u00A0ACCEPT")))
	assert.ErrorContains(t, err, "no-break space")
}

func TestZeroValues(t *testing.T) {
	_, err := hostfw.Read(nil)
	assert.ErrorIs(t, err, errtypes.Required)
	_, err = hostfw.ReadAll(nil, hostfw.Options{})
	assert.ErrorIs(t, err, errtypes.Required)
	for _, opts := range []hostfw.Options{{Addresses: []netip.Addr{{}}}, {Pods: []netip.Prefix{{}}}} {
		_, err = hostfw.ReadAll([]io.Reader{strings.NewReader("<zone/>")}, opts)
		assert.ErrorIs(t, err, errtypes.InvalidValue)
	}
}

// Real rules with words cut off, left out or swapped must be read or refused.
func TestDamagedRules(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for _, name := range []string{"ufw-and-proxy.nft", "ufw-and-proxy.iptables", "firewalld-and-proxy.nft"} {
		data, err := os.ReadFile("testdata/" + name)
		require.NoError(t, err)
		lines = append(lines, slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return len(strings.Fields(line)) < 4 })...)
	}
	for range 1500 {
		words, other := strings.Fields(lines[r.IntN(len(lines))]), strings.Fields(lines[r.IntN(len(lines))])
		i := r.IntN(len(words))
		rule := strings.Join([][]string{words[:i], slices.Concat(words[:i], words[i+1:]), slices.Concat(words[:i], other[r.IntN(len(other)):])}[r.IntN(3)], " ")
		text := hook([]string{"nat", "input", "forward"}[r.IntN(3)], "drop", rule)
		if words[0] == "-A" {
			text = filter("DROP", strings.Replace(rule, words[1], "INPUT", 1))
		}
		readOrRefuse(t, text)
	}
}

func readOrRefuse(t *testing.T, text string) {
	firewall, err := hostfw.Parse([]byte(text))
	if err != nil {
		require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), text)
		require.NotEmpty(t, errtypes.FindingsOf(err)[0].Rule, text)
		return
	}
	for path := range sgrules.PodToPod + 1 {
		reach(t, firewall.On(path), "0.0.0.0/0", "all")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(filter("DROP", "-A INPUT -i en+ ! -s 10.0.0.0/8 -p tcp -m multiport --dports 1:2,3 --syn -m mark --mark 1/3 -g own", "-A own -j MARK --set-xmark 1/1") +
		"*nat\n:KUBE-NODEPORTS - [0:0]\n-A PREROUTING -j KUBE-NODEPORTS\n-A KUBE-NODEPORTS -p udp --dport 1 -j DNAT --to-destination 10.0.0.1:80\nCOMMIT\n")
	f.Add(`<zone target="DROP"><interface name="eth0"/><forward/><service name="ssh"/><rule family="ipv4" priority="1"><source address="10.0.0.0/8"/><port port="1-2" protocol="tcp"/><accept/></rule></zone>`)
	f.Add(hook("nat", "accept", "ip daddr . tcp dport vmap { 1.2.3.4 . 80 : accept }; meta mark set meta mark | 1 dnat ip to 10.0.0.1:80") +
		hook("forward", "drop", "tcp flags & (syn|ack) == syn fib saddr . iif oif exists meta mark & 1 == 1 ct mark set 1 accept"))
	f.Fuzz(readOrRefuse)
}

func BenchmarkRealListing(b *testing.B) {
	data, err := os.ReadFile("testdata/ufw-and-proxy.nft")
	require.NoError(b, err)
	for range b.N {
		if _, err := hostfw.Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
