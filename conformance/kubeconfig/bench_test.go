package kubeconfig_test

import (
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// fleet returns a kubeconfig of n clusters, each with a context, a user and
// 5 KB of embedded certificates and key, as kubectl would write it.
func fleet(b *testing.B, n int) []byte {
	random := rand.NewChaCha8([32]byte{})
	block := func(kind string, size int) []byte {
		der := make([]byte, size)
		_, _ = random.Read(der) // It never fails.
		return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
	}
	config := api.NewConfig()
	for i := range n {
		name := fmt.Sprint("cluster-", i)
		config.Clusters[name] = &api.Cluster{Server: "https://10.0.0.1:6443", CertificateAuthorityData: block("CERTIFICATE", 760)}
		config.AuthInfos[name] = &api.AuthInfo{ClientCertificateData: block("CERTIFICATE", 790), ClientKeyData: block("RSA PRIVATE KEY", 1190)}
		config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	}
	return []byte(meaning(b, config))
}

func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail for this process.
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// reportCPU reports the CPU time since start, garbage collection included. Other
// programs on the machine disturb it less than the wall time.
func reportCPU(b *testing.B, start int64) {
	b.ReportAllocs()
	b.ReportMetric(float64(cpuTime()-start)/float64(b.N), "cpu-ns/op")
}

const newServer = "https://api.example.com:6443"

// setServers goes from bytes to bytes with a number of separate, verified edits.
func setServers(data []byte, clusters, edits int) func(*testing.B) {
	return func(b *testing.B) {
		defer reportCPU(b, cpuTime())
		for b.Loop() {
			f, err := kubeconfig.Parse(data)
			require.NoError(b, err)
			for i := range edits {
				name := fmt.Sprint("cluster-", (2*i+1)*clusters/(2*edits))
				require.NoError(b, f.SetServer(kubeconfig.Cluster(name), newServer))
			}
			require.Greater(b, len(f.Bytes()), len(data))
		}
	}
}

func BenchmarkSetServer(b *testing.B) {
	for _, n := range []int{1, 100, 1000} {
		data := fleet(b, n)
		b.Run(fmt.Sprintf("clusters=%d/clustercfg", n), setServers(data, n, 1))
		b.Run(fmt.Sprintf("clusters=%d/clientcmd", n), func(b *testing.B) {
			defer reportCPU(b, cpuTime())
			for b.Loop() {
				config, err := clientcmd.Load(data)
				require.NoError(b, err)
				config.Clusters[fmt.Sprint("cluster-", n/2)].Server = newServer
				_, err = clientcmd.Write(*config)
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkManyEdits(b *testing.B) {
	data := fleet(b, 1000)
	for _, edits := range []int{1, 100} {
		b.Run(fmt.Sprint("edits=", edits), setServers(data, 1000, edits))
	}
}

// BenchmarkCommand compares the CPU time of whole processes, start-up included.
// Each changes the server in a small kubeconfig, and saves it.
func BenchmarkCommand(b *testing.B) {
	program, data, dir := lab.Build(b, "./cmd/clustercfg"), fleet(b, 1), b.TempDir()
	// The path of the file follows args.
	cpu := func(name string, args ...string) time.Duration {
		path := lab.WriteFile(b, dir, "config", string(data))
		cmd := lab.Command(b, name, append(args, path)...)
		lab.Run(b, cmd)
		saved, err := os.ReadFile(path)
		require.NoError(b, err)
		require.Contains(b, string(saved), newServer)
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	var ours, kubectl time.Duration
	for b.Loop() {
		ours += cpu(program, "kubeconfig", "set-server", newServer, "--cluster", "cluster-0", "-w", "-f")
		kubectl += cpu("kubectl", "config", "set-cluster", "cluster-0", "--server", newServer, "--kubeconfig")
	}
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(kubectl.Seconds()*1000/float64(b.N), "kubectl-cpu-ms/op")
	b.ReportMetric(kubectl.Seconds()/ours.Seconds(), "x-faster")
}
