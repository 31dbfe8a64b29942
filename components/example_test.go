package components_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/components"
)

func ExampleProgram_CheckArgs() {
	apiServer, err := components.New(components.APIServer, "v1.34.3")
	if err != nil {
		log.Fatal(err)
	}
	report := apiServer.CheckArgs([]components.Arg{
		{Name: "cloud-provider", Value: "external"},
		{Name: "audit-log-max-age", Value: "30"},
		{Name: "enable-admission-plugins", Value: "NodeRestriction,SecurityContextDeny"},
	})
	for _, f := range report.Findings {
		fmt.Printf("%s: %s (%s)\n", f.Rule, f.Message, f.Hint)
	}
	// Output:
	// components/removed-flag: kube-apiserver 1.34 refuses --cloud-provider, which was removed in 1.33 (remove it: that changes nothing)
	// components/unknown-flag: kube-apiserver 1.34 has no flag "audit-log-max-age" (did you mean audit-log-maxage?)
	// components/removed-plugin: kube-apiserver 1.34 refuses SecurityContextDeny, which was removed in 1.30 (enforce the restricted level of the PodSecurity plugin, and then remove it)
}

func ExampleProgram_CheckCommandLine() {
	kubelet, err := components.New(components.Kubelet, "1.33")
	if err != nil {
		log.Fatal(err)
	}
	report := kubelet.CheckCommandLine([]string{"--v", "2", "--node-labels=node-role.kubernetes.io/worker="})
	for _, f := range report.Findings {
		fmt.Println(f.Message)
	}
	// Output:
	// kubelet 1.33 refuses "--node-labels=node-role.kubernetes.io/worker=": a kubelet may not give its own node this label
}

// The same gates, before and after an upgrade.
func ExampleProgram_CheckGates() {
	gates := map[string]bool{"SidecarContainers": false}
	for _, version := range []string{"1.32", "1.33"} {
		scheduler, err := components.New(components.Scheduler, version)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(version, scheduler.CheckGates(gates).Findings.Err())
	}
	// Output:
	// 1.32 <nil>
	// 1.33 SidecarContainers: kube-scheduler 1.33 refuses SidecarContainers=false: it is locked to true since 1.33 (remove it once the cluster works with it on)
}

// The words could be the Command of a corev1.Container.
func ExampleProgram_CommandLine() {
	apiServer := components.Program{Component: components.APIServer, Release: 34}
	args := apiServer.CommandLine([]string{"kube-apiserver", "--v", "4", "--anonymous_auth=false", "--feature-gates=ImageVolume=true"})
	err := errors.Join(
		args.Set("v", "2"),
		args.Remove("anonymous-auth"),
		args.SetGates(map[string]bool{"MutatingAdmissionPolicy": true}),
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(args.Words())
	fmt.Println(args.Set("audit-log-max-age", "30"))
	// Output:
	// [kube-apiserver --v 2 --feature-gates=ImageVolume=true,MutatingAdmissionPolicy=true]
	// --audit-log-max-age: kube-apiserver 1.34 has no flag "audit-log-max-age" (did you mean audit-log-maxage?)
}
