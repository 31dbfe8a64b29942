package checker_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
)

const nodeConfig = `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.5}
nodeRegistration: {name: cp1, criSocket: "unix:///run/none.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
encryptionAlgorithm: ECDSA-P256
controlPlaneEndpoint: api.test:8443
apiServer:
  certSANs: [first.test]
`

// privateEtc gives the lab's mount namespace an /etc of its own to write to.
func privateEtc(t *testing.T) {
	dir := t.TempDir()
	lab.Run(t, lab.Command(t, "cp", "-a", "/etc/.", dir))
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "kubernetes")))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "kubernetes"), 0o700))
	require.NoError(t, unix.Mount(dir, "/etc", "", unix.MS_BIND, ""))
	t.Cleanup(func() { require.NoError(t, unix.Unmount("/etc", unix.MNT_DETACH)) })
}

func TestANodeThatKubeadmWrote(t *testing.T) {
	privateEtc(t)
	const home = "/etc/kubernetes"
	config := lab.WriteFile(t, home, "kubeadm.yaml", nodeConfig)
	phase := func(words string) {
		lab.Run(t, lab.Command(t, "kubeadm", append(strings.Fields("init phase "+words), "--config", config)...))
	}
	check := func() *checker.Result {
		result, err := checker.Check(t.Context(), os.DirFS("/"), checker.Options{Inputs: []checker.Input{{Path: home[1:]}}, Now: time.Now()})
		require.NoError(t, err)
		return result
	}
	rules := func() (rules []errtypes.Rule) {
		for _, f := range check().Findings {
			rules = append(rules, f.Rule)
		}
		return rules
	}
	phase("certs all")
	phase("kubeconfig all")
	phase("control-plane all")

	result := check()
	assert.Empty(t, result.Findings)
	found := map[checker.Format]int{}
	for _, d := range result.Documents {
		found[d.Format]++
	}
	assert.Equal(t, map[checker.Format]int{checker.Kubeadm: 1, checker.Kubeconfig: 5, checker.ComponentPod: 3, checker.Certificate: 10}, found)

	// The command in the hint gives the certificate a SAN that was added later.
	lab.WriteFile(t, home, "kubeadm.yaml", strings.Replace(nodeConfig, "first.test", "first.test, later.test", 1))
	require.Equal(t, []errtypes.Rule{"cluster/stale-certificate"}, rules())
	command := strings.Fields(regexp.MustCompile(`"(kubeadm .*)"`).FindStringSubmatch(strings.Replace(check().Findings[0].Hint, "FILE", config, 1))[1])
	require.NoError(t, os.Remove(home+"/pki/apiserver.crt"))
	require.NoError(t, os.Remove(home+"/pki/apiserver.key"))
	lab.Run(t, lab.Command(t, command[0], command[1:]...))
	assert.Empty(t, rules())

	// A rebuilt cluster has another CA than the kubeconfigs that were kept.
	require.NoError(t, os.RemoveAll(home+"/pki"))
	phase("certs all")
	assert.Equal(t, []errtypes.Rule{
		"cluster/untrusted-certificate", "cluster/untrusted-certificate", "cluster/untrusted-certificate", "cluster/untrusted-certificate", "cluster/untrusted-certificate",
	}, rules())
}
