package kubeconfig_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/clustercfg/clustercfg/kubeconfig"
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
	f, err := kubeconfig.ParseFile("admin.conf", []byte(`current-context: prod
clusters:
- name: prod
  cluster: {server: "api.example.com:6443"}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range f.Check() {
		fmt.Println(finding)
	}
	// Output:
	// admin.conf:1:18: error: current-context: there is no context "prod" (there are no contexts)
	// admin.conf:4:21: error: clusters[0].cluster.server: the server URL has no scheme, so kubectl could dial it without TLS (start it with https://)
}
