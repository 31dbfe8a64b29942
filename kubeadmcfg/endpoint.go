package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// SetEndpointOptions are the options of [File.SetControlPlaneEndpoint].
type SetEndpointOptions struct {
	// DropOldHost stops the previous host from being added to
	// apiServer.certSANs. The next certificate is then valid for that host only
	// if it is listed there already.
	DropOldHost bool
}

// SetControlPlaneEndpoint sets controlPlaneEndpoint to "host" or "host:port".
// Without a port, kubeadm uses the API server's bind port. The host is written
// in lower case, because kubeadm refuses the capitals that load balancers' names
// often have.
//
// kubeadm puts only the current endpoint in a certificate, so the previous host
// is added to apiServer.certSANs for the clients that still use it.
func (f *File) SetControlPlaneEndpoint(endpoint string, opts SetEndpointOptions) error {
	return f.docs().edit(func() error {
		d, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		at, err := d.field("controlPlaneEndpoint")
		if err != nil {
			return err
		}
		wanted, fault := parseEndpoint(endpoint)
		if fault != nil {
			return refusal(fault, at)
		}
		oldHost, _ := splitEndpoint(at.Node().Text())
		oldHost, _ = readHost(oldHost, hostport.Options{})
		if err := setScalar(at, yamltree.String(wanted.String())); err != nil {
			return err
		}
		if opts.DropOldHost || oldHost == "" || oldHost == wanted.Host.String() {
			return nil
		}
		list, err := d.sanList("apiServer", "certSANs")
		if err != nil {
			return err
		}
		return appendSANs(list, oldHost)
	})
}
