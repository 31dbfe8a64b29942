package awsjson_test

import (
	"fmt"
	"log"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
)

func ExampleParse() {
	groups, err := awsjson.Parse([]byte(`{"SecurityGroups": [{
  "GroupId": "sg-0123",
  "IpPermissions": [
    {"IpProtocol": "6", "FromPort": 22, "ToPort": 22, "IpRanges": [{"CidrIp": "10.1.2.3/8"}]},
    {"IpProtocol": "4", "UserIdGroupPairs": [{"GroupId": "sg-0123"}]}
  ],
  "IpPermissionsEgress": []
}]}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range groups[0].Rules {
		fmt.Println(e.Position, e.Rule)
	}
	// Output:
	// 5:5 ingress protocol 4 from self
	// 4:5 ingress tcp 22 from 10.0.0.0/8
}

func TestRoundTrip(t *testing.T) {
	want := sgrules.Group{ID: "sg-1", Name: "a & b"}
	for _, traffic := range []string{"all", "4", "tcp 0", "udp", "icmp 0/0", "icmp 3", "icmpv6"} {
		for _, peer := range []sgrules.Peer{
			sgrules.CIDRPeer(netip.MustParsePrefix("10.0.0.0/8")), sgrules.CIDRPeer(netip.MustParsePrefix("fd00::/8")),
			sgrules.SelfPeer(), sgrules.GroupPeer("sg-2"), sgrules.PrefixListPeer("pl-1"),
		} {
			for _, d := range []sgrules.Direction{sgrules.Egress, sgrules.Ingress} {
				require.NoError(t, want.Set(sgrules.Rule{Direction: d, Traffic: sgrules.MustParseTraffic(traffic), Peer: peer}, peer.String()))
			}
		}
	}
	data, err := awsjson.Render(sgrules.Groups{want})
	require.NoError(t, err)
	assert.Equal(t, 14, strings.Count(string(data), "IpProtocol"))
	got, err := awsjson.Parse(data)
	require.NoError(t, err)
	assert.Equal(t, want.Name, got[0].Name)
	assert.Len(t, got[0].Rules, 70)
	assert.Empty(t, sgrules.DiffRules(got[0], want))
}

func TestAMissingListIsUnknownAndCannotBeWritten(t *testing.T) {
	groups, err := awsjson.Parse([]byte(`[{"GroupId": "sg-1", "IpPermissions": []}]`))
	require.NoError(t, err)
	require.Len(t, groups[0].Unknown, 1)
	assert.Equal(t, sgrules.Egress, groups[0].Unknown[0].Rule.Direction)
	_, err = awsjson.Render(groups)
	assert.ErrorIs(t, err, errtypes.Unsupported)
}

func TestParseRefuses(t *testing.T) {
	permission := func(s string) string {
		return `{"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": [` + "\n" + s + "]}]}"
	}
	const at = "SecurityGroups[0].IpPermissions[0]"
	for _, test := range []struct {
		input  string
		reason errtypes.Reason
		prefix string
	}{
		{permission(`{"IpProtocol": "ipip"}`), errtypes.InvalidValue, "2:16: " + at + ".IpProtocol:"},
		{permission(`{"FromPort": 1}`), errtypes.Required, "2:1: " + at + ".IpProtocol:"},
		{permission(`{"IpProtocol": "tcp", "FromPort": 1}`), errtypes.Required, "2:1: " + at + ".ToPort:"},
		{permission(`{"IpProtocol": "tcp", "FromPort": 9, "ToPort": 1}`), errtypes.InvalidPort, "2:35: " + at + ".FromPort:"},
		{permission(`{"IpProtocol": "tcp", "FromPort": "1", "ToPort": 1}`), errtypes.WrongType, "2:35: " + at + ".FromPort:"},
		{permission(`{"é": 0, "IpProtocol": "4", "IpRanges": [{"CidrIp": "10.0.0.1"}]}`), errtypes.InvalidValue, "2:53: " + at + ".IpRanges[0].CidrIp:"},
		{permission(`{"IpProtocol": "4", "IpRanges": ["10.0.0.0/8"]}`), errtypes.WrongType, "2:34: " + at + ".IpRanges[0]:"},
		{permission(`{"IpProtocol": "4", "Ip\u0050rotocol": "-1"}`), errtypes.DuplicateKey, "2:40: " + at + ".IpProtocol:"},
		{`{"SecurityGroups": [{"GroupId": "a"}, {"GroupId": "a"}]}`, errtypes.Duplicate, "1:51: SecurityGroups[1].GroupId:"},
		{`{"SecurityGroups": [], "NextToken": "x"}`, errtypes.Truncated, "1:37: NextToken:"},
		{`[{"GroupId": "a", "IsEgress": false, "IpProtocol": "-1"}]`, errtypes.InvalidValue, "1:2: [0]: the rule has 0 peers"},
		{`{"SecurityGroups": {}}`, errtypes.WrongType, "1:20: SecurityGroups:"},
		{`{"Reservations": []}`, errtypes.WrongKind, "1:1: "},
	} {
		groups, err := awsjson.Parse([]byte(test.input))
		assert.Nil(t, groups)
		if assert.ErrorIs(t, err, test.reason, test.input) {
			assert.True(t, strings.HasPrefix(err.Error(), test.prefix), "%s: %v", test.input, err)
		}
	}
}
