package kubeflags

import (
	"encoding/csv"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
)

// A fault says why a value is refused.
type fault struct {
	reason    errtypes.Reason
	why, hint string
	// part is the item of a list that is at fault, if only one is.
	part string
	// rule is empty for [ruleFlagValue].
	rule errtypes.Rule
}

// A test returns what is wrong with a value, or nil.
type test func(value string) *fault

func invalid(why, hint string) *fault {
	return &fault{reason: errtypes.InvalidValue, why: why, hint: hint}
}

func wrongType(want, hint string) *fault {
	return &fault{reason: errtypes.WrongType, why: "it must be " + want, hint: hint}
}

func (f *fault) in(part string) *fault {
	if f != nil && f.part == "" {
		f.part = part
	}
	return f
}

// typeFault returns why the flag parser refuses a value. With no release, every
// release that has the flag must refuse it.
func (j *judge) typeFault(f kubefacts.Fact, value string) *fault {
	fault := parseAs(f, value)
	if fault != nil && j.Release == 0 {
		accepts := func(v kubefacts.Fact) bool { return v.Class != "other" && parseAs(v, value) == nil }
		if slices.ContainsFunc(j.variants(kubefacts.Flag, f.Name), accepts) {
			return nil
		}
	}
	return fault
}

func parseAs(f kubefacts.Fact, value string) *fault {
	switch f.Class {
	case "bool":
		if _, err := strconv.ParseBool(value); err != nil {
			return wrongType("true or false", "")
		}
	case "int":
		return integer(value, 0, 64)
	case "int32":
		return integer(value, 0, 32)
	case "Level":
		return integer(value, 10, 32)
	case "uint":
		if _, err := strconv.ParseUint(value, 0, 64); err != nil {
			return wrongType("a whole number, 0 or more", "")
		}
	case "float":
		return float(value, 64)
	case "float32":
		return float(value, 32)
	case "duration":
		return duration(value)
	case "ip":
		return optional(ipAddress)(strings.TrimSpace(value))
	case "ipport":
		return optional(addressWithPort)(value)
	case "cidrs":
		return each(cidr)(value)
	case "portRange", "port-range":
		_, _, fault := portRange(value)
		return fault
	case "quantity":
		return quantity(value)
	case "strings":
		if _, err := csv.NewReader(strings.NewReader(value)).Read(); err != nil && value != "" {
			return wrongType("a list with commas between its items", "put quotes around a whole item, or leave them out")
		}
	case "mapStringString":
		return pairsOf(f.Name)(value)
	case "stringToString":
		return pair("=")(value)
	case prefixedGates:
		return eachPart(pair(":"))(value)
	case "pattern=N,...", "moduleSpec":
		return eachPart(moduleLevel)(value)
	case "namedCertKey":
		if files, _, _ := strings.Cut(value, ":"); strings.Count(files, ",") != 1 {
			return wrongType("a certificate's file and its key's", "write it like tls.crt,tls.key or tls.crt,tls.key:example.com")
		}
	case "[]v1.Taint", "[]api.Taint":
		return optional(each(taint))(value)
	case "reserved-memory":
		return optional(reservedMemory)(value)
	}
	return nil
}

// pairsOf returns the syntax of a flag that holds a map. --help gives four
// different syntaxes the same name.
func pairsOf(flag string) test {
	switch flag {
	case "runtime-config":
		return func(string) *fault { return nil }
	case "oidc-required-claim":
		return pair("=")
	case "eviction-hard", "eviction-soft":
		return eachPart(pair("<"))
	}
	return eachPart(pair("="))
}

func pair(separator string) test {
	return func(value string) *fault {
		if !strings.Contains(value, separator) {
			return wrongType("written as name"+separator+"value", "")
		}
		return nil
	}
}

func integer(value string, base, bits int) *fault {
	switch _, err := strconv.ParseInt(value, base, bits); {
	case errors.Is(err, strconv.ErrRange):
		return &fault{reason: errtypes.OutOfRange, why: fmt.Sprintf("it must fit in %d bits", bits)}
	case err != nil:
		return wrongType("a whole number, with no unit", "")
	}
	return nil
}

func float(value string, bits int) *fault {
	if _, err := strconv.ParseFloat(value, bits); err != nil {
		return wrongType("a number", "")
	}
	return nil
}

func duration(value string) *fault {
	if _, err := time.ParseDuration(value); err != nil {
		return wrongType("a duration", "write it like 30s, 5m or 720h; there is no unit for days")
	}
	return nil
}

// parseIP reads an address as Kubernetes does, which allows leading zeros.
func parseIP(value string) (netip.Addr, bool) {
	parts := strings.Split(value, ".")
	for i, part := range parts {
		for len(parts) == 4 && len(part) > 1 && part[0] == '0' && part[1] != ':' {
			part = part[1:]
		}
		parts[i] = part
	}
	addr, err := netip.ParseAddr(strings.Join(parts, "."))
	return addr.Unmap(), err == nil && addr.Zone() == ""
}

func ipAddress(value string) *fault {
	if _, ok := parseIP(value); !ok {
		return &fault{reason: errtypes.InvalidHost, why: "it must be an IP address"}
	}
	return nil
}

func addressWithPort(value string) *fault {
	if ipAddress(value) == nil {
		return nil
	}
	if i := strings.LastIndexByte(value, ':'); i >= 0 && ipAddress(strings.Trim(value[:i], "[]")) == nil {
		if _, err := strconv.ParseUint(value[i+1:], 10, 16); err == nil {
			return nil
		}
	}
	return wrongType("an IP address, with or without a port", "write it like 0.0.0.0:10249")
}

func parseCIDR(value string) (netip.Prefix, bool) {
	text, length, _ := strings.Cut(value, "/")
	addr, ok := parseIP(text)
	bits, err := strconv.ParseUint(length, 10, 8)
	if addr.Is4() && strings.Contains(text, ":") {
		addr = netip.AddrFrom16(addr.As16())
	}
	prefix := netip.PrefixFrom(addr, int(bits))
	return prefix, ok && err == nil && prefix.IsValid()
}

func cidr(value string) *fault {
	if _, ok := parseCIDR(strings.TrimSpace(value)); !ok {
		return invalid("it must be an address range", "write it like 10.96.0.0/12")
	}
	return nil
}

// portRange reads "30000-32767", "30000+2767" or a single port.
func portRange(value string) (low, high int, f *fault) {
	if value = strings.TrimSpace(value); value == "" {
		return 0, 0, nil
	}
	first, last := value, value
	i := strings.IndexAny(value, "-+")
	if i >= 0 {
		first, last = value[:i], value[i+1:]
	}
	low, lowErr := strconv.Atoi(first)
	high, highErr := strconv.Atoi(last)
	if i >= 0 && value[i] == '+' {
		high += low
	}
	if lowErr != nil || highErr != nil || low > high || high > 65535 {
		f = &fault{reason: errtypes.InvalidPort, why: "it must be a range of ports up to 65535, the lower first", hint: "write it like 30000-32767"}
	}
	return low, high, f
}

func moduleLevel(part string) *fault {
	pattern, level, _ := strings.Cut(part, "=")
	if _, err := strconv.ParseUint(level, 10, 31); err != nil || pattern == "" {
		return wrongType("written as pattern=level", "")
	}
	return nil
}

func reservedMemory(value string) *fault {
	for _, reservation := range strings.Split(value, ";") {
		node, limits, _ := strings.Cut(reservation, ":")
		bad := integer(node, 10, 64) != nil
		for _, limit := range strings.Split(limits, ",") {
			name, amount, _ := strings.Cut(limit, "=")
			bad = bad || name != "memory" && !strings.HasPrefix(name, "hugepages-") || quantity(amount) != nil
		}
		if bad {
			return wrongType("a NUMA node and its reserved memory", "write it like 0:memory=1Gi,hugepages-2Mi=1Gi;1:memory=2Gi").in(reservation)
		}
	}
	return nil
}

// items returns the items of a flag of the type "strings".
func items(value string) []string {
	list, _ := csv.NewReader(strings.NewReader(value)).Read()
	return list
}

// optional accepts the empty value too.
func optional(t test) test {
	return func(value string) *fault {
		if value == "" {
			return nil
		}
		return t(value)
	}
}

// each tests every item of a list.
func each(t test) test {
	return func(value string) *fault {
		for _, item := range items(value) {
			if f := t(item); f != nil {
				return f.in(item)
			}
		}
		return nil
	}
}

// eachPart tests the parts between commas, other than empty ones.
func eachPart(t test) test {
	return func(value string) *fault {
		for _, part := range strings.Split(value, ",") {
			if f := optional(t)(part); f != nil {
				return f.in(part)
			}
		}
		return nil
	}
}
