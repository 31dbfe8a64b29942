package crosscheck

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
)

var rulePortMismatch = rules.Add(errtypes.RuleInfo{
	Rule: "cluster/port-mismatch", Reason: ReasonPortMismatch,
	Summary: "A kubeconfig calls the cluster's host on another port than the cluster's config gives.",
	Bad:     errtypes.Example{"kubeadm.yaml": kubeadmHead + "controlPlaneEndpoint: api.example.com:443\n", "admin.conf": exampleKubeconfig("api.example.com:6443")},
	Good:    errtypes.Example{"kubeadm.yaml": kubeadmHead + "controlPlaneEndpoint: api.example.com:443\n", "admin.conf": exampleKubeconfig("api.example.com:443")},
})

func (c *checker) serverPort(s server) {
	endpoint, bind := c.Facts.Endpoint, c.Facts.APIPort
	if !c.has(needFact("the endpoint", endpoint)) {
		return
	}
	hp, err := hostport.Parse(endpoint.Value, hostport.Options{})
	if err != nil || hp.Host != s.host || hp.Port == 0 && !c.has(needFact("the API port", bind)) {
		return
	}
	port := cmp.Or(hp.Port, bind.Value)
	isNode := slices.ContainsFunc(c.Facts.NodeAddresses, func(own cluster.Setting[netip.Addr]) bool { return own.Value == s.host.Addr() })
	if s.port == port || isNode && s.port == bind.Value {
		return
	}
	at := placeOf(c, endpoint)
	c.Warn(rulePortMismatch, s.at.finding(at,
		fmt.Sprintf("the port is %d, but %s gives %d", s.port, at, port),
		fmt.Sprintf("write %d, unless the load balancer has both", port)))
}
