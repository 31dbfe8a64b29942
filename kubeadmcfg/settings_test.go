package kubeadmcfg_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// shown returns "value at field position", or the reason of the error.
func shown[T any](s cluster.Setting[T], err error) string {
	switch {
	case err != nil:
		return string(errtypes.FindingsOf(err)[0].Reason)
	case s.Default:
		return fmt.Sprintf("default %v at %s %s", s.Value, s.Field, s.Position)
	}
	return fmt.Sprintf("%v at %s %s", s.Value, s.Field, s.Position)
}

func TestSettings(t *testing.T) {
	whole, bare, node := parse(t, testdata(t, "cluster.yaml")), parse(t, clusterDoc), parse(t, join+"controlPlane: {localAPIEndpoint: {bindPort: 443}}\n")
	ipv6 := parse(t, clusterDoc+"controlPlaneEndpoint: FD00::1\nnetworking: {serviceSubnet: \"fd00:96::/112,10.1.0.0/16\", dnsDomain: a}\n"+
		next+initDoc+"localAPIEndpoint: {bindPort: 443, advertiseAddress: 0.0.0.0}\n")
	own := parse(t, kubelet+"clusterDNS: [169.254.20.10]\nclusterDomain: b\n")
	bad := parse(t, clusterDoc+"controlPlaneEndpoint: LB\nnetworking: {podSubnet: a, dnsDomain: 1}\nkubernetesVersion: v1\n"+
		next+initDoc+"localAPIEndpoint: {bindPort: 70000, advertiseAddress: a}\n")
	for _, c := range [][2]string{
		{shown(whole.KubernetesVersion()), "v1.34.3 at kubernetesVersion 20:20"},
		{shown(whole.ControlPlaneEndpoint()), "192.0.2.10:6443 at controlPlaneEndpoint 21:23"},
		{shown(whole.AdvertiseAddress()), "192.0.2.10 at localAPIEndpoint.advertiseAddress 8:21"},
		{shown(whole.PodSubnets()), "[10.244.0.0/16] at networking.podSubnet 24:14"},
		{shown(whole.DNSDomain()), "default cluster.local at networking.dnsDomain 23:1"},

		{shown(bare.KubernetesVersion()), "default stable-1 at kubernetesVersion 1:1"},
		{shown(bare.ControlPlaneEndpoint()), "default  at controlPlaneEndpoint 1:1"},
		{shown(bare.BindPort()), "default 6443 at localAPIEndpoint.bindPort "},
		{shown(bare.PodSubnets()), "default [] at networking.podSubnet 1:1"},
		{shown(bare.ServiceSubnets()), "default [10.96.0.0/12] at networking.serviceSubnet 1:1"},
		{shown(bare.ClusterDNS()), "default [10.96.0.10] at clusterDNS "},
		{shown(parse(t, initDoc).DNSDomain()), "default cluster.local at networking.dnsDomain "},

		{shown(ipv6.ControlPlaneEndpoint()), "[fd00::1]:443 at controlPlaneEndpoint 3:23"},
		{shown(ipv6.AdvertiseAddress()), "default invalid IP at localAPIEndpoint.advertiseAddress 8:53"},
		{shown(ipv6.ClusterDNS()), "default [fd00:96::a] at clusterDNS "},
		{shown(ipv6.ClusterDomain()), "default a at clusterDomain "},
		{shown(own.ClusterDNS()), "[169.254.20.10] at clusterDNS 3:1"},
		{shown(own.ClusterDomain()), "b at clusterDomain 4:16"},
		{shown(node.BindPort()), "443 at controlPlane.localAPIEndpoint.bindPort 3:45"},

		{shown(node.ServiceSubnets()), "NotFound"},
		{shown(node.ClusterDNS()), "NotFound"},
		{shown(bad.KubernetesVersion()), "InvalidValue"},
		{shown(bad.ControlPlaneEndpoint()), "InvalidHost"},
		{shown(bad.PodSubnets()), "InvalidValue"},
		{shown(bad.DNSDomain()), "WrongType"},
		{shown(bad.BindPort()), "InvalidPort"},
		{shown(bad.AdvertiseAddress()), "InvalidHost"},
		{shown(parse(t, clusterDoc+"networking: a\n").PodSubnets()), "WrongType"},
		{shown(parse(t, initDoc+clusterDoc).BindPort()), "DuplicateKey"},
	} {
		assert.Equal(t, c[1], c[0])
	}
}

func TestArg(t *testing.T) {
	k := parse(t, clusterDoc+apiArgs+item("a", "x")+item("b", "2")+item("a", "z")+next+init3+"nodeRegistration: {kubeletExtraArgs: {a: k}}\n")
	args, err := k.Arg(api, "a")
	require.NoError(t, err)
	assert.Equal(t, []string{"x", "z"}, values(args))
	assert.Equal(t, "z at apiServer.extraArgs[2].value 10:12", shown(args[1], nil))

	args, err = k.Arg(kubeadmcfg.Kubelet, "a")
	require.NoError(t, err)
	assert.Equal(t, []string{"k"}, values(args))

	args, err = k.Arg(kubeadmcfg.Scheduler, "a")
	require.NoError(t, err)
	assert.Empty(t, args)

	_, err = k.Arg(api, "b")
	assert.ErrorIs(t, err, errtypes.WrongType)
	_, err = parse(t, clusterDoc+apiArgs+"    a: x\n").Arg(api, "a")
	assert.ErrorIs(t, err, errtypes.WrongType)
}

func TestPlanEndpoints(t *testing.T) {
	private := netip.MustParseAddr("10.0.0.2")
	const admin = "/etc/kubernetes/admin.conf"
	for name, c := range map[string]struct {
		from kubeadmcfg.Addresses
		want kubeadmcfg.EndpointPlan
	}{
		"private only": {
			kubeadmcfg.Addresses{Private: netip.MustParseAddr("fd00::2")},
			kubeadmcfg.EndpointPlan{Init: "[fd00::2]:6443", Join: "[fd00::2]:6443", Server: "https://[fd00::2]:6443", SANs: []string{"fd00::2"}},
		},
		"public": {
			kubeadmcfg.Addresses{Private: private, Public: "203.0.113.7", BindPort: 8443},
			kubeadmcfg.EndpointPlan{
				Init: "10.0.0.2:8443", Join: "10.0.0.2:8443", Server: "https://203.0.113.7:8443", SANs: []string{"10.0.0.2", "203.0.113.7"},
				Repoint: []kubeadmcfg.Repoint{{File: admin, To: "https://203.0.113.7:8443"}},
			},
		},
		"load balancer": {
			kubeadmcfg.Addresses{Private: private, Public: "cp1.test", LoadBalancer: "LB.test:443"},
			kubeadmcfg.EndpointPlan{
				Init: "10.0.0.2:6443", Join: "lb.test:443", Server: "https://lb.test:443", SANs: []string{"10.0.0.2", "cp1.test", "lb.test"},
				Repoint: []kubeadmcfg.Repoint{
					{Namespace: "kube-system", ConfigMap: "kubeadm-config", Key: "ClusterConfiguration", To: "lb.test:443"},
					{Namespace: "kube-public", ConfigMap: "cluster-info", Key: "kubeconfig", To: "https://lb.test:443"},
					{Namespace: "kube-system", ConfigMap: "kube-proxy", Key: "kubeconfig.conf", To: "https://lb.test:443"},
					{File: admin, To: "https://lb.test:443"},
				},
			},
		},
	} {
		plan, err := kubeadmcfg.PlanEndpoints(c.from)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, plan, name)
	}

	_, err := kubeadmcfg.PlanEndpoints(kubeadmcfg.Addresses{Public: "https://a", LoadBalancer: "fd00::1:443"})
	var fields []string
	for _, f := range errtypes.FindingsOf(err) {
		fields = append(fields, f.Field)
	}
	assert.Equal(t, []string{"Private", "Public", "LoadBalancer"}, fields)
}
