package checker_test

import (
	"encoding/base64"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

type scenario struct {
	files    files
	settings checker.Settings
	want     string
	skipped  string
}

func run(t *testing.T, scenarios map[string]scenario) {
	for name, tc := range scenarios {
		t.Run(name, func(t *testing.T) {
			result := check(t, tc.files, checker.Options{Settings: tc.settings})
			assert.Equal(t, tc.want, summary(result.Findings), result.Findings)
			assert.Contains(t, fmt.Sprint(result.Skipped), tc.skipped)
		})
	}
}

func TestTheReleaseComesFromTheInput(t *testing.T) {
	apiServer := func(tag string) string {
		return pod("r.test/kube-apiserver:"+tag, "kube-apiserver", "--insecure-port=0")
	}
	tooNew := kubelet + "singleProcessOOMKill: true\n"
	run(t, map[string]scenario{
		"from the image":      {files: files{"p": apiServer("v1.32.3@sha256:00")}, want: "p:9 components/removed-flag"},
		"behind a wrapper":    {files: files{"p": pod("r.test/kube-scheduler:v1.32.3", "/go-runner", "--log-file=x", "/usr/local/bin/kube-scheduler", "--prfiling")}, want: "p:11 components/unknown-flag"},
		"in a script":         {files: files{"p": pod("r.test/kube-scheduler:v1.32.3", "sh", "-c", "exec kube-scheduler --x")}, want: "p:10 components/unknown-flag", skipped: "another program starts it"},
		"a number for a word": {files: files{"p": pod("r.test/kube-scheduler:v1.32.3", "kube-scheduler", "--v", "2")}, want: "p:10 yaml/wrong-type"},
		"old enough":          {files: files{"config.yaml": tooNew, "manifests/p": pod("r.test/kube-scheduler:v1.32.3", "kube-scheduler")}},
		"from a static pod":   {files: files{"config.yaml": tooNew, "manifests/p": pod("r.test/kube-scheduler:v1.31.4", "kube-scheduler")}, want: "config.yaml:3 components/field-too-new"},
		"asked for":           {files: files{"k": cluster + "apiServer:\n  extraArgs: [{name: cloud-provider, value: external}]\n"}, settings: checker.Settings{Kubernetes: "1.33"}, want: "k:5 components/removed-flag"},
	})
}

func TestTheWorkloadSaysHowItsCorefileRuns(t *testing.T) {
	with := func(line string) string { return strings.Replace(sound, "    forward", "    "+line+"\n    forward", 1) }
	stream := func(corefile, workload string) files {
		return files{"f": configMap("dns", "Corefile", corefile) + "---\n" + workload}
	}
	custom := func(text string) files {
		return files{"a": configMap("coredns", "Corefile", with("cache 30\n    import custom/*.override")), "b": configMap("coredns-custom", "x.override", text)}
	}
	const probe = mountsConfig + "\nports: [{name: ready, containerPort: 8181}]\nreadinessProbe: {httpGet: {port: ready}}"
	const cache = "cluster.local:53 {\n    bind 169.254.20.10\n    forward . __PILLAR__CLUSTER__DNS__\n}\n"
	run(t, map[string]scenario{
		"new enough":     {files: stream(with("multisocket"), deployment("r.test/coredns:v1.12.1", mountsConfig))},
		"too old":        {files: stream(with("multisocket"), deployment("r.test/coredns:v1.8.4", mountsConfig)), want: "f:8 corefile/needs-newer-release"},
		"not mounted":    {files: stream(with("multisocket"), deployment("r.test/coredns:v1.8.4", ""))},
		"custom build":   {files: stream(with("k8s_gateway a.test"), deployment("r.test/gateway:v0.4.0", mountsConfig)), skipped: "custom build"},
		"probe answered": {files: stream(with("ready"), deployment("r.test/coredns:v1.12.1", probe))},
		"probe unheard":  {files: stream(sound, deployment("r.test/coredns:v1.12.1", probe)), want: "f:5 corefile/probe-not-served"},
		"node-cache":     {files: stream(cache, deployment("r.test/k8s-dns-node-cache:1.26.4", mountsConfig))},
		"no workload":    {files: files{"Corefile": cache}, skipped: "node-cache reads this file"},
		"not a cache":    {files: files{"Corefile": with("forward a.test __PILLAR__UPSTREAM__SERVERS__")}, want: "Corefile:3 corefile/unreplaced-placeholder"},
		"no node-cache":  {files: stream(cache, deployment("r.test/coredns:v1.12.1", mountsConfig)), want: "f:8 corefile/unreplaced-placeholder"},

		"fragment":              {files: custom("log\n")},
		"fragment in the block": {files: custom("cache 60\n"), want: "b:6 corefile/duplicate-plugin"},
		"fragment, once":        {files: custom("forwrd a.test 10.0.0.3\n"), want: "b:6 corefile/unknown-plugin"},
		"fragment alone":        {files: files{"b": configMap("coredns-custom", "x.server", "a.test {\n  forwrd . 10.0.0.3\n}\n")}, want: "b:7 corefile/unknown-plugin"},
		"import not at hand":    {files: files{"a": configMap("coredns", "Corefile", with("import /other/x"))}, skipped: "a:8"},
		"import from the root": {
			files:    files{"a": configMap("coredns", "Corefile", with("import x")), "node/etc/coredns/x": "forwrd\n"},
			settings: checker.Settings{Root: "node"}, want: "node/etc/coredns/x:1 corefile/unknown-plugin",
		},
	})
}

func TestAClustersDocumentsAreCompared(t *testing.T) {
	const endpoint = cluster + "controlPlaneEndpoint: api.test:6443\n"
	right, wrong := kubeconfigFor("https://api.test:6443", ""), kubeconfigFor("https://other.test:6443", "")
	otherDomain := strings.Replace(sound, "cluster.local", "other.test", 1)
	const cache = "cluster.local:53 {\n    bind 169.254.20.10 10.43.0.10\n    forward . 10.96.0.11\n}\nin-addr.arpa:53 {\n    bind 169.254.20.10\n    forward . 10.96.0.11\n}\n"
	const initAt = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 203.0.113.7}\nnodeRegistration: {criSocket: \"unix:///run/c.sock\"}\n---\n" + cluster
	vpc := func(cidr string) checker.Settings {
		return checker.Settings{VPC: []netip.Prefix{netip.MustParsePrefix(cidr)}}
	}
	const noAPI = "table inet t {\n chain c {\n  type filter hook input priority 0; policy drop\n  tcp dport 30000-32767 accept\n  udp dport 30000-32767 accept\n }\n}\n"
	const group = `{"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": []}, {"GroupId": "sg-2", "IpPermissions": []}]}`
	run(t, map[string]scenario{
		"every kubeconfig": {files: files{"k": endpoint, "a": right, "b": wrong}, want: "b:7 cluster/name-not-in-sans"},
		"another port":     {files: files{"k": endpoint, "a": kubeconfigFor("https://api.test", "")}, want: "a:7 cluster/port-mismatch"},
		"a webhook":        {files: files{"k": endpoint, "a": kubeconfigFor("https://audit.test/events", "")}},
		"another folder":   {files: files{"x/k": endpoint, "y/b": wrong}},
		"two clusters":     {files: files{"k": endpoint, "l": cluster, "b": wrong}, skipped: "several clusters"},
		"both Corefiles": {
			files: files{"k": cluster, "dns": configMap("a", "Corefile", otherDomain) + "---\n" + configMap("b", "Corefile", cache)},
			want:  "dns:7 cluster/domain-mismatch; dns:17 cluster/dns-address",
		},
		"said in the config": {
			files: files{"x/k": endpoint, "x/l": cluster, "y/b": wrong, ".clustercfg.yaml": "clusters:\n- paths: [x/k, y/]\n- paths: [gone]\n"},
			want:  ".clustercfg.yaml:3 clustercfg/bad-config; y/b:7 cluster/name-not-in-sans",
		},
		"found once":           {files: files{"k": cluster + "networking: {podSubnet: 10.96.0.0/16}\n"}, want: "k:4 cluster/subnet-overlap"},
		"outside the VPC":      {files: files{"k": initAt}, settings: vpc("10.40.0.0/16"), want: "k:3 cluster/address-outside-vpc"},
		"inside the VPC":       {files: files{"k": initAt}, settings: vpc("203.0.113.0/24")},
		"flannel needs pods":   {files: files{"k": cluster}, settings: checker.Settings{CNI: sgrules.Flannel}, want: "k:1 cluster/no-pod-subnet"},
		"cilium has its own":   {files: files{"k": cluster}, settings: checker.Settings{CNI: sgrules.Cilium}},
		"a firewall":           {files: files{"k": cluster, "rules.nft": noAPI}, want: "k:0 cluster/port-blocked; rules.nft:2 sg/flow-blocked", skipped: "needs the cluster's cni"},
		"groups without roles": {files: files{"k": cluster, "g.json": group}, skipped: "the groups of each role"},
		"groups with roles":    {files: files{"k": cluster, "g.json": group, ".clustercfg.yaml": "roles: {control-plane: [sg-1]}\n"}, want: "k:0 cluster/port-blocked"},
	})
}

func TestAFoundFirewallIsJudgedForTheNodesThatWereDescribed(t *testing.T) {
	tree := files{"k": cluster, "rules.v4": "*filter\n:INPUT DROP [0:0]\n-A INPUT -i eth1 -j ACCEPT\nCOMMIT\n"}
	for name, blocked := range map[string]bool{"eth0": true, "eth1": false} {
		host := hostfw.Options{Interface: name}
		result := check(t, tree, checker.Options{Network: checker.NetworkOptions{Hosts: map[sgrules.Role]hostfw.Options{sgrules.ControlPlane: host, sgrules.Worker: host}}})
		assert.Equal(t, blocked, result.Failed(), result.Findings)
		assert.Equal(t, blocked, len(result.Findings) > 0, result.Findings)
	}
}

func TestCertificates(t *testing.T) {
	ca, rebuilt := issue(t, nil, "kubernetes", 900), issue(t, nil, "kubernetes", 900)
	serving := func(days int) string {
		return issue(t, ca, "kube-apiserver", days, "api.test", "kubernetes.default").pem
	}
	trusting := func(a *authority) string {
		return kubeconfigFor("https://api.test", "\n    certificate-authority-data: "+base64.StdEncoding.EncodeToString([]byte(a.pem)))
	}
	naming := kubeconfigFor("https://api.test", "\n    certificate-authority: pki/ca.crt")
	run(t, map[string]scenario{
		"sound":            {files: files{"admin.conf": trusting(ca), "pki/apiserver.crt": serving(90)}},
		"rebuilt":          {files: files{"admin.conf": trusting(rebuilt), "pki/apiserver.crt": serving(90)}, want: "admin.conf:8 cluster/untrusted-certificate"},
		"named CA":         {files: files{"admin.conf": naming, "pki/ca.crt": ca.pem, "pki/apiserver.crt": serving(90)}},
		"named, rebuilt":   {files: files{"admin.conf": naming, "pki/ca.crt": rebuilt.pem, "pki/apiserver.crt": serving(90)}, want: "admin.conf:8 cluster/untrusted-certificate"},
		"no CA":            {files: files{"admin.conf": kubeconfigFor("https://api.test", ""), "s.crt": serving(90)}, skipped: "a CA that can be read"},
		"expired":          {files: files{"admin.conf": trusting(ca), "s.crt": serving(-1)}, want: "admin.conf:8 cluster/untrusted-certificate; s.crt:1 certificate/out-of-date"},
		"expires soon":     {files: files{"s.crt": serving(29)}, want: "s.crt:1 certificate/expires-soon"},
		"damaged, by name": {files: files{"apiserver.crt": serving(90)[:200]}, want: "apiserver.crt:1 certificate/damaged"},
	})
}

func TestOnlyAStatedClusterIsAskedForMoreFiles(t *testing.T) {
	tree := files{"k": cluster, "Corefile": sound}
	assert.Empty(t, check(t, tree, checker.Options{}).Skipped)
	assert.Contains(t, fmt.Sprint(check(t, tree, checker.Options{OneCluster: true}).Skipped), "needs a kubeconfig")
}

func TestFindingsAboutTheTrafficNameTheFileOfItsRules(t *testing.T) {
	const groups = `{"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": []}]}`
	// The helper asserts that each finding has a file.
	assert.NotEmpty(t, check(t, files{".clustercfg.yaml": "distro: k3s\ncni: cilium\n", "groups.json": groups}, checker.Options{}).Findings)
}
