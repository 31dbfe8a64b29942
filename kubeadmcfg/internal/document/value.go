package document

import (
	"net/netip"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// A Value is a field's text, with whether it is set and whether it is final.
type Value struct {
	yamltree.Place
	Text  string
	IsSet bool
	// Known is false if the value is set but is not all there is to it: it holds
	// a placeholder, is not a scalar, or is merged with kubeadm's own.
	Known bool
}

// ValueAt returns the value at a place.
func ValueAt(at yamltree.Place) Value {
	n := at.Node()
	return Value{Place: at, Text: n.Text(), IsSet: IsSet(at), Known: n.Kind() <= yamltree.KindString && !schema.Unfilled(n)}
}

// Lookup returns the value that keys lead to.
func Lookup(from yamltree.Place, keys ...string) Value { return ValueAt(Reach(from, keys...)) }

// Reach follows keys, but stops at a placeholder that stands for all below it.
func Reach(at yamltree.Place, keys ...string) yamltree.Place {
	for _, key := range keys {
		if schema.Unfilled(at.Node()) {
			break
		}
		at = at.Key(key)
	}
	return at
}

// Usable reports whether the value is set, and can be relied on.
func (v Value) Usable() bool { return v.IsSet && v.Known }

// Or returns v if it is set or may be, and otherwise the fallback.
func (v Value) Or(fallback Value) Value {
	if v.IsSet || !v.Known {
		return v
	}
	return fallback
}

// OrText gives v a default.
func (v Value) OrText(text string) Value {
	if !v.IsSet && v.Known {
		v.Text = text
	}
	return v
}

// Is reports whether v is a boolean of that value, as a flag reads one.
func (v Value) Is(want bool) bool {
	value, err := strconv.ParseBool(v.Text)
	return v.Known && err == nil && value == want
}

// Number returns v as a whole number, or 0.
func (v Value) Number() int {
	n, _ := strconv.Atoi(v.Text)
	return n
}

// Addr returns v as an IP address, which is not valid if v is none.
func (v Value) Addr() netip.Addr {
	addr, _ := netip.ParseAddr(spec.CanonicalSAN(v.Text))
	return addr
}

// Subnets returns v as one subnet or two, or none if it is not that.
func (v Value) Subnets() []netip.Prefix {
	subnets, _ := spec.ReadSubnets(v.Text)
	return subnets
}

// Parts returns what stands between the commas of v.
func (v Value) Parts() []string { return strings.Split(v.Text, ",") }

// Against returns f with the other setting that it involves, if that is written.
func Against(other Value, f *errtypes.Finding) *errtypes.Finding {
	if other.IsSet {
		f.Related = append(f.Related, other.Position())
	}
	return f
}
