package kubeconfig_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
)

const downloaded = `apiVersion: v1
kind: Config
current-context: default
clusters:
- name: default
  cluster:
    server: "https://127.0.0.1:6443"  # as the node wrote it
contexts:
- name: default
  context: {cluster: default}
`

func Example() {
	f, err := kubeconfig.Parse([]byte(downloaded))
	if err != nil {
		log.Fatal(err)
	}
	if err := f.SetHost(kubeconfig.Current(), "2001:db8::7"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", f.Bytes())

	fmt.Println(f.SetServer(kubeconfig.Cluster("prod"), "https://api.example.com"))
	// Output:
	// apiVersion: v1
	// kind: Config
	// current-context: default
	// clusters:
	// - name: default
	//   cluster:
	//     server: "https://[2001:db8::7]:6443"  # as the node wrote it
	// contexts:
	// - name: default
	//   context: {cluster: default}
	// 4:1: clusters: there is no cluster "prod" (the clusters are "default")
}

// Give a new cluster names of its own, and merge it into the user's kubeconfig.
func ExampleEditFile() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "config") // or "~/.kube/config"

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	err := kubeconfig.EditFile(ctx, path, func(f *kubeconfig.File) error {
		lab, err := kubeconfig.Parse([]byte(downloaded))
		if err != nil {
			return err
		}
		if err := lab.RenameCluster("default", "lab"); err != nil {
			return err
		}
		if err := lab.RenameContext("default", "lab"); err != nil {
			return err
		}
		return f.Merge(lab, kubeconfig.MergeOptions{SwitchContext: true})
	})
	saved, _ := os.ReadFile(path)
	fmt.Printf("%v\n%s", err, saved)
	// Output:
	// <nil>
	// apiVersion: v1
	// kind: Config
	// clusters:
	// - name: lab
	//   cluster:
	//     server: https://127.0.0.1:6443
	// contexts:
	// - name: lab
	//   context:
	//     cluster: lab
	// current-context: lab
}

func ExampleConfig_Check() {
	f, err := kubeconfig.Parse([]byte(`current-context: prod
clusters:
- name: prod
  cluster: {server: "api.example.com:6443"}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range f.Check(kubeconfig.CheckOptions{}).Findings {
		fmt.Println(finding)
	}
	// Output:
	// 1:18: error: current-context: there is no context "prod" (there are no contexts)
	// 4:21: error: clusters[0].cluster.server: the server URL has no scheme, so kubectl could dial it without TLS (start it with https://)
}

func ExampleConfig_Check_expiry() {
	f, err := kubeconfig.Parse([]byte(`clusters:
- name: prod
  cluster: {server: "https://api.example.com:6443", certificate-authority: absent/ca.crt}
contexts:
- name: prod
  context: {cluster: prod, user: me}
users:
- name: me
  user: {token: eyJhbGciOiJFUzI1NiJ9.eyJleHAiOjE3MDAwMDAwMDB9.c2lnbmF0dXJl}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range f.Check(kubeconfig.CheckOptions{ReadFile: os.ReadFile}).Findings {
		fmt.Printf("line %d: %s: %s\n", finding.Line, finding.Rule, finding.Message)
	}
	// Output:
	// line 3: kubeconfig/missing-file: the file does not exist
	// line 9: kubeconfig/expired-token: the token expired on 2023-11-14 at 22:13 UTC
}

func ExampleConfig_Prune() {
	f, err := kubeconfig.Parse([]byte(`clusters:
- {name: prod, cluster: {server: "https://prod.example.com"}} # ours
- {name: old, cluster: {server: "https://old.example.com"}}
contexts:
- {name: prod, context: {cluster: prod}}
`))
	if err != nil {
		log.Fatal(err)
	}
	removed, err := f.Prune(kubeconfig.PruneOptions{})
	fmt.Printf("%v %v\n%s", removed.Clusters, err, f.Bytes())
	// Output:
	// [old] <nil>
	// clusters:
	// - {name: prod, cluster: {server: "https://prod.example.com"}} # ours
	// contexts:
	// - {name: prod, context: {cluster: prod}}
}

func ExampleIssue() {
	ca, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256}) // or pki.ReadCA("ca.crt", "ca.key")
	if err != nil {
		log.Fatal(err)
	}
	f, err := kubeconfig.Issue("https://api.example.com:6443", ca, pki.Client("maria", "ops"))
	if err != nil {
		log.Fatal(err)
	}
	summary := f.Summaries(kubeconfig.SummaryOptions{})[0]
	fmt.Println(summary.Name, summary.Server, summary.Credential)
	// Output: maria@kubernetes https://api.example.com:6443 certificate
}
