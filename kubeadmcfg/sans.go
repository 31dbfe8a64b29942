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

// AddCertSANs adds DNS names, wildcards such as "*.example.com" and IP addresses
// to apiServer.certSANs. It writes them in canonical form, and skips those that
// are listed already, in whatever spelling.
//
// This does not change a certificate that exists already: see [File.RenewCertificate].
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
	return f.docs().Edit(func() error {
		d, err := f.docs().Editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		list, err := d.SANList(keys...)
		if err != nil {
			return err
		}
		if keys[0] == "etcd" {
			if err := d.NeedLocalEtcd(); err != nil {
				return err
			}
		}
		hosts, err := parseSANs(sans, list)
		if err != nil {
			return err
		}
		return document.AppendSANs(list, hosts...)
	})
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
	return f.docs().Edit(func() error {
		d, err := f.docs().Editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		list, err := d.SANList("apiServer", "certSANs")
		if err != nil {
			return err
		}
		hosts, err := parseSANs(sans, list)
		if err != nil {
			return err
		}
		wanted := map[string]bool{}
		for _, host := range hosts {
			wanted[host] = true
		}
		err = document.DeleteItems(list, func(item *yamltree.Node) bool { return !wanted[spec.CanonicalSAN(item.Text())] })
		return cmp.Or(err, document.AppendSANs(list, hosts...))
	})
}

// RemoveCertSANs removes every spelling of the given SANs from
// apiServer.certSANs. An entry that is not valid is removed by its exact text.
// The SANs that kubeadm adds by itself stay: see [File.EffectiveSANs].
func (f *File) RemoveCertSANs(sans ...string) error {
	return f.docs().Edit(func() error {
		d, err := f.docs().Editable(ClusterConfiguration)
		if err != nil {
			return document.WithoutCreateHint(err)
		}
		list, err := d.SANList("apiServer", "certSANs")
		if err != nil {
			return err
		}
		unwanted := map[string]bool{}
		for _, san := range sans {
			unwanted[spec.CanonicalSAN(san)] = true
		}
		return document.DeleteItems(list, func(item *yamltree.Node) bool {
			return item.Len() == 0 && unwanted[spec.CanonicalSAN(item.Text())]
		})
	})
}
