package kubeadmcfg_test

import (
	"crypto/x509"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func addSANs(sans ...string) edit {
	return func(k *kubeadmcfg.File) error { return k.AddCertSANs(sans...) }
}

func removeSANs(sans ...string) edit {
	return func(k *kubeadmcfg.File) error { return k.RemoveCertSANs(sans...) }
}

func addEtcdSANs(k *kubeadmcfg.File) error {
	if err := k.AddEtcdServerSANs("Server"); err != nil {
		return err
	}
	return k.AddEtcdPeerSANs("peer")
}

func TestAddCertSANs(t *testing.T) {
	const added = "apiServer:\n  certSANs:\n  - a\n"
	testChanges(t, []change{
		{"beside other fields", testdata(t, "cases/duplicate-apiserver/input.yaml"), addSANs("api.example.test"), testdata(t, "cases/duplicate-apiserver/want.yaml")},
		{"missing", clusterDoc, addSANs("a"), clusterDoc + added},
		{"null", clusterDoc + "apiServer:\n", addSANs("a"), clusterDoc + added},
		{"empty", clusterDoc + "apiServer: {}\n", addSANs("a"), clusterDoc + added},
		{"v1beta3", cluster3, addSANs("a"), cluster3 + added},
		{"v1", cluster1, addSANs("a"), cluster1 + added},
		{"nothing", clusterDoc, addSANs(), ""},
		{"flow", clusterDoc + "apiServer: {certSANs: [a]}\n", addSANs("::1"), clusterDoc + "apiServer: {certSANs: [a, \"::1\"]}\n"},
		{
			"canonical, quoted and once", clusterDoc, addSANs("A", "a", "*.B", "no", "FD00:0::", "::ffff:10.0.0.1"),
			clusterDoc + added + "  - \"*.b\"\n  - \"no\"\n  - \"fd00::\"\n  - 10.0.0.1\n",
		},
		{"there in another spelling", clusterDoc + "apiServer: {certSANs: [A.test, \"FD00:0::1\", 010.0.0.1]}\n", addSANs("a.test", "fd00::1", "10.0.0.1"), ""},
		{"beside an unknown field", clusterDoc + "metadata: {name: config}\n", addSANs("a"), clusterDoc + "metadata: {name: config}\n" + added},
		{"beside another field's typo", clusterDoc + "clustername: a\n", addSANs("a"), clusterDoc + "clustername: a\n" + added},
		{"beside a faulty document", kubelet + "a: 1\na: 2\n" + next + clusterDoc, addSANs("a"), kubelet + "a: 1\na: 2\n" + next + clusterDoc + added},
		{"etcd", clusterDoc, addEtcdSANs, clusterDoc + "etcd:\n  local:\n    serverCertSANs:\n    - server\n    peerCertSANs:\n    - peer\n"},
	})
	testRefusals(t, []refusal{
		{"a duplicate on the path", testdata(t, "cases/duplicate-apiserver/broken.yaml"), addSANs("a"), errtypes.DuplicateKey, "line 4 and again on line 6"},
		{"a duplicate elsewhere", clusterDoc + "dns: {}\ndns: {}\n", addSANs("a"), errtypes.DuplicateKey, "kubeadm repair"},
		{"certSans", clusterDoc + "apiServer:\n  certSans: [b]\n", addSANs("a"), errtypes.UnknownField, "4:3: apiServer.certSans: kubeadm does not read this key (did you mean certSANs?)"},
		{"cert_sans", clusterDoc + "apiServer: {cert_sans: [b]}\n", addSANs("a"), errtypes.UnknownField, "certSANs?"},
		{"certSAN", clusterDoc + "apiServer: {certSAN: [b], certSANs: []}\n", addSANs("a"), errtypes.UnknownField, "certSANs?"},
		{"apiserver", clusterDoc + "apiserver: {}\n", addSANs("a"), errtypes.UnknownField, "apiServer?"},
		{"not a list", clusterDoc + "apiServer: {certSANs: b}\n", addSANs("a"), errtypes.WrongType, "must be a list"},
		{"not a mapping", clusterDoc + "apiServer: [b]\n", addSANs("a"), errtypes.WrongType, "must be a mapping"},
		{"shared", clusterDoc + "apiServer: &a {extraArgs: []}\nscheduler: *a\n", addSANs("a"), errtypes.SharedAnchor, "line 4"},
		{"no document", initDoc + next + kubelet, addSANs("a"), errtypes.NotFound, "only InitConfiguration, KubeletConfiguration"},
		{"two documents", clusterDoc + next + cluster3, addSANs("a"), errtypes.Ambiguous, "line 2 and again on line 5"},
		{"a missing separator", clusterDoc + initDoc, addSANs("a"), errtypes.DuplicateKey, `"---"`},
		{"v1beta2", "apiVersion: kubeadm.k8s.io/v1beta2\nkind: ClusterConfiguration\n", addSANs("a"), errtypes.UnsupportedVersion, "migrate"},
		{"another project's kind", "apiVersion: example.com/v1\nkind: ClusterConfiguration\n", addSANs("a"), errtypes.UnsupportedVersion, "example.com/v1"},
		{"external etcd", clusterDoc + "etcd: {external: {}}\n", addEtcdSANs, errtypes.Conflict, "etcd is external"},
		{"a long pasted command", clusterDoc, addSANs(strings.Repeat("x", 55) + " --token " + token), errtypes.InvalidHost, "white space"},
		{"a pasted command", clusterDoc, addSANs("a --token " + token), errtypes.InvalidHost, "white space"},
	})
}

func TestAddCertSANsReportsEveryBadName(t *testing.T) {
	bad := []string{
		"*", "*.*.x", "a*.x", "[fd00::1]", "fe80::1%eth0", "a:6443", "a.", "a_b", "", "https://a", "10.0.0.0/8", "bücher", " a", "a,b",
		"010.0.0.1", "999.1.1.1", "a\nb: c",
	}
	k := parse(t, clusterDoc)
	findings := errtypes.FindingsOf(k.AddCertSANs(append(bad, "good")...))
	require.Len(t, findings, len(bad))
	for _, f := range findings {
		assert.Equal(t, errtypes.InvalidHost, f.Reason)
		assert.Equal(t, "apiServer.certSANs", f.Field)
		assert.NotEmpty(t, f.Hint)
	}
	assert.False(t, k.Changed())
}

func TestRemoveCertSANs(t *testing.T) {
	const list = clusterDoc + "apiServer:\n  certSANs:\n"
	testChanges(t, []change{
		{"every spelling", list + "  - A\n  - b # stays\n  - a\n  - FD00:0::1\n", removeSANs("a", "fd00::1"), list + "  - b # stays\n"},
		{"an invalid one", list + "  - a_b\n  - b\n", removeSANs("a_b"), list + "  - b\n"},
		{"the last", list + "  - a\n", removeSANs("a"), clusterDoc + "apiServer:\n  certSANs: []\n"},
		{"absent", list + "  - a\n", removeSANs("b"), ""},
		{"no list", clusterDoc, removeSANs("a"), ""},
	})
}

func setEndpoint(endpoint string, opts kubeadmcfg.SetEndpointOptions) edit {
	return func(k *kubeadmcfg.File) error { return k.SetControlPlaneEndpoint(endpoint, opts) }
}

func TestSetControlPlaneEndpoint(t *testing.T) {
	const key, sans = clusterDoc + "controlPlaneEndpoint: ", "apiServer:\n  certSANs:\n  - "
	keep, drop := kubeadmcfg.SetEndpointOptions{}, kubeadmcfg.SetEndpointOptions{DropOldHost: true}
	testChanges(t, []change{
		{"new", clusterDoc, setEndpoint("My-LB.example.com:443", keep), key + "my-lb.example.com:443\n"},
		{"keeps the old host", key + "\"10.0.0.2:6443\" # why\n", setEndpoint("lb", keep), key + "\"lb:6443\" # why\n" + sans + "10.0.0.2\n"},
		{"an old IPv6 host", key + "'[FD00::1]:443'\n", setEndpoint("lb", keep), key + "'lb:443'\n" + sans + "fd00::1\n"},
		{"an old host with an empty port", key + "\"a:\"\n", setEndpoint("lb", keep), key + "\"lb\"\n" + sans + "a\n"},
		{"an old host that is listed", key + "a\n" + sans + "A\n", setEndpoint("lb", keep), key + "lb\n" + sans + "A\n"},
		{"drops the old host", key + "a\n", setEndpoint("lb", drop), key + "lb\n"},
		{"only the port or case", key + "LB:1\n", setEndpoint("lb:2", keep), key + "lb:2\n"},
		{"a placeholder", key + "${LB}:6443\n", setEndpoint("lb", keep), key + "lb:6443\n"},
		{"IPv6 with a port", clusterDoc, setEndpoint("[fd00::1]:6443", keep), key + "\"[fd00::1]:6443\"\n"},
		{"IPv6 without", clusterDoc, setEndpoint("[fd00::1]", keep), key + "fd00::1\n"},
	})
	testRefusals(t, []refusal{
		{"a URL", clusterDoc, setEndpoint("https://admin:hunter2@lb:6443", keep), errtypes.InvalidHost, "is a URL"},
		{"port 0", clusterDoc, setEndpoint("lb:0", keep), errtypes.InvalidPort, "1 to 65535"},
		{"empty", clusterDoc, setEndpoint("", keep), errtypes.InvalidHost, "empty"},
		{"a wildcard", clusterDoc, setEndpoint("*.a", keep), errtypes.InvalidHost, "'*'"},
		{"a port that would join the address", clusterDoc, setEndpoint("fd00::1:6443", keep), errtypes.InvalidHost, "[fd00::1]:6443"},
		{"a mistyped key", clusterDoc + "controlplaneEndpoint: a\n", setEndpoint("lb", keep), errtypes.UnknownField, "controlPlaneEndpoint?"},
		{"the SAN cannot be kept", key + "a\napiServer: {certSans: []}\n", setEndpoint("lb", keep), errtypes.UnknownField, "certSANs?"},
		{"a mapping", key + "{host: a}\n", setEndpoint("lb", keep), errtypes.WrongType, "must be a string"},
	})
}

func values(settings []cluster.Setting[string]) []string {
	var values []string
	for _, s := range settings {
		values = append(values, s.Value)
	}
	return values
}

func TestEffectiveSANs(t *testing.T) {
	sans, complete, err := parse(t, testdata(t, "cluster.yaml")).EffectiveSANs()
	require.NoError(t, err)
	assert.True(t, complete)
	assert.Equal(t, []string{
		"cp1", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local",
		"10.96.0.1", "192.0.2.10", "localhost", "127.0.0.1",
	}, values(sans))
	assert.Equal(t, cluster.Setting[string]{
		Value: "127.0.0.1", Field: "apiServer.certSANs[1]", Position: errtypes.Position{Line: 30, Column: 5},
	}, sans[8])

	sans, complete, err = parse(t, clusterDoc+"controlPlaneEndpoint: \"[fd00::1]:1\"\n"+next+initDoc+"nodeRegistration: {name: CP1}\n").EffectiveSANs()
	require.NoError(t, err)
	assert.False(t, complete)
	assert.Subset(t, values(sans), []string{"cp1", "fd00::1"})

	_, _, err = parse(t, clusterDoc+"apiServer: {certSANs: [a_b]}\n").EffectiveSANs()
	assert.ErrorIs(t, err, errtypes.InvalidHost)
	_, _, err = parse(t, join).EffectiveSANs()
	assert.ErrorIs(t, err, errtypes.NotFound)
	assert.Len(t, errtypes.FindingsOf(err), 1)
}

func TestMissingSANs(t *testing.T) {
	k := parse(t, clusterDoc+`apiServer: {certSANs: [a.apps.test, "*.apps.test", "*.other.test", b.test, 10.0.0.1, "fd00::1"]}`)
	missing, err := k.MissingSANs(&x509.Certificate{
		DNSNames:    []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc", "*.apps.test", "x.other.test", "10.0.0.1"},
		IPAddresses: []net.IP{net.ParseIP("10.96.0.1"), net.ParseIP("fd00::1")},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"kubernetes.default.svc.cluster.local", "*.other.test", "b.test", "10.0.0.1"}, values(missing))

	_, err = k.MissingSANs(nil)
	assert.ErrorIs(t, err, errtypes.Required)
}

func TestSetCertSANs(t *testing.T) {
	const list = clusterDoc + "apiServer:\n  certSANs:\n"
	set := func(sans ...string) edit { return func(k *kubeadmcfg.File) error { return k.SetCertSANs(sans...) } }
	testChanges(t, []change{
		{"those that stay keep their text", list + "  - a\n  - B # why\n", set("c", "b"), list + "  - B # why\n  - c\n"},
		{"none of none", clusterDoc, set(), ""},
	})
	testRefusals(t, []refusal{{"one is no host", list + "  - a\n", set("b", "c_d"), errtypes.InvalidHost, "c_d"}})
}
