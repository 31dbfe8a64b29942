package checker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

const unrelated = `apiVersion: v1
kind: ConfigMap
metadata:
  name: app-@
  namespace: team-@
data:
  settings.properties: |
    server.port=8080
    database.url=jdbc:postgresql://db-@.team-@.svc.cluster.local/app
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-@
  namespace: team-@
  labels:
    app.kubernetes.io/name: app-@
    app.kubernetes.io/managed-by: kustomize
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: app-@
  template:
    metadata:
      labels:
        app.kubernetes.io/name: app-@
    spec:
      containers:
      - name: app
        image: registry.example/team/app:1.@.0
        ports:
        - containerPort: 8080
        readinessProbe:
          httpGet: {path: /healthz, port: 8080}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
        volumeMounts:
        - {name: config, mountPath: /etc/app}
      volumes:
      - name: config
        configMap: {name: app-@}
`

// ours is the files of one cluster.
var ours = []string{
	strings.Replace(nodeConfig, "apiServer:\n", "apiServer:\n  extraArgs: [{name: profiling, value: \"false\"}]\n", 1),
	"apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\ncgroupDriver: systemd\nmaxPods: 200\n",
	"kind: ConfigMap\nmetadata: {name: coredns}\ndata:\n  Corefile: |\n    .:53 {\n      errors\n      kubernetes cluster.local in-addr.arpa ip6.arpa\n      forward . /etc/resolv.conf\n      cache 30\n    }\n",
	"current-context: a\nclusters: [{name: a, cluster: {server: \"https://api.test:8443\"}}]\ncontexts: [{name: a, context: {cluster: a, user: a}}]\nusers: [{name: a, user: {token: t}}]\n",
}

// repository writes 100 documents of ours among n other manifests, ten to a folder.
func repository(b *testing.B, n int, other string) string {
	top := b.TempDir()
	write := func(folder string, i int, text string) {
		require.NoError(b, os.MkdirAll(filepath.Join(top, folder), 0o700))
		lab.WriteFile(b, filepath.Join(top, folder), fmt.Sprintf("%d.yaml", i), text)
	}
	for i := range n {
		write(fmt.Sprintf("apps/%d/%d", i/1000, i/10), i, strings.ReplaceAll(other, "@", strconv.Itoa(i)))
	}
	for i := range 100 {
		write(fmt.Sprintf("clusters/%d", i/len(ours)), i, ours[i%len(ours)])
	}
	return top
}

// BenchmarkRepository compares the CPU time of whole processes.
func BenchmarkRepository(b *testing.B) {
	program := lab.Build(b, "./cmd/clustercfg")
	mentioning := "# kube-proxy, aber nur erwähnt\n" + strings.Replace(unrelated, "managed-by: kustomize", "watches: kube-proxy", 1)
	for _, bc := range []struct {
		name, other string
		n           int
	}{{"plain", unrelated, 10_000}, {"plain", unrelated, 50_000}, {"mentions", mentioning, 10_000}} {
		b.Run(bc.name+"/"+strconv.Itoa(bc.n), func(b *testing.B) {
			dir := repository(b, bc.n, bc.other)
			cpu := func(name string, args ...string) (time.Duration, lab.Result) {
				cmd := lab.Command(b, name, args...)
				cmd.Env = append(cmd.Env, "GODEBUG=gctrace=1")
				result := lab.Try(b, cmd)
				require.True(b, result.OK(), result.Output())
				return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), result
			}
			var check, grep time.Duration
			live := 0
			for b.Loop() {
				spent, result := cpu(program, "check", dir)
				require.Contains(b, result.Stderr, "checked 25 kubelet or kube-proxy configs, 25 kubeadm configs, 25 kubeconfigs, 25 Corefiles")
				check, live = check+spent, max(live, liveHeap(result.Stderr))
				spent, _ = cpu("grep", "-r", "kubeadm.k8s.io", dir)
				grep += spent
			}
			b.ReportMetric(check.Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(check.Seconds()/grep.Seconds(), "x-grep")
			b.ReportMetric(float64(live), "live-heap-MB")
		})
	}
}

// liveHeap returns the most that a collection has left, from lines with "4->5->2 MB".
func liveHeap(trace string) (most int) {
	for word := range strings.FieldsSeq(trace) {
		if sizes := strings.Split(word, "->"); len(sizes) == 3 {
			n, _ := strconv.Atoi(sizes[2])
			most = max(most, n)
		}
	}
	return most
}
