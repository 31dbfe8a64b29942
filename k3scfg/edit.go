package k3scfg

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// edit makes a change to a key of the own file, and keeps it only if done then
// reports that the node has what was asked. Otherwise it blames one of the
// obstacles, or an entry of the key in another file.
func (f *File) edit(key string, done func() bool, change func() error, obstacles func() []value) error {
	if len(f.all()) == 0 {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "no config has been read", Hint: "start with Parse, which takes an empty file too"}
	}
	if done() {
		return nil
	}
	stream := f.streams[f.own]
	for _, written := range []string{key, key + "+"} {
		if err := stream.Document(0).Key(written).Unique(); err != nil {
			return err
		}
	}
	return stream.InSteps(func() error {
		if err := stream.Edit(change); err != nil || done() {
			return err
		}
		others := obstacles()
		for _, e := range f.inEffect(key) {
			others = append(others, e.value)
		}
		if i := slices.IndexFunc(others, func(v value) bool { return v.file != f.own || !strings.HasPrefix(v.field, key) }); i >= 0 {
			return others[i].blame("", &errtypes.Finding{Reason: errtypes.Conflict, Message: "this value would undo the edit", Hint: "make the edit here instead"})
		}
		return stream.Document(0).Key(key).Finding(errtypes.Unverified, "the edit would not have the effect that was asked for", "edit the file by hand")
	})
}

// lastEntry returns the place of the own file's last entry for a key, if it has one.
func (f *File) lastEntry(key string) (yamltree.Place, bool) {
	for _, e := range slices.Backward(slices.Collect(f.entriesOf(key))) {
		if e.value.file == f.own {
			return e.value.at, true
		}
	}
	return f.streams[f.own].Document(0).Key(key), false
}

// add appends to the list of a key. A single value becomes a list.
func (f *File) add(key string, texts ...string) error {
	at, exists := f.lastEntry(key)
	if !exists && f.own > 0 { // A drop-in must not replace what the files before it have.
		at = at.Stream().Document(0).Key(key + "+")
	}
	var nodes []*yamltree.Node
	for _, text := range texts {
		nodes = append(nodes, yamltree.String(text))
	}
	if old := at.Snapshot(); old.Text() != "" {
		return at.Set(yamltree.Sequence(append([]*yamltree.Node{old}, nodes...)...))
	} else if old.Kind() == yamltree.KindString {
		return at.Set(yamltree.Sequence(nodes...))
	}
	return at.Append(nodes...)
}

// drop removes those of the values that are in the own file. The key stays,
// because without it the value of an earlier file would come back.
func (f *File) drop(values []value) error {
	for _, v := range slices.Backward(values) {
		var err error
		if v.file == f.own && strings.HasSuffix(v.field, "]") {
			err = v.at.Delete()
		} else if v.file == f.own {
			err = v.at.Set(yamltree.Sequence())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseSANs(names []string) ([]hostport.Host, error) {
	var hosts []hostport.Host
	for _, name := range names {
		host, err := hostport.ParseHost(name, hostport.Options{Wildcard: true})
		if err != nil {
			return nil, err
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}

func sameSAN(a, b string) bool {
	x, errX := parseSAN(a)
	y, errY := parseSAN(b)
	return a == b || errX == nil && errY == nil && x == y
}

// AddSANs adds DNS names and IP addresses to tls-san, unless one of the node's
// files has them already. In a drop-in that lacks the key, it writes "tls-san+".
func (f *File) AddSANs(names ...string) error {
	hosts, err := parseSANs(names)
	if err != nil {
		return err
	}
	missing := func() (texts []string) {
		have := f.values(keySANs)
		for _, host := range hosts {
			if !slices.ContainsFunc(have, func(v value) bool { return sameSAN(v.text, host.String()) }) {
				texts = append(texts, host.String())
			}
		}
		return texts
	}
	return f.edit(keySANs, func() bool { return len(missing()) == 0 }, func() error { return f.add(keySANs, missing()...) }, none)
}

func none() []value { return nil }

// RemoveSANs removes names from tls-san. One that is not there is no error.
func (f *File) RemoveSANs(names ...string) error {
	unwanted := func(text string) bool {
		return text != "" && slices.ContainsFunc(names, func(name string) bool { return sameSAN(name, strings.TrimSpace(text)) })
	}
	left := func() []value {
		return slices.DeleteFunc(f.values(keySANs), func(v value) bool { return !unwanted(v.text) })
	}
	return f.edit(keySANs, func() bool { return len(left()) == 0 }, func() error {
		var emptied []value
		for _, item := range f.items(keySANs) {
			parts := strings.Split(item.text, ",")
			switch kept := slices.DeleteFunc(slices.Clone(parts), unwanted); {
			case len(kept) == 0:
				emptied = append(emptied, item)
			case len(kept) < len(parts) && item.file == f.own:
				if err := item.at.Set(yamltree.String(strings.Join(kept, ","))); err != nil {
					return err
				}
			}
		}
		return f.drop(emptied)
	}, left)
}

// set gives a key one value, which may hold several with commas between them. A
// list stays a list.
func (f *File) set(key string, texts []string, done func() bool, obstacles func() []value) error {
	return f.edit(key, done, func() error {
		root := f.streams[f.own].Document(0)
		at, appending := root.Key(key), root.Key(key+"+")
		if at.Node() == nil {
			if err := appending.Rename(key); err != nil {
				return err
			}
		} else if err := appending.Delete(); err != nil {
			return err
		}
		if at.Node().Kind() != yamltree.KindSequence {
			return at.Set(yamltree.String(strings.Join(texts, ",")))
		}
		var nodes []*yamltree.Node
		for _, text := range texts {
			nodes = append(nodes, yamltree.String(text))
		}
		return at.Set(yamltree.Sequence(nodes...))
	}, obstacles)
}

// SetPodSubnets sets cluster-cidr to one range, or one of each IP family. A
// cluster that is running does not move to new ranges.
func (f *File) SetPodSubnets(subnets ...netip.Prefix) error {
	return f.setSubnets(keyPods, subnets, f.PodSubnets)
}

// SetServiceSubnets is like [File.SetPodSubnets], for service-cidr.
func (f *File) SetServiceSubnets(subnets ...netip.Prefix) error {
	return f.setSubnets(keyServices, subnets, f.ServiceSubnets)
}

func (f *File) setSubnets(key string, subnets []netip.Prefix, get func() (cluster.Setting[[]netip.Prefix], error)) error {
	var texts []string
	for _, p := range subnets {
		if texts = append(texts, p.String()); p != p.Masked() && p.IsValid() {
			return refused(key, kubevalue.IsNot(p.String(), "the start of a range", "write "+p.Masked().String()))
		}
	}
	if fault := kubevalue.DualStack(strings.Join(texts, ",")); fault != nil {
		return refused(key, fault)
	}
	return f.set(key, texts, func() bool {
		got, err := get()
		return err == nil && !got.Default && slices.Equal(got.Value, subnets)
	}, none)
}

// SetDNSDomain sets cluster-domain.
func (f *File) SetDNSDomain(name string) error {
	if fault := domain(name); fault != nil {
		return refused(keyDomain, fault)
	}
	return f.set(keyDomain, []string{name}, holds(f.DNSDomain, name), none)
}

// SetNodePorts sets service-node-port-range.
func (f *File) SetNodePorts(ports cluster.PortRange) error {
	text := fmt.Sprintf("%d-%d", ports.First, ports.Last)
	if ports.First == 0 || ports.First > ports.Last {
		return refused(keyNodePorts, kubevalue.IsNot(text, "a range of ports", "give one such as 30000-32767"))
	}
	return f.set(keyNodePorts, []string{text}, holds(f.NodePorts, ports), func() []value { return f.arg(APIServer, keyNodePorts) })
}

func holds[T comparable](get func() (cluster.Setting[T], error), want T) func() bool {
	return func() bool {
		got, err := get()
		return err == nil && !got.Default && got.Value == want
	}
}

func refused(key string, f *errtypes.Finding) error {
	f.Field = key
	return f
}
