package components_test

import (
	"encoding/json"
	"maps"
	"math/rand"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
)

type edit func(*components.Args) error

func set(name, value string) edit {
	return func(a *components.Args) error { return a.Set(name, value) }
}

func add(name, value string) edit {
	return func(a *components.Args) error { return a.Append(name, value) }
}

func remove(names ...string) edit {
	return func(a *components.Args) error { return a.Remove(names...) }
}

func setAll(pairs ...string) edit {
	var args []components.Arg
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		args = append(args, components.Arg{Name: name, Value: value})
	}
	return func(a *components.Args) error { return a.SetAll(args) }
}

func setGate(name string, on bool) edit {
	return func(a *components.Args) error { return a.SetGates(map[string]bool{name: on}) }
}

func removeGate(name string) edit {
	return func(a *components.Args) error { return a.RemoveGates(name) }
}

func forced(e edit) edit {
	return func(a *components.Args) error {
		a.Force = true
		return e(a)
	}
}

const (
	plugins = "enable-admission-plugins"
	keyFile = "service-account-key-file"
)

func TestEdits(t *testing.T) {
	for _, tt := range []struct {
		before string
		edit   edit
		after  string
	}{
		{"args:\n  v: 2 # why\n", set("v", "2"), "args:\n  v: \"2\" # why\n"},
		{"args:\n", set("v", "2"), "args:\n  v: \"2\"\n"},
		{"args:\n  --v: '1'\n", set("v", "2"), "args:\n  v: '2'\n"},
		{"list:\n- name: v\n  value: '1'\n- name: v\n  value: '3'\n", set("v", "2"), "list:\n- name: v\n  value: '2'\n"},
		{"list:\n- {name: api-audiences, value: a, mergeMethod: append}\n", set("api-audiences", "b"), "list:\n- {name: api-audiences, value: b, mergeMethod: append}\n"},
		{"pairs:\n- --api-audiences+=a\n", set("api-audiences", "b"), "pairs:\n- --api-audiences+=b\n"},
		{"pairs: [profiling]\n", set("profiling", "true"), "pairs: [profiling]\n"},
		{"pairs: v=1\n", set("profiling", "false"), "pairs:\n- v=1\n- profiling=false\n"},
		{"command: [kube-apiserver, --v, '1', --profiling]\n", set("v", "2"), "command: [kube-apiserver, --v, '2', --profiling]\n"},
		{"command: [kube-apiserver, --profiling]\n", set("profiling", "false"), "command: [kube-apiserver, --profiling=false]\n"},
		{"command: [--profiling, 'false']\n", set("profiling", "false"), "command: [--profiling=false]\n"},
		{"command: [--profiling, --, x]\n", set("v", "2"), "command: [--profiling, --v=2, --, x]\n"},
		{"command: [/go-runner, --v=1, /bin/kube-apiserver]\n", set("v", "2"), "command: [/go-runner, --v=1, /bin/kube-apiserver, --v=2]\n"},
		{"args: {v: '1'}\n", forced(set("our-own", "x")), "args: {v: '1', our-own: x}\n"},

		// An underscore is a dash.
		{"args:\n  anonymous_auth: 'true'\n", set("anonymous-auth", "false"), "args:\n  anonymous_auth: 'false'\n"},
		{"args:\n  anonymous_auth: 'false'\n  v: '1'\n", remove("anonymous-auth"), "args:\n  v: '1'\n"},
		{"pairs: [anonymous-auth=false, v=1, --anonymous_auth]\n", remove("anonymous_auth"), "pairs: [v=1]\n"},

		{"command: [--v, '1', --profiling, -v2]\n", remove("v"), "command: [--profiling]\n"},
		{"command: [--profiling, $(MORE)]\n", remove("profiling"), "command: [$(MORE)]\n"},
		{"args: {--v: '1', profiling: 'false'}\n", remove("--v"), "args: {profiling: 'false'}\n"},
		{"pairs: v=1\n", remove("v"), "pairs: []\n"},
		{"unique: []\n", remove("v"), "unique: []\n"},
		{"pairs: [v=1, profiling, api-audiences=a]\n", setAll("api-audiences=b", "v=2", "api-audiences=c"), "pairs: [v=2, api-audiences=b, api-audiences=c]\n"},

		// Appending keeps the distribution's own value.
		{"args: {v: '1'}\n", add(plugins, "Priority"), "args: {v: '1', enable-admission-plugins: \"NodeRestriction,Priority\"}\n"},
		{"args: {v: '1'}\n", add(plugins, "NodeRestriction"), "args: {v: '1'}\n"},
		{"pairs: [v=1]\n", add(plugins, "Priority"), "pairs: [v=1, enable-admission-plugins+=Priority]\n"},
		{"list:\n", add(keyFile, "/b"), "list:\n- name: service-account-key-file\n  value: /pki/sa.pub\n- name: service-account-key-file\n  value: /b\n"},
		{"pairs: [service-account-key-file=/a]\n", add(keyFile, "/b"), "pairs: [service-account-key-file=/a, service-account-key-file=/b]\n"},
		{"unique:\n- name: api-audiences\n  value: a\n", add("api-audiences", "b"), "unique:\n- name: api-audiences\n  value: a,b\n"},
		{"command:\n- --vmodule=a=1\n", add("vmodule", "b=2"), "command:\n- --vmodule=a=1,b=2\n"},

		{"args:\n  feature-gates: AllAlpha=true, AllBeta=true\n", setGate("AllBeta", false), "args:\n  feature-gates: AllAlpha=true, AllBeta=false\n"},
		{"pairs:\n- feature-gates+=kube:AllAlpha=true\n", setGate("AllBeta", true), "pairs:\n- feature-gates+=kube:AllAlpha=true,kube:AllBeta=true\n"},
		{"command: [--v=1]\n", setGate("AllBeta", true), "command: [--v=1, --feature-gates=AllBeta=true]\n"},
		{"gates:\n  AllAlpha: true\n", setGate("AllBeta", false), "gates:\n  AllAlpha: true\n  AllBeta: false\n"},
		{"args:\n  feature-gates: AllAlpha=true, AllBeta=true\n", removeGate("AllAlpha"), "args:\n  feature-gates: AllBeta=true\n"},
		{"pairs: [v=1, feature-gates=AllBeta=true]\n", removeGate("AllBeta"), "pairs: [v=1]\n"},
		{"gates:\n  AllAlpha: true\n  AllBeta: true\n", removeGate("AllBeta"), "gates:\n  AllAlpha: true\n"},
	} {
		stream, args := read(t, apiServer34, tt.before, kubeadmDefaults...)
		for range 2 {
			require.NoError(t, tt.edit(args), tt.before)
			assert.Equal(t, tt.after, string(stream.Bytes()))
		}
	}
}

func TestRefusedEdits(t *testing.T) {
	for _, tt := range []struct {
		text string
		edit edit
		want errtypes.Reason
	}{
		{"args:", set("audit-log-max-age", "3"), errtypes.UnknownField},
		{"args:", set("cloud-provider", "external"), errtypes.UnsupportedVersion},
		{"args:", set("v", "x"), errtypes.WrongType},
		{"args:", add(plugins, "Prioritee"), errtypes.UnknownField},
		{"args:", setGate("SidecarContainers", false), errtypes.InvalidValue},
		{"gates:", setGate("DryRun", true), errtypes.UnsupportedVersion},
		{"args:", forced(set("--v", "2")), errtypes.InvalidValue},
		{"args:", forced(set("", "2")), errtypes.Required},
		{"pairs:", forced(set("v+", "2")), errtypes.InvalidValue},
		{"args:", forced(setGate("A=true,B", true)), errtypes.InvalidValue},
		{"args: {v: '1'}", remove("--v"), errtypes.InvalidValue},
		{"args: {v: [1]}", set("v", "2"), errtypes.WrongType},
		{"args: []", set("v", "2"), errtypes.WrongType},
		{"list: {v: '1'}", set("v", "2"), errtypes.WrongType},
		{"list: ${ARGS}", remove("v"), errtypes.WrongType},
		{"list: [{Name: v, value: '1'}]", set("v", "2"), errtypes.UnknownField},
		{"list: [{name: v, value: '1'}]", add("v", "2"), errtypes.Conflict},
		{"list:", add("allow-privileged", "false"), errtypes.Conflict},
		{"args:", add(keyFile, "/b"), errtypes.Unsupported},
		{"unique: [{name: service-account-key-file, value: /a}]", add(keyFile, "/b"), errtypes.Unsupported},
		{"unique:", setAll("api-audiences=a", "api_audiences=b"), errtypes.Unsupported},
		{"args: {feature-gates: '${GATES}'}", setGate("AllBeta", true), errtypes.InvalidValue},
	} {
		stream, args := read(t, apiServer34, tt.text, kubeadmDefaults...)
		assert.ErrorIs(t, tt.edit(args), tt.want, tt.text)
		assert.False(t, stream.Changed(), tt.text)
	}
}

func TestAnUnknownProgram(t *testing.T) {
	args := components.Program{}.CommandLine([]string{"server", "--verbose", "serve", "-port=1", "-version"})
	assert.ErrorIs(t, args.Remove("verbose"), errtypes.Ambiguous)
	require.NoError(t, args.Set("port", "2"))
	require.NoError(t, args.Remove("v"))
	assert.Equal(t, []string{"server", "--verbose", "serve", "-port=2", "-version"}, args.Words())
}

func TestLookup(t *testing.T) {
	for _, tt := range []struct {
		text, name, value string
		set, known        bool
	}{
		{"args: {service_node_port_range: 1-2}", "service-node-port-range", "1-2", true, true},
		{"command: [--v=1, -v2]", "v", "2", true, true},
		{"command: [--profiling]", "profiling", "true", true, true},
		{"args:", plugins, "NodeRestriction", false, true},
		{"pairs: [enable-admission-plugins=A, enable-admission-plugins=B]", plugins, "A,B", true, true},
		{"pairs: [enable-admission-plugins+=A]", plugins, "NodeRestriction,A", true, true},
		{"pairs: [api-audiences+=a]", "api-audiences", "a", true, false},
		{"pairs: ['api-audiences=${A}', api-audiences=b]", "api-audiences", "${A},b", true, false},
		{"args: {v: [1]}", "v", "", true, false},
		{"list: ['${MORE}']", "v", "", false, false},
	} {
		_, args := read(t, apiServer34, tt.text, kubeadmDefaults...)
		f := args.Lookup(tt.name)
		assert.Equal(t, []any{tt.value, tt.set, tt.known}, []any{f.Value, f.Set, f.Known}, tt.text)
		assert.Equal(t, "f.yaml", f.Position.File, tt.text)
	}
}

// A series of edits gives each form the arguments that it gives a plain map.
func TestAllFormsAgree(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	names := []string{"api-audiences", "api_audiences", "etcd-servers", "cors-allowed-origins"}
	for range 40 {
		lists := []*components.Args{apiServer34.CommandLine(nil)}
		for _, text := range []string{"args:", "list:", "unique: []\nother: 1", "pairs:", "command: [kube-apiserver]"} {
			_, args := read(t, apiServer34, text)
			lists = append(lists, args)
		}
		want := map[string][]string{}
		for step := range 12 {
			name, value := names[random.Intn(len(names))], strconv.Itoa(step)
			flag := strings.ReplaceAll(name, "_", "-")
			var e edit
			switch random.Intn(7) {
			case 0, 1:
				e, want[flag] = set(name, value), []string{value}
			case 2, 3, 4:
				e, want[flag] = add(name, value), append(want[flag], value)
			case 5:
				e, want[flag] = remove(name), nil
			default:
				e, want = setAll(name+"="+value), map[string][]string{flag: {value}}
			}
			for _, args := range lists {
				require.NoError(t, e(args))
				for _, name := range names {
					require.Equal(t, strings.Join(want[strings.ReplaceAll(name, "_", "-")], ","), args.Lookup(name).Value, args.Words())
				}
			}
		}
	}
}

func TestParseGates(t *testing.T) {
	gates, err := components.ParseGates("kube:A=true, B = 0,,")
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"A": true, "B": false}, gates)
	for list, want := range map[string]errtypes.Reason{"A": errtypes.InvalidValue, "A-B=true": errtypes.InvalidValue, "A=true,A=false": errtypes.Conflict} {
		_, err := components.ParseGates(list)
		assert.ErrorIs(t, err, want, list)
	}
}

// go-cmp panics on an unexported field, unless the type has an Equal method.
func TestValuesCompareAndUnmarshal(t *testing.T) {
	_, args := read(t, apiServer34, "args: {audit-policy-file: /a, cloud-provider: external, v: x}")
	for _, value := range []any{
		apiServer34, args.All(), args.Get("v"), args.Lookup("v"), args.Paths(), components.Releases(), components.ConfigKinds(),
		pods.Mount{Path: "/a"}, pods.Probe{Host: netip.IPv6Loopback()}, args.Upgrade(),
	} {
		data, err := json.Marshal(value)
		require.NoError(t, err)
		back := reflect.New(reflect.TypeOf(value))
		require.NoError(t, json.Unmarshal(data, back.Interface()))
		if equal := reflect.ValueOf(value).MethodByName("Equal"); equal.IsValid() {
			assert.True(t, equal.Call([]reflect.Value{back.Elem()})[0].Bool(), "%T", value)
		} else {
			assert.Equal(t, value, back.Elem().Interface()) // An unexported field would have been lost.
		}
	}
}

func FuzzEditCommandLine(f *testing.F) {
	f.Add("kube-apiserver --v 2 --profiling --feature-gates=A=true -- x", "v", "-1")
	f.Add("-v2 --audit_log_path - --etcd-prefix", "audit-log-path", "--x")
	f.Fuzz(func(t *testing.T, line, name, value string) {
		words := strings.Fields(line)
		args := apiServer34.CommandLine(words)
		args.Force = true
		others := func() []components.Arg {
			fold := strings.NewReplacer("_", "", "-", "")
			return slices.DeleteFunc(args.All(), func(a components.Arg) bool { return fold.Replace(a.Name) == fold.Replace(name) })
		}
		before := others()
		if args.Set(name, value) != nil {
			require.Equal(t, words, append([]string{}, args.Words()...))
			return
		}
		require.Len(t, args.Get(name), 1)
		require.Equal(t, value, args.Get(name)[0].Value)
		require.ElementsMatch(t, before, others())
	})
}

func BenchmarkSetAll(b *testing.B) {
	for _, n := range []int{10, 1000, 10000} {
		flags := map[string]bool{}
		for i := range n {
			flags["flag-"+strconv.Itoa(i)+"=x"] = true
		}
		pairs := slices.Sorted(maps.Keys(flags))
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for range b.N {
				_, args := read(b, apiServer34, "pairs:\n- "+strings.Join(pairs[:n/2], "\n- "))
				require.NoError(b, forced(setAll(pairs[n/4:]...))(args))
			}
		})
	}
}
