package sgrules_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// hostOf reads the files of the machine that the probes go to.
func hostOf(t *testing.T, texts ...string) sgrules.Endpoint {
	t.Helper()
	var files []io.Reader
	for _, text := range texts {
		files = append(files, strings.NewReader(text))
	}
	firewall, err := hostfw.ReadAll(files, hostfw.Options{Addresses: []netip.Addr{netip.AddrFrom4(hostAddr)}, Interface: "eth0"})
	require.NoError(t, err)
	return sgrules.Endpoint{Firewall: firewall}
}

func TestPacketsThroughRandomIptables(t *testing.T) {
	n := tally{}
	for _, seed := range seeds(60, 15) {
		script := randomIptables(seed)
		host, peer := wire(t)
		host.run(t, "iptables-restore", writeTemp(t, "rules.v4", []byte(script)))
		n.compare(t, host, peer, []byte(script), []sgrules.Endpoint{hostOf(t, script), hostOf(t, host.run(t, "iptables-save", "-c"))})
	}
	n.requireCertain(t)
}

// randomIptables marks packets in one table, and filters them in another.
func randomIptables(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 1))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	not := func() string { return pick("", "", "! ") }
	rules := func(chain string, targets ...string) (text string) {
		for range 2 + r.IntN(5) {
			text += strings.Join([]string{
				"-A", chain,
				pick("", not()+"-s "+pick("10.40.0.0/16", "203.0.113.0/25"), "-m iprange "+not()+"--src-range 10.40.0.2-10.40.1.5"),
				pick("", "", not()+"-i "+pick("eth0", "eth+", "lo", "eth1"), not()+"-d "+pick("10.40.0.1", "10.96.0.0/12")),
				pick("", "-p "+pick("tcp", "udp")+" "+not()+"--dport "+pick("22", "2379:2380", "30000:", ":443"),
					"-p "+pick("tcp", "udp")+" -m multiport "+not()+"--dports 53,443,30000:32767", not()+"-p "+pick("4", "tcp", "esp"),
					"-p icmp --icmp-type "+pick("8", "8/0", "echo-request"), "-p tcp "+not()+pick("--syn", "--tcp-flags ALL NONE"), "-p udp --sport 67"),
				pick("", "", "-m conntrack "+not()+"--ctstate "+pick("NEW", "INVALID", "RELATED,ESTABLISHED,DNAT"), "-m mark "+not()+"--mark "+pick("1", "2/2", "0"),
					"-m addrtype "+not()+"--dst-type "+pick("LOCAL", "BROADCAST"), `-m comment --comment "-j DROP \" ; }"`),
				pick(targets...),
			}, " ") + "\n"
		}
		return text
	}
	const replies = " -m state --state ESTABLISHED -j ACCEPT\n" // A probe is only a first packet.
	return "*mangle\n-A PREROUTING" + replies +
		rules("PREROUTING", "-j MARK --set-mark 1", "-j MARK --set-xmark 3/1", "-j MARK --set-mark 2/2", "-j ACCEPT") + "COMMIT\n" +
		"*filter\n:INPUT " + pick("ACCEPT", "DROP") + " [0:0]\n:b - [0:0]\n:c - [0:0]\n-A INPUT" + replies +
		rules("INPUT", "-j ACCEPT", "-j DROP", "-j b", "-g b", "-j c", "-j RETURN") +
		rules("b", "-j ACCEPT", "-j REJECT", "-j RETURN", "-g c", "") + rules("c", "-j ACCEPT", "-j DROP", "-j RETURN") + "COMMIT\n"
}

const (
	mainZone = `<zone>
  <interface name="eth0"/>
  <service name="ssh"/><service name="kube-control-plane"/>
  <port port="32767-30000" protocol="udp"/><protocol value="esp"/>
  <rule family="ipv4"><source address="10.40.9.9"/><reject/></rule>
  <rule family="ipv4" priority="-5"><source address="10.40.9.0/24"/><port port="22" protocol="tcp"/><accept/></rule>
  <rule family="ipv4" priority="5"><source address="10.40.0.0/16" invert="true"/><service name="https"/><accept/></rule>
  <rule priority="4"><port port="443" protocol="tcp"/><log/></rule>
  <rule family="ipv4"><destination address="10.40.0.1"/><port port="179" protocol="tcp"/><accept/></rule>
  <rule family="ipv4"><source address="10.41.0.0/16"/><icmp-block name="echo-request"/></rule>
</zone>`
	droppingZone  = `<zone target="DROP"><source address="192.0.2.0/24"/><service name="dns"/></zone>`
	rejectingZone = `<zone target="%%REJECT%%"><source address="198.51.100.0/24"/><port port="6443" protocol="tcp"/></zone>`
	invertedZone  = `<zone><source address="203.0.113.0/25"/><icmp-block-inversion/><icmp-block name="time-exceeded"/></zone>`
	openZone      = `<zone target="ACCEPT"><source address="203.0.113.128/25"/><icmp-block name="echo-request"/>
  <rule><port port="10250" protocol="tcp"/><drop/></rule></zone>`
)

func TestPacketsThroughZones(t *testing.T) {
	host := newNode(t)
	host.startFirewalld(t, map[string]string{"node": mainZone, "a": droppingZone, "b": rejectingZone, "c": invertedZone, "d": openZone})
	mac := strings.Fields(host.run(t, "ip", "-brief", "link", "show", "eth0"))[2]
	host.outside.ip(t, "neighbour replace "+nodeAddress+" lladdr "+mac+" dev eth0")
	n := tally{}
	n.compare(t, host.namespace, host.outside, nil, []sgrules.Endpoint{
		hostOf(t, mainZone, droppingZone, rejectingZone, invertedZone, openZone), hostOf(t, host.run(t, "nft", "list ruleset")),
	})
	n.requireCertain(t)
}

func TestServicesOpenWhatFirewalldSays(t *testing.T) {
	paths, err := filepath.Glob("/usr/lib/firewalld/services/*.xml")
	require.NoError(t, err)
	checked := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var service struct {
			Ports []struct {
				Port     string `xml:"port,attr"`
				Protocol string `xml:"protocol,attr"`
			} `xml:"port"`
			Destination *struct{} `xml:"destination"` // a multicast or link-local address
		}
		require.NoError(t, xml.Unmarshal(data, &service))
		zone := hostOf(t, fmt.Sprintf(`<zone><service name=%q/></zone>`, strings.TrimSuffix(filepath.Base(path), ".xml")))
		for _, p := range service.Ports {
			if p.Protocol != "tcp" && p.Protocol != "udp" {
				continue
			}
			result, err := sgrules.Reach(sgrules.Endpoint{}, zone, sgrules.MustParseTraffic(p.Protocol+" "+p.Port), sgrules.ReachOptions{})
			require.NoError(t, err)
			if result.Verdict != sgrules.Unknown { // A later firewalld has more services.
				checked++
				assert.Equal(t, service.Destination == nil, result.Verdict == sgrules.Allowed, "%s: %v", path, p)
			}
		}
	}
	t.Log(checked, "ports of", len(paths), "services")
	assert.Greater(t, checked, 300)
}
