package crosscheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var ruleBypassed = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/cache-bypasses-coredns", Reason: errtypes.Conflict,
	Summary: "CoreDNS answers for a name that the node-local cache never passes to it.",
	Detail:  "The usual cache sends only the cluster's domain and reverse lookups to CoreDNS. Its hosts entries, rewrites and stub zones then have no effect on pods.",
	Bad:     cacheExample("__PILLAR__UPSTREAM__SERVERS__"),
	Good:    cacheExample(clusterDNS),
})

// clusterDNS is the placeholder that node-cache replaces with CoreDNS's address.
const clusterDNS = "__PILLAR__CLUSTER__DNS__"

func cacheExample(upstream string) errtypes.Example {
	return errtypes.Example{
		"Corefile": ".:53 {\n    kubernetes cluster.local\n    forward . 10.0.0.2\n}\ncorp.example:53 {\n    forward . 10.1.0.2\n}\n",
		"cache.Corefile": "cluster.local:53 {\n    bind 169.254.20.10\n    forward . " + clusterDNS + "\n}\n" +
			".:53 {\n    bind 169.254.20.10\n    forward . " + upstream + "\n}\n",
	}
}

// bypassedNames reports the names of CoreDNS's own that the cache sends elsewhere.
func (c *checker) bypassedNames() {
	if c.NodeLocalCorefile == nil {
		return
	}
	cache, err := c.NodeLocalCorefile.Expand(corefile.ExpandOptions{})
	root := slices.IndexFunc(cache, func(b corefile.Block) bool { return slices.Contains(zonesOf(b), "") })
	if err != nil || root < 0 || !c.sendsElsewhere(cache[root]) {
		return
	}
	zones := map[string]bool{}
	for _, b := range cache {
		for _, zone := range zonesOf(b) {
			zones[zone] = true
		}
	}
	bypassed := func(name corefile.Token) bool {
		rest := canonicalDomain(name.Text)
		for rest != "" && !zones[rest] {
			_, rest, _ = strings.Cut(rest, ".")
		}
		return rest == "" && canonicalDomain(name.Text) != "" && !placeholder.In(name.Text)
	}
	forward := place{Position: named(cache[root].Find("forward")[0].Position, "Corefile")}
	for _, names := range ownNames(c.Corefile) {
		if i := slices.IndexFunc(names, bypassed); i >= 0 {
			c.Warn(ruleBypassed, tokenPlace(names[i]).finding(forward,
				fmt.Sprintf("the node-local cache never asks CoreDNS for %s", phrase.Quote(names[i].Text)),
				fmt.Sprintf("forward it there, at %s", forward)))
		}
	}
}

// sendsElsewhere reports whether a block of the cache surely passes nothing to CoreDNS,
// and has no names of its own.
func (c *checker) sendsElsewhere(b corefile.Block) bool {
	forwards := b.Find("forward")
	answers := slices.ContainsFunc(b.Directives, func(d corefile.Directive) bool {
		return slices.Contains([]string{"hosts", "rewrite", "template", "file", "import"}, d.Name)
	})
	if answers || len(forwards) != 1 || len(forwards[0].Args) < 2 {
		return false
	}
	services := c.Facts.Services.Value
	for i, a := range addresses(b, "forward", 1) {
		word := forwards[0].Args[1+i]
		outside := a.IsGlobalUnicast() && !contains(services, a.Addr) && (len(services) > 0 || !a.IsPrivate() && !c.isCacheUpstream(a))
		if !outside && word != "__PILLAR__UPSTREAM__SERVERS__" && word != "/etc/resolv.conf" {
			return false
		}
	}
	return true
}

// isCacheUpstream reports whether the cache sends the cluster's domain to an address.
func (c *checker) isCacheUpstream(a address) bool {
	return slices.ContainsFunc(c.cacheBlocks(), func(b corefile.Block) bool {
		return slices.ContainsFunc(addresses(b, "forward", 1), func(other address) bool { return other.Addr == a.Addr })
	})
}

// zonesOf returns the zones that a block serves as plain DNS on port 53. The root is "".
func zonesOf(b corefile.Block) (zones []string) {
	for _, key := range b.Keys {
		zone, port, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(key, ","), "dns://"), ":")
		if (port == "" || port == "53") && !strings.Contains(zone, "/") {
			zones = append(zones, canonicalDomain(zone))
		}
	}
	return zones
}

// ownNames returns the names that a Corefile treats specially, for each block or plugin that has any.
func ownNames(f *corefile.File) (groups [][]corefile.Token) {
	for _, b := range f.Blocks() {
		var zones []corefile.Token
		for _, zone := range zonesOf(b) {
			zones = append(zones, corefile.Token{Text: zone, Position: b.Position})
		}
		if !slices.Contains(zonesOf(b), "") {
			groups = append(groups, zones)
			continue
		}
		for _, d := range b.Directives {
			groups = append(groups, namesIn(d))
		}
	}
	return groups
}

func namesIn(d corefile.Directive) (names []corefile.Token) {
	args := d.Tokens()[1 : 1+len(d.Args)]
	switch {
	case len(args) > 0 && d.Name == "forward":
		return args[:1]
	case len(args) > 0 && d.Name == "file":
		return args[1:]
	case d.Name == "rewrite":
		i := slices.Index(d.Args, "name")
		if i >= 0 && i+2 < len(args) && d.Args[i+1] == "exact" {
			i++
		}
		if i >= 0 && len(args) == i+3 { // The other kinds of match are patterns.
			return args[i+1 : i+2]
		}
	case d.Name == "hosts":
		for _, entry := range d.Options {
			if strings.ContainsAny(entry.Name, ".:") {
				names = append(names, entry.Tokens()[1:1+len(entry.Args)]...)
			}
		}
	}
	return names
}
