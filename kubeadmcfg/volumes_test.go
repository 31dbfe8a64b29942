package kubeadmcfg_test

import (
	"strings"
	"testing"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func setVolume(c kubeadmcfg.Component, name, hostPath string) edit {
	return func(k *kubeadmcfg.File) error {
		return k.SetVolume(c, kubeadmcfg.Volume{Name: name, HostPath: hostPath})
	}
}

func removeVolume(name string) edit {
	return func(k *kubeadmcfg.File) error { return k.RemoveVolume(api, name) }
}

func TestVolumes(t *testing.T) {
	const (
		list = clusterDoc + "apiServer:\n  extraVolumes:\n"
		a    = "  - name: a # first\n    hostPath: /a\n    mountPath: /a\n    readOnly: false\n"
		b    = "  - name: b\n    hostPath: /b\n    mountPath: /b\n"
	)
	set := func(v kubeadmcfg.Volume) edit { return func(k *kubeadmcfg.File) error { return k.SetVolume(api, v) } }
	testChanges(t, []change{
		{"a second keeps the first", list + a, setVolume(api, "b", "/b"), list + a + b},
		{"the same", list + a, setVolume(api, "a", "/a"), ""},
		{
			"replace", list + a + b, set(kubeadmcfg.Volume{Name: "a", HostPath: "/c", MountPath: "/a", ReadOnly: true, PathType: "File"}),
			list + "  - name: a # first\n    hostPath: /c\n    mountPath: /a\n    readOnly: true\n    pathType: File\n" + b,
		},
		{
			"what is not named stays", list + b + "    readOnly: true\n    pathType: File\n", setVolume(api, "b", "/c"),
			list + "  - name: b\n    hostPath: /c\n    mountPath: /b\n    readOnly: true\n    pathType: File\n",
		},
		{"writable again", list + b + "    readOnly: true\n", set(kubeadmcfg.Volume{Name: "b", Writable: true}), list + b},
		{
			"replace kubeadm's own", clusterDoc, setVolume(api, "ca-certs", "/etc/ssl/certs"),
			list + "  - name: ca-certs\n    hostPath: /etc/ssl/certs\n    mountPath: /etc/ssl/certs\n",
		},
		{"remove", list + a + b, removeVolume("a"), list + b},
		{"remove none", clusterDoc, removeVolume("a"), ""},
	})
	testRefusals(t, []refusal{
		{"zero", clusterDoc, set(kubeadmcfg.Volume{}), errtypes.InvalidValue, "absolute path"},
		{"name", clusterDoc, setVolume(api, "audit_log", "/a"), errtypes.InvalidValue, "not a DNS label"},
		{"relative", clusterDoc, setVolume(api, "a", "a"), errtypes.InvalidValue, "absolute path"},
		{"upward", clusterDoc, setVolume(api, "a", "/a/../b"), errtypes.InvalidValue, `holds ".."`},
		{"type", clusterDoc, set(kubeadmcfg.Volume{Name: "a", HostPath: "/a", PathType: "Dir"}), errtypes.InvalidValue, "DirectoryOrCreate"},
		{"taken", list + a, setVolume(api, "b", "/a"), errtypes.Duplicate, `the volume "a" is mounted here`},
		{"kubeadm's certificates", clusterDoc + "certificatesDir: /pki\n", setVolume(api, "b", "/pki"), errtypes.Duplicate, "k8s-certs"},
		{"kubeadm's kubeconfig", clusterDoc, setVolume(kubeadmcfg.Scheduler, "b", "/etc/kubernetes/scheduler.conf"), errtypes.Duplicate, "kubeconfig"},
		{"no name", clusterDoc, setVolume(api, "", "/a"), errtypes.Required, "is no name"},
		{"it hides the certificates", clusterDoc, setVolume(api, "k8s-certs", "/a"), errtypes.Conflict, "can no longer read"},
		{"etcd", clusterDoc, setVolume(kubeadmcfg.Etcd, "a", "/a"), errtypes.Unsupported, "no extra volumes"},
		{"mistyped", list + "  - name: a\n    hostpath: /a\n", setVolume(api, "a", "/a"), errtypes.UnknownField, "did you mean hostPath"},
	})
}

func setEtcd(e kubeadmcfg.ExternalEtcd) edit {
	return func(k *kubeadmcfg.File) error { return k.SetExternalEtcd(e) }
}

func TestExternalEtcd(t *testing.T) {
	const external = clusterDoc + "etcd:\n  external:\n    endpoints:\n"
	plain := kubeadmcfg.ExternalEtcd{Endpoints: []string{"http://a:2379", "http://a:2379"}}
	secure := kubeadmcfg.ExternalEtcd{Endpoints: []string{"https://[fd00::1]:2379"}, CAFile: "/ca", CertFile: "/c", KeyFile: "/k"}
	const written = "    - https://[fd00::1]:2379\n    caFile: /ca\n    certFile: /c\n    keyFile: /k\n"
	testChanges(t, []change{
		{"instead of local", clusterDoc + "etcd:\n  local:\n    dataDir: /a\n", setEtcd(secure), external + written},
		{"no endpoint twice", clusterDoc, setEtcd(plain), external + "    - http://a:2379\n"},
		{
			"the certificates stay", external + written, setEtcd(kubeadmcfg.ExternalEtcd{Endpoints: []string{"https://b"}}),
			external + strings.Replace(written, "[fd00::1]:2379", "b", 1),
		},
	})
	with := func(endpoint, ca, cert string) edit {
		return setEtcd(kubeadmcfg.ExternalEtcd{Endpoints: []string{endpoint}, CAFile: ca, CertFile: cert})
	}
	testRefusals(t, []refusal{
		{"zero", clusterDoc, setEtcd(kubeadmcfg.ExternalEtcd{}), errtypes.Required, "needs endpoints"},
		{"no scheme", clusterDoc, with("a:2379", "", ""), errtypes.InvalidURL, "endpoints[0]"},
		{"password", clusterDoc, with("https://a:hunter2@b", "", ""), errtypes.InvalidURL, "endpoints[0]"},
		{"port", clusterDoc, with("https://a:99999", "", ""), errtypes.InvalidPort, "endpoints[0]"},
		{"http", clusterDoc, with("http://a", "/ca", ""), errtypes.InvalidURL, "must be https"},
		{"no key", clusterDoc, with("https://a", "/ca", "/c"), errtypes.Required, "keyFile: "},
		{"relative", clusterDoc, with("https://a", "ca", ""), errtypes.InvalidValue, "caFile: "},
	})
}
