package firewalld_test

import (
	"encoding/xml"
	"fmt"
	"log"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/firewalld"
)

func fromVPC(traffic, description string) []sgrules.Entry {
	rule := sgrules.Rule{Traffic: sgrules.MustParseTraffic(traffic), Peer: sgrules.CIDRPeer(netip.MustParsePrefix("10.40.0.0/16"))}
	return []sgrules.Entry{{Rule: rule, Description: description}}
}

func ExampleRender() {
	zone, err := firewalld.Render(fromVPC("protocol 4", "IP-in-IP overlay"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(zone))
	// Output:
	// <?xml version="1.0" encoding="utf-8"?>
	// <zone>
	//   <short>Kubernetes node</short>
	//   <service name="dhcpv6-client"/>
	//   <!-- IP-in-IP overlay -->
	//   <rule family="ipv4">
	//     <source address="10.40.0.0/16"/>
	//     <protocol value="4"/>
	//     <accept/>
	//   </rule>
	// </zone>
}

func TestRender(t *testing.T) {
	for traffic, want := range map[string]string{
		"tcp 80-90": `<port port="80-90" protocol="tcp"/>`, "udp": `<protocol value="17"/>`, "icmp": `<protocol value="1"/>`,
		"icmp 8/0": `<icmp-type name="echo-request"/>`, "icmp 3": `<icmp-type name="destination-unreachable"/>`,
	} {
		zone, err := firewalld.Render(fromVPC(traffic, "a ----- b & c -"))
		require.NoError(t, err)
		assert.Contains(t, string(zone), want)
		assert.NoError(t, xml.Unmarshal(zone, new(struct{})))
	}
	for _, traffic := range []string{"icmp 3/4", "icmp 8/1", "icmp 200", "icmpv6"} {
		_, err := firewalld.Render(fromVPC(traffic, ""))
		assert.ErrorIs(t, err, errtypes.Unsupported, traffic)
	}
}
