package sgrules

import (
	"github.com/clustercfg/clustercfg/cluster"
)

// Distro is to go.
type Distro = cluster.Distro

// CNI is to go.
type CNI = cluster.CNI

// Distros is to go.
func Distros() []Distro { return cluster.Distros() }

// CNIs is to go.
func CNIs() []CNI { return cluster.CNIs() }

// PortRange is to go.
type PortRange cluster.PortRange

// ParsePortRange is to go.
func ParsePortRange(s string) (PortRange, error) {
	r, err := cluster.ParsePortRange(s)
	return PortRange(r), err
}

func (r PortRange) String() string { return cluster.PortRange(r).String() }

// TCP is to go.
func (r PortRange) TCP() Traffic { return Ports(TCP, cluster.PortRange(r)) }

// UDP is to go.
func (r PortRange) UDP() Traffic { return Ports(UDP, cluster.PortRange(r)) }

// Evaluate is to go.
func Evaluate(c Cluster, roles map[Role]Endpoint, opts CheckOptions) (Report, error) {
	r, err := c.evaluate(roles, opts)
	r.Skipped = r.LeftOut
	return r, err
}
