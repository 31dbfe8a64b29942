package kubeadmcfg_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// caHash is what openssl gives for the public key of testdata/ca.crt.
const caHash = "sha256:9dfbd7f38a736c8e6d5640cb29a569cb0e0ff09719d8e7d488af4bfd0010ec34"

func TestNew(t *testing.T) {
	for version, want := range map[string]string{
		"v1.22.0":      init3 + next + cluster3 + "kubernetesVersion: v1.22.0\n",
		"1.30.3":       init3 + next + cluster3 + "kubernetesVersion: v1.30.3\n",
		"1.31":         initDoc + next + clusterDoc + "kubernetesVersion: v1.31.0\n",
		"v1.37.0-rc.1": initDoc + next + clusterDoc + "kubernetesVersion: v1.37.0-rc.1\n",
	} {
		k, err := kubeadmcfg.New(version)
		require.NoError(t, err)
		assert.Equal(t, want, string(k.Bytes()))
		assert.False(t, k.Changed())
		assert.NoError(t, k.Check(kubeadmcfg.CheckOptions{}).Findings.Err())
	}
	for version, reason := range map[string]errtypes.Reason{
		"": errtypes.InvalidValue, "stable": errtypes.InvalidValue, "1.34.3\nx: y": errtypes.InvalidValue, "v1.21.9": errtypes.UnsupportedVersion,
	} {
		_, err := kubeadmcfg.New(version)
		assert.ErrorIs(t, err, reason, version)
	}
}

func discovery(endpoint string) string {
	return "discovery:\n  bootstrapToken:\n    apiServerEndpoint: " + endpoint + "\n    token: " + token + "\n    caCertHashes:\n    - " + caHash + "\n"
}

func TestNewJoin(t *testing.T) {
	j := kubeadmcfg.Join{Endpoint: "API.example.com", Token: token, CACertHashes: []string{strings.ToUpper(caHash)}}
	k, err := kubeadmcfg.NewJoin("1.30", j)
	require.NoError(t, err)
	assert.Equal(t, join3+discovery("api.example.com:6443"), string(k.Bytes()))

	j.Endpoint, j.CRISocket, j.ControlPlane = "[fd00::1]:443", "/run/a.sock", true
	j.CertificateKey, j.AdvertiseAddress, j.BindPort = certKey, netip.MustParseAddr("10.0.0.3"), 8443
	k, err = kubeadmcfg.NewJoin("1.31", j)
	require.NoError(t, err)
	assert.Equal(t, join+discovery(`"[fd00::1]:443"`)+"controlPlane:\n  certificateKey: "+certKey+
		"\n  localAPIEndpoint:\n    advertiseAddress: 10.0.0.3\n    bindPort: 8443\nnodeRegistration:\n  criSocket: unix:///run/a.sock\n", string(k.Bytes()))
	assert.Empty(t, k.Check(kubeadmcfg.CheckOptions{}).Findings)
}

func TestNewJoinRefuses(t *testing.T) {
	_, err := kubeadmcfg.NewJoin("1.34", kubeadmcfg.Join{})
	assert.Len(t, errtypes.FindingsOf(err), 3, "all that is missing, at once")
	for says, spoil := range map[string]func(*kubeadmcfg.Join){
		"apiServerEndpoint: ": func(j *kubeadmcfg.Join) { j.Endpoint = "https://a:6443" },
		"address with no":     func(j *kubeadmcfg.Join) { j.Endpoint = "fd00::1:6443" },
		"token: ":             func(j *kubeadmcfg.Join) { j.Token += "0" },
		"caCertHashes: ":      func(j *kubeadmcfg.Join) { j.CACertHashes = []string{certKey} },
		"a worker has no":     func(j *kubeadmcfg.Join) { j.CertificateKey = certKey },
		"certificateKey: ":    func(j *kubeadmcfg.Join) { j.ControlPlane, j.CertificateKey = true, certKey[1:] },
		"criSocket: ":         func(j *kubeadmcfg.Join) { j.CRISocket = "containerd" },
	} {
		j := kubeadmcfg.Join{Endpoint: "a", Token: token, CACertHashes: []string{caHash}}
		spoil(&j)
		k, err := kubeadmcfg.NewJoin("1.34", j)
		require.ErrorContains(t, err, says)
		assert.Nil(t, k)
		assertNoCredential(t, err.Error())
	}
}

func TestJoinConfig(t *testing.T) {
	first := "localAPIEndpoint: {advertiseAddress: 10.0.0.2, bindPort: 8443}\nnodeRegistration: {name: a, criSocket: 'unix:///a'}\ncertificateKey: " + certKey +
		"\nbootstrapTokens: [{ttl: 1h}, {token: zzzzzz.0123456789abcdef, usages: [authentication]}, {token: " + token + "}]\n"
	const socket = "nodeRegistration:\n  criSocket: unix:///a\n"
	worker := kubeadmcfg.Join{CACertHashes: []string{caHash}}
	peer := kubeadmcfg.Join{CACertHashes: []string{caHash}, ControlPlane: true}
	joinOf := func(config string, j kubeadmcfg.Join) string {
		k, err := parse(t, config).JoinConfig(j)
		require.NoError(t, err)
		return string(k.Bytes())
	}
	assert.Equal(t, join3+discovery("10.0.0.2:8443")+socket, joinOf(init3+first, worker))
	balanced := initDoc + first + next + clusterDoc + "controlPlaneEndpoint: lb\n"
	assert.Equal(t, join+discovery("lb:8443")+socket, joinOf(balanced, worker))
	assert.Equal(t, join+discovery("lb:8443")+"controlPlane:\n  certificateKey: "+certKey+"\n  localAPIEndpoint:\n    bindPort: 8443\n"+socket, joinOf(balanced, peer))
	assert.Equal(t, join+discovery("b:1")+"controlPlane: {}\n", joinOf(clusterDoc+"controlPlaneEndpoint: lb\n",
		kubeadmcfg.Join{CACertHashes: []string{caHash}, ControlPlane: true, Endpoint: "b:1", Token: token}))

	_, err := parse(t, initDoc+first).JoinConfig(peer)
	assert.ErrorContains(t, err, "without controlPlaneEndpoint")
	_, err = parse(t, clusterDoc).JoinConfig(worker)
	assert.ErrorContains(t, err, "no endpoint was given")
	_, err = parse(t, join).JoinConfig(worker)
	assert.ErrorIs(t, err, errtypes.NotFound)
}

func TestNewSecrets(t *testing.T) {
	seen, letters := map[string]bool{}, map[rune]bool{}
	for range 200 {
		token, err := kubeadmcfg.NewToken()
		require.NoError(t, err)
		require.Regexp(t, `^[a-z0-9]{6}\.[a-z0-9]{16}$`, token)
		key, err := kubeadmcfg.NewCertificateKey()
		require.NoError(t, err)
		require.Regexp(t, `^[0-9a-f]{64}$`, key)
		seen[token], seen[key] = true, true
		for _, r := range token {
			letters[r] = true
		}
	}
	assert.Len(t, seen, 400)
	assert.Len(t, letters, 37)
}

func TestCACertHashes(t *testing.T) {
	ca, leaf := testdata(t, "ca.crt"), testdata(t, "apiserver.crt")
	for _, text := range []string{ca, ca + ca, "\uFEFF" + strings.ReplaceAll(ca, "\n", "\r\n"), "subject=x\n" + strings.TrimSpace(ca)} {
		hashes, err := kubeadmcfg.CACertHashes(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, []string{caHash}, hashes)
	}
	for text, says := range map[string]string{
		"":                                   "is empty",
		leaf:                                 "not that of a CA",
		"\n" + ca[:len(ca)/2] + "\n" + ca:    "2:1: the certificate has no END line",
		strings.Replace(ca, "MII", "AAA", 1): "cannot be parsed",
	} {
		_, err := kubeadmcfg.CACertHashes(strings.NewReader(text))
		assert.ErrorContains(t, err, says)
	}
	_, err := kubeadmcfg.CACertHashes(nil)
	assert.ErrorIs(t, err, errtypes.Required)
}

func FuzzCACertHashes(f *testing.F) {
	f.Add(testdata(f, "ca.crt") + testdata(f, "apiserver.crt"))
	f.Fuzz(func(t *testing.T, text string) {
		hashes, err := kubeadmcfg.CACertHashes(strings.NewReader(text))
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		_, err = kubeadmcfg.NewJoin("1.34", kubeadmcfg.Join{Endpoint: "a", Token: token, CACertHashes: hashes})
		require.NoError(t, err)
	})
}

func addToken(token string) edit {
	return func(k *kubeadmcfg.File) error { return k.AddBootstrapToken(token) }
}

func setCertKey(key string) edit {
	return func(k *kubeadmcfg.File) error { return k.SetCertificateKey(key) }
}

func TestSecretsInTheFile(t *testing.T) {
	digits := strings.Repeat("1", 64)
	testChanges(t, []change{
		{"first token", initDoc, addToken(token), initDoc + "bootstrapTokens:\n- token: " + token + "\n"},
		{"a token that looks like a number", initDoc, addToken("123456.1234567890123456"), initDoc + "bootstrapTokens:\n- token: \"123456.1234567890123456\"\n"},
		{"listed token", initDoc + "bootstrapTokens: [{token: " + token + ", ttl: 1h}]", addToken(token), ""},
		{"key", initDoc + next + join, setCertKey(digits), initDoc + "certificateKey: \"" + digits + "\"\n" + next + join},
	})
	testRefusals(t, []refusal{
		{"bad token", initDoc, addToken(token + "0"), errtypes.InvalidValue, "bootstrapTokens"},
		{"same ID", initDoc + "bootstrapTokens: [{token: " + token + "}]", addToken("abcdef.aaaaaaaaaaaaaaaa"), errtypes.Conflict, "same ID"},
		{"bad key", initDoc, setCertKey(certKey + "0"), errtypes.InvalidValue, "certificateKey"},
		{"worker", join, setCertKey(certKey), errtypes.NotFound, "joins as a worker"},
	})
}
