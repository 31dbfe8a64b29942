package kubeadmcfg

import (
	"net/netip"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// SetKubernetesVersion pins kubernetesVersion to a full version such as
// "v1.34.3" or "1.34.3", which it writes with the "v". It refuses a label such
// as "stable", and a release that lacks an API version or a gate of kubeadm which
// the file uses.
func (f *File) SetKubernetesVersion(version string) error {
	f, err := f.within()
	if err != nil {
		return err
	}
	return f.docs().edit(func() error {
		cluster, err := f.docs().editable(ClusterConfiguration)
		if err != nil {
			return err
		}
		at, err := cluster.field("kubernetesVersion")
		if f.docs().object != nil {
			at, err = f.docs().object.versionPlace()
		}
		if err != nil {
			return err
		}
		if !isFullVersion(version) {
			return refusal(invalid("the value is not a full Kubernetes version", pinHint), at)
		}
		for _, d := range f.docs().documents() {
			if fault := apiVersionIn(d.apiVersion, releaseOf(version)); fault != nil && !d.embedded {
				return placed(fault, d.Key("apiVersion"))
			}
		}
		for name := range cluster.Node().Get(gatesField).Fields() {
			if problem := kubeadmGates[name].lackedBy(releaseOf(version), "the gate "+name); problem != "" {
				return cluster.Key(gatesField, name).Finding(errtypes.UnsupportedVersion, problem, "remove the gate first")
			}
		}
		return setScalar(at, yamltree.String("v"+strings.TrimPrefix(version, "v")))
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
	return f.docs().edit(func() error {
		docs, err := f.docs().editableAmong(InitConfiguration, JoinConfiguration)
		if err != nil {
			return err
		}
		for _, d := range docs {
			keys := keys
			if d.kind == JoinConfiguration {
				keys = append([]string{"controlPlane"}, keys...)
			}
			at, err := d.field(keys...)
			switch {
			case err != nil:
			case fault != nil:
				err = refusal(fault, at)
			case !d.joinsAsWorker():
				err = setScalar(at, yamltree.String(value))
			case len(docs) == 1:
				err = d.Key("controlPlane").Finding(errtypes.NotFound,
					"the node joins as a worker, which runs no API server", "for a control-plane node, add controlPlane: {}")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (d document) joinsAsWorker() bool {
	return d.kind == JoinConfiguration && d.Node().Get("controlPlane").Kind() == yamltree.KindNull
}

// nodeAddressFault judges an address that a caller gives for a node.
func nodeAddressFault(addr netip.Addr) *errtypes.Finding {
	switch {
	case !addr.IsValid():
		return fault(errtypes.Required, "no address was given", "")
	case addr.Zone() != "":
		return fault(errtypes.InvalidHost, "the address has a zone", "write "+addr.WithZone("").String())
	case !addr.IsGlobalUnicast():
		return unreachable(addr)
	}
	return nil
}

// The sockets at which kubeadm looks for a container runtime on Linux.
const (
	ContainerdSocket = "unix:///var/run/containerd/containerd.sock"
	CRIOSocket       = "unix:///var/run/crio/crio.sock"
	CRIDockerdSocket = "unix:///var/run/cri-dockerd.sock"
)

// SetCRISocket names the container runtime's socket in each InitConfiguration,
// JoinConfiguration and ResetConfiguration of the file. socket is a URL such as
// [ContainerdSocket], or an absolute path.
func (f *File) SetCRISocket(socket string) error {
	if strings.HasPrefix(socket, "/") {
		socket = "unix://" + socket
	}
	return f.docs().edit(func() error {
		docs, err := f.docs().editableAmong(InitConfiguration, JoinConfiguration, ResetConfiguration)
		if err != nil {
			return err
		}
		for _, d := range docs {
			keys := d.criSocketKeys()
			if fault := criSocketRule(socket); fault != nil {
				return refusal(fault, d.Key(keys...))
			}
			if err := d.setString(socket, keys...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d document) criSocketKeys() []string {
	if d.kind == ResetConfiguration {
		return []string{"criSocket"}
	}
	return []string{"nodeRegistration", "criSocket"}
}
