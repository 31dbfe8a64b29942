// Package clusterapi_test compares kubeadmcfg/clusterapi with Cluster API's real CRDs
// on a real API server. Cluster API's webhooks do not run there.
package clusterapi_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
)

func TestMain(m *testing.M) { lab.Main(m) }

// A judge returns the API server's refusal of a manifest, or nil.
type judge func(manifest []byte) error

func startJudge(t *testing.T) judge {
	server := lab.SharedAPIServer(t)
	lab.Run(t, server.Kubectl(t, "apply", "--server-side", "-f", lab.Tool(t, "cluster-api-crds")))
	lab.Run(t, server.Kubectl(t, "wait", "--for=condition=Established", "--timeout=3m", "crd", "--all"))
	config, err := clientcmd.BuildConfigFromFlags("", server.Kubeconfig)
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	return func(manifest []byte) error {
		var object unstructured.Unstructured
		require.NoError(t, yaml.Unmarshal(manifest, &object))
		resource := object.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(object.GetKind()) + "s")
		_, err := client.Resource(resource).Namespace("default").Create(t.Context(), &object,
			metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
		if !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
			require.NoError(t, err, "this is no verdict")
		}
		return err
	}
}

func parse(t *testing.T, manifest []byte) *clusterapi.File {
	f, err := clusterapi.Parse(manifest)
	require.NoError(t, err)
	return f
}

func marshal(t *testing.T, object mapping) []byte {
	manifest, err := yaml.Marshal(object)
	require.NoError(t, err)
	return manifest
}

// schemaRules are those that claim that a CRD refuses the object. The others speak for
// a webhook, kubeadm or a component.
var schemaRules = []errtypes.Rule{
	"clusterapi/unknown-field", "clusterapi/missing-field", "clusterapi/empty-value", "clusterapi/invalid-value", "clusterapi/repeated-item", "yaml/wrong-type",
}

func TestVerdictsOfTheCRDs(t *testing.T) {
	refusal, r := startJudge(t), rand.New(rand.NewPCG(1, 1))
	const total = 1200
	var refused, missed, falseErrors, beyond int
	for i := range total {
		object := soundObject(t, r, kinds[i%4], versions[i/4%2])
		mutated := i/8%5 != 0
		if mutated {
			mutate(r, object)
		}
		manifest := marshal(t, object)
		theirs, report := refusal(manifest), parse(t, manifest).Check(clusterapi.CheckOptions{})
		ours := slices.DeleteFunc(slices.Clone(report.Findings), func(f errtypes.Finding) bool { return !slices.Contains(schemaRules, f.Rule) }).Err()
		if theirs != nil {
			refused++
		}
		switch {
		case !mutated:
			require.NoError(t, theirs, "%s", manifest)
			require.NoError(t, report.Err(), "%s", manifest)
		case theirs != nil && ours == nil:
			missed++
			t.Logf("missed: %.300v", theirs)
		case theirs == nil && ours != nil:
			falseErrors++
			t.Errorf("false error: %v\n%s", ours, manifest)
		case theirs == nil && report.Err() != nil:
			beyond++
			t.Logf("beyond the CRD: %.300v", report.Err())
		}
	}
	t.Logf("%d objects, %d refused, %d missed, %d false errors, %d errors that no CRD can judge", total, refused, missed, falseErrors, beyond)
	assert.Greater(t, refused, total/4)
	assert.LessOrEqual(t, missed, total*2/100)
}

var edits = map[string]func(*clusterapi.File) error{
	"add SANs":         func(f *clusterapi.File) error { return f.AddCertSANs("new.example.com", "10.0.0.9") },
	"set no SANs":      func(f *clusterapi.File) error { return f.SetCertSANs() },
	"remove a SAN":     func(f *clusterapi.File) error { return f.RemoveCertSANs("api.example.com") },
	"add a server SAN": func(f *clusterapi.File) error { return f.AddEtcdServerSANs("new.example.com") },
	"add a peer SAN":   func(f *clusterapi.File) error { return f.AddEtcdPeerSANs("new.example.com") },
	"set":              func(f *clusterapi.File) error { return f.SetArg(kubeadmcfg.Kubelet, "max-pods", "150") },
	"set for etcd":     func(f *clusterapi.File) error { return f.SetArg(kubeadmcfg.Etcd, "snapshot-count", "5000") },
	"set nothing":      func(f *clusterapi.File) error { return f.SetArg(kubeadmcfg.APIServer, "audit-log-path", "") },
	"append": func(f *clusterapi.File) error {
		return f.AppendArg(kubeadmcfg.APIServer, "enable-admission-plugins", "AlwaysPullImages")
	},
	"remove":               func(f *clusterapi.File) error { return f.RemoveArg(kubeadmcfg.APIServer, "cloud-provider") },
	"remove the kubelet's": func(f *clusterapi.File) error { return f.RemoveArg(kubeadmcfg.Kubelet, "v") },
	"set a gate": func(f *clusterapi.File) error {
		return f.SetFeatureGates(map[string]bool{"ImageVolume": true}, kubeadmcfg.SetFeatureGatesOptions{})
	},
	"set kubeadm's gate": func(f *clusterapi.File) error {
		return f.SetKubeadmFeatureGates(map[string]bool{"RootlessControlPlane": true})
	},
	"set a volume": func(f *clusterapi.File) error {
		return f.SetVolume(kubeadmcfg.Scheduler, kubeadmcfg.Volume{Name: "extra", HostPath: "/etc/extra", MountPath: "/etc/extra"})
	},
	"remove a volume": func(f *clusterapi.File) error { return f.RemoveVolume(kubeadmcfg.APIServer, "audit") },
	"set the version": func(f *clusterapi.File) error { return f.SetKubernetesVersion("1.32.9") },
	"upgrade":         func(f *clusterapi.File) error { _, err := f.Upgrade("1.33.4"); return err },
}

// The setters are called bare, so that no check of the result can hide a fault.
func TestTheCRDsAcceptEveryEdit(t *testing.T) {
	refusal, r := startJudge(t), rand.New(rand.NewPCG(2, 2))
	changed, total := map[string]int{}, 0
	accepted := func(name string, before, after []byte) {
		if !bytes.Equal(before, after) {
			changed[name]++
			total++
			assert.NoError(t, refusal(after), "%s\n%s\n%s", name, before, after)
		}
	}
	for i := range 64 {
		manifest := marshal(t, soundObject(t, r, kinds[i%4], versions[i/4%2]))
		for name, edit := range edits {
			f := parse(t, manifest)
			if err := edit(f); err != nil {
				require.False(t, f.Changed(), name)
			}
			accepted(name, manifest, f.Bytes())
		}
		for _, finding := range parse(t, manifest).Check(clusterapi.CheckOptions{Kubernetes: "1.34"}).Findings {
			for _, fix := range finding.Fixes {
				fixed, err := fix.Apply(manifest)
				require.NoError(t, err)
				accepted("fix", manifest, fixed)
			}
		}
	}
	t.Logf("%d results: %v", total, changed)
	assert.Len(t, changed, len(edits)+1, "each edit, and a fix, must have changed some object")
}
