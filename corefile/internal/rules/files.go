package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

// skipFile records a file whose content no rule judges.
func (c *checker) skipFile(t *syntax.Token) {
	c.skip(t, "a file that a plugin reads", "only imports and the files of forward are read")
}

// records calls visit with the number and the words of each line of a file
// such as resolv.conf.
func records(file *syntax.Source, visit func(line int, words []string)) {
	const longest = 1024
	rest, more := file.Text, true
	for line := 1; more; line++ {
		var text string
		text, rest, more = strings.Cut(rest, "\n")
		if words := strings.Fields(text[:min(len(text), longest)]); len(words) > 1 {
			visit(line, words)
		}
	}
}

// open returns a file of the machine that CoreDNS runs on. A file that is absent
// is not known to be missing: the kubelet or the image may supply it.
func (c *checker) open(file string) (*syntax.Source, bool) {
	name, known := c.Around.Resolve("", file)
	if !known || !path.IsAbs(file) { // The working directory of CoreDNS is not known.
		return nil, false
	}
	src, err := c.Around.Read(name)
	return src, err == nil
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
	file, known := c.open(t.Text)
	if known {
		servers = []nameServer{}
		records(file, func(line int, words []string) {
			if words[0] == "nameserver" && len(servers) <= maxUpstreams {
				servers = append(servers, nameServer{parseUpstream(words[1]), file.At(line, 0)})
			}
		})
	}
	if c.resolvConfs == nil {
		c.resolvConfs = map[string][]nameServer{}
	}
	c.resolvConfs[t.Text] = servers
	return servers, known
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
		c.fail(l.field, file, faults.InvalidUpstream, file.Show()+" lists no name server, so forward has no upstream", "add a nameserver line to it, or give the upstreams here").
			because(errtypes.Required).warnIf(c.Version.Before(V(1, 6, 8)))
	case count > maxUpstreams && len(to) <= maxUpstreams && c.Version.Before(V(1, 14, 4)):
		c.fail(l.field, file, faults.InvalidUpstream, fmt.Sprintf("with the name servers in %s, there are more than %d upstreams", file.Show(), maxUpstreams), "list fewer").
			because(errtypes.OutOfRange)
	}
}

// builtInServices are the names of ports that Go knows without /etc/services.
const builtInServices = "ftp ftps gopher http https imap2 imap3 imaps pop3 pop3s smtp submissions ssh telnet"

// lookUpPort reports whether a port's name is found, and whether that is certain.
func (c *checker) lookUpPort(name string) (found, certain bool) {
	if name = strings.ToLower(name); oneOf(builtInServices)(name) {
		return true, true
	}
	if c.services == nil {
		c.services = map[string]bool{}
		if file, known := c.open("/etc/services"); known {
			records(file, func(_ int, words []string) {
				if end := slices.IndexFunc(words, func(w string) bool { return w[0] == '#' }); end >= 0 {
					words = words[:end]
				}
				if len(words) > 1 && strings.HasSuffix(words[1], "/tcp") {
					for _, word := range words {
						c.services[word] = true
					}
				}
			})
		}
	}
	return c.services[name], len(c.services) > 0
}
