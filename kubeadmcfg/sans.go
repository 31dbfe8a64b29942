package kubeadmcfg

import (
	"cmp"
	"errors"

	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

const apiServerSANs = "apiServer.certSANs"

// AddCertSANs adds DNS names, wildcards such as "*.example.com" and IP addresses
// to apiServer.certSANs. It writes them in canonical form, and skips those that
// are listed already, in whatever spelling.
//
// This does not change a certificate that exists already: see [File.RenewCertificate].
func (f *File) AddCertSANs(sans ...string) error { return f.addSANs(sans, apiServerSANs) }

// AddEtcdServerSANs is like [File.AddCertSANs] for etcd.local.serverCertSANs.
// With an external etcd it fails with [errtypes.Conflict].
func (f *File) AddEtcdServerSANs(sans ...string) error {
	return f.addSANs(sans, "etcd.local.serverCertSANs")
}

// AddEtcdPeerSANs is like [File.AddEtcdServerSANs] for etcd.local.peerCertSANs.
func (f *File) AddEtcdPeerSANs(sans ...string) error {
	return f.addSANs(sans, "etcd.local.peerCertSANs")
}

func (f *File) addSANs(sans []string, path string) error {
	return f.docs().EditField(path, func(d document.Document, list yamltree.Place) error {
		if path != apiServerSANs {
			if err := d.NeedLocalEtcd(); err != nil {
				return err
			}
		}
		hosts, err := parseSANs(sans, list)
		if err != nil {
			return err
		}
		return appendSANs(list, hosts...)
	})
}

// appendSANs appends the canonical hosts that the list lacks.
func appendSANs(list yamltree.Place, hosts ...string) error {
	if err := list.Expect(yamltree.KindSequence); err != nil {
		return err
	}
	present := map[string]bool{}
	for _, item := range list.Node().Items() {
		if item.Kind() == yamltree.KindString {
			present[spec.CanonicalSAN(item.Text())] = true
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

// parseSANs returns the SANs in canonical form, or their refusal for a list.
func parseSANs(sans []string, list yamltree.Place) ([]string, error) {
	hosts := make([]string, len(sans))
	var refusals []error
	for i, san := range sans {
		host, err := hostport.ParseHost(san, spec.SANSyntax)
		if hosts[i] = host.String(); err != nil {
			refusals = append(refusals, finding.Refusal(finding.In(err), list))
		}
	}
	return hosts, errors.Join(refusals...)
}

// SetCertSANs makes apiServer.certSANs hold the given SANs and no others. Those that
// are listed already keep their place, spelling and comments.
func (f *File) SetCertSANs(sans ...string) error {
	return f.docs().EditField(apiServerSANs, func(_ document.Document, list yamltree.Place) error {
		hosts, err := parseSANs(sans, list)
		if err != nil {
			return err
		}
		wanted := map[string]bool{}
		for _, host := range hosts {
			wanted[host] = true
		}
		err = document.DeleteItems(list, func(item *yamltree.Node) bool { return !wanted[spec.CanonicalSAN(item.Text())] })
		return cmp.Or(err, appendSANs(list, hosts...))
	})
}

// RemoveCertSANs removes every spelling of the given SANs from
// apiServer.certSANs. An entry that is not valid is removed by its exact text.
// The SANs that kubeadm adds by itself stay: see [File.EffectiveSANs].
func (f *File) RemoveCertSANs(sans ...string) error {
	unwanted := map[string]bool{}
	for _, san := range sans {
		unwanted[spec.CanonicalSAN(san)] = true
	}
	return document.WithoutCreateHint(f.docs().EditField(apiServerSANs, func(_ document.Document, list yamltree.Place) error {
		return document.DeleteItems(list, func(item *yamltree.Node) bool { return item.Len() == 0 && unwanted[spec.CanonicalSAN(item.Text())] })
	}))
}
