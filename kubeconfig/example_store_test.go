package kubeconfig_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log"

	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/source"
)

// A node stands for a machine that is reached over SSH.
type node map[string][]byte

func (n node) read(path string) ([]byte, error) {
	data, ok := n[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

// swap replaces a file, unless it has changed since it was read. On a real node, that
// is one command under flock: compare a checksum, write a copy, and rename it.
func (n node) swap(path string, before, after []byte) (bool, error) {
	if current, err := n.read(path); err != nil || !bytes.Equal(current, before) {
		return false, err
	}
	n[path] = after
	return true, nil
}

// A remoteFile is a [source.Store] for a file on a node. It works with every format.
type remoteFile struct {
	node node
	path string
}

func (r remoteFile) Update(ctx context.Context, change func(*source.Text) ([]byte, error)) error {
	for ctx.Err() == nil {
		before, err := r.node.read(r.path)
		if err != nil {
			return err
		}
		text, err := source.New(r.path, before)
		if err != nil {
			return err
		}
		after, err := change(text)
		if err != nil || after == nil || bytes.Equal(before, after) {
			return err
		}
		if saved, err := r.node.swap(r.path, before, after); saved || err != nil {
			return err
		}
	}
	return ctx.Err()
}

// A store of your own needs one method.
func ExampleEditIn_ownStore() {
	const path = "/etc/kubernetes/kubelet.conf"
	worker := node{path: []byte("clusters:\n- name: lab\n  cluster:\n    server: https://10.0.0.5:6443\n")}

	change, err := kubeconfig.EditIn(context.Background(), remoteFile{worker, path}, kubeconfig.EditOptions{}, func(f *kubeconfig.File) error {
		return f.SetHost(kubeconfig.Current(), "lb.example.com")
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("changed: %t\n%s", change.Changed, worker[path])
	// Output:
	// changed: true
	// clusters:
	// - name: lab
	//   cluster:
	//     server: https://lb.example.com:6443
}
