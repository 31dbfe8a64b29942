// Package validation_test holds duration, objref and the example operator
// against helm, controller-gen, kube-apiserver and apimachinery.
package validation_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

// kubectl runs kubectl against the shared server, and requires it to succeed.
func kubectl(t *testing.T, stdin []byte, args ...string) string {
	t.Helper()
	cmd := lab.SharedAPIServer(t).Kubectl(t, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	return lab.Run(t, cmd)
}

// apply sends a manifest by server-side apply, with strict field validation.
func apply(t *testing.T, manager string, manifest []byte) {
	t.Helper()
	kubectl(t, manifest, "apply", "--server-side", "--field-manager", manager, "-f", "-")
}

func applyCRD(t *testing.T, manifest []byte) {
	t.Helper()
	apply(t, "owner", manifest)
	var crd metav1.PartialObjectMetadata
	require.NoError(t, json.Unmarshal(manifest, &crd))
	// "kubectl wait" fails, rather than waits, while the conditions are still null.
	lab.Poll(t, "the CRD to be established", func() error {
		status := kubectl(t, nil, "get", "crd", crd.Name, "-o", "jsonpath={.status.conditions}")
		if !strings.Contains(status, `"status":"True","type":"Established"`) {
			return fmt.Errorf("conditions: %s", status)
		}
		return nil
	})
}

const testGroup = "test.example.com"

// crdWith returns a cluster-scoped CRD whose spec has the given schema.
func crdWith(kind string, spec []byte) []byte {
	return fmt.Appendf(nil, `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "%[2]ss.%[3]s"},
		"spec": {"group": %[3]q, "scope": "Cluster", "names": {"kind": %[1]q, "plural": "%[2]ss"},
			"versions": [{"name": "v1", "served": true, "storage": true,
				"schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": %[4]s}}}}]}}`,
		kind, strings.ToLower(kind), testGroup, spec)
}

// objectOf returns the schema of an object with the given optional properties.
func objectOf(t *testing.T, properties map[string]json.RawMessage) []byte {
	t.Helper()
	return fmt.Appendf(nil, `{"type": "object", "properties": %s}`, toJSON(t, properties))
}

func toJSON[T any](t *testing.T, value T) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return data
}

// A resource is a custom resource that a test has defined.
type resource struct {
	kind   string
	client dynamic.ResourceInterface
}

func define(t *testing.T, kind string, spec []byte) resource {
	t.Helper()
	applyCRD(t, crdWith(kind, spec))
	file, err := clientcmd.LoadFromFile(lab.SharedAPIServer(t).Kubeconfig)
	require.NoError(t, err)
	config, err := clientcmd.NewDefaultClientConfig(*file, &clientcmd.ConfigOverrides{}).ClientConfig()
	require.NoError(t, err)
	config.QPS = -1
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	return resource{kind, client.Resource(schema.GroupVersionResource{Group: testGroup, Version: "v1", Resource: strings.ToLower(kind) + "s"})}
}

var dryRun = []string{metav1.DryRunAll}

// try returns the server's verdict on creating or updating an object so that it
// has the given spec. It stores nothing.
func (r resource) try(t *testing.T, name string, spec []byte) error {
	t.Helper()
	return r.send(t, name, spec, dryRun)
}

func (r resource) store(t *testing.T, name string, spec []byte) {
	t.Helper()
	require.NoError(t, r.send(t, name, spec, nil))
}

func (r resource) send(t *testing.T, name string, spec []byte, dryRun []string) error {
	t.Helper()
	var object unstructured.Unstructured
	require.NoError(t, object.UnmarshalJSON(fmt.Appendf(nil,
		`{"apiVersion": "%s/v1", "kind": %q, "metadata": {"name": %q}, "spec": %s}`, testGroup, r.kind, name, spec)))
	_, err := r.client.Apply(t.Context(), name, &object, metav1.ApplyOptions{FieldManager: "test", DryRun: dryRun})
	return err
}
