package pods_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/components/pods"
)

const scheduler = `apiVersion: v1
kind: Pod
metadata:
  name: kube-scheduler
spec:
  containers:
  - name: kube-scheduler
    image: registry.k8s.io/kube-scheduler:v1.34.3
    command:
    - kube-scheduler
    - --leader-elect=true
    - --v=4 # for now
`

func ExampleFile_Edit() {
	manifest, err := pods.Parse([]byte(scheduler))
	if err != nil {
		log.Fatal(err)
	}
	_, err = manifest.Edit(pods.EditOptions{}, func(f *pods.File) error {
		args, err := f.Args("kube-scheduler")
		if err != nil {
			return err
		}
		return errors.Join(
			args.Set("v", "2"),
			args.Remove("leader-elect"),
			args.SetGates(map[string]bool{"ImageVolume": true}),
		)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(manifest.Bytes()))
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata:
	//   name: kube-scheduler
	// spec:
	//   containers:
	//   - name: kube-scheduler
	//     image: registry.k8s.io/kube-scheduler:v1.34.3
	//     command:
	//     - kube-scheduler
	//     - --v=2 # for now
	//     - --feature-gates=ImageVolume=true
}

// The flag is sound, but the pod has no volume for its file.
func ExampleFile_Edit_refused() {
	manifest, err := pods.Parse([]byte(scheduler))
	if err != nil {
		log.Fatal(err)
	}
	findings, err := manifest.Edit(pods.EditOptions{}, func(f *pods.File) error {
		args, err := f.Args("kube-scheduler")
		if err != nil {
			return err
		}
		return args.Set("config", "/etc/kubernetes/scheduler.yaml")
	})
	fmt.Println("refused:", err != nil, "changed:", manifest.Changed())
	fmt.Println(findings[0].Message)
	// Output:
	// refused: true changed: false
	// no volume holds "/etc/kubernetes/scheduler.yaml", so kube-scheduler cannot read it for --config
}
