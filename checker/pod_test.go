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

func TestStaticPod(t *testing.T) {
	const (
		flag      = "--v=1"
		policy    = "--audit-policy-file=/audit/policy.yaml"
		mounts    = "volumeMounts:\n"
		volumes   = "volumes:\n"
		host      = "hostPath: {path: /etc/kubernetes/pki}"
		sidecar   = "  - {image: helper}\n  volumes:\n"
		anonymous = "--anonymous-auth=false"
		keysLost  = "11 error pod/unmounted-path; 12 error pod/unmounted-path"
	)
	for name, tc := range map[string]struct {
		replace []string
		want    string
	}{
		"sound":                      {},
		"no mount":                   {[]string{flag, policy}, "13 error pod/unmounted-path"},
		"a flag in two words":        {[]string{flag, "--audit-policy-file\n    - /pki2/policy.yaml"}, "14 error pod/unmounted-path"},
		"a path that leaves a mount": {[]string{flag, "--audit-policy-file=/pki/../policy.yaml"}, "13 error pod/unmounted-path"},
		"a later use of the flag":    {[]string{flag, policy + "\n    - --audit-policy-file=/pki/policy.yaml"}, ""},
		"another image":              {[]string{flag, policy, "registry.k8s.io/kube-apiserver", "example.test/kubernetes"}, "13 warning pod/unmounted-path"},
		"a file that may not be read": {
			[]string{flag, "--audit-webhook-config-file=/hook.yaml"}, "13 warning pod/unmounted-path",
		},
		"a working directory":      {[]string{flag, "--token-auth-file=tokens.csv\n    workingDir: /pki"}, ""},
		"a service account's CA":   {[]string{flag, "--client-ca-file=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt"}, ""},
		"/var/run for /run":        {[]string{"mountPath: /pki", "mountPath: /run/", "=/pki", "=/var/run"}, ""},
		"a log on standard output": {[]string{flag, "--audit-log-path=/dev/stdout"}, ""},
		"a log on no volume":       {[]string{flag, "--audit-log-path=/log/audit"}, "13 warning pod/unmounted-path"},
		"a log that is read-only":  {[]string{flag, "--audit-log-path=/pki/audit"}, "13 error pod/unmounted-path"},
		"a placeholder in a mount": {[]string{"mountPath: /pki", "mountPath: '${DIR}'"}, ""},
		"a placeholder for a list": {[]string{"volumes:\n  - {name: certs, " + host + "}", "volumes: ${VOLUMES}"}, ""},

		"an emptyDir":              {[]string{host, "emptyDir: {}"}, keysLost},
		"one that a sidecar fills": {[]string{host, "emptyDir: {}", "  " + volumes, sidecar}, ""},
		"another kind of volume":   {[]string{host, "nfs: {server: a, path: /b}"}, ""},
		"a mistyped source":        {[]string{"hostPath", "hostpath"}, keysLost + "; 20 warning pod/ignored-key"},
		"a path beside hostPath":   {[]string{host, "hostPath: null, path: /a"}, keysLost + "; 20 warning pod/ignored-key"},
		"no path":                  {[]string{host, "hostPath: {type: Directory}"}, "20 error pod/invalid-volume"},
		"a wrong path type":        {[]string{host, "hostPath: {path: /a, type: dir}"}, "20 error pod/invalid-volume"},
		"a wrong name":             {[]string{"name: certs", "name: my_certs"}, "20 error pod/invalid-volume"},
		"no such volume":           {[]string{"certs, mountPath", "cert, mountPath"}, "18 error pod/invalid-volume"},
		"no mountPath":             {[]string{"mountPath", "mountpath"}, "18 error pod/invalid-volume; 18 warning pod/ignored-key"},
		"a quoted readOnly":        {[]string{"readOnly: true", `readOnly: "true"`}, "18 error yaml/wrong-type"},
		"an empty item":            {[]string{volumes, volumes + "  -\n"}, "20 error pod/invalid-volume"},
		"a volume twice":           {[]string{volumes, volumes + "  - {name: certs, emptyDir: {}}\n"}, "21 error pod/invalid-volume"},
		"a mount twice":            {[]string{mounts, mounts + "    - {name: certs, mountPath: /pki}\n"}, "19 error pod/invalid-volume"},

		"no anonymous requests":      {[]string{flag, anonymous}, "16 error pod/failing-probe"},
		"AlwaysAllow":                {[]string{flag, "--authorization-mode=AlwaysAllow"}, "16 error pod/failing-probe"},
		"only readiness":             {[]string{flag, anonymous, "liveness", "readiness"}, "16 warning pod/failing-probe"},
		"a TCP probe":                {[]string{flag, anonymous, "httpGet: {path: /livez, port: api, scheme: HTTPS}", "tcpSocket: {port: 6443}"}, ""},
		"a probe with a token":       {[]string{flag, anonymous, "HTTPS}", "HTTPS, httpHeaders: [{name: Authorization, value: x}]}"}, ""},
		"a probe over HTTP":          {[]string{", scheme: HTTPS", ""}, "16 error pod/failing-probe"},
		"another port":               {[]string{flag, "--secure-port=8443"}, "16 warning pod/failing-probe"},
		"one that a sidecar answers": {[]string{flag, anonymous, "port: api", "port: 3990", "  " + volumes, sidecar}, ""},
		"a placeholder for the port": {[]string{flag, "--secure-port=$(PORT)"}, ""},

		"a kind in lower case":      {[]string{"kind: Pod", "kind: pod"}, "2 error input/wrong-kind"},
		"no etcd":                   {[]string{"- --etcd-servers", "# "}, "8 error components/missing-flag"},
		"a placeholder for flags":   {[]string{"- --etcd-servers=https://127.0.0.1:2379", "- ${ETCD_FLAGS}"}, ""},
		"a release before the rule": {[]string{"- --service-account-issuer", "# ", "v1.33.4", "v1.19.4"}, ""},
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
