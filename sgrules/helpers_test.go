package sgrules_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
)

func cidrs(texts ...string) []netip.Prefix {
	var out []netip.Prefix
	for _, s := range texts {
		out = append(out, netip.MustParsePrefix(s))
	}
	return out
}

func peer(s string) sgrules.Peer {
	switch {
	case s == "self":
		return sgrules.SelfPeer()
	case strings.HasPrefix(s, "pl-"):
		return sgrules.PrefixListPeer(s)
	case strings.Contains(s, "/"):
		return sgrules.CIDRPeer(netip.MustParsePrefix(s))
	case s == "?":
		return sgrules.Peer{}
	}
	return sgrules.GroupPeer(s)
}

// rule reads "TRAFFIC from PEER" or "TRAFFIC to PEER".
func rule(s string) sgrules.Rule {
	if traffic, to, ok := strings.Cut(s, " to "); ok {
		return sgrules.Rule{Direction: sgrules.Egress, Traffic: sgrules.MustParseTraffic(traffic), Peer: peer(to)}
	}
	traffic, from, _ := strings.Cut(s, " from ")
	return sgrules.Rule{Traffic: sgrules.MustParseTraffic(traffic), Peer: peer(from)}
}

// group numbers its rules' lines from 1.
func group(id string, rules ...string) sgrules.Group {
	g := sgrules.Group{ID: id}
	for i, s := range rules {
		g.Rules = append(g.Rules, sgrules.Entry{Rule: rule(s), Position: errtypes.Position{Line: i + 1}})
	}
	return g
}

func member(groups ...sgrules.Group) sgrules.Endpoint { return sgrules.Endpoint{Groups: groups} }

func outside(texts ...string) sgrules.Endpoint { return sgrules.Endpoint{Addresses: cidrs(texts...)} }

func nodes(control, worker sgrules.Endpoint) map[sgrules.Role]sgrules.Endpoint {
	return map[sgrules.Role]sgrules.Endpoint{sgrules.ControlPlane: control, sgrules.Worker: worker}
}

func texts[T any](items []T) []string {
	var out []string
	for _, item := range items {
		out = append(out, fmt.Sprint(item))
	}
	return out
}

func rulesOf(entries []sgrules.Entry) []string {
	var out []string
	for _, e := range entries {
		out = append(out, e.Rule.String())
	}
	return out
}

func reasons(findings errtypes.Findings) []errtypes.Reason {
	var out []errtypes.Reason
	for _, f := range findings {
		out = append(out, f.Reason)
	}
	return out
}

func evaluate(t *testing.T, c sgrules.Cluster, roles map[sgrules.Role]sgrules.Endpoint) sgrules.Report {
	t.Helper()
	report := sgrules.Check(c, roles, sgrules.CheckOptions{})
	require.NotEmpty(t, report.Flows, "%v", report.Findings)
	return report
}

// failing returns the flows that are not allowed.
func failing(report sgrules.Report) []string {
	var out []string
	for _, f := range report.Flows {
		if f.Result.Verdict != sgrules.Allowed {
			out = append(out, fmt.Sprint(f.Result.Verdict, " ", f.Flow))
		}
	}
	return out
}
