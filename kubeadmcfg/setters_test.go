package kubeadmcfg_test

import (
	"net/netip"
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func setVersion(version string) edit {
	return func(k *kubeadmcfg.File) error { return k.SetKubernetesVersion(version) }
}

func setAddress(s string) edit {
	addr, _ := netip.ParseAddr(s)
	return func(k *kubeadmcfg.File) error { return k.SetAdvertiseAddress(addr) }
}

func setSocket(socket string) edit {
	return func(k *kubeadmcfg.File) error { return k.SetCRISocket(socket) }
}

func prefixes(list ...string) []netip.Prefix {
	var all []netip.Prefix
	for _, s := range list {
		prefix, _ := netip.ParsePrefix(s)
		all = append(all, prefix)
	}
	return all
}

func setNetworking(n kubeadmcfg.Networking) edit {
	return func(k *kubeadmcfg.File) error { return k.SetNetworking(n) }
}

func setPods(list ...string) edit {
	return setNetworking(kubeadmcfg.Networking{PodSubnets: prefixes(list...)})
}

func setServices(list ...string) edit {
	return setNetworking(kubeadmcfg.Networking{ServiceSubnets: prefixes(list...)})
}

func TestSetKubernetesVersion(t *testing.T) {
	testChanges(t, []change{
		{"adds the v", clusterDoc + "kubernetesVersion: stable # pin\n", setVersion("1.34.3"), clusterDoc + "kubernetesVersion: v1.34.3 # pin\n"},
		{"a pre-release", clusterDoc, setVersion("v1.37.0-rc.1"), clusterDoc + "kubernetesVersion: v1.37.0-rc.1\n"},
	})
	testRefusals(t, []refusal{
		{"a label", clusterDoc, setVersion("stable-1.34"), errtypes.InvalidValue, "v1.34.3"},
		{"no patch number", clusterDoc, setVersion("v1.34"), errtypes.InvalidValue, "full"},
		{"too new for a document", clusterDoc + next + init3, setVersion("v1.37.0"), errtypes.UnsupportedVersion, "4:13: apiVersion: kubeadm 1.37 does not have"},
		{"too new for a gate", clusterDoc + "featureGates: {NodeLocalCRISocket: true}\n", setVersion("v1.37.0"), errtypes.UnsupportedVersion, "3:36: featureGates.NodeLocalCRISocket"},
		{"too old for a document", clusterDoc, setVersion("v1.30.0"), errtypes.UnsupportedVersion, "came in 1.31"},
	})
}

func TestSetAdvertiseAddress(t *testing.T) {
	const set = "localAPIEndpoint:\n  advertiseAddress: 10.0.0.2\n"
	testChanges(t, []change{
		{"init", initDoc, setAddress("::ffff:10.0.0.2"), initDoc + set},
		{"a worker stays one", initDoc + next + join, setAddress("10.0.0.2"), initDoc + set + next + join},
		{"a joining control plane", join + "controlPlane: {}\n", setAddress("fd00::"), join + "controlPlane:\n  localAPIEndpoint:\n    advertiseAddress: \"fd00::\"\n"},
	})
	testRefusals(t, []refusal{
		{"only a worker", join, setAddress("10.0.0.2"), errtypes.NotFound, "worker"},
		{"loopback", initDoc, setAddress("127.0.0.1"), errtypes.InvalidHost, "cannot reach"},
		{"a zone", initDoc, setAddress("fd00::1%eth0"), errtypes.InvalidHost, "zone"},
		{"none", initDoc, setAddress(""), errtypes.Required, "no address"},
	})
}

func TestSetCRISocket(t *testing.T) {
	const node = "nodeRegistration:\n  criSocket: "
	crio := kubeadmcfg.CRIOSocket + "\n"
	testChanges(t, []change{
		{"each document", init3 + next + join + next + reset, setSocket(kubeadmcfg.CRIOSocket), init3 + node + crio + next + join + node + crio + next + reset + "criSocket: " + crio},
		{"a path", initDoc, setSocket("/run/cri.sock"), initDoc + node + "unix:///run/cri.sock\n"},
		{"Windows", join, setSocket("npipe:////./pipe/cri"), join + node + "npipe:////./pipe/cri\n"},
	})
	testRefusals(t, []refusal{
		{"a runtime's name", initDoc, setSocket("containerd"), errtypes.InvalidURL, kubeadmcfg.ContainerdSocket},
		{"a slash too few", initDoc, setSocket("unix://run/cri.sock"), errtypes.InvalidURL, "socket"},
		{"no node", clusterDoc, setSocket(kubeadmcfg.CRIDockerdSocket), errtypes.NotFound, "InitConfiguration"},
	})
}

func TestSetNetworking(t *testing.T) {
	const small = clusterDoc + "controllerManager: {extraArgs: [{name: node-cidr-mask-size-ipv4, value: \"28\"}]}\n"
	testChanges(t, []change{
		{
			"dual-stack", clusterDoc,
			setNetworking(kubeadmcfg.Networking{
				PodSubnets: prefixes("10.96.0.0/16", "fd00:1::/56"), ServiceSubnets: prefixes("fd00:2::/112", "10.1.0.0/16"), DNSDomain: "K8s.Internal",
			}),
			clusterDoc + "networking:\n  podSubnet: 10.96.0.0/16,fd00:1::/56\n  serviceSubnet: fd00:2::/112,10.1.0.0/16\n  dnsDomain: k8s.internal\n",
		},
		{"leaves the rest", clusterDoc + "networking: {dnsDomain: a}\n", setPods("10.1.0.0/16"), clusterDoc + "networking: {dnsDomain: a, podSubnet: 10.1.0.0/16}\n"},
		{"nothing", clusterDoc, setNetworking(kubeadmcfg.Networking{}), ""},
		{"smaller node subnets", small, setPods("10.1.0.0/26"), small + "networking:\n  podSubnet: 10.1.0.0/26\n"},
	})
	testRefusals(t, []refusal{
		{"one family twice", clusterDoc, setPods("10.1.0.0/16", "10.2.0.0/16"), errtypes.InvalidValue, "one IP family"},
		{"three", clusterDoc, setPods("10.1.0.0/16", "fd00::/56", "fd01::/56"), errtypes.InvalidValue, "more than two"},
		{"a zero prefix", clusterDoc, setPods("none"), errtypes.InvalidValue, "not a subnet"},
		{"host bits", clusterDoc, setPods("10.1.2.3/16"), errtypes.InvalidValue, "10.1.0.0/16"},
		{"smaller than a node's", clusterDoc, setPods("10.1.0.0/26"), errtypes.OutOfRange, "the /24 that each node gets"},
		{"too many nodes", clusterDoc, setPods("fd00::/40"), errtypes.OutOfRange, "node-cidr-mask-size-ipv6"},
		{"too many services", clusterDoc, setServices("fd00::/64"), errtypes.OutOfRange, "/108"},
		{"too few services", clusterDoc, setServices("10.1.0.0/29"), errtypes.OutOfRange, "/28"},
		{"over the default services", clusterDoc, setPods("10.0.0.0/8"), errtypes.Conflict, "10.96.0.0/12"},
		{"a bad domain", clusterDoc, setNetworking(kubeadmcfg.Networking{DNSDomain: "cluster.local."}), errtypes.InvalidHost, "dot"},
	})
}
