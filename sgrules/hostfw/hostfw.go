// Package hostfw reads a host's firewall from an nft script, from the output of
// "nft list ruleset", "iptables-save" or "ip6tables-save", or from firewalld's
// zone files.
//
// The result says what happens to a new connection on each [sgrules.Path]. If a
// rule is not understood, the verdict on any traffic that it might affect is
// unknown, never allowed.
//
// A connection is assumed to come from a port above 1023, with no packet mark,
// from an address that the node has a route back to. See [Options] for the
// assumptions about the node.
package hostfw

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"reflect"
	"slices"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/gate"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/faults"
	"github.com/clustercfg/clustercfg/sgrules/internal/netfilter"
	"github.com/clustercfg/clustercfg/source"
)

// Options describes the node. If a rule depends on a field that is not set, the
// verdict is unknown, and says which fact is missing.
type Options struct {
	// Addresses are the node's own addresses, usually one of each family. If there
	// are none, the node's address is assumed not to be a loopback, link-local,
	// multicast or broadcast address, nor that of a Service in kube-proxy's rules.
	Addresses []netip.Addr
	// Interface is the node's main interface, on which other machines reach it,
	// such as "eth0". If it is empty, the main interface is assumed not to be lo,
	// nor an interface of a network plugin or a container runtime, such as cni0,
	// flannel.1 or docker0.
	Interface string
	// Pods is the pod network, for rules on the destination of forwarded packets.
	Pods []netip.Prefix
}

// Parse reads one file as the whole of a host's firewall. Text in no known
// format fails with WrongKind. A summary, such as the output of "ufw status",
// fails with Unsupported and names the command to run instead.
func Parse(data []byte) (sgrules.Firewall, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, positions
// name it.
func Read(r io.Reader) (sgrules.Firewall, error) { return gate.Read(r, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (sgrules.Firewall, error) {
	return LoadAll([]*source.Text{text}, Options{})
}

// ReadAll is like [LoadAll], for the content of some readers.
func ReadAll(files []io.Reader, opts Options) (_ sgrules.Firewall, err error) {
	texts := make([]*source.Text, len(files))
	for i, r := range files {
		if texts[i], err = source.Read(r); err != nil {
			return nil, err
		}
	}
	return LoadAll(texts, opts)
}

// LoadAll is like [Load], for files that together are the firewall of one host,
// such as the output of iptables-save and of ip6tables-save.
//
// Give all of firewalld's zones in one call. A packet goes to the zone that
// lists its source or interface, and otherwise to the default zone. The default
// zone is assumed to be public.xml, or else the only zone that could hold the
// main interface.
func LoadAll(files []*source.Text, opts Options) (sgrules.Firewall, error) {
	host, err := opts.host()
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "no firewall file was given"}
	}
	var in inputs
	for _, text := range files {
		if err := in.add(cmp.Or(text, &source.Text{})); err != nil {
			return nil, err
		}
	}
	rulesets := in.scripts
	for _, d := range in.dumps {
		rulesets = append(rulesets, d.rules)
	}
	if len(in.zones) > 0 {
		rules, err := translateZones(in.zones, host, len(rulesets) == 0)
		if err != nil {
			return nil, err
		}
		rulesets = append(rulesets, rules)
	}
	firewall, err := netfilter.Reduce(host, rulesets...)
	if err != nil || len(in.scripts)+len(in.zones) > 0 {
		return firewall, err
	}
	return append(firewall, missingFamily(in.dumps)...), nil
}

// Equal reports whether all fields are the same. It lets go-cmp compare the addresses.
func (o Options) Equal(other Options) bool { return reflect.DeepEqual(o, other) }

func (o Options) host() (netfilter.Host, error) {
	host := netfilter.Host{Interface: o.Interface, Pods: o.Pods}
	for _, a := range o.Addresses {
		if !a.IsValid() {
			return host, &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "addresses", Message: "an address is not valid"}
		}
		host.Addresses = append(host.Addresses, a.Unmap().WithZone(""))
	}
	if slices.ContainsFunc(o.Pods, func(p netip.Prefix) bool { return !p.IsValid() }) {
		return host, &errtypes.Finding{Reason: errtypes.InvalidValue, Field: "pods", Message: "a CIDR is not valid"}
	}
	return host, nil
}

type inputs struct {
	scripts []*netfilter.Ruleset
	dumps   []*dump
	zones   []zone
}

func (in *inputs) add(src *source.Text) error {
	if err := cmp.Or(src.Blank(), src.Binary()); err != nil {
		return err
	}
	summary := func(command, hint string) error {
		return collect.Fault(faults.Summary, src.Position(0), "the output of "+command+" leaves out rules", hint)
	}
	switch text := src.Content(); {
	case iptablesMark().Match(text):
		dumps, err := readDumps(src)
		in.dumps = append(in.dumps, dumps...)
		return err
	case zoneMark().Match(text):
		z, err := readZone(src)
		in.zones = append(in.zones, z)
		return err
	case ufwMark().Match(text):
		return summary("ufw status", "give that of sudo iptables-save or sudo nft list ruleset")
	case firewalldMark().Match(text):
		return summary("firewall-cmd --list-all", "give that of sudo nft list ruleset, or /etc/firewalld/zones")
	case listMark().Match(text):
		return summary("iptables -L or -S", "give the output of sudo iptables-save")
	case nftMark().Match(text):
		rules, err := netfilter.ReadScript(src)
		in.scripts = append(in.scripts, rules)
		return err
	case bytes.Contains(text, []byte("\x1b[")): // A colour code hides what the line starts with.
		return cmp.Or(netfilter.Invisible(src), wrongKind(src))
	case pastedMark().Match(text):
		return collect.Fault(input.WrongKind, src.Position(0), "other text comes before the output of iptables-save", "remove that text, such as the shell's prompt")
	}
	return wrongKind(src)
}

// The readers keep hundreds of bytes for each word or tag, so the size of a file
// does not bound their memory.
const (
	maxDumpLines = 1_000_000
	maxDumpWords = 8_000_000 // as written, and again once translated
	maxRuleWords = 1_000     // iptables-restore takes 255
	maxZoneTags  = 100_000
)

// tooMany refuses text that has more than limit of the marks, which stand between its units.
func tooMany(src *source.Text, marks string, limit int, units string) error {
	count := 0
	for _, mark := range []byte(marks) {
		count += bytes.Count(src.Content(), []byte{mark})
	}
	if count <= limit {
		return nil
	}
	return tooLarge(src, limit, units)
}

func tooLarge(src *source.Text, limit int, units string) error {
	return collect.Fault(input.TooLarge, src.At(0, 0), fmt.Sprintf("the file has more than %d %s", limit, units), "")
}

func wrongKind(src *source.Text) error {
	return collect.Fault(input.WrongKind, src.Position(0), "this is not a host firewall in a known format", "give nft list ruleset without --json, iptables-save, or a firewalld zone")
}

func syntaxError(src *source.Text, offset int, message string) error {
	return collect.Fault(faults.Syntax, src.Position(offset), message, "")
}

func truncated(src *source.Text, offset int, message string) error {
	return collect.Fault(input.Truncated, src.Position(offset), message, "")
}
