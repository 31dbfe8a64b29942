package rules

import (
	"encoding/hex"
	"math"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
)

// A kind is a type of argument.
type kind struct {
	what string // completes "X is not ..."
	fits func(string) bool
}

// freeText lists the kinds that any word fits, or that have a check of their own.
const freeText = "TEXT NAME FILE DIRECTORY FLAG URL SELECTOR EXPRESSION UPSTREAM ZONE SECONDS-OR-ZONE"

// The names that miekg/dns, and so CoreDNS, knows.
const (
	classes  = "IN CS CH HS NONE ANY"
	failures = "FORMERR SERVFAIL NXDOMAIN NOTIMP NOTIMPL REFUSED YXDOMAIN YXRRSET NXRRSET NOTAUTH NOTZONE DSOTYPENI " +
		"BADSIG BADVERS BADKEY BADTIME BADMODE BADNAME BADALG BADTRUNC BADCOOKIE"
	types = "A AAAA AFSDB AMTRELAY ANY APL ATMA AVC AXFR CAA CDNSKEY CDS CERT CNAME CSYNC DHCID DLV DNAME DNSKEY DS EID EUI48 EUI64 " +
		"GID GPOS HINFO HIP HTTPS IPSECKEY ISDN IXFR KEY KX L32 L64 LOC LP MAILA MAILB MB MD MF MG MINFO MR MX NAPTR NID NIMLOC NINFO " +
		"NS NSAP-PTR NSEC NSEC3 NSEC3PARAM NULL NXNAME NXT None OPENPGPKEY OPT PTR PX RESINFO RKEY RP RRSIG RT Reserved SIG SMIMEA SOA " +
		"SPF SRV SSHFP SVCB TA TALINK TKEY TLSA TSIG TXT UID UINFO UNSPEC URI X25 ZONEMD"
)

const (
	maxRegexp    = 10_000
	maxRecord    = 1 << 16
	maxInterface = 15 // bytes in the name of a Linux network interface
)

func kinds() map[string]kind {
	isRcode := oneOf("NOERROR " + failures)
	all := map[string]kind{
		"CAPACITY":   {"a whole number", integer(math.MinInt, math.MaxInt)},
		"NUMBER":     {"a whole number", integer(math.MinInt, math.MaxInt)},
		"POSITIVE":   {"a whole number from 1, without a unit", integer(1, math.MaxInt)},
		"LIMIT":      {"a whole number from 1, or -1 for no limit", either(integer(-1, -1), integer(1, math.MaxInt))},
		"AMOUNT":     {"a whole number from 0 to 2147483647", integer(0, math.MaxInt32)},
		"BUFFER-MIB": {"a number from 1 to 1024", integer(1, 1024)},
		"QUEUE-SIZE": {"a number from 1 to 4096", integer(1, 4096)},
		"UINT64":     {"a whole number from 0", unsigned(10, math.MaxUint64)},
		"FRACTION":   {"a number from 0 to 1", isFraction},
		"BOOLEAN":    {"true or false", func(s string) bool { _, err := strconv.ParseBool(s); return err == nil }},
		"COUNT":      {"a whole number from 0, without a unit", integer(0, math.MaxInt)},
		"SECONDS":    {"a number of seconds from 1, without a unit", integer(1, math.MaxInt)},
		"TTL":        {"a number of seconds from 0 to 3600, without a unit", integer(0, 3600)},
		"HOSTS-TTL":  {"a number of seconds from 1 to 65535, without a unit", integer(1, 65535)},
		"BYTES":      {"a number from 512 to 4096", integer(512, 4096)},
		"SOCKETS":    {"a number from 1 to 1024", integer(1, 1024)},
		"UINT16":     {"a number from 0 to 65535", unsigned(10, math.MaxUint16)},
		"UINT32":     {"a number from 0 to 4294967295", unsigned(10, math.MaxUint32)},
		"CODE":       {"an option code from 0 to 0xffff", unsigned(0, math.MaxUint16)},
		"BITS4":      {"a prefix length from 0 to 32", unsigned(0, 32)},
		"BITS6":      {"a prefix length from 0 to 128", unsigned(0, 128)},
		"RATE":       {"a number from 0", isRate},
		"PERCENT":    {"a percentage from 10% to 90%", isPercent},
		"TTL-RANGE":  {"a number of seconds, or a range such as 30-300", isTTLRange},

		"DURATION":  {"a duration with a unit, such as 5s", duration(math.MinInt64, math.MaxInt64)},
		"TIMEOUT":   {"a duration from 0, with a unit, such as 5s", duration(0, math.MaxInt64)},
		"DEADLINE":  {"a duration above 0, with a unit, such as 5s", duration(1, math.MaxInt64)},
		"INTERVAL":  {"a duration of at least 2s", duration(2*time.Second, math.MaxInt64)},
		"JITTER":    {"0 or a duration of at least 1s", either(duration(0, 0), duration(time.Second, math.MaxInt64))},
		"UP-TO-24H": {"a duration from 1s to 24h, or a number of seconds", orSeconds(duration(time.Second, 24*time.Hour))},
		"PERIOD":    {"a duration above 0, or a number of seconds", orSeconds(duration(1, math.MaxInt64))},
		"LEASE":     {"a duration from 0, or a number of seconds", orSeconds(duration(0, math.MaxUint32*time.Second))},
		"UP-TO-5M":  {"a duration from 0 to 5m", duration(0, 5*time.Minute)},

		"FROM":              {"a zone", isAddress},
		"IP":                {"an IP address", isIP},
		"IPV4":              {"an IPv4 address", func(s string) bool { return net.ParseIP(s).To4() != nil }},
		"IPV6":              {"an IPv6 address", func(s string) bool { return isIP(s) && net.ParseIP(s).To4() == nil }},
		"SERVER":            {"an IP address with an optional port", isServerOrAll},
		"RECEIVER":          {"an IP address with an optional port, or *", isServerOrAll},
		"ZONE:ID":           {"a zone and the ID of its hosted zone, joined by a colon", hasParts(2)},
		"GROUP:ZONE":        {"a resource group and a zone, joined by a colon", hasParts(2)},
		"ZONE:PROJECT:NAME": {"a zone, a project and the name of its hosted zone, joined by colons", hasParts(3)},
		"CIDR":              {"an address range such as 10.0.0.0/8", isCIDR},
		"NETWORK":           {"an IP address or range", either(isIP, isCIDR)},
		"PREFIX":            {"an IPv6 prefix of length 32, 40, 48, 56, 64 or 96", isDNS64Prefix},
		"API-URL":           {"a URL such as http://127.0.0.1:4646", func(s string) bool { _, err := url.Parse(s); return err == nil }},
		"RESOLVER":          {"an IP address with an optional port", isResolver},
		"ADDRESS":           {"an address to listen on, such as :8080, 127.0.0.1:8080 or [::1]:8080", isHostPort},
		"IP-OR-INTERFACE":   {"an interface, or one IP address without port or brackets", either(isIP, isInterface)},

		"CLASS":           {"a class such as IN or ANY", oneOf(classes)},
		"TYPE":            {"a record type such as A or AAAA", oneOf(types)},
		"RCODE":           {"a response code such as NXDOMAIN", isRcode},
		"COMMAND":         {"a command", func(s string) bool { return strings.TrimSpace(s) != "" }},
		"OPCODE":          {"an opcode such as UPDATE or NOTIFY", oneOf("QUERY IQUERY STATUS NOTIFY UPDATE")},
		"IDENTIFIER":      {"a name of letters, digits and _ that does not start with a digit", isIdentifier},
		"FAILURE":         {"a response code other than NOERROR", oneOf(failures)},
		"RCODE-OR-NUMBER": {"a response code or its number", either(unsigned(10, 23), func(s string) bool { return isRcode(strings.ToUpper(s)) })},
		"REGEXP":          {"a regular expression in Go's syntax", func(s string) bool { return compile(s) != nil }},
		"RECORD":          {"a valid Go template", isRecordTemplate},
		"DATA":            {"text, 0x and hexadecimal bytes, or a {variable}", isOptionData},
	}
	for _, name := range strings.Fields(freeText) {
		all[name] = kind{fits: func(string) bool { return true }}
	}
	return all
}

func either(a, b func(string) bool) func(string) bool {
	return func(s string) bool { return a(s) || b(s) }
}

func oneOf(words string) func(string) bool {
	list := strings.Fields(words)
	return func(s string) bool { return slices.Contains(list, s) }
}

func integer(low, high int) func(string) bool {
	return func(s string) bool {
		n, err := strconv.Atoi(s)
		return err == nil && low <= n && n <= high
	}
}

func unsigned(base int, high uint64) func(string) bool {
	return func(s string) bool {
		n, err := strconv.ParseUint(s, base, 64)
		return err == nil && n <= high
	}
}

func duration(low, high time.Duration) func(string) bool {
	return func(s string) bool {
		d, err := time.ParseDuration(s)
		return err == nil && low <= d && d <= high
	}
}

// orSeconds lets a bare number stand for that many seconds.
func orSeconds(fits func(string) bool) func(string) bool {
	return func(s string) bool { return fits(s) || integer(math.MinInt, math.MaxInt)(s) && fits(s+"s") }
}

func hasParts(n int) func(string) bool {
	return func(s string) bool {
		parts := strings.SplitN(s, ":", n)
		return len(parts) == n && !slices.Contains(parts, "")
	}
}

func isIdentifier(s string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return s != "" && strings.Contains(letters, s[:1]) && strings.Trim(s, letters+"0123456789") == ""
}

func isFraction(s string) bool {
	f, err := strconv.ParseFloat(s, 64)
	return err == nil && !(f < 0 || f > 1)
}

// isServerOrAll accepts an address of a zone transfer, which may have an IPv6 zone.
func isServerOrAll(s string) bool {
	if host, _, err := net.SplitHostPort(s); err == nil {
		s = host
	} else if s == "*" {
		return true
	}
	address, _, _ := strings.Cut(s, "%")
	return isIP(address)
}

func isRate(s string) bool {
	rate, err := strconv.ParseFloat(s, 32)
	return err == nil && rate >= 0
}

func isPercent(s string) bool {
	number, ok := strings.CutSuffix(s, "%")
	return ok && integer(10, 90)(number)
}

func isTTLRange(s string) bool {
	low, high, _ := strings.Cut(s, "-")
	from, lowErr := strconv.ParseUint(low, 10, 32)
	to, highErr := strconv.ParseUint(high, 10, 32)
	switch {
	case low == "":
		return highErr == nil
	case high == "":
		return lowErr == nil
	}
	return lowErr == nil && highErr == nil && from <= to
}

func isAddress(s string) bool {
	_, ok := syntax.ParseAddress(s)
	return ok
}

func isIP(s string) bool { return net.ParseIP(s) != nil }

func isCIDR(s string) bool {
	_, _, err := net.ParseCIDR(s)
	return err == nil
}

func isDNS64Prefix(s string) bool {
	prefix, err := netip.ParsePrefix(s)
	return err == nil && prefix.Addr().Is6() && slices.Contains([]int{32, 40, 48, 56, 64, 96}, prefix.Bits())
}

func isResolver(s string) bool {
	host, _, err := net.SplitHostPort(s)
	return isIP(s) || err == nil && isIP(host)
}

func isHostPort(s string) bool {
	_, _, err := net.SplitHostPort(s)
	return err == nil
}

// isNumeric reports whether s is meant as an IPv4 address or a number.
func isNumeric(s string) bool { return s != "" && strings.Trim(s, "0123456789.") == "" }

func isInterface(s string) bool {
	return s != "" && s[0] != '-' && s != "localhost" && len(s) <= maxInterface && !isNumeric(s) && !strings.ContainsAny(s, `:/,[]{}()*" `)
}

// compile returns nil for what CoreDNS refuses as a regular expression.
func compile(s string) *regexp.Regexp {
	if len(s) > maxRegexp {
		return nil
	}
	re, _ := regexp.Compile(s)
	return re
}

// isRecordTemplate lets a huge template pass unread: text/template parses by
// recursion, and could exhaust the stack.
func isRecordTemplate(s string) bool {
	if len(s) > maxRecord {
		return true
	}
	_, err := template.New("").Funcs(template.FuncMap{"parseInt": strconv.ParseUint}).Parse(s)
	return err == nil
}

func isOptionData(s string) bool {
	if digits, ok := strings.CutPrefix(s, "0x"); ok {
		_, err := hex.DecodeString(digits)
		return err == nil
	}
	if !strings.HasPrefix(s, "{") || !strings.HasSuffix(s, "}") {
		return true
	}
	name := s[1 : len(s)-1]
	slash := strings.Index(name, "/")
	return 0 < slash && slash < len(name)-1 || oneOf("qname qtype client_ip client_port protocol server_ip server_port")(name)
}
