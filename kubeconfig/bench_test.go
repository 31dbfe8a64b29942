package kubeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/internal/credentialtest"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// adminConf is a kubeconfig as kubeadm writes it. Its arguments are the name of
// its entries, a number, and the CA, certificate and key.
const adminConf = `apiVersion: v1
kind: Config
current-context: %[1]s
clusters:
- name: %[1]s
  cluster:
    server: https://cluster-%[2]d.test:6443
    certificate-authority-data: %[3]s
contexts:
- name: %[1]s
  context:
    cluster: %[1]s
    user: %[1]s
users:
- name: %[1]s
  user:
    client-certificate-data: %[4]s
    client-key-data: %[5]s
`

// fleet returns n kubeconfigs with certificates of their own. Any # in name
// stands for the number of the file.
func fleet(tb testing.TB, n int, name string) []*kubeconfig.File {
	files := make([]*kubeconfig.File, n)
	for i := range files {
		ca := credentialtest.NewCA(tb, now)
		admin := ca.Issue(tb, credentialtest.Client(now.Add(-day), now.Add(365*day)), nil)
		files[i] = parse(tb, fmt.Sprintf(adminConf, strings.ReplaceAll(name, "#", fmt.Sprint(i)), i,
			credentialtest.Base64(ca.CertPEM()), credentialtest.Base64(admin.CertPEM()), credentialtest.Base64(admin.KeyPEM(tb))))
	}
	return files
}

func merged(tb testing.TB, into string, files []*kubeconfig.File) *kubeconfig.File {
	f := parse(tb, into)
	require.NoError(tb, f.MergeAll(files, kubeconfig.MergeOptions{OnConflict: kubeconfig.ConflictRename}))
	return f
}

const emptyJSON = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Config\"\n}\n"

func BenchmarkMergeAll(b *testing.B) {
	for _, bc := range []struct{ label, into, name string }{
		{"YAML", "", "cluster-#"}, {"JSON", emptyJSON, "cluster-#"}, {"one name", "", "kubernetes"},
	} {
		for _, n := range []int{100, 1000} {
			files := fleet(b, n, bc.name)
			b.Run(fmt.Sprintf("%s/files=%d", bc.label, n), func(b *testing.B) {
				b.ReportAllocs()
				for range b.N {
					merged(b, bc.into, files).Bytes()
				}
			})
		}
	}
}

// BenchmarkSeparateMerges is the way that BenchmarkMergeAll does better than.
func BenchmarkSeparateMerges(b *testing.B) {
	for _, n := range []int{100, 1000} {
		files := fleet(b, n, "cluster-#")
		b.Run(fmt.Sprint("files=", n), func(b *testing.B) {
			for range b.N {
				f := parse(b, "")
				for _, other := range files {
					require.NoError(b, f.Merge(other, kubeconfig.MergeOptions{}))
				}
			}
		})
	}
}

func BenchmarkCheckWithFiles(b *testing.B) {
	for _, n := range []int{100, 1000} {
		text := string(merged(b, "", fleet(b, n, "cluster-#")).Bytes())
		for label, at := range map[string]int{"sound": 0, "expired": n} {
			opts := kubeconfig.CheckOptions{Now: now.AddDate(min(at, 2), 0, 0)}
			b.Run(fmt.Sprintf("%s/contexts=%d", label, n), func(b *testing.B) {
				b.ReportAllocs()
				for range b.N {
					require.Len(b, parse(b, text).Check(opts).Findings, at)
				}
			})
		}
		b.Run(fmt.Sprint("pruned/contexts=", n), func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				removed, err := parse(b, text).Prune(kubeconfig.PruneOptions{ExpiredAt: now.AddDate(2, 0, 0)})
				require.NoError(b, err)
				require.Len(b, removed.Users, n)
			}
		})
	}
}

// BenchmarkGatedEdit includes the check that judges the edit.
func BenchmarkGatedEdit(b *testing.B) {
	for _, n := range []int{100, 1000} {
		text := string(merged(b, "", fleet(b, n, "cluster-#")).Bytes())
		b.Run(fmt.Sprint("contexts=", n), func(b *testing.B) {
			for range b.N {
				_, err := parse(b, text).Edit(kubeconfig.EditOptions{Check: kubeconfig.CheckOptions{Now: now}}, func(f *kubeconfig.File) error {
					return f.RemoveContext("cluster-7")
				})
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkSetContexts adds a context for each cluster, in one Edit.
func BenchmarkSetContexts(b *testing.B) {
	for _, n := range []int{200, 2_000} {
		text := []byte("kind: Config\nclusters:\n")
		for i := range n {
			text = fmt.Appendf(text, "- name: c%d\n  cluster: {server: 'https://c%d.example'}\n", i, i)
		}
		f, err := kubeconfig.Parse(text)
		require.NoError(b, err)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				_, err := f.Edit(kubeconfig.EditOptions{DryRun: true}, func(f *kubeconfig.File) (err error) {
					for i := 0; i < n && err == nil; i++ {
						err = f.SetContext(kubeconfig.ContextEntry{Name: fmt.Sprint("x", i), Cluster: fmt.Sprint("c", i)})
					}
					return err
				})
				require.NoError(b, err)
			}
		})
	}
}
