package kubeflags

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
)

// A fault says why a value is refused.
type fault struct {
	reason    errtypes.Reason
	why, hint string
	// part is the item of a list that is at fault, if only one is.
	part string
	// rule is nil for [ruleFlagValue].
	rule *errtypes.RuleInfo
}

// A test returns what is wrong with a value, or nil.
type test func(value string) *fault

func invalid(why, hint string) *fault {
	return &fault{reason: errtypes.InvalidValue, why: why, hint: hint}
}

func wrongType(want, hint string) *fault {
	return &fault{reason: errtypes.WrongType, why: "it must be " + want, hint: hint}
}

// adopt turns a finding of package kubevalue, or nil, into a fault.
func adopt(f *errtypes.Finding) *fault {
	if f == nil {
		return nil
	}
	return &fault{reason: f.Reason, why: f.Message, hint: f.Hint}
}

func judged(judge func(string) *errtypes.Finding) test {
	return func(value string) *fault { return adopt(judge(value)) }
}

// in names the item of a list that is at fault.
func (f *fault) in(part string) *fault {
	if f != nil && f.part == "" {
		f.part = part
	}
	return f
}

// typeFault returns why the flag parser refuses a value. With no release, every
// release that has the flag must refuse it.
func (j *judge) typeFault(f factfile.Fact, value string) *fault {
	fault := parseAs(f, value)
	if fault != nil && j.Release == 0 {
		accepts := func(v factfile.Fact) bool { return v.Class != "other" && parseAs(v, value) == nil }
		if slices.ContainsFunc(j.variants(factfile.Flag, f.Name), accepts) {
			return nil
		}
	}
	return fault
}

func parseAs(f factfile.Fact, value string) *fault {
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
		return adopt(kubevalue.Duration(value))
	case "ip":
		return optional(judged(kubevalue.IP))(strings.TrimSpace(value))
	case "ipport":
		return optional(judged(kubevalue.ListenAddress))(value)
	case "cidrs":
		return cmp.Or(required(value), each(cidr)(value))
	case "version[=true]":
		if _, err := strconv.ParseBool(value); err != nil && value != "raw" && !strings.HasPrefix(value, "v") {
			return wrongType("true, false, raw or a version", "")
		}
	case "portRange", "port-range":
		return adopt(kubevalue.PortRange(value))
	case "quantity":
		return adopt(kubevalue.Quantity(value))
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
	case "urls":
		return optional(eachEtcdURL(nil))(value)
	case "reserved-memory":
		return optional(reservedMemory)(value)
	}
	return nil
}

// pairsOf returns the syntax of a flag that holds a map. --help gives four
// different syntaxes the same name.
func pairsOf(flag string) test {
	switch flag {
	case "runtime-config", "node-labels":
		return func(string) *fault { return nil }
	case "oidc-required-claim", "cpu-manager-policy-options":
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

func cidr(value string) *fault { return adopt(kubevalue.CIDR(strings.TrimSpace(value))) }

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
			bad = bad || name != "memory" && !strings.HasPrefix(name, "hugepages-") || kubevalue.Quantity(amount) != nil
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
