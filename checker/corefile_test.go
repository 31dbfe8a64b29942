package checker_test

import (
	"testing"
)

func TestTheImageMayNotNameItsRelease(t *testing.T) {
	served := func(corefile, image, container string) files {
		return files{"f": configMap("dns", "Corefile", corefile) + "---\n" + deployment("'"+image+"'", mountsConfig+"\n"+container)}
	}
	const (
		old, recent = ".:53 {\n    proxy . 10.0.0.2\n}\n", ".:53 {\n    multisocket\n    whoami\n}\n"
		cache       = "cluster.local:53 {\n    bind __PILLAR__LOCAL__DNS__\n    forward . __PILLAR__CLUSTER__DNS__\n}\n"
		untold      = "does not name a CoreDNS release"
	)
	run(t, map[string]scenario{
		"before the oldest release": {files: served(old, "r.test/coredns:1.2.2", ""), skipped: "1.2.2 is too old"},
		"its syntax still counts":   {files: served(".:53 {\n    errors\n", "r.test/coredns:1.2.2", ""), want: "f:6 corefile/unclosed"},
		"no tag":                    {files: served(recent, "coredns", ""), skipped: untold},
		"a placeholder for the tag": {files: served(recent, "r.test/coredns:${TAG}", ""), skipped: untold},
		"a note for the tag":        {files: served(recent, "r.test/coredns:<version>", ""), skipped: untold},
		"one for the registry":      {files: served(recent, "{{ .Registry }}/coredns:1.8.4", ""), want: "f:7 corefile/needs-newer-release"},

		"node-cache by its flag":    {files: served(cache, "{{ .Image }}", "args: [-localip, 169.254.20.10, -conf, /etc/Corefile]")},
		"node-cache under any name": {files: served(cache, "r.test/local-coredns:1.26.0", "args: [--localip=169.254.20.10]")},
		"node-cache's registry":     {files: served(cache, "${REGISTRY}/k8s-dns-node-cache:${TAG}", "")},
	})
}
