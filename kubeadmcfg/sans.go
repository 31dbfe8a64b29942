package kubeadmcfg

import (
	"cmp"
	"errors"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// AddCertSANs adds DNS names, wildcards such as "*.example.com" and IP addresses
// to apiServer.certSANs. It writes them in canonical form, and skips those that
// are listed already, in whatever spelling.
//
// This does not change a certificate that exists already: see [File.MissingSANs].
func (f *File) AddCertSANs(sans ...string) error { return f.addSANs(sans, "apiServer", "certSANs") }

// AddEtcdServerSANs is like [File.AddCertSANs] for etcd.local.serverCertSANs.
// With an external etcd it fails with [errtypes.Conflict].
func (f *File) AddEtcdServerSANs(sans ...string) error {
	return f.addSANs(sans, "etcd", "local", "serverCertSANs")
}

// AddEtcdPeerSANs is like [File.AddEtcdServerSANs] for etcd.local.peerCertSANs.
func (f *File) AddEtcdPeerSANs(sans ...string) error {
	return f.addSANs(sans, "etcd", "local", "peerCertSANs")
}

func (f *File) addSANs(sans []string, keys ...string) error {
	f, err := f.within()
	if err != nil {
		return err
	}
	return f.docs().edit(func() error {
		d, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		list, err := d.sanList(keys...)
		if err != nil {
			return err
		}
		if keys[0] == "etcd" {
			if err := d.needLocalEtcd(); err != nil {
				return err
			}
		}
		hosts := make([]string, len(sans))
		var refusals []error
		for i, san := range sans {
			host, err := hostport.ParseHost(san, sanSyntax)
			if hosts[i] = host.String(); err != nil {
				refusals = append(refusals, refusal(findingIn(err), list))
			}
		}
		if len(refusals) > 0 {
			return errors.Join(refusals...)
		}
		return appendSANs(list, hosts...)
	})
}

// sanList returns the place of a list of SANs that is about to be edited.
func (d document) sanList(keys ...string) (yamltree.Place, error) {
	list, err := d.field(keys...)
	if err != nil {
		return list, err
	}
	return list, list.Expect(yamltree.KindSequence)
}

// appendSANs appends the canonical hosts that the list lacks.
func appendSANs(list yamltree.Place, hosts ...string) error {
	present := map[string]bool{}
	for _, item := range list.Node().Items() {
		if item.Kind() == yamltree.KindString {
			present[canonicalSAN(item.Text())] = true
		}
	}
	var added []*yamltree.Node
	for _, host := range hosts {
		if !present[host] {
			present[host] = true
			added = append(added, yamltree.String(host))
		}
	}
	return list.Append(added...)
}

// canonicalSAN returns the same text for all spellings of a host, and leaves
// what is no host as it is.
func canonicalSAN(san string) string {
	host, _ := readHost(san, sanSyntax)
	return cmp.Or(host, san)
}

func (d document) needLocalEtcd() error {
	if external := d.Key("etcd", "external"); external.Node().Kind() != yamltree.KindNull {
		return external.Finding(errtypes.Conflict, "etcd is external, so kubeadm neither runs it nor issues its certificates", "")
	}
	return nil
}

// RemoveCertSANs removes every spelling of the given SANs from
// apiServer.certSANs. An entry that is not valid is removed by its exact text.
// The SANs that kubeadm adds by itself stay: see [File.EffectiveSANs].
func (f *File) RemoveCertSANs(sans ...string) error {
	f, err := f.within()
	if err != nil {
		return err
	}
	return f.docs().edit(func() error {
		d, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return withoutCreateHint(err)
		}
		list, err := d.sanList("apiServer", "certSANs")
		if err != nil {
			return err
		}
		unwanted := map[string]bool{}
		for _, san := range sans {
			unwanted[canonicalSAN(san)] = true
		}
		return deleteItems(list, func(item *yamltree.Node) bool {
			return item.Len() == 0 && unwanted[canonicalSAN(item.Text())]
		})
	})
}

// deleteItems deletes the items of a list that match.
func deleteItems(list yamltree.Place, match func(*yamltree.Node) bool) error {
	var matched []int
	for i, item := range list.Node().Items() {
		if match(item) {
			matched = append(matched, i)
		}
	}
	for _, i := range slices.Backward(matched) {
		if err := list.Index(i).Delete(); err != nil {
			return err
		}
	}
	return nil
}
