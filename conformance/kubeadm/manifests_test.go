package kubeadm_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// A handEdit changes a static pod that kubeadm wrote, as an administrator would.
type handEdit struct {
	name, release, program string
	// replace holds pairs of old and new text.
	replace []string
	// cause is as in a bootCase.
	cause string
}

func addFlag(flag string) []string {
	return []string{"\n    image:", "\n    - --" + flag + "\n    image:"}
}

func addMount(mount string) []string {
	return []string{"    volumeMounts:\n", "    volumeMounts:\n    - " + mount + "\n"}
}

func addVolume(volume string) []string {
	return []string{"\n  volumes:\n", "\n  volumes:\n  - " + volume + "\n"}
}

// dropFlag turns the flag's line into a comment.
func dropFlag(flag string) []string { return []string{"- --" + flag + "=", "# "} }

func audit(flag, mount, volume string) []string {
	return append(append(addFlag(flag), addMount(mount)...), addVolume(volume)...)
}

const (
	auditMount  = "{name: audit, mountPath: /etc/audit}"
	auditVolume = "{name: audit, hostPath: {path: /etc/audit}}"
	logInAudit  = auditPolicy + "\n    - --audit-log-path=/etc/audit/audit.log"
)

var handEdits = []handEdit{
	{"audit, mounted", "1.34", "kube-apiserver", audit(logInAudit, auditMount, auditVolume), ""},
	{"a mistyped readOnly", "1.31", "kube-apiserver", audit(auditPolicy, "{name: audit, mountPath: /etc/audit, readOlny: true}", auditVolume), ""},
	{"a relative path", "1.32", "kube-apiserver", addFlag("token-auth-file=etc/kubernetes/pki/tokens.csv"), ""},
	{"no mount", "1.33", "kube-apiserver", append(addFlag(auditPolicy), addVolume(auditVolume)...), "no such file"},
	{"a scheduler config with no mount", "1.30", "kube-scheduler", addFlag("config=/etc/kubernetes/scheduling.yaml"), "no such file"},
	{"a mount with no volume", "1.34", "kube-scheduler", addMount(auditMount), "Not found"},
	{"a path beside hostPath", "1.29", "kube-apiserver", audit(auditPolicy, auditMount, "{name: audit, hostPath: null, path: /etc/audit}"), "no such file"},
	{"a log on a read-only mount", "1.34", "kube-apiserver", audit(logInAudit, "{name: audit, mountPath: /etc/audit, readOnly: true}", auditVolume), "read-only"},
	{"two volumes of one name", "1.31", "kube-scheduler", append(addVolume(auditVolume), addVolume(auditVolume)...), "Duplicate value"},
	{"two mounts at one path", "1.32", "kube-scheduler", append(audit("v=1", auditMount, auditVolume), addMount(auditMount)...), "must be unique"},
	{"a volume with no name", "1.33", "kube-scheduler", addVolume("{hostPath: {path: /etc/audit}}"), "Required value"},
	{"a path type in lower case", "1.30", "kube-scheduler", addVolume("{name: audit, hostPath: {path: /etc/audit, type: directory}}"), "Unsupported value"},
	{"no anonymous requests", "1.34", "kube-apiserver", addFlag("anonymous-auth=false"), "Unauthorized"},
	{"a probe over HTTP", "1.33", "kube-controller-manager", []string{"scheme: HTTPS", "scheme: HTTP"}, "Bad Request"},
	{"no etcd", "1.29", "kube-apiserver", dropFlag("etcd-servers"), "etcd-servers"},
	{"no issuer", "1.32", "kube-apiserver", dropFlag("service-account-issuer"), "service-account-issuer"},
	{"no key to verify tokens", "1.34", "kube-apiserver", dropFlag("service-account-key-file"), "service-account-key-file"},
	{"no key to sign tokens", "1.30", "kube-apiserver", dropFlag("service-account-signing-key-file"), "service-account-signing-key-file"},
}

func TestCheckPredictsEditedManifests(t *testing.T) {
	for _, e := range lab.Sample(handEdits, 2) {
		t.Run(e.name, func(t *testing.T) {
			c := writeControlPlane(t, e.release, bootCase{release: e.release}.config(t), nodeFiles)
			const folder = "etc/kubernetes/manifests"
			file := folder + "/" + e.program + ".yaml"
			text := string(c.read(file))
			for i := 0; i < len(e.replace); i += 2 {
				require.Contains(t, text, e.replace[i])
				text = strings.ReplaceAll(text, e.replace[i], e.replace[i+1])
			}
			lab.WriteFile(t, c.root, file, text)
			result, err := checker.Check(t.Context(), os.DirFS(c.root), checker.Options{Inputs: []checker.Input{{Path: folder}}})
			require.NoError(t, err)

			actual := c.boot()
			if e.cause == "" {
				require.NoError(t, actual)
			} else {
				require.ErrorContains(t, actual, e.cause)
			}
			predicted := result.Findings.Err()
			assert.Equal(t, actual == nil, predicted == nil, "control plane: %v\nCheck: %v", actual, predicted)
		})
	}
}
