package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// componentConfig checks the config of the kubelet or of kube-proxy, both as kubeadm
// reads it and as that program does.
func (c *checker) componentConfig(d document, s setup) {
	opts := configfile.Options{
		Release: c.target, Kubeadm: true, Most: c.room(),
		Partial: s.node().Node().Get("patches", "directory").Text() != "",
		Unused:  s.onlyJoins, // A joining node downloads the cluster's configs.
		Key: func(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
			belongsElsewhere(key, f)
			return f
		},
	}
	if d.kind == KubeletConfiguration {
		opts.Flags = kubeflags.ExtraArgs(s.node().Key("nodeRegistration", "kubeletExtraArgs"))
	} else if !s.runsAddon("kube-proxy", "proxy") {
		opts.Unused = true
	}
	c.Add(configfile.Check(d.Place, configfile.Kind(d.kind), opts))
}
