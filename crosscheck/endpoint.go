package crosscheck

import (
	"cmp"
	"fmt"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// serverPort reports a kubeconfig that calls the cluster's endpoint on another
// port than the kubeadm config gives.
func (c *checker) serverPort(s server) {
	endpoint, endpointErr := c.config.ControlPlaneEndpoint()
	bind, bindErr := c.bindPort()
	advertised, _ := c.config.AdvertiseAddress() // The check of the SANs reports an error.
	if !c.usable(endpointErr, bindErr) {
		return
	}
	hp, err := hostport.Parse(endpoint.Value, hostport.Options{})
	port := cmp.Or(hp.Port, bind.Value)
	direct := advertised.Value.IsValid() && advertised.Value == s.host.Addr() && s.port == bind.Value
	if err != nil || hp.Host != s.host || s.port == port || direct {
		return
	}
	at := placeOf(c, endpoint)
	c.add(s.at, at, errtypes.Finding{
		Severity: errtypes.Warning, Reason: ReasonPortMismatch, Rule: rulePortMismatch,
		Message: fmt.Sprintf("the server's port is %d, but %s gives port %d for %s", s.port, at, port, s.host),
		Hint:    fmt.Sprintf("write port %d, unless the load balancer listens on port %d too", port, s.port),
	})
}

// bindPort returns the port that the API server listens on.
func (c *checker) bindPort() (cluster.Setting[uint16], error) {
	port, err := c.config.BindPort()
	if err != nil {
		return port, err
	}
	args, _ := c.config.Arg(kubeadmcfg.APIServer, "secure-port") // A node's own config has no such arguments.
	return override(port, args, hostport.ParsePort)
}
