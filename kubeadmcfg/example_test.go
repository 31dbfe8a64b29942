package kubeadmcfg_test

import (
	"errors"
	"fmt"
	"log"
	"net/netip"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func Example() {
	k, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
apiServer:
  extraArgs:
  - name: profiling # asked for by the audit
    value: "true"
`))
	if err != nil {
		log.Fatal(err)
	}
	if err := k.AddCertSANs("API.example.com", "203.0.113.7"); err != nil {
		log.Fatal(err)
	}
	if err := k.SetArg(kubeadmcfg.APIServer, "profiling", "false"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// apiServer:
	//   extraArgs:
	//   - name: profiling # asked for by the audit
	//     value: "false"
	//   certSANs:
	//   - api.example.com
	//   - 203.0.113.7
}

func ExampleFile_Check() {
	k, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
controlPlaneEndpoint: My-LB.example.com:6443
apiServer:
  certSans: [api.example.com]
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range k.Check(kubeadmcfg.CheckOptions{}).Findings {
		fmt.Println(finding)
	}
	// Output:
	// 4:23: error: controlPlaneEndpoint: "My-LB.example.com" has upper-case letters (write my-lb.example.com)
	// 6:3: error: apiServer.certSans: kubeadm does not read this key (did you mean certSANs?)
}

func ExampleFile_Edit() {
	k, err := kubeadmcfg.New("v1.34.3")
	if err != nil {
		log.Fatal(err)
	}
	audit := func(k *kubeadmcfg.File) error {
		return k.SetArg(kubeadmcfg.APIServer, "audit-policy-file", "/etc/audit/policy.yaml")
	}
	findings, err := k.Edit(kubeadmcfg.EditOptions{}, audit)
	fmt.Println("the flag alone is refused:", err != nil, findings[0].Rule)

	_, err = k.Edit(kubeadmcfg.EditOptions{}, func(k *kubeadmcfg.File) error {
		return errors.Join(audit(k), k.SetVolume(kubeadmcfg.APIServer, kubeadmcfg.Volume{Name: "audit", HostPath: "/etc/audit"}))
	})
	fmt.Println("with its volume:", err)
	// Output:
	// the flag alone is refused: true pod/unmounted-path
	// with its volume: <nil>
}

func ExampleFile_Decode() {
	k, err := kubeadmcfg.New("v1.34.3")
	if err != nil {
		log.Fatal(err)
	}
	if err := k.Set(kubeadmcfg.ClusterConfiguration, "apiServer.certSANs", []string{"api.example.com"}); err != nil {
		log.Fatal(err)
	}
	var config struct {
		KubernetesVersion string
		APIServer         struct{ CertSANs []string }
	}
	if err := k.Decode(kubeadmcfg.ClusterConfiguration, &config); err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.KubernetesVersion, config.APIServer.CertSANs)
	// Output: v1.34.3 [api.example.com]
}

func ExampleFile_SetFeatureGates() {
	k, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
apiServer:
  extraArgs:
    feature-gates: WatchList=true
`))
	if err != nil {
		log.Fatal(err)
	}
	if err := k.AddDocuments(kubeadmcfg.KubeletConfiguration); err != nil {
		log.Fatal(err)
	}
	err = k.SetFeatureGates(map[string]bool{"DynamicResourceAllocation": true}, kubeadmcfg.SetFeatureGatesOptions{
		Components: []kubeadmcfg.Component{kubeadmcfg.APIServer, kubeadmcfg.Kubelet},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// apiVersion: kubeadm.k8s.io/v1beta3
	// kind: ClusterConfiguration
	// apiServer:
	//   extraArgs:
	//     feature-gates: WatchList=true,DynamicResourceAllocation=true
	// ---
	// apiVersion: kubelet.config.k8s.io/v1beta1
	// kind: KubeletConfiguration
	// featureGates:
	//   DynamicResourceAllocation: true
}

func ExampleFile_Patch() {
	k, err := kubeadmcfg.Parse([]byte(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
`))
	if err != nil {
		log.Fatal(err)
	}
	const body = `kind: ClusterConfiguration
apiServer:
  extraArgs:
    audit-log-maxage: "7"
`
	_, err = k.Patch([]byte("apiVersion: kubeadm.k8s.io/v1beta3\n"+body), kubeadmcfg.PatchOptions{})
	fmt.Println("a patch for v1beta3 matches nothing:", errors.Is(err, errtypes.NotFound))

	if _, err := k.Patch([]byte(body), kubeadmcfg.PatchOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", k.Bytes())
	// Output:
	// a patch for v1beta3 matches nothing: true
	// apiVersion: kubeadm.k8s.io/v1beta4
	// kind: ClusterConfiguration
	// apiServer:
	//   extraArgs:
	//   - name: audit-log-maxage
	//     value: "7"
}

func ExamplePlanEndpoints() {
	plan, err := kubeadmcfg.PlanEndpoints(kubeadmcfg.Addresses{
		Private:      netip.MustParseAddr("10.0.0.2"),
		Public:       "203.0.113.7",
		LoadBalancer: "My-LB.example.com:443",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("init:", plan.Init)
	fmt.Println("join:", plan.Join)
	fmt.Println("server:", plan.Server)
	fmt.Println("SANs:", plan.SANs)
	for _, r := range plan.Repoint {
		fmt.Println("then:", r.ConfigMap+r.File, "->", r.To)
	}
	// Output:
	// init: 10.0.0.2:6443
	// join: my-lb.example.com:443
	// server: https://my-lb.example.com:443
	// SANs: [10.0.0.2 203.0.113.7 my-lb.example.com]
	// then: kubeadm-config -> my-lb.example.com:443
	// then: cluster-info -> https://my-lb.example.com:443
	// then: kube-proxy -> https://my-lb.example.com:443
	// then: /etc/kubernetes/admin.conf -> https://my-lb.example.com:443
}
