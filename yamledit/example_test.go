package yamledit_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/yamledit"
)

// only parses text that has one document.
func only(text string) (*yamledit.File, *yamledit.Document) {
	f, err := yamledit.Parse([]byte(text))
	if err != nil {
		log.Fatal(err)
	}
	doc, err := f.Document(yamledit.Selector{})
	if err != nil {
		log.Fatal(err)
	}
	return f, doc
}

func Example() {
	f, err := yamledit.Parse([]byte(`kind: Service
---
kind: Pod
spec:
  containers:
    - name: app
      image: 'app:1.29' # pinned by the release job
`))
	if err != nil {
		log.Fatal(err)
	}
	pod, err := f.Document(yamledit.Selector{Kind: "Pod"})
	if err != nil {
		log.Fatal(err)
	}
	if err := pod.Set("spec.containers[name=app].image", "app:1.30"); err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(f.Bytes()))
	// Output:
	// kind: Service
	// ---
	// kind: Pod
	// spec:
	//   containers:
	//     - name: app
	//       image: 'app:1.30' # pinned by the release job
}

func ExampleEditFile() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "daemon.json")
	_ = os.WriteFile(path, []byte("{\n  \"debug\": false\n}\n"), 0o600)

	err := yamledit.EditFile(context.Background(), path, func(f *yamledit.File) error {
		doc, err := f.Document(yamledit.Selector{})
		if err != nil {
			return err
		}
		return doc.Append("exec-opts", "native.cgroupdriver=systemd")
	})
	saved, _ := os.ReadFile(path)
	fmt.Print(string(saved), err)
	// Output:
	// {
	//   "debug": false,
	//   "exec-opts": [
	//     "native.cgroupdriver=systemd"
	//   ]
	// }
	// <nil>
}

func ExampleDocument_Get() {
	_, doc := only("image: app\nports: [80, 443]\n")
	value, err := doc.Get("ports")
	if err != nil {
		log.Fatal(err)
	}
	var ports []int
	fmt.Println(value.Decode(&ports), ports, "on line", value.Position.Line)

	_, err = doc.Get("imag")
	fmt.Println(errors.Is(err, errtypes.NotFound), err)
	// Output:
	// <nil> [80 443] on line 2
	// true 1:1: there is no key "imag" (did you mean "image"?)
}

func ExampleFile_Edit() {
	f, doc := only("tag: old # the chart's default\ndebug: true\n")
	_, err := f.Edit(yamledit.EditOptions{}, func(*yamledit.File) error {
		return errors.Join(
			doc.Set("tag", "1.30"),
			doc.Set("limits", yamledit.Raw("{cpu: 500m}")),
			doc.Delete("debug"),
		)
	})
	fmt.Print(string(f.Bytes()), err)
	// Output:
	// tag: "1.30" # the chart's default
	// limits:
	//   cpu: 500m
	// <nil>
}

func ExampleDocument_MergePatch() {
	f, doc := only("replicas: 1 # for now\ndebug: true\n")
	err := doc.MergePatch(strings.NewReader("{replicas: 3, debug: null}"))
	fmt.Print(string(f.Bytes()), err)
	// Output:
	// replicas: 3 # for now
	// <nil>
}

func ExampleDocument_JSONPatch() {
	f, doc := only("hosts:\n- a.example # old\n- b.example # new\n")
	err := doc.JSONPatch(strings.NewReader(`[{"op": "add", "path": "/hosts/1", "value": "c.example"}]`))
	fmt.Print(string(f.Bytes()), err)
	// Output:
	// hosts:
	// - a.example # old
	// - c.example
	// - b.example # new
	// <nil>
}
