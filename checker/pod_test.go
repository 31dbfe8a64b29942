package checker_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

const staticPod = `apiVersion: v1
kind: Pod
metadata: {name: kube-apiserver}
spec:
  containers:
  - image: registry.k8s.io/kube-apiserver:v1.33.4
    command:
    - kube-apiserver
    - --etcd-servers=https://127.0.0.1:2379
    - --service-account-issuer=https://api.test
    - --service-account-key-file=/pki/sa.pub
    - --service-account-signing-key-file=/pki/sa.key
    - --v=1
    ports: [{name: api, containerPort: 6443}]
    livenessProbe:
      httpGet: {path: /livez, port: api, scheme: HTTPS}
    volumeMounts:
    - {name: certs, mountPath: /pki, readOnly: true}
  volumes:
  - {name: certs, hostPath: {path: /etc/kubernetes/pki}}
`

// The verdicts themselves are tested in package pods. These rows depend on how a manifest is found and read.
func TestStaticPod(t *testing.T) {
	const flag, policy = "--v=1", "--audit-policy-file=/audit/policy.yaml"
	for name, tc := range map[string]struct {
		replace []string
		want    string
	}{
		"sound":                      {},
		"no mount":                   {[]string{flag, policy}, "13 error pod/unmounted-path"},
		"another image":              {[]string{flag, policy, "registry.k8s.io/kube-apiserver", "example.test/kubernetes"}, "13 warning pod/unmounted-path"},
		"a placeholder in a mount":   {[]string{"mountPath: /pki", "mountPath: '${DIR}'"}, ""},
		"a placeholder for a list":   {[]string{"volumes:\n  - {name: certs, hostPath: {path: /etc/kubernetes/pki}}", "volumes: ${VOLUMES}"}, ""},
		"a quoted readOnly":          {[]string{"readOnly: true", `readOnly: "true"`}, "18 error yaml/wrong-type"},
		"a placeholder for the port": {[]string{flag, "--secure-port=$(PORT)"}, ""},
		"a kind in lower case":       {[]string{"kind: Pod", "kind: pod"}, "2 error input/wrong-kind"},
		"no etcd":                    {[]string{"- --etcd-servers", "# "}, "8 error components/missing-flag"},
		"a placeholder for flags":    {[]string{"- --etcd-servers=https://127.0.0.1:2379", "- ${ETCD_FLAGS}"}, ""},
		"a release before the rule":  {[]string{"- --service-account-issuer", "# ", "v1.33.4", "v1.19.4"}, ""},
	} {
		text := staticPod
		for i := 0; i < len(tc.replace); i += 2 {
			require.Contains(t, text, tc.replace[i], name)
			text = strings.ReplaceAll(text, tc.replace[i], tc.replace[i+1])
		}
		var got []string
		for _, f := range check(t, files{"pod.yaml": text}, checker.Options{}).Findings {
			got = append(got, strings.Split(f.Position.String(), ":")[1]+" "+f.Severity.String()+" "+string(f.Rule))
		}
		assert.Equal(t, tc.want, strings.Join(got, "; "), name)
	}
}

func TestAPatchIsNotAWholePod(t *testing.T) {
	part, _, _ := strings.Cut(staticPod, "    volumeMounts:")
	require.NotEmpty(t, check(t, files{"pod.yaml": part}, checker.Options{}).Findings)
	for name, text := range (files{
		"patches/kube-apiserver.yaml":   part,
		"kube-apiserver+strategic.yaml": part,
		"no-image.yaml":                 strings.Replace(part, "image:", "name:", 1),
		"no-name.yaml":                  strings.Replace(part, "{name: kube-apiserver}", "{}", 1),
		"no-command.yaml":               strings.Replace(part, "command:\n    - kube-apiserver", "args:", 1),
	}) {
		result := check(t, files{name: text}, checker.Options{})
		assert.Empty(t, result.Findings, name)
		require.NotEmpty(t, result.Skipped, name)
		assert.Contains(t, result.Skipped[0].Why, "may be a patch", name)
	}
}
