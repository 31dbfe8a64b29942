package kubeadmcfg

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Addresses are the ways to reach a cluster's first control-plane node.
type Addresses struct {
	// Private is the node's own address, which other nodes can reach. It is required.
	Private netip.Addr
	// Public is the "host" or "host:port" by which the node is reached from
	// outside, if it has one.
	Public string
	// LoadBalancer is the "host" or "host:port" of a load balancer in front of
	// the API servers, if there is one.
	LoadBalancer string
	// BindPort is the API server's port, 6443 by default. It also applies to Public
	// and LoadBalancer if they have no port.
	BindPort uint16
}

// Equal reports whether a and other have the same fields.
func (a Addresses) Equal(other Addresses) bool { return a == other }

// An EndpointPlan says which address to use at each stage of creating a cluster.
type EndpointPlan struct {
	// Init is the controlPlaneEndpoint for "kubeadm init". It is the private
	// address, because init waits for its own API server: a node often cannot
	// reach its public address, and a load balancer has no healthy target yet.
	Init string
	// Join is the endpoint for "kubeadm join": the load balancer, or else Init.
	Join string
	// Server is the URL for kubeconfigs used from outside: that of the load
	// balancer, or else the public address, or else the private one.
	Server string
	// SANs are the hosts of those three, which the API server's certificate must
	// have. Add them before init with [File.AddCertSANs].
	SANs []string
	// Repoint lists what init leaves pointing at Init, and where each must point
	// instead. Change the ConfigMaps before any node joins.
	Repoint []Repoint
}

// A Repoint is one document whose endpoint must be changed after init.
type Repoint struct {
	// Namespace, ConfigMap and Key name a document in the cluster. They are
	// empty for a file.
	Namespace, ConfigMap, Key string
	// File names a kubeconfig on the node. Edit the downloaded copy, and leave the
	// node's own as it is.
	File string
	// To is the new controlPlaneEndpoint of a ClusterConfiguration, or the new
	// server URL of a kubeconfig.
	To string
}

// PlanEndpoints works out the endpoints of a new cluster. It does not use DNS or the
// network.
func PlanEndpoints(a Addresses) (EndpointPlan, error) {
	port := cmp.Or(a.BindPort, spec.DefaultBindPort)
	private, privateErr := plannedAddress(a.Private, port)
	public, publicErr := plannedEndpoint("Public", a.Public, private)
	balancer, balancerErr := plannedEndpoint("LoadBalancer", a.LoadBalancer, private)
	if err := errors.Join(privateErr, publicErr, balancerErr); err != nil {
		return EndpointPlan{}, err
	}
	outside := balancer
	if a.LoadBalancer == "" {
		outside = public
	}
	plan := EndpointPlan{Init: private.String(), Join: balancer.String(), Server: "https://" + outside.String()}
	for _, endpoint := range []hostport.HostPort{private, public, balancer} {
		if host := endpoint.Host.String(); !slices.Contains(plan.SANs, host) {
			plan.SANs = append(plan.SANs, host)
		}
	}
	if balancer != private {
		plan.Repoint = []Repoint{
			{Namespace: "kube-system", ConfigMap: "kubeadm-config", Key: "ClusterConfiguration", To: plan.Join},
			{Namespace: "kube-public", ConfigMap: "cluster-info", Key: "kubeconfig", To: "https://" + plan.Join},
			{Namespace: "kube-system", ConfigMap: "kube-proxy", Key: "kubeconfig.conf", To: "https://" + plan.Join},
		}
	}
	if outside != private {
		plan.Repoint = append(plan.Repoint, Repoint{File: "/etc/kubernetes/admin.conf", To: plan.Server})
	}
	return plan, nil
}

func plannedAddress(addr netip.Addr, port uint16) (hostport.HostPort, error) {
	if f := nodeAddressFault(addr); f != nil {
		f.Field = "Private"
		return hostport.HostPort{}, f
	}
	host, err := hostport.ParseHost(addr.String(), hostport.Options{})
	return hostport.HostPort{Host: host, Port: port}, err
}

// plannedEndpoint reads an optional endpoint. What it lacks comes from private.
func plannedEndpoint(field, s string, private hostport.HostPort) (hostport.HostPort, error) {
	if s == "" {
		return private, nil
	}
	endpoint, f := spec.ParseEndpoint(s)
	if f != nil {
		f.Severity, f.Field = errtypes.Error, field
		return endpoint, f
	}
	endpoint.Port = cmp.Or(endpoint.Port, private.Port)
	return endpoint, nil
}
