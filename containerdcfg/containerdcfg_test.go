package containerdcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

func checkWith(opts containerdcfg.CheckOptions) clustercfgtest.CheckFunc {
	return func(text *source.Text) (errtypes.Report, error) {
		f, err := containerdcfg.Load(text)
		return f.Check(opts), err
	}
}

func TestRules(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/*.toml", checkWith(containerdcfg.CheckOptions{}))

	const mirrors = `[plugins."io.containerd.grpc.v1.cri".registry.mirrors."a.test"]`
	for _, tc := range []struct {
		opts containerdcfg.CheckOptions
		text string
	}{
		{containerdcfg.CheckOptions{Containerd: "2.1"}, "version = 4 # want error containerd/bad-value"},
		{containerdcfg.CheckOptions{}, "version = 5 # want warning containerd/bad-value"},
		{containerdcfg.CheckOptions{}, "version = '2' # want error containerd/bad-value"},
		{containerdcfg.CheckOptions{}, "\ufeffversion = 3 # want error containerd/syntax"},
		{containerdcfg.CheckOptions{}, "a = 1\nb = hunter # want error containerd/syntax"},
		{containerdcfg.CheckOptions{}, "a = " + strings.Repeat("[", 300) + strings.Repeat("]", 300) + " # want input/too-deep"},
		{containerdcfg.CheckOptions{}, "version = 2\n" + mirrors},
		{containerdcfg.CheckOptions{Containerd: "v2.2.1"}, "version = 2\n" + mirrors + " # want error containerd/mirrors-beside-config-path"},
		{containerdcfg.CheckOptions{KindPatch: true}, mirrors + " # want warning containerd/mirrors-beside-config-path"},
	} {
		clustercfgtest.Want(t, "config.toml", tc.text, checkWith(tc.opts))
	}
	clustercfgtest.Refused(t, new(containerdcfg.File).Check(containerdcfg.CheckOptions{Containerd: "new"}).Err(), errtypes.InvalidValue)
}

const (
	runc    = `[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]` + "\n  runtime_type = \"io.containerd.runc.v2\"\n"
	options = `[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]`
	added   = options + "\n  SystemdCgroup = true\n"
)

func setSystemd(f *containerdcfg.File) error { return f.SetCgroupDriver(containerdcfg.Systemd) }

var edits = map[string][2]string{
	"empty":      {"", "version = 2\n\n" + runc + "\n" + added},
	"no runtime": {"version = 2 # mine", "version = 2 # mine\n\n" + runc + "\n" + added},
	"no options": {"version = 2\n" + runc, "version = 2\n" + runc + "\n" + added},
	"no key":     {"version = 2\n" + runc + options + " # a\n\tRoot = ''\n", "version = 2\n" + runc + options + " # a\n\tSystemdCgroup = true\n\tRoot = ''\n"},
	"false":      {"version = 2\n" + runc + options + "\nSystemdCgroup=false # b\n", "version = 2\n" + runc + options + "\nSystemdCgroup=true # b\n"},
	"inline":     {"version = 2\n" + runc + "options = {SystemdCgroup = 'no'}\n", "version = 2\n" + runc + "options = {SystemdCgroup = true}\n"},
	"version 1":  {"root = '/a'\n", "root = '/a'\n\n" + strings.ReplaceAll(runc+"\n"+added, `"io.containerd.grpc.v1.cri"`, "cri")},
	"version 3":  {"version = 3\n", "version = 3\n\n" + strings.ReplaceAll(runc+"\n"+added, "grpc.v1.cri", "cri.v1.runtime")},
	"each runc": {
		"version = 2\n" + runc + strings.Replace(runc, "runc]", "gpu]", 1),
		"version = 2\n" + runc + strings.Replace(runc, "runc]", "gpu]", 1) + "\n" + added + "\n" + strings.Replace(added, "runc", "gpu", 1),
	},
}

func TestASyntaxErrorNamesItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"```toml\nversion = 2\n```\n": "Markdown fence",
		"version = 2\rroot = '/a'\r":  "carriage return",
		"\nversion =\u00a02\n":        "no-break space",
		"root = “/a”\r\n":             "curly quotes",
	} {
		_, err := containerdcfg.Parse([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestSetCgroupDriver(t *testing.T) {
	for name, tc := range edits {
		f, ok := clustercfgtest.Laws(t, []byte(tc[0]), containerdcfg.Parse, setSystemd)
		require.True(t, ok, name)
		assert.Equal(t, tc[1], string(f.Bytes()), name)
		assert.Equal(t, containerdcfg.Systemd, f.CgroupDriver(containerdcfg.CheckOptions{}).Value, name)
		clustercfgtest.Sound(t, f.Check(containerdcfg.CheckOptions{}))
	}
	for text, why := range map[string]string{
		runc: "every release",
		"version = 2\n" + runc + "options = {Root = ''}\n":                "cannot be added to",
		"version = 2\n" + strings.Replace(runc, "runc.v2", "runsc.v1", 1): "not of the type",
	} {
		f, err := containerdcfg.Parse([]byte(text))
		require.NoError(t, err)
		assert.Contains(t, clustercfgtest.Refused(t, setSystemd(f), errtypes.Unsupported).Message, why)
		assert.False(t, f.Changed())
	}
	clustercfgtest.Refused(t, new(containerdcfg.File).SetCgroupDriver("System"), errtypes.InvalidValue)
}

func TestCgroupDriverIsKnownOnlyWhereItIsCertain(t *testing.T) {
	for text, want := range map[string]string{
		"version = 2\n":                  containerdcfg.Cgroupfs,
		"version = 2\nimports = ['a']\n": "",
		runc + added:                     "",
		"version = 4\n" + runc + added:   containerdcfg.Cgroupfs,
		"version = 2\n" + runc + added:   containerdcfg.Systemd,
	} {
		f, err := containerdcfg.Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, f.CgroupDriver(containerdcfg.CheckOptions{}).Value, text)
	}
}

func FuzzSetCgroupDriver(f *testing.F) {
	var documents [][]byte
	for _, tc := range edits {
		documents = append(documents, []byte(tc[0]))
	}
	clustercfgtest.FuzzEdit(f, containerdcfg.Parse, func(file *containerdcfg.File) error {
		_, err := file.Edit(containerdcfg.EditOptions{Create: true}, setSystemd)
		return err
	}, documents...)
}

func ExampleFile_SetCgroupDriver() {
	f, _ := containerdcfg.Parse([]byte("version = 3\n"))
	if err := f.SetCgroupDriver(containerdcfg.Systemd); err != nil {
		fmt.Println(err)
	}
	fmt.Printf("%s", f.Bytes())
	// Output:
	// version = 3
	//
	// [plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc]
	//   runtime_type = "io.containerd.runc.v2"
	//
	// [plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc.options]
	//   SystemdCgroup = true
}
