package hostport

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

var accepted = []struct {
	in, want, url string
	opts          Options
}{
	{in: "API.Example.com", want: "api.example.com", url: "api.example.com"},
	{in: "lb:6443", want: "lb:6443", url: "lb:6443"},
	{in: "10.0.0.1:1", want: "10.0.0.1:1", url: "10.0.0.1:1"},
	{in: "FD00:0::1", want: "fd00::1", url: "[fd00::1]"},
	{in: "fd00::1:6443", want: "fd00::1:6443", url: "[fd00::1:6443]"},
	{in: "[fd00::1]", want: "fd00::1", url: "[fd00::1]"},
	{in: "[fd00::1]:65535", want: "[fd00::1]:65535", url: "[fd00::1]:65535"},
	{in: "::ffff:192.0.2.1", want: "192.0.2.1", url: "192.0.2.1"},
	{in: "0123", want: "0123", url: "0123"},
	{in: "*.x.test", want: "*.x.test", url: "*.x.test", opts: Options{Wildcard: true}},
	{in: "k3d_lb.local.", want: "k3d_lb.local.", url: "k3d_lb.local.", opts: Options{Resolvable: true}},
}

func TestParse(t *testing.T) {
	for _, tc := range accepted {
		hp, err := Parse(tc.in, tc.opts)
		require.NoError(t, err, tc.in)
		assert.Equal(t, tc.want, hp.String())
		assert.Equal(t, tc.url, hp.URLHost())
	}
}

func TestParseRefuses(t *testing.T) {
	for in, want := range map[string]string{
		"":                        "is empty",
		":6443":                   "is empty",
		"https://a.test:6443":     "is a URL",
		"a.test,b.test":           "is a list",
		"a .test":                 "white space",
		"10.0.0.0/8":              "address range",
		"a.test/x":                "has a path",
		"[10.0.0.1]:1":            "not an IPv6 address",
		"[fd00::1":                "not an IPv6 address",
		"fd00:::1":                "not an IPv6 address",
		"fe80::1%eth0":            "has a zone",
		"a.test.":                 "ends in a dot",
		"010.0.0.1":               "not an IPv4 address",
		"999.1.1.1":               "not an IPv4 address",
		"*":                       "misplaced wildcard",
		"*.*.x":                   "misplaced wildcard",
		"a*.x":                    "misplaced wildcard",
		"a_b":                     "holds '_'",
		"bücher.test":             "not ASCII",
		"a..b":                    "empty label",
		"-a.test":                 "starts or ends",
		strings.Repeat("a", 254):  `aaa"... is longer than 253`,
		"a:0":                     "port 0 is not",
		"a:65536":                 "port 65536 is not",
		"a:+443":                  "port +443 is not",
		"a:":                      "the port is not",
		"admin:s3cret":            "the port is not",
		"admin:s3cret@a.test":     "user information",
		"https://a.test?t=s3cret": "is a URL",
	} {
		_, err := Parse(in, Options{Wildcard: true})
		require.ErrorContains(t, err, want, in)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
	}
}

func TestParseHostExplainsPortsAndBrackets(t *testing.T) {
	for in, want := range map[string]string{
		"a.test:6443":    "has a port (write a.test)",
		"[fd00::1]:6443": "has a port (write fd00::1)",
		"admin:s3cret":   `"admin:<hidden>" has a port`,
		"[fd00::1]":      "is in brackets (write fd00::1)",
	} {
		_, err := ParseHost(in, Options{})
		require.ErrorIs(t, err, errtypes.InvalidHost)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzParse holds that both printed forms read back as the same value.
func FuzzParse(f *testing.F) {
	for _, tc := range accepted {
		f.Add(tc.in, tc.opts.Wildcard, tc.opts.Resolvable)
	}
	f.Fuzz(func(t *testing.T, s string, wildcard, resolvable bool) {
		opts := Options{wildcard, resolvable}
		hp, err := Parse(s, opts)
		if err != nil {
			require.Len(t, errtypes.FindingsOf(err), 1)
			return
		}
		for _, printed := range []string{hp.String(), hp.URLHost()} {
			again, err := Parse(printed, opts)
			require.NoError(t, err)
			require.Equal(t, hp, again)
		}
	})
}
