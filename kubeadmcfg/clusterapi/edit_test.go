package clusterapi_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
)

type edit = func(*clusterapi.File) error

// controlPlane returns a KubeadmControlPlane with those lines in its kubeadmConfigSpec.
func controlPlane(api, version, config string) string {
	text := "apiVersion: controlplane.cluster.x-k8s.io/" + api + "\nkind: KubeadmControlPlane\nmetadata: {name: lab}\nspec:\n  version: " + version + " # pinned\n"
	if config == "" {
		return text
	}
	return text + "  kubeadmConfigSpec:\n    " + strings.ReplaceAll(config, "\n", "\n    ") + "\n"
}

func v1beta1(config string) string { return controlPlane("v1beta1", "v1.32.3", config) }
func v1beta2(config string) string { return controlPlane("v1beta2", "v1.32.3", config) }

// apiServer returns the lines of a config that has those lines under apiServer.
func apiServer(lines ...string) string {
	return "clusterConfiguration:\n  apiServer:\n    " + strings.Join(lines, "\n    ")
}

func workers(spec string) string {
	return "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfigTemplate\nspec:\n  template:\n    spec:\n      " + spec + "\n"
}

const workerArgs = "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}}"

func parse(t testing.TB, text string) *clusterapi.File {
	f, err := clusterapi.Parse([]byte(text))
	require.NoError(t, err, text)
	return f
}

func upgradeTo(version string) edit {
	return func(f *clusterapi.File) error { _, err := f.Upgrade(version); return err }
}

func addSAN(f *clusterapi.File) error { return f.AddCertSANs("b.test") }

func removeArg(c kubeadmcfg.Component, name string) edit {
	return func(f *clusterapi.File) error { return f.RemoveArg(c, name) }
}

func setArg(c kubeadmcfg.Component, name, value string) edit {
	return func(f *clusterapi.File) error { return f.SetArg(c, name, value) }
}

func appendArg(name, value string) edit {
	return func(f *clusterapi.File) error { return f.AppendArg(kubeadmcfg.APIServer, name, value) }
}

func setGate(of ...kubeadmcfg.Component) edit {
	return func(f *clusterapi.File) error {
		return f.SetFeatureGates(map[string]bool{"ImageVolume": true}, kubeadmcfg.SetFeatureGatesOptions{Components: of})
	}
}

func gated(e edit) edit {
	return func(f *clusterapi.File) error { _, err := f.Edit(clusterapi.EditOptions{}, e); return err }
}

func TestEdits(t *testing.T) {
	const kubeletGate = "Configuration:\n  nodeRegistration:\n    kubeletExtraArgs:\n      feature-gates: ImageVolume=true"
	for name, c := range map[string]struct {
		before string
		edit   edit
		after  string
	}{
		"add a SAN":         {v1beta2(apiServer("certSANs: [a.test] # ours")), addSAN, v1beta2(apiServer("certSANs: [a.test, b.test] # ours"))},
		"add the first SAN": {v1beta2("") + "---\n" + workers(workerArgs), addSAN, v1beta2(apiServer("certSANs:", "- b.test")) + "---\n" + workers(workerArgs)},
		"remove the last SAN": {
			v1beta2(apiServer("certSANs: [a.test]") + "\nverbosity: 2"), func(f *clusterapi.File) error { return f.RemoveCertSANs("A.test") }, v1beta2("verbosity: 2"),
		},
		"set an argument": {
			v1beta1(apiServer("extraArgs:", `  v: "2" # loud`)), setArg(kubeadmcfg.APIServer, "v", "4"), v1beta1(apiServer("extraArgs:", `  v: "4" # loud`)),
		},
		"append to kubeadm's own value": {
			v1beta2(""), appendArg("enable-admission-plugins", "AlwaysPullImages"),
			v1beta2(apiServer("extraArgs:", "- name: enable-admission-plugins", "  value: NodeRestriction,AlwaysPullImages")),
		},
		"remove the last argument":       {v1beta2(apiServer("extraArgs: [{name: v, value: '2'}]")), removeArg(kubeadmcfg.APIServer, "v"), v1beta2("")},
		"remove all that a template has": {workers(workerArgs), removeArg(kubeadmcfg.Kubelet, "v"), workers("format: cloud-config")},
		"remove beside an empty mapping that has a meaning": {
			v1beta2("joinConfiguration:\n  controlPlane: {}\n  nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}"),
			removeArg(kubeadmcfg.Kubelet, "v"), v1beta2("joinConfiguration:\n  controlPlane: {}"),
		},
		"set a gate of the kubelet": {v1beta1("verbosity: 2"), setGate(kubeadmcfg.Kubelet), v1beta1("verbosity: 2\ninit" + kubeletGate + "\njoin" + kubeletGate)},
		"set the version": {
			v1beta1("clusterConfiguration: {kubernetesVersion: v1.32.3}"), func(f *clusterapi.File) error { return f.SetKubernetesVersion("1.37") },
			controlPlane("v1beta1", "v1.37.0", "clusterConfiguration: {kubernetesVersion: v1.37.0}"),
		},
		"upgrade a mapping": {
			v1beta1(apiServer("extraArgs:", "  cloud-provider: external", `  v: "2" # loud`)), upgradeTo("v1.33.4"),
			controlPlane("v1beta1", "v1.33.4", apiServer("extraArgs:", `  v: "2" # loud`)),
		},
		"upgrade away the last argument": {
			v1beta2(apiServer("extraArgs: [{name: cloud-provider, value: external}]")), upgradeTo("v1.33.4"), controlPlane("v1beta2", "v1.33.4", ""),
		},
		"upgrade past v1beta3": {
			controlPlane("v1beta1", "v1.30.3", apiServer("timeoutForControlPlane: 20m", "extraArgs: {v: '2'}")), upgradeTo("1.31.4"),
			controlPlane("v1beta1", "v1.31.4", apiServer("timeoutForControlPlane: 20m", "extraArgs: {v: '2'}")),
		},
		"upgrade a list while kubeadm gets a mapping": {
			controlPlane("v1beta2", "v1.23.3", apiServer("extraArgs:", "- {name: insecure-port, value: '0'}", "- {name: v, value: '2'} # loud")), upgradeTo("1.24.1"),
			controlPlane("v1beta2", "v1.24.1", apiServer("extraArgs:", "- {name: v, value: '2'} # loud")),
		},
		"upgrade to the same release": {v1beta2(""), upgradeTo("1.32"), v1beta2("")},
	} {
		t.Run(name, func(t *testing.T) {
			f, ok := clustercfgtest.Laws(t, []byte(c.before), clusterapi.Parse, gated(c.edit))
			require.True(t, ok, gated(c.edit)(parse(t, c.before)))
			assert.Equal(t, c.after, string(f.Bytes()))
		})
	}
}

func TestRefusedEdits(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		edit   edit
		reason errtypes.Reason
	}{
		"two control planes":        {v1beta2("") + "---\n" + v1beta2(""), addSAN, errtypes.Ambiguous},
		"an unknown version":        {controlPlane("v1alpha4", "v1.32.3", ""), addSAN, errtypes.UnsupportedVersion},
		"a mistyped key":            {v1beta2("clusterConfiguration: {apiserver: {certSANs: [a.test]}}"), addSAN, errtypes.UnknownField},
		"a string for a list":       {v1beta2(apiServer("certSANs: a.test")), addSAN, errtypes.WrongType},
		"a SAN of workers":          {workers(workerArgs), addSAN, errtypes.NotFound},
		"the version of workers":    {workers(workerArgs), upgradeTo("1.33"), errtypes.Unsupported},
		"a gate of kube-proxy":      {v1beta2(""), setGate(kubeadmcfg.Kubelet, kubeadmcfg.KubeProxy), errtypes.NotFound},
		"a second value":            {v1beta2(""), appendArg("service-account-issuer", "https://a.test"), errtypes.Unsupported},
		"a flag that needs another": {v1beta2(""), gated(setArg(kubeadmcfg.APIServer, "oidc-client-id", "lab")), errtypes.Required},
		"a downgrade":               {v1beta2(""), upgradeTo("1.31"), errtypes.UnsupportedVersion},
		"no version":                {v1beta2(""), upgradeTo("latest"), errtypes.InvalidValue},
	} {
		t.Run(name, func(t *testing.T) {
			f := parse(t, c.text)
			refusal := clustercfgtest.Refused(t, c.edit(f), c.reason)
			assert.NotRegexp(t, "migrate|v1beta[34]", refusal.Error())
			assert.False(t, f.Changed())
		})
	}
}

func TestARefusalNamesTheFieldOfTheObject(t *testing.T) {
	refusal := clustercfgtest.Refused(t, parse(t, v1beta2("")).AddCertSANs("a b"), errtypes.InvalidHost)
	assert.Equal(t, "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs", refusal.Field)
}

func TestForceReachesTheSetters(t *testing.T) {
	f, unknown := parse(t, v1beta2("")), setArg(kubeadmcfg.APIServer, "verbosity", "2")
	require.Error(t, unknown(f))
	findings, err := f.Edit(clusterapi.EditOptions{Force: true}, unknown)
	require.NoError(t, err)
	assert.Error(t, findings.Err())
	assert.Error(t, setArg(kubeadmcfg.Scheduler, "verbosity", "2")(f), "Force ends with its Edit")

	gate := func(f *clusterapi.File) error { return f.SetKubeadmFeatureGates(map[string]bool{"NoneSuch": true}) }
	require.Error(t, gate(f))
	_, err = f.Edit(clusterapi.EditOptions{Force: true}, gate)
	require.NoError(t, err)
	assert.Contains(t, string(f.Bytes()), "NoneSuch: true")
}

func TestUpgradeReportsAtTheObject(t *testing.T) {
	changes, err := parse(t, v1beta1(apiServer("extraArgs:", "  cloud-provider: external"))).Upgrade("1.34")
	require.NoError(t, err)
	var places []string
	for _, f := range changes {
		places = append(places, fmt.Sprint(f.Line, " ", f.Field))
	}
	assert.Equal(t, []string{"5 spec.version", "10 spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.cloud-provider"}, places)

	f := parse(t, controlPlane("v1beta1", "v1.29.4", apiServer("extraArgs:", "  enable-admission-plugins: NodeRestriction,SecurityContextDeny")))
	_, err = f.Upgrade("1.30")
	require.ErrorContains(t, err, "SecurityContextDeny")
	assert.Equal(t, 10, errtypes.FindingsOf(err)[0].Line)
	assert.False(t, f.Changed())
}

func TestFixes(t *testing.T) {
	at133 := func(api, config string) string { return controlPlane(api, "v1.33.4", config) }
	for before, after := range map[string]string{
		at133("v1beta2", apiServer("extraArgs: [{name: cloud-provider, value: external}]")): at133("v1beta2", ""),
		at133("v1beta1", apiServer("extraArgs: {cloud-provider: external, v: '2'}")):        at133("v1beta1", apiServer("extraArgs: {v: '2'}")),
		v1beta2(apiServer("certSans: [a.test]")):                                            v1beta2(apiServer("certSANs: [a.test]")),
	} {
		findings := parse(t, before).Check(clusterapi.CheckOptions{}).Findings
		require.Len(t, findings, 1, before)
		require.Len(t, findings[0].Fixes, 1, before)
		fixed, err := findings[0].Fixes[0].Apply([]byte(before))
		require.NoError(t, err)
		assert.Equal(t, after, string(fixed))
	}
}

// leaves returns each scalar of a manifest by its path. An argument's step is its name.
func leaves(t *testing.T, manifest []byte) map[string]any {
	all := map[string]any{}
	var walk func(string, any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for key, field := range v {
				walk(path+"/"+key, field)
			}
		case []any:
			for _, item := range v {
				if named, ok := item.(map[string]any); ok {
					walk(fmt.Sprint(path, "/", named["name"]), item)
				} else {
					walk(fmt.Sprint(path, "/", item), item)
				}
			}
		default:
			all[path] = value
		}
	}
	for i, doc := range strings.Split(string(manifest), "---\n") {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(doc), &value))
		walk(fmt.Sprint(i), value)
	}
	return all
}

// No run of edits adds an error or changes a value that it did not name. The setters
// that cannot conflict with another field are called bare.
func TestRandomEditsDoNoHarm(t *testing.T) {
	sound, err := os.ReadFile("testdata/sound.yaml")
	require.NoError(t, err)
	starts := []string{string(sound), v1beta2(""), v1beta1(apiServer("extraArgs: {cloud-provider: external}")), controlPlane("v1beta2", "v1.30.3", "verbosity: 2")}
	edits := []struct {
		names string // a regular expression for the paths that the edit may change
		edit  edit
	}{
		{"certSANs/b.test", addSAN},
		{"certSANs/(b.test|api.example.com)", func(f *clusterapi.File) error { return f.RemoveCertSANs("b.test", "api.example.com") }},
		{"scheduler/extraArgs/v", setArg(kubeadmcfg.Scheduler, "v", "2")},
		{"scheduler/extraArgs/v", removeArg(kubeadmcfg.Scheduler, "v")},
		{"^[01]/spec/kubeadmConfigSpec/.*/max-pods", setArg(kubeadmcfg.Kubelet, "max-pods", "90")},
		{"^[01]/spec/kubeadmConfigSpec/.*/max-pods", removeArg(kubeadmcfg.Kubelet, "max-pods")},
		{"apiServer/extraArgs/audit-log-maxage", removeArg(kubeadmcfg.APIServer, "audit-log-maxage")},
		{"enable-admission-plugins", appendArg("enable-admission-plugins", "AlwaysPullImages")},
		{"audit-policy-file", gated(setArg(kubeadmcfg.APIServer, "audit-policy-file", "/etc/audit/policy.yaml"))},
		{"extraVolumes/audit", func(f *clusterapi.File) error {
			return f.SetVolume(kubeadmcfg.APIServer, kubeadmcfg.Volume{Name: "audit", HostPath: "/etc/audit", MountPath: "/etc/audit"})
		}},
		{"extraVolumes/audit", gated(func(f *clusterapi.File) error { return f.RemoveVolume(kubeadmcfg.APIServer, "audit") })},
		{"/feature-gates", gated(setGate())},
		{"spec/version|cloud-provider", upgradeTo("1.33.4")},
	}
	r, changes := rand.New(rand.NewPCG(1, 2)), 0
	for run := range 24 {
		f := parse(t, starts[run%len(starts)])
		had := f.Check(clusterapi.CheckOptions{}).Err()
		for range 10 {
			e, before := edits[r.IntN(len(edits))], f.Bytes()
			if e.edit(f) != nil {
				require.Equal(t, string(before), string(f.Bytes()))
			}
			require.Equal(t, had, f.Check(clusterapi.CheckOptions{}).Err(), "%s", f.Bytes())
			old, now := leaves(t, before), leaves(t, f.Bytes())
			for _, side := range []map[string]any{old, now} {
				for path := range side {
					if old[path] != now[path] {
						changes++
						require.Regexp(t, e.names, path)
					}
				}
			}
		}
	}
	assert.Greater(t, changes, 200)
}

func FuzzEdit(f *testing.F) {
	sound, err := os.ReadFile("testdata/sound.yaml")
	require.NoError(f, err)
	clustercfgtest.FuzzEdit(f, clusterapi.Parse, gated(func(f *clusterapi.File) error {
		for _, step := range []edit{addSAN, removeArg(kubeadmcfg.Kubelet, "max-pods"), setGate(), upgradeTo("1.33.4")} {
			if err := step(f); err != nil {
				return err
			}
		}
		return nil
	}), sound)
}
