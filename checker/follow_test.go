package checker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func TestFlagsAreFollowedToTheirFiles(t *testing.T) {
	const (
		// Only the flags of the API server tell whether it starts with this.
		kmsV1 = "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\n" +
			"resources: [{resources: [secrets], providers: [{kms: {name: a, endpoint: 'unix:///a'}}]}]\n"
		admission = "apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins:\n- {name: PodSecurity, path: %s}\n"
		noHeader  = "rules: [{level: Metadata}]\n"
	)
	kubeadm := func(flag, file, more string) string {
		return "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.33.4\napiServer:\n" +
			"  extraVolumes: [{name: conf, hostPath: /srv/conf, mountPath: /conf}]\n  extraArgs:\n  - {name: " + flag + ", value: " + file + "}\n" + more
	}
	encrypts := kubeadm("encryption-provider-config", "/conf/keys.yaml", "")
	audits := kubeadm("audit-policy-file", "/conf/audit.yaml", "")
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"alone":                {files{"keys.yaml": kmsV1}, ""},
		"in another folder":    {files{"kubeadm.yaml": encrypts, "files/keys.yaml": kmsV1}, "files/keys.yaml:3 components/field-needs-gate"},
		"of another cluster":   {files{"a/kubeadm.yaml": encrypts, "b/keys.yaml": kmsV1}, ""},
		"one of two":           {files{"kubeadm.yaml": encrypts, "a/keys.yaml": kmsV1, "b/keys.yaml": kmsV1}, ""},
		"the likelier of two":  {files{"kubeadm.yaml": encrypts, "conf/keys.yaml": kmsV1, "b/keys.yaml": kmsV1}, "conf/keys.yaml:3 components/field-needs-gate"},
		"with the gate":        {files{"kubeadm.yaml": encrypts + "  - {name: feature-gates, value: KMSv1=true}\n", "files/keys.yaml": kmsV1}, "kubeadm.yaml:8 components/deprecated-gate"},
		"through the volume":   {files{"kubeadm.yaml": audits, "srv/conf/audit.yaml": noHeader}, "srv/conf/audit.yaml:1 input/wrong-kind"},
		"only the same name":   {files{"kubeadm.yaml": audits, "tasks/audit.yaml": "- name: a task\n"}, ""},
		"a template":           {files{"kubeadm.yaml": audits, "srv/conf/audit.yaml": "{{ policy | to_yaml }}\n"}, ""},
		"RKE2's own key":       {files{"etc/rancher/rke2/config.yaml": "audit-policy-file: /etc/audit.yaml\n", "etc/audit.yaml": ""}, "etc/audit.yaml:0 input/empty"},
		"an argument of k3s":   {files{"etc/rancher/k3s/config.yaml": "kube-scheduler-arg: [config=/etc/scheduler.yaml]\n", "etc/scheduler.yaml": ""}, "etc/scheduler.yaml:0 input/empty"},
		"a plugin's comment":   {files{"a.yaml": fmt.Sprintf(admission, "psa.yaml"), "psa.yaml": "# none\n"}, "psa.yaml:0 input/empty"},
		"a plugin's defaults":  {files{"a.yaml": fmt.Sprintf(admission, "psa.yaml"), "psa.yaml": ""}, ""},
		"the old image policy": {files{"kubeadm.yaml": kubeadm("admission-control-config-file", "/conf/admission.yaml", ""), "srv/conf/admission.yaml": "imagePolicy: {}\n"}, ""},
		"a plugin's full path": {
			files{"kubeadm.yaml": kubeadm("admission-control-config-file", "/conf/a.yaml", ""), "x/a.yaml": fmt.Sprintf(admission, "/conf/psa.yaml"), "x/psa.yaml": "defaults: {}\n"},
			"x/psa.yaml:1 input/wrong-kind",
		},
		"a static pod": {
			files{
				"etc/kubernetes/manifests/kube-scheduler.yaml": pod("kube-scheduler:v1.33.4", "kube-scheduler", "--config=/config.yaml") +
					"    volumeMounts: [{name: a, mountPath: /config.yaml}]\n  volumes: [{name: a, hostPath: {path: /srv/scheduler.yaml}}]\n",
				"srv/scheduler.yaml": "apiVersion: kubescheduler.config.k8s.io/v1beta3\nkind: KubeSchedulerConfiguration\nparallelism: 0\n",
			},
			"srv/scheduler.yaml:1 components/api-version",
		},
		"beside installers": {
			files{"a.sh": "kubeadm init --pod-network-cidr=10.244.0.0/16\n", "b/b.sh": "curl -sfL https://get.k3s.io | sh -s - server --disable traefik\n", "keys.yaml": kmsV1},
			"",
		},
		"a unit": {
			files{
				"etc/systemd/system/kube-scheduler.service": "[Service]\nExecStart=/usr/bin/kube-scheduler --config=/etc/scheduler.yaml\n",
				"etc/scheduler.yaml":                        "profiles: []\n",
			},
			"etc/scheduler.yaml:1 input/wrong-kind",
		},
	} {
		assert.Equal(t, c.want, summary(check(t, c.files, checker.Options{}).Findings), name)
	}
}

func TestAnEncryptionKeyIsInNoFinding(t *testing.T) {
	const start = "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources:\n- resources: [secrets]\n  providers:\n  - aescbc:\n      keys:\n      - "
	for _, key := range []string{"ZXhhbXBsZS1vbmx5LTEyMw==", "onlyanexample"} {
		for _, item := range []string{"KEY", "{KEY}", "{name: a, secret:KEY}", "{name: KEY, secret: a}", "{a: KEY}", "{name: a, secret: [KEY]}", "{name: a, secret: KEY!}", "{KEY: a, KEY: b}"} {
			result := check(t, files{"a.yaml": start + strings.ReplaceAll(item, "KEY", key) + "\n"}, checker.Options{})
			assert.NotEmpty(t, result.Findings, item)
			assert.NotContains(t, fmt.Sprint(result.Findings, result.Skipped), key, item)
		}
	}
}
