package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// skipFile records a file whose content no rule judges.
func (c *checker) skipFile(t *syntax.Token) {
	c.skip(t, "a file that a plugin reads", "the check reads only imported files and the resolv.conf of forward")
}

// A nameServer is a line of a resolv.conf.
type nameServer struct {
	upstream
	at errtypes.Position
}

// nameServers returns the first of the servers in the file that a word of forward
// names, and whether the file could be read.
func (c *checker) nameServers(t *syntax.Token) (servers []nameServer, known bool) {
	if servers, ok := c.resolvConfs[t.Text]; ok {
		return servers, servers != nil
	}
	// A relative path is not known, because the working directory of CoreDNS is not.
	// Nor is a file that is absent: the kubelet or the image may supply it.
	if name, covered := c.Around.Resolve("", t.Text); covered && path.IsAbs(t.Text) {
		if file, err := c.Around.Read(name); err == nil {
			servers, known = readNameServers(file), true
		}
	}
	if c.resolvConfs == nil {
		c.resolvConfs = map[string][]nameServer{}
	}
	c.resolvConfs[t.Text] = servers
	return servers, known
}

func readNameServers(file *syntax.Source) []nameServer {
	const longest = 1024 // of the part of a line that matters
	servers := []nameServer{}
	for line, rest, more := 1, file.Text, true; more && len(servers) <= maxUpstreams; line++ {
		var text string
		text, rest, more = strings.Cut(rest, "\n")
		if words := strings.Fields(text[:min(len(text), longest)]); len(words) > 1 && words[0] == "nameserver" {
			servers = append(servers, nameServer{parseUpstream(words[1]), file.At(line, 0)})
		}
	}
	return servers
}

// checkUpstreamFiles counts the servers that forward ends up with.
func (c *checker) checkUpstreamFiles(l *line, to []syntax.Token) {
	count, complete := 0, true
	var file *syntax.Token
	for i := range to {
		t := &to[i]
		if t.Opaque || !isFile(t.Text) {
			count++
			continue
		}
		servers, known := c.nameServers(t)
		if !known {
			c.skip(t, "the name servers in a resolv.conf", notGiven)
		}
		count, complete, file = count+len(servers), complete && known, t
	}
	switch {
	case file == nil || !complete:
	case count == 0:
		c.fail(l.field, file, ruleInvalidUpstream, file.Show()+" lists no name server, so forward has no upstream", "add a nameserver line to it, or give the upstreams here").
			because(errtypes.Required).warnIf(c.Version.Before(V(1, 6, 8)))
	case count > maxUpstreams && len(to) <= maxUpstreams && c.Version.Before(V(1, 14, 4)):
		c.fail(l.field, file, ruleInvalidUpstream, fmt.Sprintf("with the name servers in %s, there are more than %d upstreams", file.Show(), maxUpstreams), "list fewer").
			because(errtypes.OutOfRange)
	}
}
