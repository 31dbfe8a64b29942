package crosscheck_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// What crosscheck finds in a kubeadm config alone, the config's own check must
// find at the same place and under the same rule.
func TestKubeadmCheckFindsTheSame(t *testing.T) {
	const (
		node    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
		cluster = "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
		kubelet = "---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		address = "localAPIEndpoint: {advertiseAddress: 10.100.0.5}\n"
	)
	for _, config := range []string{
		node + cluster + "networking: {podSubnet: 10.96.0.0/16}\n",
		node + address + cluster + "networking: {podSubnet: 10.100.0.0/16, serviceSubnet: 10.32.0.0/16}\n",
		node + address + cluster,
		node + address,
		node + kubelet + "clusterDomain: k8s.test\n",
		node + kubelet + "clusterDNS: [10.96.0.10, 10.32.0.10]\n",
		node + kubelet + "clusterDNS: [\"fd00::a\"]\n",
		node + cluster + "networking: {serviceSubnet: \"10.96.0.0/16,fd00::/112\"}\n" + kubelet + "clusterDNS: [\"fd00::a\"]\n",
		node + "nodeRegistration: {kubeletExtraArgs: [{name: cluster-domain, value: k8s.test}]}\n",
		node + "nodeRegistration: {kubeletExtraArgs: [{name: cluster-dns, value: 10.32.0.10}]}\n",
	} {
		k, err := kubeadmcfg.Parse([]byte(config))
		require.NoError(t, err)
		var own []string
		for _, f := range k.Check(kubeadmcfg.CheckOptions{}).Findings {
			own = append(own, fmt.Sprint(f.Rule, " ", f.Line, ":", f.Column))
		}
		findings := crosscheck.Check(crosscheck.Input{Kubeadm: k}).Findings
		require.NotEmpty(t, findings, config)
		for _, f := range findings {
			assert.Contains(t, own, fmt.Sprint(f.Rule, " ", f.Line, ":", f.Column), config)
		}
	}
}
