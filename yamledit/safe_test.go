package yamledit_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

const (
	pod     = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: app\n    env:\n    - name: PORT\n  volumes:\n  - name: keys\n"
	service = "apiVersion: v1\nkind: Service\nspec:\n  ports:\n  - port: 80\n    targetPort: http\n"
	values  = "tag: 1.29\nsha: 1234567\nmode: 0644\ndebug: false\nname: app\nenv:\n- name: PORT\n"
	custom  = "apiVersion: serving.knative.dev/v1\nkind: Service\nspec: {}\n"
	refused = ""
)

func TestInputIsWrittenAsTypedOrRefused(t *testing.T) {
	for _, tc := range []struct{ in, path, typed, want string }{
		{values, "tag", "1.30", `"1.30"`},
		{values, "tag", "1.31", "1.31"},
		{values, "sha", "0123456", `"0123456"`},
		{values, "sha", "0089123", `"0089123"`},
		{values, "sha", "1234e56", `"1234e56"`},
		{values, "sha", "123456789012345678901234", `"123456789012345678901234"`},
		{values, "sha", "1_000", `"1_000"`},
		{values, "sha", "3 # c", `"3 # c"`},
		{values, "sha", "", `""`},
		{values, "mode", "0600", "0600"},
		{values, "mode", "600", "600"},
		{values, "debug", "yes", "yes"},
		{values, "name", "null", `"null"`},
		{values, "new", "no", `"no"`},
		{values, "env[0].value", "8080", `"8080"`},
		{values, "podLabels.version", "2", `"2"`},
		{pod, "spec.containers[0].env[0].value", "8080", `"8080"`},
		{pod, "spec.containers[0].resources.limits.cpu", "2", "2"},
		{pod, "spec.containers[0].resources.limits.cpu", "0.50", `"0.50"`},
		{pod, "spec.volumes[0].secret.defaultMode", "0400", "0400"},
		{pod, "metadata.namespace", "1", `"1"`},
		{pod, "metadata.labels.replicas", "true", `"true"`},
		{pod, "spec.hostNetwork", "on", "on"},
		{pod, "spec.hostNetwork", "1", refused},
		{pod, "spec.priority", "", refused},
		{pod, "spec.priority", "010", refused},
		{pod, "spec.priority", "1.5", refused},
		{pod, "spec.tolerations", "{key: gpu}", refused},
		{pod, "spec.tolerations.key", "gpu", refused},
		{pod, "spec.containers[0].args", "[--port, 80]", refused},
		{pod, "spec.nodeSelector.kubernetes.io/os", "linux", refused},
		{pod, "spec.fieldOfALaterRelease", "1", "1"},
		{service, "spec.selector.version", "2", `"2"`},
		{service, "spec.ports[0].targetPort", "8080", "8080"},
		{"kind: List\nitems:\n- kind: Service\n", "items[0].spec.selector.version", "2", `"2"`},
		{"kind: Secret\n", "data.password", "not base64", refused},
		{custom, "spec.ports", "2", "2"},
		{custom, "spec.template.metadata.labels.a.b", "c", refused},
	} {
		f, doc := only(tc.in)
		err := doc.Set(tc.path, yamledit.Input(tc.typed))
		if tc.want == refused {
			assert.ErrorIs(t, err, errtypes.WrongType, "%+v", tc)
			assert.False(t, f.Changed())
		} else if assert.NoError(t, err, "%+v", tc) {
			assert.Contains(t, string(f.Bytes()), tc.path[strings.LastIndex(tc.path, ".")+1:]+": "+tc.want+"\n")
		}
	}
}

func TestHarmNeedsForce(t *testing.T) {
	for i, tc := range []struct {
		in     string
		edit   edit
		reason errtypes.Reason
	}{
		{pod, set("spec.containers[0].env[0].value", 8080), errtypes.WrongType},
		{service, set("spec.ports[0].targetPort", "8080"), errtypes.WrongType},
		{pod, add("spec.containers[0].args", 80), errtypes.WrongType},
		{pod, add("spec.nodeName", "a"), errtypes.WrongType},
		{pod, merge("metadata: {labels: {version: 2}}"), errtypes.WrongType},
		{pod, merge("spec: {tolerations: {key: a}}"), errtypes.WrongType},
		{pod, operate("{op: add, path: /spec/volumes/0/secret, value: {secretName: 1}}"), errtypes.WrongType},
		{pod, operate("{op: copy, from: /metadata/name, path: /spec/priority}"), errtypes.WrongType},
		{pod, merge("spec: {containers: [{name: app, image: a}]}"), errtypes.Conflict},
		{pod, merge("spec: none"), errtypes.Conflict},
		{pod, merge("metadata: {name: api}"), errtypes.Conflict},
		{service, merge("spec: {ports: [{port: 81, targetPort: http}]}"), errtypes.Conflict},
	} {
		f, doc := only(tc.in)
		try := func(opts yamledit.EditOptions) (errtypes.Findings, error) {
			return f.Edit(opts, func(*yamledit.File) error { return tc.edit(doc) })
		}
		require.ErrorIs(t, tc.edit(doc), tc.reason, i)
		_, err := try(yamledit.EditOptions{})
		require.ErrorIs(t, err, tc.reason, i)
		_, err = try(yamledit.EditOptions{Force: true, DryRun: true})
		require.NoError(t, err, i)
		require.False(t, f.Changed(), i)

		findings, err := try(yamledit.EditOptions{Force: true})
		require.NoError(t, err, i)
		assert.ErrorIs(t, findings.Err(), tc.reason, i)
		assert.True(t, f.Changed(), i)
		assert.NoError(t, tc.edit(doc), "%d: what the file has already blocks nothing", i)
	}
}

func TestAPatchForAnotherObject(t *testing.T) {
	for _, patch := range []string{"{kind: Pod, metadata: {name: api}}", "{kind: Job}", "{apiVersion: example.com/v1, kind: Pod}"} {
		f, doc := only(pod)
		_, err := f.Edit(yamledit.EditOptions{Force: true}, func(*yamledit.File) error { return merge(patch)(doc) })
		assert.ErrorIs(t, err, errtypes.Conflict, patch)
	}
	_, doc := only("kind: Deployment\nreplicas: 1\n")
	assert.NoError(t, merge("kind: DaemonSet")(doc), "Helm values are no object")
}

// leaves lists the scalars of a value by their paths. An item is known by its name or its value.
func leaves(value any, path string, found map[string]any) map[string]any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			leaves(field, path+"."+key, found)
		}
	case []any:
		for _, item := range value {
			if fields, ok := item.(map[string]any); ok {
				leaves(item, fmt.Sprintf("%s[name=%s]", path, fields["name"]), found)
			} else {
				leaves(item, fmt.Sprintf("%s[=%v]", path, item), found)
			}
		}
	default:
		found[path] = value
	}
	return found
}

// TestNoDefaultEditChangesWhatItDoesNotName makes random edits of a file whose parts
// share values. A patch names the scalars that it has, and the other edits name their path.
func TestNoDefaultEditChangesWhatItDoesNotName(t *testing.T) {
	const in = `a: &shared
  b: 1.30
  c: [x, z]
b:
  <<: *shared
  a: &one 0644 # é
c:
  a: *one
  b: *shared
  c:
  - {name: x, a: 1, c: [z]}
  - name: z
    b: |
      text
`
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	made := 0
	for range 3_000 {
		keys := strings.Split(pick("a", "b", "c")+pick("", ".a", ".b", ".c", ".c", ".b.c", ".d"), ".")
		path, text := "."+strings.Join(keys, "."), pick("1.30", "x", "[x]", "[z, x, w]", "[]", "{a: 2}", "[{name: x, a: 2}]", "[{name: z, b: 1}, {name: x, a: 2, c: [w, z]}]", "")
		patch := strings.Join(keys, ": {") + ": " + text + strings.Repeat("}", len(keys)-1)
		value, _ := meaning([]byte("- " + text))
		named := leaves(value.([]any)[0], path, map[string]any{})

		f, doc := only(in)
		var err error
		whole := false // All that is below the path is named.
		switch r.IntN(5) {
		case 0:
			err, whole = doc.Set(path, yamledit.Input(text)), true
		case 1:
			err, whole = doc.Delete(path), true
		case 2:
			err, named = doc.Append(path, "w"), nil
		case 3:
			err, named[path] = merge(patch)(doc), nil
		default:
			err, named[path] = operate("{op: add, path: /"+strings.Join(keys, "/")+", value: "+text+" }")(doc), nil
		}
		if err != nil {
			require.Equal(t, in, string(f.Bytes()))
			continue
		}
		made++
		before, _ := meaning([]byte(in))
		after, err := meaning(f.Bytes())
		require.NoError(t, err)
		now := leaves(after, "", map[string]any{})
		for leaf, was := range leaves(before, "", map[string]any{}) {
			_, isNamed := named[leaf]
			if !isNamed && !strings.HasPrefix(path, leaf+".") && (!whole || !strings.HasPrefix(leaf, path)) {
				require.Equal(t, was, now[leaf], "%s changed, by %s:\n%s", leaf, patch, f.Bytes())
			}
		}
	}
	assert.Greater(t, made, 800)
}

func TestValuesNeverPrint(t *testing.T) {
	f, doc := only("kind: Secret\nstringData: {pin: hunter2}\nl: [a]\n")
	require.NoError(t, together(f, func() error {
		value, err := doc.Get("stringData")
		require.NoError(t, errors.Join(err, doc.Append("l", "hunter2")))
		var out bytes.Buffer
		for _, v := range []any{f, *f, doc, *doc, value, &value, []yamledit.Value{value}, struct{ v yamledit.Value }{value}} {
			fmt.Fprintf(&out, "%v %+[1]v %#[1]v\n", v)
			slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		}
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "f", f, "doc", doc, "value", value)
		assert.NotContains(t, out.String(), "hunter2")
		assert.NotContains(t, out.String(), "104 117 110")
		return nil
	}))
}

func TestValuesUnmarshal(t *testing.T) {
	_, doc := only("a: {b: [on, 1.5, x]}\n")
	value, err := doc.Get("a")
	require.NoError(t, err)
	type both struct {
		Value yamledit.Value
		Raw   yamledit.Raw
	}
	data, err := json.Marshal(both{value, "[on]"})
	require.NoError(t, err)
	var read both
	require.NoError(t, json.Unmarshal(data, &read))
	assert.True(t, read.Value.Equal(value))
	assert.False(t, read.Value.Equal(yamledit.Value{}))
	assert.Equal(t, yamledit.Raw("[true]"), read.Raw)
}

func TestKey(t *testing.T) {
	for _, tc := range [][2]string{
		{"kind: ConfigMap\ndata:\n  k: |\n    b: 2 # c\n", "kind: ConfigMap\ndata:\n  k: |\n    b: 2 # c\n    a: 1\n"},
		{"kind: ConfigMap\n", "kind: ConfigMap\ndata:\n  k: |\n    a: 1\n"},
		{`{"kind":"ConfigMap"}`, `{"kind":"ConfigMap","data":{"k":"a: 1\n"}}`},
		{"kind: ConfigMap\nbinaryData: {k: YTogMgo=}\n", "kind: ConfigMap\nbinaryData: {k: YTogMQo=}\n"},
		{source.BOM + "kind: Secret\r\ndata:\r\n  k: YTogMgo= # c\r\n", source.BOM + "kind: Secret\r\ndata:\r\n  k: YTogMQo= # c\r\n"},
		{"kind: Secret\ndata: {k: YTogMgo=}\nstringData: {k: 'a: 3'}\n", "kind: Secret\ndata: {k: YTogMgo=}\nstringData: {k: 'a: 1'}\n"},
		{"kind: Secret\n", "kind: Secret\ndata:\n  k: YTogMQo=\n"},
		{"kind: Secret\nstringData:\n  j: x\n", "kind: Secret\nstringData:\n  j: x\n  k: |\n    a: 1\n"},
	} {
		text, err := source.New("all.yaml", []byte(tc[0]))
		require.NoError(t, err)
		store, patch := yamledit.Key(source.Memory(text), "k"), func(f *yamledit.File) error {
			doc, err := f.Document(yamledit.Selector{})
			return errors.Join(err, doc.Set("a", 1))
		}
		change, err := yamledit.EditIn(context.Background(), store, yamledit.EditOptions{}, patch)
		if !strings.Contains(tc[0], "k: ") {
			require.ErrorIs(t, err, errtypes.NotFound)
			change, err = yamledit.EditIn(context.Background(), store, yamledit.EditOptions{Create: true}, patch)
		}
		require.NoError(t, err, tc[0])
		assert.Equal(t, tc[1], string(change.After.Bytes()))
	}
}
