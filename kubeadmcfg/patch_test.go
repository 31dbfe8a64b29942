package kubeadmcfg_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func patch(text string) edit {
	return func(k *kubeadmcfg.File) error {
		_, err := k.Patch([]byte(text), kubeadmcfg.PatchOptions{})
		return err
	}
}

const anyCluster = "kind: ClusterConfiguration\n"

// TestKindersPatches has one patch of each sort that kinder applies.
func TestKindersPatches(t *testing.T) {
	const (
		discovery = "discovery:\n  bootstrapToken:\n    token: " + token + "\n"
		directory = "patches:\n  directory: /kinder/patches\n"
		socket    = "nodeRegistration:\n  criSocket: unix:///run/cri.sock\n"
		steps     = "apply:\n  patches:\n    directory: /p\nnode:\n  patches:\n    directory: /p\n"
	)
	// Each patch adds its body to its document, and to no other.
	others := kubelet + next
	adds := func(name, header, before, body string) change {
		return change{name, others + header + before, patch(header + body), others + header + before + strings.TrimPrefix(body, "discovery:\n")}
	}
	testChanges(t, []change{
		adds("copy certs, init", initDoc, "", "certificateKey: "+certKey+"\n"),
		adds("copy certs, join", join, "", "controlPlane:\n  certificateKey: "+certKey+"\n"),
		adds("patches directory, init", init3, "", directory),
		adds("patches directory, join", join, "", directory),
		adds("patches directory, upgrade", upgrade, "", steps),
		adds("file discovery", join, discovery, "discovery:\n  file:\n    kubeConfigPath: /kinder/discovery.conf\n"),
		adds("TLS bootstrap token", join, discovery, "discovery:\n  tlsBootstrapToken: "+token+"\n"),
		adds("CRI socket, init", initDoc, "", socket),
		adds("CRI socket, join", join, "", socket),
		adds("external etcd", clusterDoc, "", "etcd:\n  external:\n    endpoints:\n    - http://10.0.0.9:2379\n"),
		adds("encryption algorithm", clusterDoc, "", "encryptionAlgorithm: ECDSA-P256\n"),
	})

	t.Run("remove token", func(t *testing.T) {
		k := parse(t, initDoc+next+join+discovery)
		require.NoError(t, patch(join+"discovery: {file: {kubeConfigPath: /d.conf}}\n"+next+
			"group: kubeadm.k8s.io\nversion: v1beta4\nkind: JoinConfiguration\npatch: |\n  - op: remove\n    path: /discovery/bootstrapToken\n")(k))
		node, err := k.Extract(kubeadmcfg.JoinConfiguration)
		require.NoError(t, err)
		assert.Equal(t, join+"discovery:\n  file:\n    kubeConfigPath: /d.conf\n", strings.TrimPrefix(string(node.Bytes()), next))
		assert.NoError(t, node.Check(kubeadmcfg.CheckOptions{}).Findings.Err())
	})
}

func TestMergePatch(t *testing.T) {
	input, list := testdata(t, "cases/patch-version/input.yaml"), clusterDoc+apiArgs
	sans := clusterDoc + "apiServer:\n  certSANs:\n"
	testChanges(t, []change{
		{"no version: converted", input, patch(testdata(t, "cases/patch-version/patch-any.yaml")), testdata(t, "cases/patch-version/want.yaml")},
		{
			"a mapping sets and removes flags", list + item("a", "x") + item("b", "x") + item("c", "x"),
			patch(anyCluster + "apiServer: {extraArgs: {a: z, b: null, d: null}}"), list + item("a", "z") + item("c", "x"),
		},
		{"a list into v1beta3", cluster3 + apiArgs + "    b: x\n", patch(anyCluster + apiArgs + item("etcd-prefix", "x")), cluster3 + apiArgs + "    b: x\n    etcd-prefix: x\n"},
		{"a list is replaced", sans + "  - a\n  - b # stays\n", replacing("apiServer: {certSANs: [b, c]}"), sans + "  - b # stays\n  - c\n"},
		{"null removes", clusterDoc + "clusterName: a\ndns: {}\n", patch(anyCluster + "clusterName: null\netcd: null\n"), clusterDoc + "dns: {}\n"},
		{"several documents", clusterDoc + next + kubelet, patch("kind: KubeletConfiguration\nmaxPods: 5\n" + next + anyCluster + "clusterName: a\n"), clusterDoc + "clusterName: a\n" + next + kubelet + "maxPods: 5\n"},
		{"the only document", clusterDoc, patch(`{"clusterName": "no"}`), clusterDoc + "clusterName: \"no\"\n"},
		{"a foreign key", clusterDoc, patch("metadata: {name: config}"), clusterDoc + "metadata:\n  name: config\n"},
		{"beside an old fault", sans + "  - a_b\n", patch("apiServer: {certSANs: [c, a_b]}"), sans + "  - a_b\n  - c\n"},
		{"mends a typo", clusterDoc + "clustername: a\n", patch("{clustername: null, clusterName: a}"), clusterDoc + "clusterName: a\n"},
	})
	testRefusals(t, []refusal{
		{"another version", input, patch(testdata(t, "cases/patch-version/patch-pinned.yaml")), errtypes.NotFound, "patch:1:13: apiVersion: the patch matches nothing"},
		{"a mistyped kind", clusterDoc, patch("kind: ClusterConfigration\n"), errtypes.NotFound, "did you mean ClusterConfiguration?"},
		{"the second matches nothing", clusterDoc, patch(anyCluster + "clusterName: a\n" + next + kubelet), errtypes.NotFound, "patch:5:7"},
		{"no kind", clusterDoc + next + kubelet, patch("clusterName: a"), errtypes.Ambiguous, "ClusterConfiguration, KubeletConfiguration"},
		{"a mapping for v1beta4", clusterDoc, patch(clusterDoc + "apiServer: {extraArgs: {a: x}}"), errtypes.WrongType, "after the patch"},
		{"an unquoted value", clusterDoc, patch("apiServer: {extraArgs: {v: 2}}"), errtypes.WrongType, "patch:1:28"},
		{"a repeat for v1beta3", cluster3, patch(apiArgs + item("a", "x") + item("a", "z")), errtypes.Unsupported, "given twice"},
		{"a bad list for v1beta3", cluster3, patch(apiArgs + "  - {name: a, vaue: x}\n"), errtypes.UnknownField, "value?"},
		{"a typo in the patch", clusterDoc, patch("apiServer: {certSans: [a]}"), errtypes.UnknownField, "patch:1:13: apiServer.certSans: after the patch"},
		{"the line of a bad item", clusterDoc, patch("apiServer:\n  certSANs:\n  - a\n  - b_c\n"), errtypes.InvalidHost, "patch:4:5: apiServer.certSANs[1]"},
		{"the line of a bad flag", clusterDoc, patch("dns: {}\napiServer:\n  extraArgs: {--v: x}\n"), errtypes.InvalidValue, "patch:3:20: apiServer.extraArgs"},
		{"a typo in the file", clusterDoc + "apiServer: {certSans: [a]}\n", patch("apiServer: {certSANs: [b]}"), errtypes.UnknownField, "3:13: apiServer.certSans"},
		{"a misplaced key", clusterDoc, patch("certSANs: [a]"), errtypes.UnknownField, "under apiServer"},
		{"a bad value", initDoc, patch("certificateKey: " + certKey[:40] + "\n"), errtypes.InvalidValue, "64 hexadecimal"},
		{"a duplicate in the patch", clusterDoc, patch("dns: {}\ndns: {}\n"), errtypes.DuplicateKey, "patch:2:1"},
		{"a duplicate in the file", clusterDoc + "dns: {}\ndns: {}\n", patch("clusterName: a"), errtypes.DuplicateKey, "line 3"},
		{"documents run together", initDoc + clusterDoc, patch(initDoc), errtypes.DuplicateKey, `"---"`},
		{"empty", clusterDoc, patch("# nothing\n"), errtypes.Empty, "patch: the patch is empty"},
		{"a string", clusterDoc, patch(token), errtypes.WrongType, "this is a string"},
		{"malformed", clusterDoc, patch("a: [\n"), errtypes.Syntax, "patch:"},
	})
}

func TestJSONPatch(t *testing.T) {
	const head = clusterDoc + "x:\n"
	const before = head + "  list: [a, b]\n  a/b: 1 # one\n"
	for operations, want := range map[string]string{
		`{op: add, path: /x/list/-, value: c}`:                                        "  list: [a, b, c]\n  a/b: 1 # one\n",
		`{op: add, path: /x/list/0, value: c}`:                                        "  list: [c, a, b]\n  a/b: 1 # one\n",
		`{op: add, path: /x/~01, value: null}`:                                        "  list: [a, b]\n  a/b: 1 # one\n  ~1: null\n",
		`{op: remove, path: /x/list/0}`:                                               "  list: [b]\n  a/b: 1 # one\n",
		`{op: test, path: /x/a~1b, value: 1.0}, {op: remove, path: /x/a~1b}`:          "  list: [a, b]\n",
		`{op: replace, path: /x/a~1b, value: 2}`:                                      "  list: [a, b]\n  a/b: 2 # one\n",
		`{op: move, from: /x/list/0, path: /x/list/1}`:                                "  list: [b, a]\n  a/b: 1 # one\n",
		`{op: move, from: /x/a~1b, path: /x/a~1b}`:                                    "  list: [a, b]\n  a/b: 1 # one\n",
		`{op: copy, from: /x/list, path: /x/list/-}, {op: remove, path: /x/list/2/0}`: "  list: [a, b, [b]]\n  a/b: 1 # one\n",
	} {
		for _, text := range []string{
			"[" + operations + "]",
			anyCluster + "patch: [" + operations + "]",
			"- " + anyCluster + "  version: v1beta4\n  patch: '[" + operations + "]'",
		} {
			k := parse(t, before)
			require.NoError(t, patch(text)(k), text)
			assert.Equal(t, head+want, strings.ReplaceAll(string(k.Bytes()), `"~1"`, "~1"), text)
		}
	}

	testRefusals(t, []refusal{
		{"a missing key", before, patch(`[{op: remove, path: /x/lists}]`), errtypes.NotFound, `x has no "lists" (it has "list", "a/b")`},
		{"a missing parent", before, patch(`[{op: add, path: /apiServer/certSANs, value: []}]`), errtypes.NotFound, `the ClusterConfiguration has no "apiServer"`},
		{"past the end", before, patch(`[{op: add, path: /x/list/3, value: a}]`), errtypes.NotFound, "length 2"},
		{"a leading zero", before, patch(`[{op: remove, path: /x/list/01}]`), errtypes.NotFound, "length 2"},
		{"a failed test", before, patch(`[{op: remove, path: /x/list}, {op: test, path: /x/a~1b, value: hunter2}]`), errtypes.Conflict, "[1].value"},
		{"no such op", before, patch(`[{op: delete, path: /x}]`), errtypes.InvalidValue, "remove"},
		{"no value", before, patch(`[{op: add, path: /x}]`), errtypes.Required, "value"},
		{"a dotted path", before, patch(`[{op: remove, path: x.list}]`), errtypes.InvalidValue, "JSON pointer"},
		{"into itself", before, patch(`[{op: move, from: /x, path: /x/y}]`), errtypes.Cycle, "itself"},
		{"the document", before, patch(`[{op: remove, path: ""}]`), errtypes.Unsupported, "whole document"},
		{"the kind", before, patch(`[{op: replace, path: /kind, value: InitConfiguration}]`), errtypes.Unsupported, "kind"},
		{"another group", before, patch(anyCluster + "group: a\npatch: []"), errtypes.NotFound, "matches nothing"},
		{"a mistyped target", before, patch(anyCluster + "verison: v1beta3\npatch: []"), errtypes.UnknownField, "verison"},
		{"no list", before, patch(anyCluster + "patch: {op: remove}"), errtypes.WrongType, "list of operations"},
		{"the line within text", before, patch(anyCluster + "patch: |\n  - op: remove\n    path: /y\n"), errtypes.NotFound, "patch:4:11"},
		{"the line of a bad value", before, patch("- {op: remove, path: /x}\n- {op: add, path: /dns, value: {imageTag: 1}}"), errtypes.WrongType, "patch:2:3: dns.imageTag"},
		{"the same within text", before, patch(anyCluster + "patch: |\n  - {op: add, path: /clusterName, value: 1}\n"), errtypes.WrongType, "patch:3:5: clusterName"},
		{"a value in a listed key", head + "  password=hunter2: a\n", patch(`[{op: remove, path: /x/y}]`), errtypes.NotFound, `it has "password <hidden>"`},
		{"a value in a followed key", head + "  password=hunter2: a\n", patch(`[{op: remove, path: /x/password=hunter2/y}]`), errtypes.NotFound, `has no "y"`},
		{"exponential", before, patch("[" + strings.Repeat(`{op: copy, from: /x/list, path: /x/list/-},`, 60) + "]"), errtypes.TooLarge, "copies"},
		{"too deep", before, patch("[" + strings.Repeat(`{op: add, path: /y, value: []}, {op: move, from: /x, path: /y/0}, {op: move, from: /y, path: /x},`, 250) + "]"), errtypes.TooDeep, "200"},
	})
}
