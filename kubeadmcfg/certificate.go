package kubeadmcfg

import (
	"crypto/x509"
	"errors"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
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
	name, nameErr := f.nodeName()
	domain, domainErr := f.DNSDomain()
	subnets, subnetsErr := f.ServiceSubnets()
	address, addressErr := f.AdvertiseAddress()
	endpoint, endpointErr := f.ControlPlaneEndpoint()
	listed, listedErr := f.readCluster("apiServer", "certSANs")
	if err := distinct(nameErr, domainErr, subnetsErr, addressErr, endpointErr, listedErr); err != nil {
		return nil, false, err
	}

	seen := map[string]bool{"": true}
	add := func(san cluster.Setting[string]) {
		if san.Value = canonicalSAN(san.Value); !seen[san.Value] {
			seen[san.Value] = true
			sans = append(sans, san)
		}
	}
	add(name)
	for _, fixed := range []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc"} {
		add(cluster.Setting[string]{Value: fixed, Default: true})
	}
	add(following(domain, "kubernetes.default.svc."+domain.Value))
	add(following(subnets, nthAddress(subnets.Value[0], 1).String()))
	if !address.Default {
		add(following(address, address.Value.String()))
	}
	host, _ := splitEndpoint(endpoint.Value)
	add(following(endpoint, host))
	for _, item := range listed.Items() {
		add(settingAt(item, item.Node().Text()))
	}
	return sans, !name.Default && !address.Default, nil
}

// following returns a value that follows from a setting, at that setting's place.
func following[T any](from cluster.Setting[T], value string) cluster.Setting[string] {
	return cluster.Setting[string]{Value: value, Default: from.Default, Field: from.Field, Position: from.Position}
}

// distinct joins errors, leaving out those that repeat an earlier one.
func distinct(errs ...error) error {
	var kept []error
	for _, err := range errs {
		if err != nil && !slices.ContainsFunc(kept, func(k error) bool { return k.Error() == err.Error() }) {
			kept = append(kept, err)
		}
	}
	return errors.Join(kept...)
}

func (f *File) nodeName() (cluster.Setting[string], error) {
	d, err := f.node()
	if err != nil {
		return cluster.Setting[string]{}, err
	}
	var at yamltree.Place
	if at, err = d.read("nodeRegistration", "name"); err != nil {
		return cluster.Setting[string]{}, err
	}
	return settingAt(at, strings.TrimSpace(at.Node().Text())), nil
}

// MissingSANs returns the names and addresses from [File.EffectiveSANs] for which
// cert is not valid.
//
// kubeadm does not add them to an existing certificate, even when it renews it.
// To get them, move apiserver.crt and apiserver.key away, and run
// "kubeadm init phase certs apiserver" with this configuration.
func (f *File) MissingSANs(cert *x509.Certificate) ([]cluster.Setting[string], error) {
	if cert == nil {
		return nil, fault(errtypes.Required, "no certificate was given", "")
	}
	sans, _, err := f.EffectiveSANs()
	return slices.DeleteFunc(sans, func(san cluster.Setting[string]) bool { return cert.VerifyHostname(san.Value) == nil }), err
}
