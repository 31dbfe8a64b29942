package objref_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/objref"
)

func ExampleRule_Validate() {
	rule := objref.Rule{Kinds: []objref.GroupKind{{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"}}}

	for _, ref := range []objref.Ref{
		{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass", Name: "default"},
		{Group: "karpenter.k8s.aws/v1", Kind: "EC2NodeClass", Name: "default"},
		{Group: "karpenter.k8s.aws", Kind: "Ec2NodeClass", Name: "default"},
	} {
		fmt.Println(rule.Validate("spec.nodeClassRef", ref))
	}
	// Output:
	// <nil>
	// spec.nodeClassRef.group: "karpenter.k8s.aws/v1" includes a version (write karpenter.k8s.aws)
	// spec.nodeClassRef.kind: Ec2NodeClass.karpenter.k8s.aws is not a known kind (did you mean EC2NodeClass?)
}

func ExampleRule_ValidateUpdate() {
	rule := objref.Rule{Versioned: true, Immutability: objref.ImmutableKind}
	old := objref.Ref{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}

	fmt.Println(rule.ValidateUpdate("spec.target", objref.Ref{APIVersion: "apps/v1", Kind: "StatefulSet", Name: "db"}, old))
	// Output: spec.target.kind: the kind cannot change from "Deployment" (create a new object instead)
}

// A provider sends this with kubectl apply --server-side --field-manager=aws.
func ExampleRegistry_Registration() {
	registry := objref.Registry{Group: "refs.example.com", Name: "nodeclasses"}

	manifest, err := registry.Registration(objref.GroupKind{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(manifest))
	// Output: {"apiVersion":"refs.example.com/v1","kind":"KindRegistry","metadata":{"name":"nodeclasses"},"spec":{"kinds":[{"group":"karpenter.k8s.aws","kind":"EC2NodeClass"}]}}
}
