package configfile

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
)

var rules collect.Rules

// Rules describes the rules that this package reports, apart from those that every format shares.
func Rules() []errtypes.RuleInfo { return rules.All() }

// example returns a config of the kind with the given lines, for Kubernetes 1.31.
func example(kind, group, lines string) errtypes.Example {
	return errtypes.Example{
		".clustercfg.yaml": "version: 1\nkubernetes: \"1.31\"\n",
		"config.yaml":      "apiVersion: " + group + "\nkind: " + kind + "\n" + lines + "\n",
	}
}

func kubeletWith(lines string) errtypes.Example {
	return example(string(Kubelet), kubeletVersion, lines)
}
func proxyWith(lines string) errtypes.Example { return example(string(Proxy), proxyVersion, lines) }
