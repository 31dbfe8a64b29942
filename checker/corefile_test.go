package checker_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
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

func TestPartsOfACorefile(t *testing.T) {
	const plugins, block = "forward . tls://10.0.0.2 {\n    tls_servername a.test\n}\n", "a.test:53 {\n    whoami\n}\n"
	custom := func(key, text string) string { return configMap("coredns-custom", key, text) }
	main := configMap("coredns", "Corefile", ".:53 {\n    import custom/*.include\n}\n")
	run(t, map[string]scenario{
		"plugins in a file":       {files: files{"conf.d/upstream": plugins, "Corefile.common": plugins}, skipped: "that a Corefile imports"},
		"a fault in them":         {files: files{"a.override": plugins + "cache 0\n"}, want: "a.override:4 corefile/invalid-argument"},
		"plugins as the Corefile": {files: files{"Corefile": "log\nwhoami\n"}, want: "Corefile:1 corefile/suspicious-zone"},

		"plugins, never imported": {files: files{"c": custom("a.forward", plugins)}, want: "c:5 corefile/ignored-text"},
		"a block, never imported": {files: files{"c": custom("a.conf", block)}, want: "c:5 corefile/ignored-text"},
		"an ending in capitals":   {files: files{"c": custom("a.OVERRIDE", "log\n")}, want: "c:5 corefile/ignored-text"},
		"imported after all":      {files: files{"c": custom("a.include", plugins), "m": main}},
		"imported by another key": {files: files{"c": configMap("coredns-custom", "common", "log\n", "a.override", "import common\n")}},
		"a zone or hosts file":    {files: files{"c": configMap("coredns-custom", "a.db", "$ORIGIN a.test.\n", "hosts", "10.0.0.7 a.test\n")}},
	})
}

func TestABareCorefileMayBeForACustomBuild(t *testing.T) {
	const text = ".:53 {\n    shiny\n}\n"
	assert.False(t, check(t, files{"Corefile": text}, checker.Options{}).Failed())
	assert.True(t, check(t, files{"Corefile": text}, checker.Options{Settings: checker.Settings{CoreDNS: "1.12.1"}}).Failed())
	assert.True(t, check(t, files{"f": configMap("coredns", "Corefile", text)}, checker.Options{}).Failed())
}

func TestLinesThatYAMLJoins(t *testing.T) {
	text := configMap("coredns-custom") + "  a.server:\n    a.test {\n      whoami\n    }\n"
	assert.Contains(t, fmt.Sprint(check(t, files{"f": text}, checker.Options{}).Findings), "write | after its key")
}
