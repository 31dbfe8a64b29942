package hostfw

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules/internal/netfilter"
)

// A zoneRule is an nft rule that an element of a zone stands for.
type zoneRule struct {
	at       *element
	text     string
	priority int
	allows   bool
	nat      bool
}

// rules returns the zone's rules in firewalld's order: by priority, and at
// priority 0 those that deny before those that allow.
func (z zone) rules() []zoneRule {
	var rules []zoneRule
	blocked := "drop"
	if z.has("icmp-block-inversion") {
		blocked = "accept"
	}
	for _, e := range z.children {
		switch e.tag {
		case "short", "description", "interface", "source", "forward", "masquerade", "icmp-block-inversion":
		case "rule":
			rules = append(rules, richRules(e)...)
		case "icmp-block":
			rules = append(rules, rulesFor(e, e, "", blocked)...)
		default:
			rules = append(rules, rulesFor(e, e, "", "accept")...)
		}
	}
	slices.SortStableFunc(rules, func(a, b zoneRule) int {
		if a.priority != 0 || b.priority != 0 || a.allows == b.allows {
			return cmp.Compare(a.priority, b.priority)
		}
		if a.allows {
			return 1
		}
		return -1
	})
	return rules
}

func richRules(rule *element) []zoneRule {
	var conditions, verdict string
	if family := rule.attributes["family"]; family != "" {
		conditions = compare("meta nfproto", false, family)
	}
	subject := &element{}
	for _, e := range rule.children {
		switch e.tag {
		case "source":
			conditions += " " + bound(e, "", "saddr")
		case "destination":
			conditions += " " + bound(e, "", "daddr")
		case "accept", "drop", "reject":
			if verdict = e.tag; e.has("limit") {
				verdict = "limit rate " + verdict
			}
		case "log", "nflog", "audit", "mark":
		case "masquerade", "tcp-mss-clamp":
			return nil
		case "icmp-block":
			subject, verdict = e, "drop"
		default:
			subject = e
		}
	}
	rules := rulesFor(rule, subject, conditions, verdict)
	for i := range rules {
		rules[i].priority, _ = strconv.Atoi(rule.attributes["priority"]) // None is 0.
	}
	return rules
}

// rulesFor returns the rules that give a verdict to the traffic that an element
// names. An element without a tag names all traffic.
func rulesFor(at, e *element, conditions, verdict string) []zoneRule {
	var matches []string
	port, protocol, name := e.attributes["port"], e.attributes["protocol"], e.attributes["name"]
	switch e.tag {
	case "":
		matches = []string{""}
	case "port":
		matches = []string{portMatch("dport", port, protocol)}
	case "source-port":
		matches = []string{portMatch("sport", port, protocol)}
	case "protocol":
		matches = []string{compare("meta l4proto", false, e.attributes["value"])}
	case "icmp-type", "icmp-block":
		matches = []string{compare("icmp type", false, name), compare("icmpv6 type", false, name)}
	case "service":
		matches = serviceMatches(name)
	case "forward-port":
		return []zoneRule{{at: at, nat: true, text: conditions + " " + portMatch("dport", port, protocol) + ` xt target "forward-port"`}}
	default:
		matches, verdict = []string{""}, "xt target "+netfilter.Quote("<"+e.tag+">")
	}
	var rules []zoneRule
	for _, match := range matches {
		rules = append(rules, zoneRule{at: at, text: "counter " + conditions + " " + match + " " + verdict, allows: strings.HasSuffix(verdict, "accept")})
	}
	return rules
}

func portMatch(field, ports, protocol string) string {
	if !slices.Contains([]string{"tcp", "udp", "sctp", "dccp"}, protocol) {
		return unknownMatch(ports + "/" + protocol)
	}
	from, to, _ := strings.Cut(ports, "-")
	first, _ := strconv.Atoi(from)
	if last, err := strconv.Atoi(to); err == nil && last < first { // firewalld turns it round.
		ports = to + "-" + from
	}
	return compare(protocol+" "+field, false, ports)
}

func serviceMatches(name string) []string {
	ports, ok := servicePorts()[name]
	if !ok {
		return []string{unknownMatch("service " + name)}
	}
	var matches []string
	for _, text := range ports {
		field := "dport"
		if rest, ok := strings.CutPrefix(text, "from:"); ok {
			field, text = "sport", rest
		}
		if port, protocol, _ := strings.Cut(text, "/"); text[0] > '9' {
			matches = append(matches, compare("meta l4proto", false, text))
		} else {
			matches = append(matches, portMatch(field, port, cmp.Or(protocol, "tcp")))
		}
	}
	return matches
}
