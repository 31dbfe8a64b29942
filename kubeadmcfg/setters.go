package kubeadmcfg

import (
	"net/netip"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// SetKubernetesVersion pins kubernetesVersion to a full version such as
// "v1.34.3" or "1.34.3", which it writes with the "v". It refuses a label such
// as "stable", and a release that lacks an API version or a gate of kubeadm which
// the file uses.
func (f *File) SetKubernetesVersion(version string) error {
	return f.docs().EditField("kubernetesVersion", func(config document.Document, at yamltree.Place) error {
		if !spec.IsFullVersion(version) {
			return finding.Refusal(finding.Invalid("the value is not a full Kubernetes version", spec.PinHint), at)
		}
		pinned := yamltree.String("v" + strings.TrimPrefix(version, "v"))
		if f.config.Force {
			return document.SetScalar(at, pinned)
		}
		for _, d := range f.docs().Documents() {
			if fault := spec.APIVersionIn(d.APIVersion, cluster.ReleaseOf(version)); fault != nil {
				return gate.NeedsForce(finding.At(fault, d.Key("apiVersion")))
			}
		}
		for name := range config.Node().Get(spec.GatesField).Fields() {
			if problem := spec.Lacks(cluster.ReleaseOf(version), "the gate "+name, spec.KubeadmGates[name]); problem != "" {
				return gate.NeedsForce(config.Key(spec.GatesField, name).Finding(errtypes.UnsupportedVersion, problem, "remove the gate first"))
			}
		}
		return document.SetScalar(at, pinned)
	})
}

// SetAdvertiseAddress sets the address at which this node's API server is
// reached: in the InitConfiguration, and in a JoinConfiguration that has a
// controlPlane. It never turns a worker into a control-plane node.
func (f *File) SetAdvertiseAddress(addr netip.Addr) error {
	return f.setOnControlPlaneNode(addr.Unmap().String(), nodeAddressFault(addr), "localAPIEndpoint", "advertiseAddress")
}

// setOnControlPlaneNode sets a field that only a control-plane node has, or
// refuses the value with its fault.
func (f *File) setOnControlPlaneNode(value string, fault *errtypes.Finding, keys ...string) error {
	return f.docs().EditEach([]Kind{InitConfiguration, JoinConfiguration}, func(d document.Document) error {
		keys := keys
		if d.Kind == JoinConfiguration {
			keys = append([]string{"controlPlane"}, keys...)
		}
		switch at, err := d.Field(keys...); {
		case err != nil:
			return err
		case fault != nil:
			return finding.Refusal(fault, at)
		case !d.JoinsAsWorker():
			return document.SetScalar(at, yamltree.String(value))
		case !f.config.Has(InitConfiguration):
			return d.Key("controlPlane").Finding(errtypes.NotFound,
				"the node joins as a worker, which runs no API server", "for a control-plane node, add controlPlane: {}")
		}
		return nil
	})
}

// nodeAddressFault judges an address that a caller gives for a node.
func nodeAddressFault(addr netip.Addr) *errtypes.Finding {
	switch {
	case !addr.IsValid():
		return finding.New(errtypes.Required, "no address was given", "")
	case addr.Zone() != "":
		return finding.New(errtypes.InvalidHost, "the address has a zone", "write "+addr.WithZone("").String())
	case !addr.IsGlobalUnicast():
		return spec.Unreachable(addr)
	}
	return nil
}

// SetCRISocket names the container runtime's socket in each InitConfiguration,
// JoinConfiguration and ResetConfiguration of the file. socket is a URL such as
// [ContainerdSocket], or an absolute path.
func (f *File) SetCRISocket(socket string) error {
	if strings.HasPrefix(socket, "/") {
		socket = "unix://" + socket
	}
	return f.docs().EditEach([]Kind{InitConfiguration, JoinConfiguration, ResetConfiguration}, func(d document.Document) error {
		if fault := spec.CRISocketRule(socket); fault != nil {
			return finding.Refusal(fault, d.Key(d.CRISocketKeys()...))
		}
		return d.SetString(socket, d.CRISocketKeys()...)
	})
}

// The sockets at which kubeadm looks for a container runtime on Linux.
const (
	ContainerdSocket = spec.ContainerdSocket
	CRIOSocket       = "unix:///var/run/crio/crio.sock"
	CRIDockerdSocket = "unix:///var/run/cri-dockerd.sock"
)
