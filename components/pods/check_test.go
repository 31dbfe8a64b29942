package pods_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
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

// check also returns the findings of a manifest that cannot be read.
func check(text string, opts pods.CheckOptions) errtypes.Report {
	f, err := pods.Parse([]byte(text))
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	return f.Check(opts)
}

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
		"another address":            {[]string{flag, "--bind-address=127.0.0.1", "HTTPS}", "HTTPS, host: 10.0.0.5}"}, "16 warning pod/failing-probe"},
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
		for _, f := range check(text, pods.CheckOptions{}).Findings {
			got = append(got, strconv.Itoa(f.Line)+" "+f.Severity.String()+" "+string(f.Rule))
		}
		assert.Equal(t, tc.want, strings.Join(got, "; "), name)
	}
}

func TestAPatchIsNotAWholePod(t *testing.T) {
	part, _, _ := strings.Cut(staticPod, "    volumeMounts:")
	require.NotEmpty(t, check(part, pods.CheckOptions{}).Findings)
	for name, report := range map[string]errtypes.Report{
		"open":       check(part, pods.CheckOptions{Open: true}),
		"no image":   check(strings.Replace(part, "image:", "name:", 1), pods.CheckOptions{Kubernetes: "1.33"}),
		"no name":    check(strings.Replace(part, "{name: kube-apiserver}", "{}", 1), pods.CheckOptions{}),
		"no command": check(strings.Replace(part, "command:\n    - kube-apiserver", "args:\n    - --oidc-client-id=a", 1), pods.CheckOptions{}),
	} {
		assert.Empty(t, report.Findings, name)
		require.NotEmpty(t, report.Skipped, name)
		assert.Contains(t, report.Skipped[0].Why, "may be a patch", name)
	}
}

func TestGenerated(t *testing.T) {
	for program, document := range map[components.Component]string{
		components.APIServer: `extraArgs:
  audit_policy_file: /audit/policy.yaml  # want error pod/unmounted-path "add a volume"
  audit-log-path: /pki/audit.log         # want error pod/unmounted-path "read-only"
  client-ca-file: /pki/ca.crt
  secure_port: "8443"                    # want error pod/failing-probe "asks port 6443"
  bind-address: 127.0.0.1                # want error pod/failing-probe
  anonymous-auth: "false"                # want error pod/failing-probe
extraVolumes:
- {name: my_files, hostPath: /a, mountPath: /a}              # want error pod/invalid-volume "DNS label"
- {name: b, hostPath: /a/../b, mountPath: /b, pathType: dir} # want pod/invalid-volume "..", pod/invalid-volume "path type"
- {name: "${NAME}", hostPath: /c}                            # want error pod/invalid-volume "no mountPath"
`,
		components.Etcd: `extraArgs:
  wal-dir: /wal               # want warning pod/unmounted-path "lost at each restart"
  cert-file: /tls/server.crt  # want error pod/unmounted-path
  trusted-ca-file: /etc/ssl/cert.pem
`,
	} {
		clustercfgtest.Want(t, "kubeadm.yaml", document, func(text *source.Text) (errtypes.Report, error) {
			stream, err := yamltree.Parse(text, yamltree.Options{})
			require.NoError(t, err)
			doc := stream.Document(0)
			return pods.Generated{
				Args:         components.Program{Component: program, Release: 34}.Args(components.Holder{Form: components.Mapping}, components.Place(doc.Key("extraArgs"))),
				ExtraVolumes: components.Place(doc.Key("extraVolumes")),
				Mounts:       []pods.Mount{{Path: "/pki", ReadOnly: true}},
				MountHint:    "add a volume",
				Probe:        pods.Probe{Port: 6443, OnNodeAddress: true},
			}.Check(), nil
		})
	}
}
