package corefile_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

func stub(zone, upstream string) corefile.Block {
	return corefile.Block{Keys: []string{zone}, Directives: []corefile.Directive{{Name: "forward", Args: []string{".", upstream}}}}
}

func host(addr string, names ...string) corefile.Host {
	return corefile.Host{Addr: netip.MustParseAddr(addr), Names: names}
}

func ExampleFile_Apply() {
	f, _ := corefile.Parse([]byte(".:53 {\n    forward . /etc/resolv.conf\n}\n"))
	err := f.Apply("example.com/zones", corefile.Owned{
		Blocks: []corefile.Block{{
			Keys:       []string{"corp.example:53"},
			Directives: []corefile.Directive{{Name: "forward", Args: []string{".", "10.0.0.2"}}},
		}},
		Hosts: []corefile.Host{{Addr: netip.MustParseAddr("10.0.0.7"), Names: []string{"git.example"}}},
	})
	fmt.Print(string(f.Bytes()))
	fmt.Println(err, f.Apply("example.com/zones", corefile.Owned{}), f.Changed())
	// Output:
	// .:53 {
	//     hosts { # clustercfg added this plugin for the entries that have owners
	//         10.0.0.7 git.example # clustercfg/owner: example.com/zones
	//         fallthrough
	//     }
	//     forward . /etc/resolv.conf
	// }
	//
	// corp.example:53 { # clustercfg/owner: example.com/zones
	//     forward . 10.0.0.2
	// }
	// <nil> <nil> false
}

// randomOwned draws blocks and hosts whose names end in domain.
func randomOwned(r *rand.Rand, domain string) (owned corefile.Owned) {
	for i, zone := range []string{"a.", "x.a.", "b."} {
		if r.IntN(2) == 0 {
			owned.Blocks = append(owned.Blocks, stub(zone+domain, fmt.Sprint("10.0.0.", 2+r.IntN(2))))
		}
		if r.IntN(2) == 0 {
			owned.Hosts = append(owned.Hosts, host(fmt.Sprint("10.0.1.", i), fmt.Sprintf("h%d-%d.%s", i, r.IntN(2), domain)))
		}
	}
	return owned
}

func TestOwnersComeAndGo(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, document := range []string{
		". { ; forward . 10.0.0.1 ; }",
		".:1053 { ; bind 10.0.0.53 ; acl { ; allow net 10.0.0.0/8 ; block ; } ; forward . 10.0.0.1 ; } ; user.test:1053 { ; bind 10.0.0.53 ; whoami ; }",
		". { ; hosts /etc/coredns/NodeHosts { ; 10.0.1.0 user.test ; fallthrough ; } ; forward . 10.0.0.1 ; } ; import /etc/coredns/custom/*.server",
		". { ; hosts /etc/hosts ; }",
	} {
		for _, seed := range clustercfgtest.Seeds([]byte(lines(document) + "\n"))[:6] {
			for range 4 {
				data, wants := seed, map[string]corefile.Owned{}
				apply := func(owner string, want corefile.Owned) {
					f, ok := clustercfgtest.Laws(t, data, corefile.Parse, func(f *corefile.File) error {
						require.NoError(t, f.Apply(owner, want), "%s", data)
						return nil
					})
					require.True(t, ok)
					data, wants[owner] = f.Bytes(), want
					for owner, want := range wants {
						requireOwned(t, want, f.OwnedBy(owner))
					}
				}
				for range 5 {
					owner := []string{"one.test", "two.test"}[r.IntN(2)]
					apply(owner, randomOwned(r, owner))
				}
				apply("one.test", corefile.Owned{})
				apply("two.test", corefile.Owned{})
				require.Equal(t, string(seed), string(data))
			}
		}
	}
}

func requireOwned(t *testing.T, want, got corefile.Owned) {
	t.Helper()
	summary := func(owned corefile.Owned) (lines []string) {
		for _, b := range owned.Blocks {
			lines = append(lines, fmt.Sprint(strings.TrimSuffix(b.Keys[0], ":1053"), b.Find("forward")[0].Args))
		}
		for _, h := range owned.Hosts {
			lines = append(lines, fmt.Sprint(h.Addr, h.Names))
		}
		return lines
	}
	require.ElementsMatch(t, summary(want), summary(got))
}

func TestApplyRefuses(t *testing.T) {
	text := lines(". { ; hosts { ; ::7 user.example ; ::8 theirs.example # clustercfg/owner: other ; fallthrough ; } ; forward . ::2 ; } ; " +
		"user.test { ; whoami ; } ; theirs.test { # clustercfg/owner: other ; whoami ; }")
	blocks := func(b ...corefile.Block) corefile.Owned { return corefile.Owned{Blocks: b} }
	hosts := func(h corefile.Host) corefile.Owned {
		return corefile.Owned{Blocks: []corefile.Block{stub("new.test", "::3")}, Hosts: []corefile.Host{h}}
	}
	for name, tt := range map[string]struct {
		owner  string
		want   corefile.Owned
		reason errtypes.Reason
	}{
		"a user's block":        {"me", blocks(stub("USER.test.:53", "::3")), errtypes.Conflict},
		"another owner's":       {"me", blocks(stub("theirs.test", "::3")), errtypes.Conflict},
		"a user's host":         {"me", hosts(host("::9", "User.example")), errtypes.Conflict},
		"another owner's host":  {"me", hosts(host("::8", "theirs.example")), errtypes.Conflict},
		"into another's block":  {"me", hosts(corefile.Host{Block: "theirs.test", Addr: netip.IPv6Loopback(), Names: []string{"a.theirs.test"}}), errtypes.Conflict},
		"a zone twice":          {"me", blocks(stub("a.test", "::3"), stub("a.test.", "::4")), errtypes.Duplicate},
		"hides a user's host":   {"me", blocks(stub("example", "::3")), corefile.ReasonShadowed},
		"would not start":       {"me", blocks(stub("a.test", "::3,::4")), errtypes.InvalidHost},
		"no keys":               {"me", blocks(corefile.Block{}), errtypes.Required},
		"no owner":              {"", corefile.Owned{}, errtypes.InvalidValue},
		"an owner of two lines": {"me\n}", corefile.Owned{}, errtypes.InvalidValue},
	} {
		f := parse(t, text)
		assert.ErrorIs(t, f.Apply(tt.owner, tt.want), tt.reason, name)
		assert.False(t, f.Changed(), name)
	}
}

func TestAUsersEntryKeepsThePluginThatAnOwnerAdded(t *testing.T) {
	f := parse(t, lines(". { ; forward . ::2 ; }"))
	require.NoError(t, f.Apply("me", corefile.Owned{Hosts: []corefile.Host{host("::7", "mine.test")}}))
	require.NoError(t, f.AddHost("", netip.MustParseAddr("::7"), "user.test"))
	require.NoError(t, f.Apply("me", corefile.Owned{}))
	assert.Equal(t, []string{"user.test"}, f.Blocks()[0].Find("hosts")[0].Options[0].Args)
}

func TestOwnedSurvivesJSON(t *testing.T) {
	f := parse(t, lines(". { ; forward . ::2 ; }"))
	want := corefile.Owned{Blocks: []corefile.Block{stub("a.test", "::3")}, Hosts: []corefile.Host{host("::7", "b.test")}}
	require.NoError(t, f.Apply("me", want))
	data, err := json.Marshal(f.OwnedBy("me"))
	require.NoError(t, err)
	var got corefile.Owned
	require.NoError(t, json.Unmarshal(data, &got))
	assert.Equal(t, want.Hosts, got.Hosts)
	assert.True(t, got.Blocks[0].Equal(want.Blocks[0]) && got.Hosts[0].Equal(want.Hosts[0]), "%v", got)
	assert.False(t, got.Blocks[0].Equal(stub("a.test", "::4")))
}

func TestApplyingInAnotherOrderChangesNothing(t *testing.T) {
	want := corefile.Owned{
		Blocks: []corefile.Block{stub("a.test", "::3"), stub("b.test", "::4")},
		Hosts:  []corefile.Host{host("::7", "x.example"), host("::7", "y.example"), host("::8", "z.example")},
	}
	f := parse(t, lines(". { ; forward . ::2 ; }"))
	require.NoError(t, f.Apply("me", want))
	first := string(f.Bytes())
	slices.Reverse(want.Blocks)
	slices.Reverse(want.Hosts)
	require.NoError(t, f.Apply("me", want))
	assert.Equal(t, first, string(f.Bytes()))
}

func TestAZoneMustNotTakeEveryService(t *testing.T) {
	f := parse(t, lines(". { ; kubernetes cluster.local ; forward . ::2 ; }"))
	assert.ErrorIs(t, f.Apply("me", corefile.Owned{Blocks: []corefile.Block{stub("svc.cluster.local", "::3")}}), corefile.ReasonShadowed)
	assert.ErrorIs(t, f.SetStubZone("svc.cluster.local", "::3"), corefile.ReasonShadowed)
	assert.NoError(t, f.SetStubZone("remote.svc.cluster.local", "::3"), "one namespace may live elsewhere")
}

func TestOwnedByEqualsWhatWasApplied(t *testing.T) {
	for _, block := range []string{"", ".", ".:53", "test", "test:53"} {
		f := parse(t, lines(".:53 { ; forward . ::2 ; } ; test:53 { ; forward . ::2 ; }"))
		want := corefile.Owned{Blocks: []corefile.Block{stub("z.example", "::3"), stub("a.example", "::3")}}
		for _, h := range []corefile.Host{host("::8", "c.test"), host("::7", "B.test"), host("::8", "a.test")} {
			if h.Block = block; !strings.HasPrefix(block, "test") {
				h.Names[0] += ".example"
			}
			want.Hosts = append(want.Hosts, h)
		}
		require.NoError(t, f.Apply("me", want))
		got := f.OwnedBy("me")
		assert.True(t, got.Equal(want) && want.Equal(got), "%q: %v", block, got)
		want.Hosts[0].Block = "other.example"
		assert.False(t, got.Equal(want), block)
	}
}
