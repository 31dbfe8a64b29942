package checker

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/sgrules"
)

func kubeadmFormat() *format {
	return &format{
		name: Kubeadm, noun: "kubeadm config",
		marks:    []string{"kubeadm.k8s.io", "ClusterConfiguration", "InitConfiguration", "JoinConfiguration"},
		isObject: isKubeadm,
		headers:  []string{header("apiVersion", `kubeadm\.k8s\.io/`)},
		ownsFile: true, absorbs: ComponentConfig,
		read:  readKubeadm,
		rules: kubeadmcfg.CheckRules,
	}
}

func isKubeadm(n *yamltree.Node) bool {
	apiVersion, kind := apiVersionOf(n), kubeadmcfg.Kind(n.Get("kind").Text())
	// Other projects have kinds of these names too. Without an apiVersion it is a patch.
	return strings.HasPrefix(apiVersion, "kubeadm.k8s.io") || strings.HasPrefix(apiVersion, "kubeadm") &&
		slices.Contains([]kubeadmcfg.Kind{kubeadmcfg.ClusterConfiguration, kubeadmcfg.InitConfiguration, kubeadmcfg.JoinConfiguration}, kind)
}

func readKubeadm(c *group, d *document) (func() errtypes.Report, error) {
	f, err := kubeadmcfg.Load(d.src)
	if err != nil {
		return nil, err
	}
	c.kubeadms = append(c.kubeadms, held[*kubeadmcfg.File]{f, d})
	version, _ := f.KubernetesVersion() // Its own check reports a fault.
	own := cluster.ReleaseOf(version.Value[strings.LastIndex(version.Value, "/")+1:])
	if label, minor, ok := strings.Cut(version.Value, "-"); ok && (label == "stable" || label == "latest") {
		own = cluster.ReleaseOf(minor)
	}
	c.tellRelease(d, own)
	return func() errtypes.Report {
		if own == 0 && c.Kubernetes == "" && slices.Contains(f.Kinds(), kubeadmcfg.ClusterConfiguration) {
			return f.Check(kubeadmcfg.CheckOptions{}) // The config beside it may be another cluster's.
		}
		return c.evaluateKubeadm(f, d, own)
	}, nil
}

func (c *group) evaluateKubeadm(f *kubeadmcfg.File, d *document, own cluster.Release) errtypes.Report {
	return c.forRelease(d, own, func(target cluster.Release) errtypes.Report {
		if target == own && c.Kubernetes == "" {
			return f.Check(kubeadmcfg.CheckOptions{})
		}
		return f.Check(kubeadmcfg.CheckOptions{KubeadmVersion: target.String()})
	})
}

// describeWith completes a cluster's description from its kubeadm config. A
// setting that cannot be read is left at its default.
func describeWith(description *sgrules.Cluster, f *kubeadmcfg.File) {
	pods, _ := f.PodSubnets()
	port, _ := f.BindPort()
	description.Pods, description.APIPort = pods.Value, port.Value
	if ranges, _ := f.Arg(kubeadmcfg.APIServer, "service-node-port-range"); len(ranges) > 0 {
		description.NodePorts, _ = sgrules.ParsePortRange(ranges[len(ranges)-1].Value)
	}
}
