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
	"github.com/clustercfg/clustercfg/internal/schema"
)

// A test returns why a value is refused, or nil. The finding's Field is the item of a list
// that is at fault, if only one is.
type test = schema.Judge

// within names the item of a list that is at fault.
func within(part string, f *errtypes.Finding) *errtypes.Finding {
	if f != nil && f.Field == "" {
		f.Field = part
	}
	return f
}

func invalid(why, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: why, Hint: hint}
}

func wrongType(want, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: errtypes.WrongType, Message: "it must be " + want, Hint: hint}
}

// typeFault returns why the flag parser refuses a value. With no release, every
// release that has the flag must refuse it.
func (j *judge) typeFault(f factfile.Fact, value string) *errtypes.Finding {
	fault := parseAs(f, value)
	if fault != nil && j.Release == 0 {
		accepts := func(v factfile.Fact) bool { return v.Class != "other" && parseAs(v, value) == nil }
		if slices.ContainsFunc(j.variants(factfile.Flag, f.Name), accepts) {
			return nil
		}
	}
	return fault
}

func parseAs(f factfile.Fact, value string) *errtypes.Finding {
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
		return kubevalue.Duration(value)
	case "ip":
		return schema.Optional(kubevalue.IP)(strings.TrimSpace(value))
	case "ipport":
		return schema.Optional(kubevalue.ListenAddress)(value)
	case "cidrs":
		return cmp.Or(required(value), each(cidr)(value))
	case "version[=true]":
		if _, err := strconv.ParseBool(value); err != nil && value != "raw" && !strings.HasPrefix(value, "v") {
			return wrongType("true, false, raw or a version", "")
		}
	case "portRange", "port-range":
		return kubevalue.PortRange(value)
	case "quantity":
		return kubevalue.Quantity(value)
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
		return schema.Optional(each(taint))(value)
	case "urls":
		return schema.Optional(eachEtcdURL(nil))(value)
	case "reserved-memory":
		return schema.Optional(reservedMemory)(value)
	}
	return nil
}

// pairsOf returns the syntax of a flag that holds a map. --help gives four
// different syntaxes the same name.
func pairsOf(flag string) test {
	switch flag {
	case "runtime-config", "node-labels":
		return func(string) *errtypes.Finding { return nil }
	case "oidc-required-claim", "cpu-manager-policy-options":
		return pair("=")
	case "eviction-hard", "eviction-soft":
		return eachPart(pair("<"))
	}
	return eachPart(pair("="))
}

func pair(separator string) test {
	return func(value string) *errtypes.Finding {
		if !strings.Contains(value, separator) {
			return wrongType("written as name"+separator+"value", "")
		}
		return nil
	}
}

func integer(value string, base, bits int) *errtypes.Finding {
	switch _, err := strconv.ParseInt(value, base, bits); {
	case errors.Is(err, strconv.ErrRange):
		return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: fmt.Sprintf("it must fit in %d bits", bits)}
	case err != nil:
		return wrongType("a whole number, with no unit", "")
	}
	return nil
}

func float(value string, bits int) *errtypes.Finding {
	if _, err := strconv.ParseFloat(value, bits); err != nil {
		return wrongType("a number", "")
	}
	return nil
}

func cidr(value string) *errtypes.Finding { return kubevalue.CIDR(strings.TrimSpace(value)) }

func moduleLevel(part string) *errtypes.Finding {
	pattern, level, _ := strings.Cut(part, "=")
	if _, err := strconv.ParseUint(level, 10, 31); err != nil || pattern == "" {
		return wrongType("written as pattern=level", "")
	}
	return nil
}

func reservedMemory(value string) *errtypes.Finding {
	for _, reservation := range strings.Split(value, ";") {
		node, limits, _ := strings.Cut(reservation, ":")
		bad := integer(node, 10, 64) != nil
		for _, limit := range strings.Split(limits, ",") {
			name, amount, _ := strings.Cut(limit, "=")
			bad = bad || name != "memory" && !strings.HasPrefix(name, "hugepages-") || kubevalue.Quantity(amount) != nil
		}
		if bad {
			return within(reservation, wrongType("a NUMA node and its reserved memory", "write it like 0:memory=1Gi,hugepages-2Mi=1Gi;1:memory=2Gi"))
		}
	}
	return nil
}

// items returns the items of a flag of the type "strings".
func items(value string) []string {
	list, _ := csv.NewReader(strings.NewReader(value)).Read()
	return list
}

// each tests every item of a list.
func each(t test) test {
	return func(value string) *errtypes.Finding {
		for _, item := range items(value) {
			if f := t(item); f != nil {
				return within(item, f)
			}
		}
		return nil
	}
}

// eachPart tests the parts between commas, other than empty ones.
func eachPart(t test) test {
	return func(value string) *errtypes.Finding {
		for _, part := range strings.Split(value, ",") {
			if f := schema.Optional(t)(part); f != nil {
				return within(part, f)
			}
		}
		return nil
	}
}
