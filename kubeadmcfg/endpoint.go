package kubeadmcfg

import (
	"cmp"

	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// SetEndpointOptions are the options of [File.SetControlPlaneEndpoint].
type SetEndpointOptions struct {
	// DropOldHost stops the previous host from being added to
	// apiServer.certSANs. The next certificate is then valid for that host only
	// if it is listed there already.
	DropOldHost bool
}

// SetControlPlaneEndpoint sets controlPlaneEndpoint to "host" or "host:port".
// A host alone keeps the port that the endpoint has; if it has none, kubeadm uses the
// API server's bind port. The host is written in lower case, because kubeadm refuses
// the capitals that load balancers' names often have.
//
// kubeadm puts only the current endpoint in a certificate, so the previous host
// is added to apiServer.certSANs for the clients that still use it.
func (f *File) SetControlPlaneEndpoint(endpoint string, opts SetEndpointOptions) error {
	return f.docs().EditField("controlPlaneEndpoint", func(d document.Document, at yamltree.Place) error {
		wanted, fault := spec.ParseEndpoint(endpoint)
		if fault != nil {
			return finding.Refusal(fault, at)
		}
		oldHost, oldPort := spec.SplitEndpoint(at.Node().Text())
		if port, err := hostport.ParsePort(oldPort); err == nil {
			wanted.Port = cmp.Or(wanted.Port, port)
		}
		oldHost, _ = spec.ReadHost(oldHost, hostport.Options{})
		if err := document.SetScalar(at, yamltree.String(wanted.String())); err != nil {
			return err
		}
		if opts.DropOldHost || oldHost == "" || oldHost == wanted.Host.String() {
			return nil
		}
		list, err := d.Field("apiServer", "certSANs")
		if err != nil {
			return err
		}
		return appendSANs(list, oldHost)
	})
}
