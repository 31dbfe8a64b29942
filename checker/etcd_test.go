package checker_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func etcdPod(tag, rest string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: etcd}\nspec:\n  containers:\n  - name: etcd\n    image: registry.k8s.io/etcd:" + tag + "\n" + rest
}

func etcdUnit(n int, members string) string {
	return fmt.Sprintf("[Service]\nExecStart=/usr/bin/etcd --name m%d --listen-peer-urls http://0.0.0.0:2380 \\\n"+
		"  --initial-advertise-peer-urls http://10.0.0.%[1]d:2380 \\\n  --initial-cluster %s\n", n, members)
}

func TestEtcd(t *testing.T) {
	const (
		v2      = "    command: [etcd, --enable-v2, --data-dir=/dev/shm]\n"
		listens = "    command: [etcd, --listen-client-urls=http://0.0.0.0:2379]\n"
		members = "m1=http://10.0.0.1:2380,m2=http://10.0.0.2:2380"
		kubeadm = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\n"
	)
	for name, tt := range map[string]struct {
		files files
		want  string
	}{
		"the image tells the version": {files{"e.yaml": etcdPod("3.6.5-0", v2)}, "e.yaml:8 components/removed-flag"},
		"and no config beside it":     {files{"e.yaml": etcdPod("3.5.21-0", v2), "k.yaml": kubeadm}, ""},
		"a missing flag":              {files{"e.yaml": etcdPod("3.6.5-0", listens)}, "e.yaml:8 components/missing-flag"},
		"that a variable may give":    {files{"e.yaml": etcdPod("3.6.5-0", listens+"    env: [{name: ETCD_ADVERTISE_CLIENT_URLS, value: a}]\n")}, ""},
		"data on no volume":           {files{"e.yaml": etcdPod("3.6.5-0", "    command: [etcd, --data-dir=/data]\n")}, "e.yaml:8 pod/unmounted-path"},
		"another program":             {files{"e.yaml": etcdPod("3.6.5-0", "    command: [etcdutl, --data-dir=/data]\n")}, ""},
		"members that agree":          {files{"1.service": etcdUnit(1, members), "2.service": etcdUnit(2, members)}, ""},
		"members that do not": {
			files{"1.service": etcdUnit(1, members), "2.service": etcdUnit(2, members+",m3=http://10.0.0.3:2380")}, "2.service:4 components/etcd-peers",
		},
		"a file of variables": {files{"etc/default/etcd": "ETCD_NAME=m3\nETCD_INITIAL_CLUSTER=" + members + "\n"}, "etc/default/etcd:2 components/etcd-member"},
	} {
		assert.Equal(t, tt.want, summary(check(t, tt.files, checker.Options{}).Findings), name)
	}
}
