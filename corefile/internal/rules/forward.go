package rules

import (
	"fmt"
	"math"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	maxUpstreams  = 15
	defaultExpire = 10 * time.Second
)

// An upstream is one argument of forward, taken apart.
type upstream struct {
	transport, host, port string
	serverName            string // what follows %
	addr                  netip.Addr
	bareBrackets          bool // [::1], without a port
}

func parseUpstream(s string) upstream {
	transport, rest, defaultPort := syntax.CutTransport(s)
	u := upstream{transport: transport}
	var err error
	if u.host, u.port, err = net.SplitHostPort(rest); err != nil {
		u.host, u.port = strings.Trim(rest, "[]"), strconv.Itoa(defaultPort)
		u.bareBrackets = u.host != rest
	}
	if percent := strings.LastIndex(u.host, "%"); percent >= 0 {
		u.host, u.serverName = u.host[:percent], u.host[percent+1:]
	}
	if addr, err := netip.ParseAddr(u.host); err == nil {
		u.addr = addr.Unmap()
	}
	return u
}

// isFile guesses whether a word names a file in the format of resolv.conf.
func isFile(s string) bool {
	first, _, isPath := strings.Cut(s, "/")
	return !strings.Contains(s, "://") && !parseUpstream(first).addr.IsValid() && (isPath || strings.HasSuffix(s, ".conf"))
}

func checkForward(c *checker, l *line) {
	from, to := &l.args[0], l.args[1:]
	c.checkReachable(l, from)
	if a, _ := syntax.ParseAddress(from.Text); len(a.Zones) > 1 {
		c.warn(l.field, from, RuleIgnored, fmt.Sprintf("%s spans %d reverse zones, and only %s is forwarded", from.Show(), len(a.Zones), a.Zones[0]),
			"give the range its own server block")
	}
	c.checkUpstreamCount(l, to)
	c.checkUpstreamFiles(l, to)
	named := l.find("tls_servername") != nil
	for i := range to {
		if t := &to[i]; !t.Opaque && (!isFile(t.Text) || strings.ContainsAny(t.Text, ", ")) {
			c.checkUpstream(l, t, named)
		}
	}
	if option := l.find("tls_servername"); option != nil && !slices.ContainsFunc(to, mayBeEncrypted) {
		c.warn(option.field, option.word, RuleIgnored, "no upstream uses TLS, so queries are not encrypted", "write tls:// before each upstream")
	}
	if maxAge := l.find("max_age"); maxAge != nil && !l.incomplete {
		age, expire := durationOf(maxAge, 0), durationOf(l.find("expire"), defaultExpire)
		if age > 0 && age < expire {
			c.fail(maxAge.field, maxAge.word, ruleInvalidArgument, fmt.Sprintf("max_age is less than expire, which is %s", expire), "raise it, or lower expire").because(errtypes.OutOfRange)
		}
	}
}

func mayBeEncrypted(t syntax.Token) bool { return t.Opaque || parseUpstream(t.Text).transport != "dns" }

func (c *checker) checkUpstreamCount(l *line, to []syntax.Token) {
	if len(to) > maxUpstreams {
		c.fail(l.field, &to[maxUpstreams], ruleInvalidUpstream, fmt.Sprintf("there are %d upstreams", len(to)), fmt.Sprintf("give at most %d", maxUpstreams)).because(errtypes.OutOfRange)
	}
}

// durationOf returns the argument of an option that fits its usage, or 0 if that
// is opaque.
func durationOf(option *line, absent time.Duration) time.Duration {
	if option == nil {
		return absent
	}
	d, _ := time.ParseDuration(option.args[0].Text)
	return d
}

func (c *checker) checkUpstream(l *line, t *syntax.Token, named bool) {
	u := parseUpstream(t.Text)
	since, known := map[string]Version{"dns": 0, "tls": 0, "https": V(1, 14, 5), "quic": V(1, 15, 0)}[u.transport]
	switch {
	case strings.ContainsAny(t.Text, ", \t\n"):
		c.fail(l.field, t, ruleInvalidUpstream, t.ShowAddress()+" is read as one upstream", "give each as a word of its own; a variable stays one word")
	case !known || strings.Contains(u.host, "://") || strings.HasPrefix(u.port, "//"):
		c.fail(l.field, t, ruleInvalidUpstream, "forward cannot use the protocol of "+t.ShowAddress(), "use dns://, tls://, https:// or quic://").because(errtypes.InvalidURL)
	case !c.needs(l.field, t, u.transport+"://", since):
	case strings.Contains(u.host, "/") || u.transport == "https" && strings.Contains(u.port, "/"):
		c.fail(l.field, t, ruleInvalidUpstream, t.ShowAddress()+" is not a single address", "remove the path or prefix length")
	case !u.addr.IsValid():
		c.checkUpstreamName(l, t, u.host)
	case u.bareBrackets && c.Version.Before(V(1, 14, 2)):
		c.needs(l.field, t, "an address in brackets without a port", V(1, 14, 2))
	case named && u.serverName != "" && (u.transport == "tls" || u.transport == "quic"):
		c.fail(l.field, t, ruleConflict, t.ShowAddress()+" names a server, and so does tls_servername", "keep one of them")
	case !integer(1, math.MaxUint16)(u.port):
		c.warn(l.field, t, ruleInvalidUpstream, "the port of "+t.ShowAddress()+" is not a number from 1 to 65535", "DNS is on port 53").because(errtypes.InvalidPort)
	}
}

func (c *checker) checkUpstreamName(l *line, t *syntax.Token, host string) {
	switch {
	case t.Text == "." && len(l.args) > 2:
		c.warn(l.field, t, RuleIgnored, "this second . is read as a file, and adds no upstream", "remove it")
	case c.isPluginName(host) || l.byName[host] != nil:
		c.fail(l.field, t, ruleInvalidUpstream, t.ShowAddress()+" is read as an upstream", "a plugin starts a new line, and an option goes between braces")
	case isNumeric(host) || !syntax.IsDomainName(host) || strings.ContainsFunc(host, isOddInZone):
		c.fail(l.field, t, ruleInvalidUpstream, t.ShowAddress()+" is not an IP address, a host name or a file", "write it like 10.0.0.2, 10.0.0.2:53 or [fd00::2]:53")
	case c.needs(l.field, t, "a host name as an upstream", V(1, 14, 4)):
		c.warn(l.field, t, ruleNeedsLookup, "CoreDNS exits if it cannot look up "+t.ShowAddress(), "give an IP address, or ./NAME for a file")
	}
}

func checkHealthCheck(c *checker, l *line) {
	for i := 1; i < len(l.args); i++ {
		switch flag := &l.args[i]; {
		case flag.Opaque:
			return
		case flag.Text == "no_rec":
			c.needs(l.field, flag, flag.Text, V(1, 6, 8))
		case flag.Text == "domain" && i+1 < len(l.args) && syntax.IsDomainName(l.args[i+1].Text):
			c.needs(l.field, flag, flag.Text, V(1, 9, 2))
			i++
		default:
			c.fail(l.field, flag, ruleInvalidArgument, flag.Show()+" is not a valid argument here", "write health_check TIMEOUT [no_rec] [domain NAME] on a line of its own")
			return
		}
	}
}

// forwardedZone returns the zone of a forward line, or "" if that is not known.
func forwardedZone(l *line) string {
	if len(l.args) == 0 || l.args[0].Opaque {
		return ""
	}
	if a, ok := syntax.ParseAddress(l.args[0].Text); ok {
		return a.Zones[0]
	}
	return ""
}

// checkShadowedForwards follows CoreDNS in taking the first forward that
// matches, not the most specific.
func (c *checker) checkShadowedForwards(s *server) {
	type catcher struct {
		*line
		except zoneSet
	}
	earlier := map[string]catcher{}
	for _, l := range s.uses("forward") {
		zone := forwardedZone(l)
		if zone == "" {
			continue
		}
		for _, above := range syntax.Enclosing(zone) {
			if first, ok := earlier[above]; ok && !first.except.overlaps(zone) {
				c.warn(l.field, l.word, RuleUnreachable, "an earlier forward takes every name in "+above, "put the more specific zone first").relate(first.word)
				break
			}
		}
		passesOn := slices.ContainsFunc(l.options, func(o *line) bool { return strings.HasPrefix(o.name, "next") })
		if _, ok := earlier[zone]; !ok && !passesOn {
			earlier[zone] = catcher{l, exceptions(l)}
		}
	}
}

func exceptions(l *line) zoneSet {
	var zones []string
	for _, option := range l.options {
		if option.name == "except" {
			zones = append(zones, syntax.ZonesOf(option.args)...)
		}
	}
	return newZoneSet(zones)
}

var (
	ruleInvalidUpstream = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/invalid-upstream", Reason: errtypes.InvalidHost,
		Summary: "An upstream is not an address, a host name or a file that lists name servers.",
		Bad:     faults.Example(".:53 {\n    forward . 10.0.0.2,10.0.0.3\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2 10.0.0.3\n}\n"),
	})
	ruleNeedsLookup = faults.Rules.Add(errtypes.RuleInfo{
		Rule: "corefile/upstream-needs-lookup", Reason: faults.ReasonNeedsLookup,
		Summary: "An upstream is a host name, so CoreDNS starts only if that name resolves.",
		Detail:  "It is looked up once. Releases before 1.14.4 refuse a host name.",
		Bad:     faults.Example(".:53 {\n    forward . dns.example\n}\n"),
		Good:    faults.Example(".:53 {\n    forward . 10.0.0.2\n}\n"),
	})
)
