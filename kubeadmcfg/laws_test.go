package kubeadmcfg_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// A lawfulEdit is an edit, with the fields that it may change and a test of its effect.
type lawfulEdit struct {
	edit    edit
	targets []string // dotted paths, in any document
	holds   func(docs documents) bool
}

// documents is a file as Kubernetes' own YAML reader sees it.
type documents []map[string]any

// at returns what each document that has the dotted path holds there.
func (docs documents) at(path string) []any {
	var found []any
	for _, doc := range docs {
		var v any = doc
		for _, key := range strings.Split(path, ".") {
			object, _ := v.(map[string]any)
			v = object[key]
		}
		if v != nil {
			found = append(found, v)
		}
	}
	return found
}

// listed returns the items of the lists at the path.
func (docs documents) listed(path string) []any {
	var items []any
	for _, v := range docs.at(path) {
		list, _ := v.([]any)
		items = append(items, list...)
	}
	return items
}

// flag returns the values of an API server flag, in either form.
func (docs documents) flag(name string) []any { return docs.flagIn("apiServer.extraArgs", name) }

func (docs documents) flagIn(path, name string) []any {
	var values []any
	for _, args := range docs.at(path) {
		if mapping, _ := args.(map[string]any); mapping[name] != nil {
			values = append(values, mapping[name])
		}
	}
	for _, item := range docs.listed(path) {
		if arg, _ := item.(map[string]any); arg["name"] == name {
			values = append(values, arg["value"])
		}
	}
	return values
}

// lawfulEdits returns one edit of each sort, with text for an argument.
func lawfulEdits(text string) []lawfulEdit {
	const args, sans = "apiServer.extraArgs", "apiServer.certSANs"
	const volumes, taints, kubeletArgs = "apiServer.extraVolumes", "nodeRegistration.taints", "nodeRegistration.kubeletExtraArgs"
	is := func(path string, want any) func(documents) bool {
		return func(docs documents) bool { return slices.Contains(docs.at(path), want) }
	}
	hasSAN := func(docs documents) bool {
		return slices.ContainsFunc(docs.listed(sans), func(v any) bool { s, _ := v.(string); return strings.EqualFold(s, "no") })
	}
	return []lawfulEdit{
		{addSANs("NO", text), []string{sans}, hasSAN},
		{removeSANs("no", text), []string{sans}, func(docs documents) bool { return !hasSAN(docs) }},
		{addEtcdPeer, []string{"etcd.local.peerCertSANs"}, func(docs documents) bool { return len(docs.listed("etcd.local.peerCertSANs")) > 0 }},
		{setEndpoint("[FD00::]:443", kubeadmcfg.SetEndpointOptions{}), []string{"controlPlaneEndpoint", sans}, is("controlPlaneEndpoint", "[fd00::]:443")},
		{setEndpoint(text, kubeadmcfg.SetEndpointOptions{DropOldHost: true}), []string{"controlPlaneEndpoint"}, func(docs documents) bool { return len(docs.at("controlPlaneEndpoint")) > 0 }},
		{forceArg(api, "profiling", text), []string{args}, func(docs documents) bool { return slices.Equal(docs.flag("profiling"), []any{text}) }},
		{forceAppend(api, "repeated", text), []string{args}, func(docs documents) bool { return slices.Contains(docs.flag("repeated"), any(text)) }},
		{removeArg(api, "profiling"), []string{args}, func(docs documents) bool { return len(docs.flag("profiling")) == 0 }},
		{
			forced(setGates(map[string]bool{"On": true})),
			[]string{args, "controllerManager.extraArgs", "scheduler.extraArgs", "nodeRegistration.kubeletExtraArgs", "featureGates.On"},
			is("featureGates.On", true),
		},
		{setVersion("1.34.1"), []string{"kubernetesVersion"}, is("kubernetesVersion", "v1.34.1")},
		{setPods("fd00::/56"), []string{"networking.podSubnet"}, is("networking.podSubnet", "fd00::/56")},
		{setSocket("/a b"), []string{"nodeRegistration.criSocket", "criSocket"}, func(docs documents) bool {
			return is("criSocket", "unix:///a b")(docs) || is("nodeRegistration.criSocket", "unix:///a b")(docs)
		}},
		{patch(anyCluster + "dns: {imageTag: \"1.10\"}"), []string{"dns"}, is("dns.imageTag", "1.10")},
		{patch(anyCluster + "apiServer: {extraArgs: [{name: v, value: '2'}]}"), []string{args}, func(docs documents) bool { return slices.Equal(docs.flag("v"), []any{"2"}) }},
		{setInCluster("dns.imageTag", text), []string{"dns.imageTag"}, is("dns.imageTag", text)},
		{setPath(kubeadmcfg.InitConfiguration, "nodeRegistration.ignorePreflightErrors", "['no', "+text+"]"), []string{"nodeRegistration.ignorePreflightErrors"}, func(docs documents) bool {
			return slices.Contains(docs.listed("nodeRegistration.ignorePreflightErrors"), any("no"))
		}},
		{unsetInCluster("networking.podSubnet"), []string{"networking.podSubnet"}, func(docs documents) bool { return len(docs.at("networking.podSubnet")) == 0 }},
		{setVolume(api, "on", "/"+text), []string{volumes}, lists(volumes, "hostPath", "/"+text)},
		{removeVolume("on"), []string{volumes}, not(lists(volumes, "name", "on"))},
		{
			setEtcd(kubeadmcfg.ExternalEtcd{Endpoints: []string{"https://a"}, CAFile: "/" + text}),
			[]string{"etcd.local", "etcd.external"}, is("etcd.external.caFile", "/"+text),
		},
		{setLabel("on", text), []string{kubeletArgs}, hasLabel("on=" + text)},
		{removeLabels("on"), []string{kubeletArgs}, not(hasLabel("on"))},
		{addTaint("on", text, "NoExecute"), []string{taints}, lists(taints, "key", "on")},
		{removeTaints("on", "node-role.kubernetes.io/control-plane"), []string{taints}, not(lists(taints, "key", "on"))},
		{addToken("123456.1234567890123456"), []string{"bootstrapTokens"}, lists("bootstrapTokens", "token", "123456.1234567890123456")},
		{setCertKey(certKey), []string{"certificateKey", "controlPlane.certificateKey"}, func(docs documents) bool {
			return is("certificateKey", certKey)(docs) || is("controlPlane.certificateKey", certKey)(docs)
		}},
	}
}

// lists tests for an item that has a value under a key.
func lists(path, key, want string) func(documents) bool {
	return func(docs documents) bool {
		return slices.ContainsFunc(docs.listed(path), func(v any) bool { item, _ := v.(map[string]any); return item[key] == want })
	}
}

// hasLabel tests for a node label, given by its key or as "key=value".
func hasLabel(label string) func(documents) bool {
	return func(docs documents) bool {
		return slices.ContainsFunc(docs.flagIn("nodeRegistration.kubeletExtraArgs", "node-labels"), func(v any) bool {
			list, _ := v.(string)
			return slices.ContainsFunc(strings.Split(list, ","), func(part string) bool { return part == label || strings.HasPrefix(part, label+"=") })
		})
	}
}

func not(test func(documents) bool) func(documents) bool {
	return func(docs documents) bool { return !test(docs) }
}

func addEtcdPeer(k *kubeadmcfg.File) error { return k.AddEtcdPeerSANs("peer") }

var separator = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?\r?$`)

// read reports false for a file that kubeadm would not read as YAML does.
func read(config []byte) (documents, bool) {
	var docs documents
	for _, text := range separator.Split(string(config), -1) {
		var doc map[string]any
		if yaml.Unmarshal([]byte(text), &doc) != nil {
			return nil, false
		}
		docs = append(docs, doc)
	}
	return docs, utf8.Valid(config)
}

// without removes a dotted path, and the mappings that this leaves empty.
func without(object map[string]any, path string) {
	key, rest, nested := strings.Cut(path, ".")
	inner, _ := object[key].(map[string]any)
	if nested && inner != nil {
		without(inner, rest)
	}
	if !nested || object[key] == nil || inner != nil && len(inner) == 0 {
		delete(object, key)
	}
}

// assertLaws makes an edit, and checks the edit contract on it.
func assertLaws(t require.TestingT, k *kubeadmcfg.File, e lawfulEdit) (done bool) {
	before := k.Bytes()
	wasValid := k.Check(kubeadmcfg.CheckOptions{}).Findings.Err() == nil
	if err := e.edit(k); err != nil {
		require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err), err)
		require.NotContains(t, err.Error(), token)
		require.Equal(t, string(before), string(k.Bytes()), "a failed edit changes nothing")
		return false
	}
	after := k.Bytes()
	require.NoError(t, e.edit(k))
	require.Equal(t, string(after), string(k.Bytes()), "a repeated edit changes nothing")
	if wasValid {
		// Some of these edits force a flag or gate that no component has.
		findings := slices.DeleteFunc(k.Check(kubeadmcfg.CheckOptions{}).Findings, func(f errtypes.Finding) bool {
			return strings.HasPrefix(string(f.Rule), "components/")
		})
		require.NoError(t, findings.Err(), "an edit keeps a file valid for kubeadm")
	}

	old, readable := read(before)
	if !readable || slices.ContainsFunc(k.Check(kubeadmcfg.CheckOptions{}).Findings, cutsDifferently) {
		return true
	}
	docs, readable := read(after)
	require.True(t, readable, "%s", after)
	require.True(t, e.holds(docs), "the edit takes effect in\n%s", after)
	for _, doc := range slices.Concat(old, docs) {
		for _, target := range e.targets {
			without(doc, target)
		}
	}
	require.Equal(t, old, docs, "nothing else changes")
	return true
}

// cutsDifferently reports a finding about where documents start, or what they are.
func cutsDifferently(f errtypes.Finding) bool {
	return f.Severity == errtypes.Error && (f.Field == "" || f.Field == "kind" || f.Field == "apiVersion")
}

// layouts returns one configuration in the ways that people and programs write it.
func layouts(tb testing.TB) []string {
	return append(layoutsOf(tb, testdata(tb, "cluster.yaml")),
		init3+next+kubelet+next+proxy+next+cluster3+"apiServer:\n    extraArgs:   # keep\n        profiling: 'x'\nscheduler: ~")
}

func layoutsOf(tb testing.TB, plain string) []string {
	var asJSON, sorted []string
	for _, doc := range strings.Split(plain, next) {
		data, err := yaml.YAMLToJSON([]byte(doc))
		require.NoError(tb, err)
		asJSON = append(asJSON, string(data)+"\n")
		data, err = yaml.JSONToYAML(data)
		require.NoError(tb, err)
		sorted = append(sorted, string(data))
	}
	return []string{
		plain, "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"), strings.Join(asJSON, next), next + strings.Join(sorted, next) + next,
	}
}

func TestEditContract(t *testing.T) {
	configs := layouts(t)
	texts := rapid.OneOf(
		rapid.SampledFrom([]string{"a.test", "localhost", "on", "0123", "*.x", "::", "a:443", "a: b", "#", "", " a", "a\nb\n", "- a", token + " x"}),
		rapid.StringN(0, 8, -1))
	rapid.Check(t, func(t *rapid.T) {
		config := rapid.SampledFrom(configs).Draw(t, "config")
		k, err := kubeadmcfg.Parse([]byte(config))
		require.NoError(t, err)
		for range rapid.IntRange(1, 5).Draw(t, "edits") {
			edits := lawfulEdits(texts.Draw(t, "text"))
			assertLaws(t, k, edits[rapid.IntRange(0, len(edits)-1).Draw(t, "edit")])
			require.Equal(t, config != string(k.Bytes()), k.Changed())
		}
	})
}

// With a fit argument every edit succeeds, and touches only the lines of its targets.
func TestEditsKeepOtherLines(t *testing.T) {
	for _, config := range layouts(t) {
		for i, e := range lawfulEdits("x") {
			require.True(t, assertLaws(t, parse(t, config), e), "edit %d of\n%s", i, config)
		}
	}
	config := testdata(t, "cluster.yaml")
	target := regexp.MustCompile(`controlPlaneEndpoint|profiling|"false"|WatchList|scheduler|kubernetesVersion|podSubnet|criSocket`)
	for i, e := range lawfulEdits("x") {
		k := parse(t, config)
		require.NoError(t, e.edit(k))
		rest, replaced := strings.SplitAfter(string(k.Bytes()), "\n"), 0
		for _, line := range strings.SplitAfter(config, "\n") {
			if at := slices.Index(rest, line); at >= 0 {
				rest = rest[at+1:]
				continue
			}
			replaced++
			require.Regexp(t, target, line, "edit %d", i)
		}
		require.LessOrEqual(t, replaced, 2, "edit %d", i)
	}
}

func FuzzEdits(f *testing.F) {
	seeds := append(layouts(f), clusterDoc+"apiServer: &a {certSANs: [no]}\nscheduler: {<<: *a}\n", testdata(f, "cases/duplicate-apiserver/broken.yaml"))
	for i := range lawfulEdits("") {
		saved := clustercfgtest.Seeds([]byte(seeds[i%len(seeds)]))
		f.Add(saved[0], uint8(i), "a.test")
		f.Add(saved[i%len(saved)], uint8(i), "a.test")
	}
	f.Fuzz(func(t *testing.T, data []byte, which uint8, text string) {
		edits := lawfulEdits(text)
		e := edits[int(which)%len(edits)]
		clustercfgtest.Laws(t, data, kubeadmcfg.Parse, e.edit)
		k, err := kubeadmcfg.Parse(data)
		if err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			return
		}
		sans, _, err := k.EffectiveSANs()
		require.True(t, err != nil || len(sans) >= 5)
		if _, err := k.ClusterDNS(); err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
		}
		assertLaws(t, k, e)
	})
}

func FuzzPatch(f *testing.F) {
	f.Add(testdata(f, "cases/patch-version/patch-any.yaml"))
	f.Add(anyCluster + "apiServer: {certSANs: [a], extraArgs: null}\nnetworking: {}\n" + next + kubelet + "evictionHard: {a: b}")
	f.Add(anyCluster + "patch: |\n  - {op: move, from: /apiServer/extraArgs, path: /scheduler/extraArgs}\n  - {op: copy, from: '', path: /a}")
	f.Add("- kind: InitConfiguration\n  patch: [{op: add, path: /bootstrapTokens/-, value: {ttl: 1h}}, {op: remove, path: /bootstrapTokens/0}]")
	config := testdata(f, "cluster.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		k := parse(t, config)
		kinds := k.Kinds()
		if err := patch(text)(k); err != nil {
			require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			require.NotContains(t, err.Error(), token)
			require.Equal(t, config, string(k.Bytes()))
			return
		}
		patched := parse(t, string(k.Bytes()))
		require.Equal(t, kinds, patched.Kinds())
		require.NotErrorIs(t, patched.Check(kubeadmcfg.CheckOptions{}).Findings.Err(), errtypes.WrongType)
	})
}
