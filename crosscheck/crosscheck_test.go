package crosscheck_test

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// healthy is the files of a cluster with no fault, separated by "=====".
const healthy = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
nodeRegistration: {name: cp1}
localAPIEndpoint: {advertiseAddress: 10.0.0.5, bindPort: 6443}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  certSANs: ["*.api.test"]
  extraArgs: [{name: service-node-port-range, value: 31000-31999}]
networking:
  dnsDomain: k8s.test
  podSubnet: 10.244.0.0/16,fd00:244::/56
  serviceSubnet: 10.96.0.0/16,fd00:96::/112
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDNS: [169.254.20.10]
=====clusters:
- name: a
  cluster:
    server: https://LB.api.test:6443
=====K8s.test.:53 {
    bind 169.254.20.10 10.96.0.10
    forward . 10.96.0.11
}
in-addr.arpa {
    bind 169.254.20.10 10.96.0.10
    forward . 10.96.0.11
}
====={"SecurityGroups": [
  {"GroupId": "sg-1", "GroupName": "nodes", "IpPermissionsEgress": [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}], "IpPermissions": [
    {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": "sg-1"}]},
    {"IpProtocol": "tcp", "FromPort": 6443, "ToPort": 6443, "IpRanges": [{"CidrIp": "192.0.2.0/24"}]},
    {"IpProtocol": "tcp", "FromPort": 30000, "ToPort": 32767, "IpRanges": [{"CidrIp": "192.0.2.0/24"}]},
    {"IpProtocol": "udp", "FromPort": 30000, "ToPort": 32767, "IpRanges": [{"CidrIp": "192.0.2.0/24"}]}]}]}
=====table inet t {
	chain input {
		type filter hook input priority 0; policy drop;
		ct state established,related accept
		ip saddr 10.244.0.0/16 accept
		tcp dport 6443 accept
		tcp dport 30000-32767 accept
		udp dport 30000-32767 accept
	}
}
`

// cluster returns the healthy cluster with each old text replaced by the new one after it.
func cluster(t *testing.T, oldNew ...string) crosscheck.Input {
	all := healthy
	for i := 0; i < len(oldNew); i += 2 {
		require.Contains(t, all, oldNew[i])
		all = strings.ReplaceAll(all, oldNew[i], oldNew[i+1])
	}
	files := strings.Split(all, "=====")
	in := crosscheck.Input{
		VPC: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/16")}, Admins: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")},
		Certificate: &x509.Certificate{
			DNSNames:    []string{"cp1", "*.api.test", "old.test", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.k8s.test"},
			IPAddresses: []net.IP{net.ParseIP("10.0.0.5"), net.ParseIP("10.96.0.1")},
		},
	}
	var err error
	in.Kubeadm, err = kubeadmcfg.Parse([]byte(files[0]))
	require.NoError(t, err)
	in.Kubeconfig, err = kubeconfig.Parse([]byte(files[1]))
	require.NoError(t, err)
	in.Corefile, err = corefile.Parse([]byte(files[2]))
	require.NoError(t, err)
	groups, err := awsjson.Load(text("sg", files[3]))
	require.NoError(t, err)
	firewall, err := hostfw.Load(text("nft", files[4]))
	require.NoError(t, err)
	node := sgrules.Endpoint{Groups: groups, Firewall: firewall}
	in.Nodes = map[sgrules.Role]sgrules.Endpoint{sgrules.ControlPlane: node, sgrules.Worker: node}
	return in
}

// summary gives each finding as "severity Reason file:line other:line".
func summary(t *testing.T, in crosscheck.Input) string {
	var lines []string
	for _, f := range crosscheck.Check(in).Findings {
		line := fmt.Sprintf("%s %s %s:%d", f.Severity, f.Reason, f.File, f.Line)
		for _, other := range f.Related {
			line += fmt.Sprintf(" %s:%d", other.File, other.Line)
			assert.Contains(t, f.Message, other.String(), "the message must name the other place")
			assert.NotEmpty(t, f.Hint)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestHealthyCluster(t *testing.T) {
	report := crosscheck.Check(cluster(t))
	assert.Empty(t, report.Findings)
	assert.Equal(t, "[the certificate against the kubeconfig's CA: needs a kubeconfig with a CA that can be read]", fmt.Sprint(report.Skipped))
}

// One fault must not get two verdicts, one from the file's check and one from here.
func TestNothingOfOneFileIsRepeated(t *testing.T) {
	for _, change := range [][]string{
		{"clusterDNS:", "clusterDomain: cluster.local\nclusterDNS:"},
		{"[169.254.20.10]", "[127.0.0.53]"},
		{"[169.254.20.10]", `["fd00:96::a"]`},
		{"{name: cp1}", "{name: cp1, kubeletExtraArgs: [{name: cluster-dns, value: 10.43.0.10}]}"},
		{"podSubnet: 10.244.0.0/16", "podSubnet: 10.96.0.0/16"},
		{"10.96.0.0/16,", "nonsense,"},
		{"31000-31999", "9-1"},
	} {
		in := cluster(t, change...)
		assert.Empty(t, summary(t, in), change)
		own := func(in crosscheck.Input) int {
			return len(in.Kubeadm.(*kubeadmcfg.File).Check(kubeadmcfg.CheckOptions{}).Findings)
		}
		assert.Greater(t, own(in), own(cluster(t)), change)
	}
}

func TestACertificateThatIsNotTheServersDrawsOneError(t *testing.T) {
	client, server := x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth
	for name, cert := range map[string]*x509.Certificate{
		"kubeadm's CA":   {IsCA: true, Subject: pkix.Name{CommonName: "kubernetes"}, DNSNames: []string{"kubernetes"}},
		"a CA, no SAN":   {IsCA: true},
		"a client":       {ExtKeyUsage: []x509.ExtKeyUsage{client}},
		"a named client": {ExtKeyUsage: []x509.ExtKeyUsage{client}, DNSNames: []string{"lb.api.test"}},
	} {
		in := cluster(t)
		in.Certificate = cert
		noKubeconfig, noConfig := in, in
		noKubeconfig.Kubeconfig, noConfig.Kubeadm = nil, nil
		for _, in := range []crosscheck.Input{in, noKubeconfig, noConfig} {
			require.Equal(t, "error NameNotCovered certificate:0", summary(t, in), name)
			assert.EqualValues(t, "cluster/not-a-serving-certificate", crosscheck.Check(in).Findings[0].Rule, name)
		}
		assert.Empty(t, summary(t, crosscheck.Input{Certificate: cert}), "there is nothing to compare it with")
	}

	// A self-signed serving certificate is often marked as a CA's, and for clients too.
	in := cluster(t)
	in.Certificate.IsCA, in.Certificate.ExtKeyUsage = true, []x509.ExtKeyUsage{client, server}
	assert.Empty(t, summary(t, in))
}

func TestASelfSignedCertificateMayHaveAOneWordName(t *testing.T) {
	// This is what "openssl req -x509" makes, and it looks just like kubeadm's CA.
	cert := x509.Certificate{IsCA: true, Subject: pkix.Name{CommonName: "master1"}, DNSNames: []string{"master1"}}
	admin, err := kubeconfig.Parse([]byte("clusters: [{name: c, cluster: {server: 'https://master1:6443'}}]\n"))
	require.NoError(t, err)
	assert.Empty(t, summary(t, crosscheck.Input{Kubeconfig: admin, Certificate: &cert}))

	cert.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	findings := crosscheck.Check(crosscheck.Input{Kubeconfig: cluster(t).Kubeconfig, Certificate: &cert}).Findings
	require.Len(t, findings, 1)
	assert.EqualValues(t, "cluster/name-not-in-certificate", findings[0].Rule)
}

func TestFaults(t *testing.T) {
	const (
		server       = "https://LB.api.test:6443"
		noNode       = "nodeRegistration: {name: cp1}\nlocalAPIEndpoint: {advertiseAddress: 10.0.0.5, bindPort: 6443}"
		uncovered    = "error NameNotCovered kubeconfig:4 kubeadm:9"
		notCertified = "error NameNotCovered kubeconfig:4 certificate:0"
	)
	noCertificate := func(in *crosscheck.Input) { in.Certificate = nil }
	noAddresses := func(in *crosscheck.Input) { in.Admins, in.VPC = nil, nil }
	for name, tc := range map[string]struct {
		change []string
		adjust func(*crosscheck.Input)
		want   string
	}{
		"another host":        {[]string{server, "https://a.b.api.test"}, nil, uncovered + "; " + notCertified},
		"kubeadm's own SAN":   {[]string{server, "https://10.0.0.5"}, nil, ""},
		"localhost":           {[]string{server, "https://localhost", noNode, "\n"}, noCertificate, uncovered},
		"tls-server-name":     {[]string{server, "https://x.test\n    tls-server-name: kubernetes"}, nil, ""},
		"stale name":          {[]string{server, server + "\n    tls-server-name: x.test"}, noCertificate, "error NameNotCovered kubeconfig:5 kubeadm:9"},
		"only certified":      {[]string{server, "https://old.test"}, nil, "warning NameNotCovered kubeconfig:4 kubeadm:9"},
		"perhaps the node":    {[]string{server, "https://10.0.0.9", noNode, "\n"}, noCertificate, "warning NameNotCovered kubeconfig:4 kubeadm:9"},
		"hardly the node":     {[]string{server, "https://203.0.113.7", noNode, "\n"}, noCertificate, uncovered},
		"SAN added too late":  {[]string{`"*.api.test"`, "new.test", server, "https://new.test"}, nil, "warning StaleCertificate kubeadm:9 certificate:0; " + notCertified},
		"SAN lost to sed":     {[]string{"networking:", "apiServer: {}\nnetworking:"}, noCertificate, "error NameNotCovered kubeconfig:4 kubeadm:11"},
		"no host":             {[]string{server, "lb.api.test:6443"}, nil, ""},
		"no such cluster":     {nil, func(in *crosscheck.Input) { in.Cluster = kubeconfig.Cluster("b") }, "error NotFound kubeconfig:1"},
		"API port":            {[]string{"bindPort: 6443", "bindPort: 8443"}, nil, "error FlowBlocked kubeadm:4 sg:2; error FlowBlocked kubeadm:4 nft:2"},
		"API shut to workers": {[]string{"tcp dport 6443", "ip saddr 192.0.2.0/24 tcp dport 6443"}, nil, "error FlowBlocked kubeadm:4 nft:2"},
		"UDP NodePorts":       {[]string{"udp dport 30000-32767", "udp dport 30000-31500"}, nil, "error FlowBlocked kubeadm:10 nft:2"},
		"default NodePorts":   {[]string{"service-node-port-range", "v", "tcp dport 30000", "tcp dport 31000"}, nil, "error FlowBlocked kubeadm:6 nft:2"},
		"other clients": {
			nil, func(in *crosscheck.Input) { in.Clients = []netip.Prefix{netip.MustParsePrefix("192.0.2.0/23")} },
			"error FlowBlocked kubeadm:10 sg:2; error FlowBlocked kubeadm:10 sg:2",
		},
		"open to somebody": {nil, noAddresses, ""},
		"open only to nodes and pods": {
			[]string{"31000-31999", "40000-40999"}, noAddresses,
			strings.TrimPrefix(strings.Repeat("; error FlowBlocked kubeadm:10 sg:2; error FlowBlocked kubeadm:10 nft:2", 2), "; "),
		},
		"rule not understood":                    {[]string{"udp dport 30000-32767", "ip ttl 64 udp dport 30000-32767"}, nil, "warning FlowUnknown kubeadm:10 nft:8"},
		"Corefile domain":                        {[]string{"K8s.test.:53", "cluster.local"}, nil, "error DomainMismatch Corefile:1 kubeadm:12"},
		"forward":                                {[]string{"10.96.0.11", "10.43.0.10:53"}, nil, "error OutsideSubnet Corefile:3 kubeadm:14"},
		"bind":                                   {[]string{"10.96.0.10", "10.43.0.10"}, nil, "error OutsideSubnet Corefile:2 kubeadm:14"},
		"kubelet DNS":                            {[]string{"[169.254.20.10]", "[169.254.25.10]"}, nil, "error OutsideSubnet kubeadm:18 Corefile:2"},
		"a cache with an address in each family": {[]string{"10.96.0.10", "fd00:1::a", "[169.254.20.10]", `[169.254.20.10, "fd00:1::a"]`}, nil, ""},
		"one of two Services taken over":         {[]string{"10.96.0.10", "fd00:1::a 10.96.0.10 fd00:43::a"}, nil, "error OutsideSubnet Corefile:2 kubeadm:14"},
		"the Service bound first":                {[]string{"169.254.20.10 10.96.0.10", "10.43.0.10 169.254.20.10"}, nil, "error OutsideSubnet Corefile:2 kubeadm:14"},
		"bind of a missing family":               {[]string{"10.96.0.10", "fd00:96::a", ",fd00:96::/112", "", ",fd00:244::/56", ""}, nil, "error WrongFamily Corefile:2 kubeadm:14"},
		"bind in a snippet": {
			[]string{"    bind 169.254.20.10 10.96.0.10\n", "    import s\n", "K8s.test.:53", "(s) {\n    bind 169.254.20.10 10.43.0.10\n}\nk8s.test"}, nil,
			"error OutsideSubnet Corefile:2 kubeadm:14",
		},
		"the cluster's own DNS is no cache": {[]string{"bind 169.254.20.10 10.96.0.10", "bind 10.0.0.5", "forward . 10.96.0.11", "kubernetes k8s.test"}, nil, ""},
		"secure-port":                       {[]string{"extraArgs: [", `extraArgs: [{name: secure-port, value: "443"}, `}, nil, "error FlowBlocked kubeadm:10 sg:2; error FlowBlocked kubeadm:10 nft:2"},
		"mistyped role":                     {nil, func(in *crosscheck.Input) { in.Nodes["workers"] = in.Nodes[sgrules.Worker] }, "error NotFound :0"},
		"invalid VPC":                       {nil, func(in *crosscheck.Input) { in.VPC = []netip.Prefix{{}} }, "error InvalidValue :0"},
		"not understood, from somebody":     {[]string{"udp dport 30000-32767", "ip ttl 64 udp dport 30000-32767"}, noAddresses, "warning FlowUnknown kubeadm:10 nft:8"},
		"not understood, and not needed":    {[]string{"ct state established,related", "ip saddr 192.0.3.0/24 meta mark 1"}, noAddresses, ""},
		"open only to the host":             {[]string{"udp dport 30000-32767", "ip saddr 127.0.0.1"}, noAddresses, "error FlowBlocked kubeadm:10 nft:2"},
		"IPv6 only": {
			[]string{"10.244.0.0/16,", "", "10.96.0.0/16,", "", "192.0.2.0/24", "2001:db8::/48", "0.0.0.0/0", "::/0"},
			func(in *crosscheck.Input) { in.Admins, in.VPC, in.Certificate, in.Corefile = nil, nil, nil, nil }, "",
		},
		"an IPv4 API in a dual-stack VPC": {nil, func(in *crosscheck.Input) { in.VPC = append(in.VPC, netip.MustParsePrefix("2001:db8::/56")) }, ""},
		"pods and VPC":                    {[]string{"podSubnet: 10.244.0.0/16", "podSubnet: 10.0.128.0/17"}, nil, "error Overlap kubeadm:13"},
		"ports left to the caller":        {[]string{"bindPort: 6443", "bindPort: 8443"}, func(in *crosscheck.Input) { in.NoPorts = true }, ""},
		"a flag with underscores":         {[]string{"service-node-port-range", "service_node_port_range", "tcp dport 30000", "tcp dport 31000"}, nil, ""},
		"two configs":                     {nil, func(in *crosscheck.Input) { in.K3s = in.Kubeadm }, "error Conflict :0"},
		"a nil config":                    {nil, func(in *crosscheck.Input) { in.K3s = (*k3scfg.File)(nil) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := cluster(t, tc.change...)
			if tc.adjust != nil {
				tc.adjust(&in)
			}
			assert.Equal(t, tc.want, summary(t, in))
		})
	}
}

func TestEveryMissingInputIsNamed(t *testing.T) {
	for needs, in := range map[string]func(*crosscheck.Input){
		"the cluster's config":      func(in *crosscheck.Input) { in.Kubeadm = nil },
		"a kubeconfig":              func(in *crosscheck.Input) { in.Kubeconfig = nil },
		"a certificate":             func(in *crosscheck.Input) { in.Certificate = nil },
		"a Corefile":                func(in *crosscheck.Input) { in.Corefile = nil },
		"security groups":           func(in *crosscheck.Input) { in.Nodes = nil },
		"those of the worker nodes": func(in *crosscheck.Input) { delete(in.Nodes, sgrules.Worker) },
		"those of the control-plane nodes": func(in *crosscheck.Input) {
			in.Nodes[sgrules.ControlPlane] = sgrules.Endpoint{Groups: in.Nodes[sgrules.Worker].Groups}
		},
		"an IP address at Corefile:3:15":        func(in *crosscheck.Input) { *in = cluster(t, "10.96.0.11", "__PILLAR__CLUSTER__DNS__") },
		"the node-local Corefile that binds it": func(in *crosscheck.Input) { *in = cluster(t, "bind 169.254.20.10", "bind __PILLAR__LOCAL__DNS__") },
		"fd00:1::a in the kubelet's clusterDNS": func(in *crosscheck.Input) { *in = cluster(t, "10.96.0.10", "fd00:1::a") },
		"the VPC's CIDRs":                       func(in *crosscheck.Input) { in.VPC = nil },
		"the clients' CIDRs":                    func(in *crosscheck.Input) { in.Admins = nil },
		"a kubeconfig that verifies": func(in *crosscheck.Input) {
			*in = cluster(t, "server: https://LB", "insecure-skip-tls-verify: true\n    server: https://x.y")
		},
		"networking.podSubnet": func(in *crosscheck.Input) { *in = cluster(t, "podSubnet:", "#") },
		"a config that gives the domain": func(in *crosscheck.Input) {
			in.Kubeadm, _ = kubeadmcfg.Parse([]byte("apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n"))
		},
	} {
		input := cluster(t)
		in(&input)
		report := crosscheck.Check(input)
		assert.Empty(t, report.Findings, needs)
		assert.Contains(t, fmt.Sprint(report.Skipped), ": needs "+needs)
	}
	assert.Len(t, crosscheck.Check(crosscheck.Input{}).Skipped, 8)
}
