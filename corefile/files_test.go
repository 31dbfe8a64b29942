package corefile_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

func TestFilesThatForwardNames(t *testing.T) {
	const plain = "forward . /etc/resolv.conf"
	for _, tt := range []struct{ key, body, conf, version, want string }{
		{".", plain, "# nameserver 127.0.0.1\nsearch a.test\nnameserver 10.0.0.2\r\n", "", "ok"},
		{".", plain, "nameserver 10.0.0.2\nnameserver 127.0.0.1\n", "", "E ForwardLoop"},
		{".", plain, "nameserver ::1", "", "E ForwardLoop"},
		{".", plain, "nameserver 127.0.0.53\n", "", "W ForwardLoop"}, // systemd-resolved may have that address
		{".:1053", plain, "nameserver 127.0.0.1\n", "", "ok"},
		{".", "bind 169.254.20.10 ; " + plain, "nameserver 169.254.20.10\n", "", "E ForwardLoop"},
		{".", "bind 169.254.20.10 ; " + plain, "nameserver 127.0.0.53\n", "", "ok"},
		{".", plain, "search a.test\n", "", "E Required"},
		{".", plain, "", "1.6.7", "W Required"},
		{".", plain + " 10.0.0.2", "", "", "ok"},
		{".", plain, strings.Repeat("nameserver 10.0.0.2\n", 16), "1.14.3", "E OutOfRange"},
		{".", plain, strings.Repeat("nameserver 10.0.0.2\n", 16), "1.14.4", "ok"},
	} {
		report := parse(t, lines(tt.key+" { ; "+tt.body+" ; }")).Check(corefile.CheckOptions{
			CoreDNSVersion: tt.version,
			Expand:         corefile.ExpandOptions{FS: fstest.MapFS{"etc/resolv.conf": {Data: []byte(tt.conf)}}},
		})
		assert.Equal(t, tt.want, gravest(report.Findings), "%v: %v", tt, report.Findings)
		assert.Empty(t, report.Skipped, tt)
	}
}

func TestWhatIsNotChecked(t *testing.T) {
	for body, want := range map[string]string{
		"forward . /etc/resolv.conf":     "2:11: the name servers in a resolv.conf",
		"file db.test":                   "2:6: a file that a plugin reads",
		"whoami ; view a { ; expr 1 ; }": "4:1: an expression",
		"shiny 1":                        `2:1: the arguments of "shiny"`,
		"route53 a.test:Z1":              "2:1: the zones and credentials of route53",
		"bind eth0 ; whoami":             "2:6: a network interface",
		"health dns.test:8080 ; whoami":  "2:8: the host name that health listens on",
		"forward . {$UP}":                "2:11: a word of the Corefile",
	} {
		report := parse(t, lines(". { ; "+body+" ; }")).Check(corefile.CheckOptions{ExtraPlugins: []string{"shiny"}, Expand: corefile.ExpandOptions{FS: fstest.MapFS{}}})
		assert.Empty(t, report.Findings, body)
		require.Len(t, report.Skipped, 1, body)
		assert.Equal(t, want+": "+report.Skipped[0].Why, report.Skipped[0].String())
	}
}

func TestSecretsOfPluginsAreNotShown(t *testing.T) {
	for _, body := range []string{"tsig { ; secret a.test b hunter2 ; }", "azure { ; secret a hunter2 ; }", "etcd { ; credentials me a hunter2 ; }", "nomad { ; token a hunter2 ; }"} {
		findings := check(lines(". { ; whoami ; "+body+" ; }"), corefile.CheckOptions{})
		require.Error(t, findings.Err(), body)
		assert.NotContains(t, fmt.Sprint(findings), "hunter2")
	}
}

func TestNodeCachePluginsAndPlaceholders(t *testing.T) {
	text := lines(". { ; bufsize 1232 ; dns64 ; timeouts { ; read 5s ; } ; forward . __PILLAR__UPSTREAM__SERVERS__ ; prometheus __PROMETHEUS__ENDPOINT__ ; }")
	assert.Equal(t, errtypes.Report{}, parse(t, text).Check(corefile.CheckOptions{NodeCache: true}))
	assert.Len(t, check(text, corefile.CheckOptions{}), 2)
}
