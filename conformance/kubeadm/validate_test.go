package kubeadm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// A tally counts every verdict of Check against that of "kubeadm config validate".
type tally struct{ bothAccept, bothRefuse, stricter, laxer int }

func (n *tally) add(kubeadmAccepts, checkAccepts bool) {
	switch {
	case kubeadmAccepts && checkAccepts:
		n.bothAccept++
	case kubeadmAccepts:
		n.stricter++
	case checkAccepts:
		n.laxer++
	default:
		n.bothRefuse++
	}
}

func (n *tally) String() string {
	return fmt.Sprintf("the same verdict on %d of %d (%d accepted, %d refused); Check alone refuses %d, and alone accepts %d",
		n.bothAccept+n.bothRefuse, n.bothAccept+n.bothRefuse+n.stricter+n.laxer, n.bothAccept, n.bothRefuse, n.stricter, n.laxer)
}

// TestCheckAgreesWithValidate allows two kinds of disagreement, and counts both:
// a fault that only a component would meet, and the deliberate differences.
func TestCheckAgreesWithValidate(t *testing.T) {
	var count tally
	for _, config := range lab.Sample(agreements(t), 80) {
		result, err := kubeadm(t, config, "config", "validate"), check(config)
		count.add(result.OK(), err == nil)
		if result.OK() {
			err = forKubeadm(err)
		}
		assert.Equal(t, result.OK(), err == nil, "%s\nkubeadm: %s\nCheck: %v", config, result.Output(), err)
	}
	assert.Greater(t, min(count.bothAccept, count.bothRefuse), 15)

	stricter, laxer := deliberateDifferences()
	for accepted, configs := range map[bool]map[string]string{true: stricter, false: laxer} {
		for name, config := range configs {
			result, err := kubeadm(t, config, "config", "validate"), check(config)
			count.add(result.OK(), err == nil)
			assert.Equal(t, accepted, result.OK(), "%s: %s", name, result.Output())
			assert.Equal(t, accepted, err != nil, "%s: %v", name, err)
		}
	}
	t.Log(&count)
}

func TestKubeadmInstallsTheReleaseBeforeItsOwn(t *testing.T) {
	for version, accepted := range map[string]bool{"v1.30.3": true, "v1.29.4": false} {
		config := header("v1beta4", "ClusterConfiguration") + "kubernetesVersion: " + version + "\n"
		result := validate(t, "1.31", config)
		assert.Equal(t, accepted, result.OK(), result.Output())
		assert.Equal(t, accepted, parse(t, config).Check(kubeadmcfg.CheckOptions{}).Err() == nil, version)
	}
}

func TestAddedDocumentsAreRead(t *testing.T) {
	kyaml := "---\n{\n  apiVersion: \"kubeadm.k8s.io/v1beta4\",\n  kind: \"ClusterConfiguration\",\n  kubernetesVersion: \"" + release + "\",\n}\n"
	asJSON, err := yaml.YAMLToJSON([]byte(kyaml))
	require.NoError(t, err)
	for _, config := range []string{cluster(""), kyaml, kyaml + "---\n", string(asJSON)} {
		k := parse(t, config)
		require.NoError(t, k.SetFeatureGates(map[string]bool{"WatchList": true}, kubeadmcfg.SetFeatureGatesOptions{AddDocuments: true}))
		result := kubeadm(t, string(k.Bytes()), "config", "validate")
		assert.True(t, result.OK(), "%s\n%s", k.Bytes(), result.Output())
	}
}

// deliberateDifferences returns the cases in which Check gives another verdict on
// kubeadm's own fields. docs/agreement.md lists the same ones.
func deliberateDifferences() (stricter, laxer map[string]string) {
	stricter = map[string]string{
		"a flag with dashes gets two more":          cluster(`apiServer: {extraArgs: [{name: --v, value: "2"}]}`),
		"a flag's name that holds its value":        cluster(`apiServer: {extraArgs: [{name: v=2, value: ""}]}`),
		"feature gates that do not parse":           cluster(`scheduler: {extraArgs: [{name: feature-gates, value: A}]}`),
		"a phase that does not exist":               initWith(`skipPhases: [kube-proxy]`),
		"a taint that no node can have":             initWith(`nodeRegistration: {taints: [{key: a, effect: Never}]}`),
		"an external etcd without endpoints":        cluster(`etcd: {external: {}}`),
		"a CA hash that join cannot read":           joinToken(`token: ` + token + `, apiServerEndpoint: "a:1", caCertHashes: [abc]`),
		"a join endpoint that cannot be dialed":     joinToken(`token: ` + token + `, apiServerEndpoint: "a:b", unsafeSkipCAVerification: true`),
		"a CRI socket that is no socket's URL":      initWith(`nodeRegistration: {criSocket: "tcp://localhost:1"}`),
		"a cluster DNS that is no address":          withKubelet(`clusterDNS: [kube-dns]`),
		"a link-local advertise address":            initWith(`localAPIEndpoint: {advertiseAddress: 169.254.0.9}`),
		"an UpgradeConfiguration's values":          stream(cluster(""), header("v1beta4", "UpgradeConfiguration")+"node: {imagePullPolicy: Sometimes}\n"),
		"CR alone hides all but the first document": strings.ReplaceAll(initWith("certificateKey: bad"), "\n", "\r"),
		"UTF-16 hides all but the first document":   utf16(initWith("certificateKey: bad")),
	}
	laxer = map[string]string{
		"a discovery file that is not on this machine": join(`discovery: {file: {kubeConfigPath: /no/such/file}}`),
		"a loopback address, which selects another":    initWith(`localAPIEndpoint: {advertiseAddress: 127.0.0.1}`),
		"a Windows worker's path":                      join(`caCertPath: 'C:\k\ca.crt'` + "\n" + discovery),
	}
	return stricter, laxer
}

// utf16 encodes ASCII as PowerShell saves it.
func utf16(s string) string {
	return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00"
}

const (
	token     = "abcdef.0123456789abcdef"
	discovery = `discovery: {bootstrapToken: {token: ` + token + `, apiServerEndpoint: "a:6443", unsafeSkipCAVerification: true}}`
)

func initWith(body string) string {
	return stream(cluster(""), header("v1beta4", "InitConfiguration")+body+"\n")
}

func join(body string) string { return header("v1beta4", "JoinConfiguration") + body + "\n" }

func joinToken(fields string) string { return join("discovery: {bootstrapToken: {" + fields + "}}") }

func withKubelet(body string) string {
	return stream(cluster(""), "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"+body+"\n")
}
