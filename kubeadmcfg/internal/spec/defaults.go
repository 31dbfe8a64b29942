package spec

import (
	"github.com/clustercfg/clustercfg/cluster"
)

// DefaultTaints returns the keys of the NoSchedule taints that the kubeadm of a
// release gives a control-plane node whose config lists none.
func DefaultTaints(r cluster.Release) []string {
	const both = 24 // the release between the old name and the new
	var keys []string
	if r != 0 && r <= both {
		keys = append(keys, "node-role.kubernetes.io/master")
	}
	if r == 0 || r >= both {
		keys = append(keys, "node-role.kubernetes.io/control-plane")
	}
	return keys
}

// The values of fields that are not set.
const (
	DefaultBindPort        = 6443
	DefaultCertificatesDir = "/etc/kubernetes/pki"
	DefaultDNSDomain       = "cluster.local"
	DefaultServiceSubnet   = "10.96.0.0/12"
)
