package sgrules

import (
	"fmt"

	"github.com/clustercfg/clustercfg/errtypes"
)

// A Role names the machines at one end of a [Flow]. It is one of the constants
// below, or a key of [Cluster.Networks]. Any other name, such as "bastion", is
// a new node role, which gets a security group of its own.
type Role string

// Node roles. Rules refer to them by security group.
const (
	ControlPlane Role = "control-plane"
	Worker       Role = "worker"
	// AnyNode is short for ControlPlane and Worker in [Cluster.Extra].
	AnyNode Role = "node"
)

// Roles that rules refer to by CIDR.
const (
	Admin        Role = "admin"         // Cluster.Admins
	Client       Role = "client"        // Cluster.Clients
	LoadBalancer Role = "load-balancer" // Cluster.VPC
	Pod          Role = "pod"           // Cluster.Pods
)

// A Flow is a connection that a cluster needs to open.
type Flow struct {
	// Name is short, such as "etcd". Flows with the same purpose share a name.
	Name     string
	From, To Role
	Traffic  Traffic
	// Reason says what needs the flow. It becomes the rule's description, so it
	// must be valid as one in AWS.
	Reason string
	// Public says that the connection goes to a public address, and so comes
	// from [Cluster.PublicAddresses].
	Public bool
}

// String returns text such as "tcp 10250 from control-plane to worker".
func (f Flow) String() string { return fmt.Sprintf("%s from %s to %s", f.Traffic, f.From, f.To) }

func (f Flow) fault(field string) *errtypes.Finding {
	if f.Name == "" || f.From == "" || f.To == "" || f.Traffic == (Traffic{}) {
		return refuse(errtypes.Required, field, "", "a flow needs a name, two roles and traffic")
	}
	if !f.Traffic.fitsRule() {
		return refuse(errtypes.Unsupported, field, "", "one rule cannot express %s", f.Traffic)
	}
	return descriptionFault(field+".reason", f.Reason)
}

// ofPods reports whether only host firewalls see the flow. Groups see the overlay.
func (f Flow) ofPods() bool { return f.From == Pod || f.To == Pod }

// isForwarded reports whether the flow passes through nodes, rather than to them.
func (f Flow) isForwarded() bool { return f.From == Pod && f.To == Pod }

func builtInRoles() []Role {
	return []Role{ControlPlane, Worker, AnyNode, Admin, Client, LoadBalancer, Pod}
}

// Expand returns the roles that r stands for: two for [AnyNode], and otherwise r itself.
func (r Role) Expand() []Role {
	if r == AnyNode {
		return []Role{ControlPlane, Worker}
	}
	return []Role{r}
}
