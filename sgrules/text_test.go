package sgrules_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/sgrules"
)

func TestRuleIsReadableAsJSON(t *testing.T) {
	got, err := json.Marshal(sgrules.Rule{Traffic: sgrules.MustParseTraffic("443/tcp"), Peer: sgrules.SelfPeer()})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Direction": 0, "Traffic": "tcp 443", "Peer": "self"}`, string(got))
}

func TestValuesComeBackFromText(t *testing.T) {
	for _, text := range []string{"no traffic", "all traffic", "tcp 443", "icmp 8/0", "protocol 4", "protocols 7-16", "icmp 3-5", "icmpv6 3/1-4"} {
		var traffic sgrules.Traffic
		require.NoError(t, traffic.UnmarshalText([]byte(text)))
		assert.Equal(t, text, traffic.String())
	}
	for _, text := range []string{"", "protocols 9-7", "protocols 7-300", "tcp 1-0"} {
		assert.Error(t, new(sgrules.Traffic).UnmarshalText([]byte(text)), text)
	}
	peers := []sgrules.Peer{
		{}, peer("self"), peer("sg-1"), peer("pl-1"), peer("fd00::/8"),
		sgrules.GroupPeer("self"), sgrules.GroupPeer("group:a"), sgrules.GroupPeer("pl-1"), sgrules.PrefixListPeer("aws_ec2_managed_prefix_list.a"),
	}
	data, err := json.Marshal(peers)
	require.NoError(t, err)
	var back []sgrules.Peer
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, peers, back)
}

func TestAReportComesBackFromJSON(t *testing.T) {
	g := member(group("sg-1", "tcp 1-30100 from 0.0.0.0/0", "all to 0.0.0.0/0"))
	report := evaluate(t, cluster(sgrules.K3s, ""), nodes(g, g))
	data, err := json.Marshal(report)
	require.NoError(t, err)
	var back sgrules.Report
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, report, back)
}

func TestControlCharactersInNamesAreEscaped(t *testing.T) {
	const name = "a\x1b[31m\nb"
	g := group(name, "all from "+name+"2")
	for _, text := range []string{g.String(), g.Rules[0].Rule.String(), sgrules.Match{Owner: name}.String()} {
		assert.False(t, strings.ContainsFunc(text, unicode.IsControl), "%q", text)
	}
}
