package hostfw

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/sgrules/internal/netfilter"
	"github.com/clustercfg/clustercfg/source"
)

// A zone is a zone file of firewalld.
type zone struct {
	src  *source.Text
	name string
	*element
}

type element struct {
	tag        string
	offset     int
	attributes map[string]string
	children   []*element
}

func (e *element) all(tag string) []*element {
	return slices.DeleteFunc(slices.Clone(e.children), func(c *element) bool { return c.tag != tag })
}

func (e *element) has(tag string) bool { return len(e.all(tag)) > 0 }

func readZone(src *source.Text) (zone, error) {
	if err := tooMany(src, "<=", maxZoneTags, "tags and attributes"); err != nil {
		return zone{}, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(src.Content()))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // The source has decoded it.
	document := &element{}
	for open := []*element{document}; ; {
		offset := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && int(decoder.InputOffset()) >= len(src.Content()) && !bytes.HasSuffix(bytes.TrimSpace(src.Content()), []byte("</zone>")) {
			return zone{}, truncated(src, open[len(open)-1].offset, "this element is never closed")
		}
		switch t := token.(type) {
		case nil:
			return zone{}, syntaxError(src, offset, "this is not well-formed XML")
		case xml.StartElement:
			if len(open) > limits.MaxDepth {
				return zone{}, limits.TooDeep(src.Position(offset))
			}
			e, parent := &element{tag: t.Name.Local, offset: offset, attributes: map[string]string{}}, open[len(open)-1]
			for _, a := range t.Attr {
				e.attributes[a.Name.Local] = a.Value
			}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
	if len(document.children) > 1 {
		return zone{}, syntaxError(src, document.children[1].offset, "there is more XML after the zone; give each zone in a file of its own")
	}
	if len(document.children) == 0 || len(document.children[0].children) > 0 && !slices.ContainsFunc(document.children[0].children, isZoneElement) {
		return zone{}, wrongKind(src)
	}
	return zone{src, strings.TrimSuffix(filepath.Base(src.Name()), ".xml"), document.children[0]}, nil
}

func isZoneElement(e *element) bool {
	return slices.Contains(strings.Fields("short description interface source service port protocol source-port icmp-block "+
		"icmp-block-inversion forward masquerade forward-port rule"), e.tag)
}

// zoneFrame is what firewalld puts around its zones.
const zoneFrame = `table inet firewalld {
	chain PREROUTING { type nat hook prerouting priority dstnat + 10; }
	chain INPUT {
		type filter hook input priority filter + 10
		ct state { established, related } accept; ct status dnat accept; ct state invalid drop
	}
	chain FORWARD {
		type filter hook forward priority filter + 10
		ct state { established, related } accept; ct status dnat accept; ct state invalid drop
	}
}`

// proxyFrame stands for kube-proxy. firewalld passes whatever it translates,
// whichever ports the zones open.
const proxyFrame = `table inet proxy {
	chain KUBE-NODEPORTS { }
	chain PREROUTING { type nat hook prerouting priority dstnat; fib daddr type local jump KUBE-NODEPORTS; }
}`

// A zoneWriter adds rules to firewalld's table, and keeps the first error.
type zoneWriter struct {
	rules *netfilter.Ruleset
	err   error
}

func (w *zoneWriter) run(z zone, at *element, format string, args ...any) {
	w.err = cmp.Or(w.err, w.rules.Run(z.src, at.offset, fmt.Sprintf(format, args...)))
}

func (w *zoneWriter) add(z zone, at *element, chain, rule string) {
	w.run(z, at, "add rule inet firewalld %s %s", chain, rule)
}

// translateZones returns the ruleset that firewalld makes of its zones. If they
// are all that was given, kube-proxy is taken to run beside it.
func translateZones(zones []zone, host netfilter.Host, alone bool) (*netfilter.Ruleset, error) {
	slices.SortStableFunc(zones, func(a, b zone) int { return cmp.Compare(a.name, b.name) })
	fallback := defaultZone(zones, host)
	first := zones[max(fallback, 0)]
	w := zoneWriter{rules: netfilter.New(first.src)}
	if w.run(first, first.element, "%s", zoneFrame); alone {
		w.run(first, first.element, "%s", proxyFrame)
	}
	rules := make([][]zoneRule, len(zones))
	for i, z := range zones {
		rules[i] = z.rules()
	}
	for _, hook := range []string{"PREROUTING", "INPUT", "FORWARD"} {
		chain := func(i int) string { return fmt.Sprintf("%s_%d", hook, i) }
		for i, z := range zones {
			w.run(z, z.element, "add chain inet firewalld %s", chain(i))
			w.fill(z, rules[i], hook, chain(i))
		}
		for _, binding := range []string{"source", "interface"} {
			for i, z := range zones {
				for _, e := range z.all(binding) {
					w.add(z, e, hook, bound(e, "iifname", "saddr")+" goto "+chain(i))
				}
			}
		}
		if fallback >= 0 {
			w.add(first, first.element, hook, "goto "+chain(fallback))
		} else if hook != "PREROUTING" {
			w.add(first, first.element, hook, `xt target "the default zone, which was not given"`)
		}
	}
	for _, z := range zones {
		if len(zones) > 1 && cmp.Or(z.attributes["ingress-priority"], "0") != "0" {
			w.rules.GiveUp(z.src, z.offset, "the priorities of zones are not understood; give the output of nft list ruleset")
		}
	}
	return w.rules, w.err
}

// defaultZone returns the index of the zone that takes what no other does, or -1.
func defaultZone(zones []zone, host netfilter.Host) int {
	var candidates []int
	for i, z := range zones {
		if z.name == "public" {
			return i
		}
		if !z.has("source") && !z.has("interface") || slices.ContainsFunc(z.all("interface"), func(e *element) bool { return host.MayBeMain(e.attributes["name"]) }) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) != 1 {
		return -1
	}
	return candidates[0]
}

// bound returns the match for an interface, a source or a destination.
func bound(e *element, interfaceKey, addressKey string) string {
	inverted := slices.Contains([]string{"true", "yes"}, strings.ToLower(e.attributes["invert"]))
	address := e.attributes["address"]
	switch {
	case e.tag == "interface":
		return compare(interfaceKey, false, strings.Replace(e.attributes["name"], "+", "*", 1))
	case address == "" || strings.HasPrefix(address, "ipset:") || strings.Count(address, ":") == 5 && len(address) == 17:
		return unknownMatch(e.tag + " " + cmp.Or(e.attributes["ipset"], e.attributes["mac"], address))
	case strings.Contains(address, ":"):
		return compare("ip6 "+addressKey, inverted, address)
	}
	return compare("ip "+addressKey, inverted, address)
}

// fill writes the rules of a zone's chain for one hook.
func (w *zoneWriter) fill(z zone, rules []zoneRule, hook, chain string) {
	if hook == "FORWARD" && z.has("forward") {
		for _, e := range slices.Concat(z.all("interface"), z.all("source")) {
			w.add(z, e, chain, bound(e, "oifname", "daddr")+" accept")
		}
	}
	for _, r := range rules {
		if hook != "FORWARD" && r.nat == (hook == "PREROUTING") {
			w.add(z, r.at, chain, r.text)
		}
	}
	target := cmp.Or(z.attributes["target"], "default")
	if hook == "INPUT" && z.has("icmp-block-inversion") && target != "DROP" {
		w.add(z, z.all("icmp-block-inversion")[0], chain, "meta l4proto { icmp, ipv6-icmp } drop")
	} else if hook == "INPUT" && target == "default" {
		w.add(z, z.element, chain, "meta l4proto { icmp, ipv6-icmp } accept")
	}
	switch {
	case hook == "PREROUTING":
	case target == "ACCEPT":
		w.add(z, z.element, chain, "accept")
	case slices.Contains([]string{"default", "DROP", "REJECT", "%%REJECT%%"}, target):
		w.add(z, z.element, chain, "drop")
	default:
		w.add(z, z.element, chain, "xt target "+netfilter.Quote(target))
	}
}
