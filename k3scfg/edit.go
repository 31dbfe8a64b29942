package k3scfg

import (
	"cmp"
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
// reports that the node has what was asked. Otherwise the error points at one of the
// obstacles, or at an entry of the key, that the change could not reach.
func (f *File) edit(key string, done func() bool, change func() error, obstacles func() []cluster.Setting[string]) error {
	if len(f.all()) == 0 {
		return nothingRead()
	}
	if done() {
		return nil
	}
	stream := f.streams[f.own]
	for _, name := range f.namesOf(key) {
		if err := cmp.Or(stream.Document(0).Key(name).Unique(), stream.Document(0).Key(name+"+").Unique()); err != nil {
			return err
		}
	}
	return stream.InSteps(func() error {
		if err := stream.Edit(change); err != nil || done() {
			return err
		}
		if at := f.outOfReach(key, obstacles()); at.Known() {
			return &errtypes.Finding{
				Reason: errtypes.Conflict, Field: at.Field, Position: at.Position, Message: "this value would undo the edit", Hint: "make the edit here instead",
			}
		}
		return stream.Document(0).Key(key).Finding(errtypes.Unverified, "the edit would not have the effect that was asked for", "edit the file by hand")
	})
}

// outOfReach returns an obstacle that an edit of the key has left, or else an entry of
// the key in another file.
func (f *File) outOfReach(key string, obstacles []cluster.Setting[string]) cluster.Setting[string] {
	for _, s := range obstacles {
		if s.Position.File != f.text().Name() || !strings.HasPrefix(s.Field, key) {
			return s
		}
	}
	for _, e := range slices.Backward(f.inEffect(key)) {
		if e.value.file != f.own {
			return settingAt(e.value, "")
		}
	}
	return cluster.Setting[string]{}
}

// home returns the place where the own file takes new items for a key.
func (f *File) home(key string) yamltree.Place {
	for _, e := range slices.Backward(slices.Collect(f.entriesOf(key))) {
		if e.value.file == f.own {
			return e.value.at
		}
	}
	if f.own > 0 || isDropIn(f.text().Name()) { // It must not replace what the files before it have.
		key += "+"
	}
	return f.streams[f.own].Document(0).Key(key)
}

// add appends to the list of a key. A single value becomes a list.
func (f *File) add(key string, texts ...string) error {
	at := f.home(key)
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

// canonicalSAN returns a text that all spellings of a name share.
func canonicalSAN(text string) string {
	if host, err := parseSAN(text); err == nil {
		return host.String()
	}
	return text
}

// AddSANs adds DNS names and IP addresses to tls-san, unless one of the node's
// files has them already. In a drop-in that lacks the key, it writes "tls-san+".
func (f *File) AddSANs(names ...string) error {
	for _, name := range names {
		if _, err := hostport.ParseHost(name, hostport.Options{Wildcard: true}); err != nil {
			return err
		}
	}
	missing := func() (texts []string) {
		have := map[string]bool{}
		for _, v := range f.values(keySANs) {
			have[canonicalSAN(v.text)] = true
		}
		for _, name := range names {
			if name := canonicalSAN(name); !have[name] {
				texts, have[name] = append(texts, name), true
			}
		}
		return texts
	}
	return f.edit(keySANs, func() bool { return len(missing()) == 0 }, func() error { return f.add(keySANs, missing()...) }, none)
}

func none() []cluster.Setting[string] { return nil }

// RemoveSANs removes names from tls-san. One that is not there is no error.
func (f *File) RemoveSANs(names ...string) error {
	gone := map[string]bool{}
	for _, name := range names {
		gone[canonicalSAN(name)] = true
	}
	unwanted := func(text string) bool { return text != "" && gone[canonicalSAN(strings.TrimSpace(text))] }
	left := func() []cluster.Setting[string] {
		return slices.DeleteFunc(f.Values(keySANs), func(s cluster.Setting[string]) bool { return !unwanted(s.Value) })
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
func (f *File) set(key string, texts []string, done func() bool, obstacles func() []cluster.Setting[string]) error {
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
			return inField(key, kubevalue.IsNot(p.String(), "the start of a range", "write "+p.Masked().String()))
		}
	}
	if fault := kubevalue.DualStack(strings.Join(texts, ",")); fault != nil {
		return inField(key, fault)
	}
	return f.set(key, texts, func() bool {
		got, err := get()
		return err == nil && !got.Default && slices.Equal(got.Value, subnets)
	}, none)
}

// SetDNSDomain sets cluster-domain.
func (f *File) SetDNSDomain(name string) error {
	if fault := domain(name); fault != nil {
		return inField(keyDomain, fault)
	}
	return f.set(keyDomain, []string{name}, holds(f.DNSDomain, name), none)
}

// SetNodePorts sets service-node-port-range.
func (f *File) SetNodePorts(ports cluster.PortRange) error {
	text := ports.String()
	if ports.First == 0 || ports.First > ports.Last {
		return inField(keyNodePorts, kubevalue.IsNot(text, "a range of ports", "give one such as 30000-32767"))
	}
	return f.set(keyNodePorts, []string{text}, holds(f.NodePorts, ports), func() []cluster.Setting[string] { return f.Arg(APIServer, keyNodePorts) })
}

func holds[T comparable](get func() (cluster.Setting[T], error), want T) func() bool {
	return func() bool {
		got, err := get()
		return err == nil && !got.Default && got.Value == want
	}
}

func inField(key string, f *errtypes.Finding) *errtypes.Finding {
	f.Field = key
	return f
}
