package configtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// TestFilesThatFlagsName gives each kind of file, sound and broken, to the program of a
// random release. It takes another seed from $CLUSTERCFG_SEED.
func TestFilesThatFlagsName(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("CLUSTERCFG_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	kinds := map[string]components.ConfigKind{}
	for _, k := range components.ConfigKinds() {
		kinds[k.Kind] = k
	}
	for name, kind := range map[string]string{
		"audit": "Policy", "encryption": "EncryptionConfiguration", "admission": "AdmissionConfiguration", "pod-security": "PodSecurityConfiguration",
		"authentication": "AuthenticationConfiguration", "authorization": "AuthorizationConfiguration",
		"scheduler": "KubeSchedulerConfiguration", "credential-provider": "CredentialProviderConfig",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, random, releases := newNode(t), rand.New(rand.NewPCG(seed, 0)), lab.Releases()
			if strings.HasPrefix(name, "auth") {
				releases = releases[1:] // In 1.29, their flags need a feature gate.
			}
			var cases []namedCase
			all := variants(t, "testdata/named/"+name+".txt", 105, random)
			for _, v := range all {
				cases = append(cases, namedCase{v, kinds[kind], releases[random.IntN(len(releases))]})
			}
			dated := []variant{all[1], {all[0].text + "unknown: 1\n", "an unknown key"}}
			for _, change := range datedChanges[name] {
				require.Contains(t, all[0].text, change[0])
				dated = append(dated, variant{strings.Replace(all[0].text, change[0], change[1], 1), change[1]})
			}
			for _, release := range releases {
				for _, v := range dated {
					cases = append(cases, namedCase{v, kinds[kind], release})
				}
			}
			n.compareNamed(t, lab.Sample(cases, 10))
		})
	}
}

// datedChanges replace text in the sound files. Only some releases refuse them, so each gets them.
var datedChanges = map[string][][2]string{
	"authentication":      {{"example.com/team", "kubernetes.io/team"}},
	"scheduler":           {{"    score:", "    filter: {enabled: [{name: EBSLimits}]}\n    score:"}, {"    score:", "    filter: {enabled: [{name: CinderLimits}]}\n    score:"}},
	"credential-provider": {{"name: second", `name: ""`}, {"name: second", "name: first"}},
}

type namedCase struct {
	variant
	kind    components.ConfigKind
	release string
}

func (n node) compareNamed(t *testing.T, cases []namedCase) {
	t.Helper()
	var refused, misses, falseErrors int
	for _, c := range cases {
		program, err := components.New(c.kind.Component, c.release)
		require.NoError(t, err)
		text := strings.ReplaceAll(c.text, "KUBECONFIG", n.kubeconfig)
		report, fault := program.CheckConfig(strings.NewReader(text), components.ConfigOptions{Kind: c.kind.Kind, CommandLine: apiServerFlags})
		if fault == nil {
			fault = report.Err()
		}
		var refusal string
		// In a subtest, so that a later failure does not print the log of every program.
		require.True(t, t.Run(c.release, func(t *testing.T) { refusal = remembered(t, c, func() string { return n.refusal(t, c, text) }) }))
		if refusal != "" {
			refused++
		}
		switch {
		case refusal == "" && fault != nil:
			falseErrors++
			t.Errorf("false error: %s starts with %s: %v", c.release, c.what, fault)
		case refusal != "" && fault == nil:
			misses++
			t.Logf("miss: %s refuses %s: %s", c.release, c.what, refusal)
		}
	}
	agreed := len(cases) - misses - falseErrors
	t.Logf("%d of %d agree; the programs refuse %d; %d misses, %d false errors", agreed, len(cases), refused, misses, falseErrors)
	assert.LessOrEqual(t, misses, max(1, 3*len(cases)/100))
}

// remembered keeps each verdict in the folder $CLUSTERCFG_VERDICTS, if that is set, so that
// the whole comparison can be repeated after a change to the rules.
func remembered(t *testing.T, c namedCase, ask func() string) string {
	t.Helper()
	dir := os.Getenv("CLUSTERCFG_VERDICTS")
	if dir == "" {
		return ask()
	}
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(c.kind.Kind+c.release+c.text)))
	if verdict, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
		return string(verdict)
	}
	verdict := ask()
	lab.WriteFile(t, dir, name, verdict)
	return verdict
}

// apiServerFlags name nothing that answers.
var apiServerFlags = []string{
	"--etcd-servers=http://127.0.0.1:1", "--service-account-issuer=https://127.0.0.1:2",
	"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--service-cluster-ip-range=10.96.0.0/12",
}

// refusal returns why the real program does not start with a file, or "".
func (n node) refusal(t *testing.T, c namedCase, text string) string {
	t.Helper()
	file := lab.WriteFile(t, n.dir, "named.yaml", text)
	flag := "--" + c.kind.Flag + "=" + file
	switch c.kind.Component {
	case components.Scheduler: // It builds every profile before it writes its config out.
		result := lab.Try(t, sandboxed(t, n.dir, "kube-scheduler-"+c.release, flag, "--master=https://127.0.0.1:1", "--secure-port=0", "--write-config-to=/run/written.yaml"))
		return newVerdict(result.OK(), result.Output()).Output
	case components.Kubelet:
		for _, provider := range []string{"first", "second"} {
			require.NoError(t, os.Chmod(lab.WriteFile(t, n.dir, provider, "#!/bin/sh\n"), 0o755))
		}
		return n.kubelet(t, c.release, headers[components.Kubelet], false, flag, "--image-credential-provider-bin-dir="+n.dir).Output
	}
	if c.kind.Flag == "" {
		flag = "--admission-control-config-file=" + lab.WriteFile(t, n.dir, "admission.yaml",
			"apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins: [{name: PodSecurity, path: named.yaml}]\n")
	}
	key := filepath.Join(n.dir, "kubelet.key")
	p := lab.Start(t, sandboxed(t, n.dir, "kube-apiserver-"+c.release, append([]string{
		flag, "--secure-port=" + strconv.Itoa(lab.FreePort(t)), "--tls-cert-file=" + filepath.Join(n.dir, "kubelet.crt"), "--tls-private-key-file=" + key,
		"--service-account-key-file=" + key, "--service-account-signing-key-file=" + key,
	}, apiServerFlags...)...))
	defer p.Stop()
	// Its admission plugins are the last thing that it configures before it needs etcd.
	accepted := func() bool { return strings.Contains(p.Log(), "validating admission controller(s) successfully") }
	p.Await(t, "the API server to read\n"+text, accepted)
	require.NotContains(t, p.Log(), "sandbox: ")
	return newVerdict(accepted(), p.Log()).Output
}
