package kubeadmcfg

import (
	"crypto/x509"
	"errors"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// EffectiveSANs returns the names and addresses that kubeadm will put in this
// node's API server certificate, each once and in canonical form, with the field
// that it comes from. Besides apiServer.certSANs, they are the node's name, the
// names and the address of the "kubernetes" service, the advertise address, and the
// host of controlPlaneEndpoint. kubeadm does not add localhost or 127.0.0.1.
//
// complete is false if the file leaves the node's name or its advertise address
// for kubeadm to find on the node. The certificate will then hold those too.
func (f *File) EffectiveSANs() (sans []cluster.Setting[string], complete bool, err error) {
	node, err := f.docs().Node()
	if err != nil {
		return nil, false, err
	}
	_, nameErr := check.Read(node, "nodeRegistration", "name")
	_, domainErr := f.DNSDomain()
	_, subnetsErr := f.ServiceSubnets()
	_, addressErr := f.AdvertiseAddress()
	_, endpointErr := f.ControlPlaneEndpoint()
	_, listedErr := f.readCluster("apiServer", "certSANs")
	if err := distinct(nameErr, domainErr, subnetsErr, addressErr, endpointErr, listedErr); err != nil {
		return nil, false, err
	}
	facts := f.Facts()
	return facts.SANs.Value, !facts.MoreSANs.NodeNames, nil
}

// distinct joins the refusals of getters, several of which may meet one fault.
func distinct(errs ...error) error {
	var c collect.Collector
	c.Add(errtypes.FindingsOf(errors.Join(errs...))...)
	return c.Report().Err()
}

// MissingSANs returns the names and addresses from [File.EffectiveSANs] for which
// cert is not valid.
//
// kubeadm does not add them to an existing certificate, even when it renews it.
// [File.RenewCertificate] does.
func (f *File) MissingSANs(cert *x509.Certificate) ([]cluster.Setting[string], error) {
	if cert == nil {
		return nil, finding.New(errtypes.Required, "no certificate was given", "")
	}
	sans, _, err := f.EffectiveSANs()
	return slices.DeleteFunc(sans, func(san cluster.Setting[string]) bool { return cert.VerifyHostname(san.Value) == nil }), err
}
