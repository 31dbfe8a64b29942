package hostfw

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/sgrules/internal/netfilter"
)

// A translation turns the arguments of one iptables rule into an nft rule.
type translation struct {
	family string
	chains map[string]bool

	protocol string
	module   string
	comment  string
}

// An option is a flag of a rule with its values.
type option struct {
	negated bool
	name    string
	values  []string
}

func (o option) value() string { return strings.Join(o.values, " ") }

// unknown returns the match that stands for an option which has no translation.
func (o option) unknown() string {
	if o.negated {
		o.name = "! " + o.name
	}
	return unknownMatch(o.name + " " + o.value())
}

func optionsOf(args []string) []option {
	var options []option
	negated := false
	for _, arg := range args {
		var last *option
		if len(options) > 0 {
			last = &options[len(options)-1]
		}
		switch isText := last != nil && len(last.values) == 0 && (last.name == "--comment" || strings.HasSuffix(last.name, "-prefix")); {
		case arg == "!" && !isText:
			negated = true
		case strings.HasPrefix(arg, "-") && !isText || last == nil:
			options, negated = append(options, option{negated: negated, name: arg}), false
		default: // Old releases wrote "-s ! ADDRESS".
			last.values, last.negated, negated = append(last.values, arg), last.negated || negated, false
		}
	}
	return options
}

func (t *translation) of(args []string) string {
	options := optionsOf(args)
	var words []string
	action := "continue"
	for _, o := range options {
		if (o.name == "-p" || o.name == "--protocol") && !o.negated {
			t.protocol = strings.ToLower(o.value())
		}
	}
	inTarget := false
	for i, o := range options {
		switch {
		case o.name == "-4" && t.family != "ip" || o.name == "-6" && t.family != "ip6" || o.name == "-f" && !o.negated:
			return "continue" // It is for the other family, or for later fragments.
		case slices.Contains([]string{"-j", "--jump", "-g", "--goto"}, o.name):
			action, inTarget = t.target(o, options[i+1:]), true
		case o.name == "-m" || o.name == "--match":
			t.module, inTarget = o.value(), false
			words = append(words, t.start(options[i+1:]))
		default:
			if text, ok := t.general(o); ok {
				words = append(words, text)
			} else if !inTarget {
				words = append(words, t.match(o))
			}
		}
	}
	if words = append(words, action); t.comment != "" {
		words = append(words, "comment", netfilter.Quote(t.comment))
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// compare returns a match on any of the values in a list with commas.
func compare(key string, negated bool, list string) string {
	if negated {
		key += " !="
	}
	if !strings.Contains(list, ",") {
		return key + " " + netfilter.Quote(list)
	}
	var values []string
	for _, v := range strings.Split(list, ",") {
		values = append(values, netfilter.Quote(v))
	}
	return key + " { " + strings.Join(values, ", ") + " }"
}

func unknownMatch(text string) string { return "xt match " + netfilter.Quote(text) }

// general translates the options that belong to no extension.
func (t *translation) general(o option) (string, bool) {
	name := o.value()
	if prefix, ok := strings.CutSuffix(name, "+"); ok {
		name = prefix + "*"
	}
	switch o.name {
	case "-s", "--source", "--src":
		return compare(t.family+" saddr", o.negated, o.value()), true
	case "-d", "--destination", "--dst":
		return compare(t.family+" daddr", o.negated, o.value()), true
	case "-i", "--in-interface":
		return compare("iifname", o.negated, name), true
	case "-o", "--out-interface":
		return compare("oifname", o.negated, name), true
	case "-p", "--protocol":
		if t.protocol == "all" || t.protocol == "0" {
			return "", true
		}
		return compare("meta l4proto", o.negated, strings.ToLower(o.value())), true
	}
	return "", slices.Contains([]string{"-4", "-6", "-f", "-c"}, o.name)
}

// start returns what "-m MODULE" means apart from its options, which follow.
func (t *translation) start(rest []option) string {
	switch t.module {
	case "tcp", "udp", "sctp", "multiport", "comment", "conntrack", "state", "addrtype", "mark", "icmp", "icmp6", "iprange", "pkttype", "nfacct", "rt", "set":
		return ""
	case "limit":
		return "limit rate"
	case "rpfilter":
		if slices.ContainsFunc(rest, func(o option) bool { return o.name == "--invert" }) {
			return "fib saddr . iif oif missing"
		}
		return ""
	}
	return unknownMatch("-m " + t.module)
}

// match translates an option of an extension.
func (t *translation) match(o option) string {
	lower := strings.ToLower(o.value())
	switch o.name {
	case "--comment":
		t.comment = o.value()
		return ""
	case "--nfacct-name", "--limit", "--limit-burst", "--invert", "--loose", "--validmark", "--accept-local":
		return ""
	case "--dport", "--dports", "--destination-port", "--destination-ports":
		return t.ports("dport", o)
	case "--sport", "--sports", "--source-port", "--source-ports":
		return t.ports("sport", o)
	case "--ctstate", "--state":
		return compare("ct state", o.negated, lower)
	case "--dst-type":
		return compare("fib daddr type", o.negated, lower)
	case "--src-type":
		return compare("fib saddr type", o.negated, lower)
	case "--src-range":
		return compare(t.family+" saddr", o.negated, lower)
	case "--dst-range":
		return compare(t.family+" daddr", o.negated, lower)
	case "--pkt-type":
		return compare("meta pkttype", o.negated, lower)
	case "--rt-type":
		return compare("rt type", o.negated, lower)
	case "--icmp-type", "--icmpv6-type":
		return icmpType(o)
	case "--syn":
		return tcpFlags(option{o.negated, o.name, []string{"FIN,SYN,RST,ACK", "SYN"}})
	case "--tcp-flags":
		return tcpFlags(o)
	case "--mark":
		if value, mask, ok := markOf(o.value()); ok && t.module == "mark" {
			return compare(fmt.Sprintf("meta mark & %#x", mask), o.negated, fmt.Sprint(value))
		}
	}
	return o.unknown()
}

func (t *translation) ports(field string, o option) string {
	protocol := cmp.Or(map[string]string{"6": "tcp", "17": "udp"}[t.protocol], t.protocol)
	if protocol != "tcp" && protocol != "udp" {
		return o.unknown()
	}
	ranges := strings.Split(o.value(), ",")
	for i, r := range ranges {
		if first, last, ok := strings.Cut(r, ":"); ok {
			ranges[i] = cmp.Or(first, "0") + "-" + cmp.Or(last, "65535")
		}
	}
	return compare(protocol+" "+field, o.negated, strings.Join(ranges, ","))
}

func icmpType(o option) string {
	header := strings.TrimSuffix(o.name[2:], "-type")
	kind, code, hasCode := strings.Cut(o.value(), "/")
	switch {
	case kind == "any" && !o.negated:
		return ""
	case !hasCode:
		return compare(header+" type", o.negated, kind)
	case !o.negated:
		return compare(header+" type", false, kind) + " " + compare(header+" code", false, code)
	}
	return o.unknown()
}

func tcpFlags(o option) string {
	var bits []int
	for _, list := range o.values {
		sum := 0
		for _, name := range strings.Split(strings.ToUpper(list), ",") {
			bit, ok := map[string]int{"NONE": 0, "FIN": 1, "SYN": 2, "RST": 4, "PSH": 8, "ACK": 16, "URG": 32, "ALL": 63}[name]
			if !ok {
				return o.unknown()
			}
			sum |= bit
		}
		bits = append(bits, sum)
	}
	if len(bits) != 2 {
		return o.unknown()
	}
	if o.negated {
		return fmt.Sprintf("tcp flags & %d != %d", bits[0], bits[1])
	}
	return fmt.Sprintf("tcp flags & %d == %d", bits[0], bits[1])
}

// markOf reads VALUE[/MASK].
func markOf(text string) (value, mask uint32, ok bool) {
	valueText, maskText, _ := strings.Cut(text, "/")
	v, valueErr := strconv.ParseUint(valueText, 0, 32)
	m, maskErr := strconv.ParseUint(cmp.Or(maskText, "0xffffffff"), 0, 32)
	return uint32(v), uint32(m), valueErr == nil && maskErr == nil
}

// target translates -j or -g, which rest follows.
func (t *translation) target(o option, rest []option) string {
	find := func(name string) (string, bool) {
		if i := slices.IndexFunc(rest, func(o option) bool { return o.name == name }); i >= 0 {
			return rest[i].value(), true
		}
		return "", false
	}
	switch name := o.value(); {
	case t.chains[name] && strings.Contains(o.name, "g"):
		return "goto " + netfilter.Quote(name)
	case t.chains[name]:
		return "jump " + netfilter.Quote(name)
	case name == "ACCEPT" || name == "DROP" || name == "RETURN":
		return strings.ToLower(name)
	case name == "CONNMARK":
		if _, restores := find("--restore-mark"); restores {
			return "meta mark set ct mark"
		}
		return "continue"
	case name == "DNAT":
		long, _ := find("--to-destination")
		short, _ := find("--to")
		if to := cmp.Or(long, short); to != "" && strings.Trim(to, "0123456789abcdefABCDEF.:[]") == "" {
			return "dnat to " + to
		}
		return `xt target "DNAT to a range"`
	case name == "MARK":
		xor, _ := find("--set-xmark")
		if value, mask, ok := markOf(xor); ok {
			return fmt.Sprintf("meta mark set mark & %#x ^ %#x", ^mask, value)
		}
		or, _ := find("--set-mark")
		if value, mask, ok := markOf(or); ok {
			return fmt.Sprintf("meta mark set mark & %#x | %#x", ^mask, value)
		}
	}
	return "xt target " + netfilter.Quote(o.value())
}
