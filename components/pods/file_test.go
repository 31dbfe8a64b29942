package pods_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
)

func setArg(container, name, value string) func(*pods.File) error {
	return func(f *pods.File) error {
		args, err := f.Args(container)
		if err != nil {
			return err
		}
		return args.Set(name, value)
	}
}

func TestEditGoesThroughTheGate(t *testing.T) {
	for name, tt := range map[string]struct {
		opts        pods.EditOptions
		flag, value string
		refused     errtypes.Reason
		findings    int
		changed     bool
	}{
		"sound":               {flag: "v", value: "4", changed: true},
		"a dry run":           {opts: pods.EditOptions{DryRun: true}, flag: "v", value: "4"},
		"a removed flag":      {flag: "cloud-provider", value: "external", refused: errtypes.UnsupportedVersion},
		"in an older release": {opts: pods.EditOptions{Check: pods.CheckOptions{Kubernetes: "1.32"}}, flag: "cloud-provider", value: "external", findings: 1, changed: true},
		"a forced flag":       {opts: pods.EditOptions{Force: true}, flag: "our-own", value: "x", findings: 1, changed: true},
		"a file on no volume": {flag: "audit-policy-file", value: "/policy.yaml", refused: errtypes.NotFound, findings: 1},
		"a warning":           {flag: "audit-log-path", value: "/audit.log", findings: 1, changed: true},
		"a strict warning":    {opts: pods.EditOptions{Strict: true}, flag: "audit-log-path", value: "/audit.log", refused: errtypes.NotFound, findings: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := pods.Parse([]byte(staticPod))
			require.NoError(t, err)
			findings, err := f.Edit(tt.opts, setArg("", tt.flag, tt.value))
			if tt.refused != "" {
				clustercfgtest.Refused(t, err, tt.refused)
			} else {
				require.NoError(t, err)
			}
			assert.Len(t, findings, tt.findings)
			assert.Equal(t, tt.changed, f.Changed())
			assert.Error(t, setArg("", "none-such", "x")(f), "Force ends with its edit")
		})
	}
}

const workload = `apiVersion: v1
kind: Service
---
apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
      - name: metrics
        command: [/metrics-server]
        args:
        - --token=s3cr3t # why
      - {name: script, command: [/bin/sh, -c, "exec server --port=1"]}
      - {name: plain, image: nginx}
`

func TestArgsOfAnyContainer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "metrics.yaml")
	require.NoError(t, os.WriteFile(path, []byte(workload), 0o600))
	require.NoError(t, pods.EditFile(context.Background(), path, setArg("metrics", "kubelet-insecure-tls", "false")))
	f, err := pods.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(workload, "# why\n", "# why\n        - --kubelet-insecure-tls=false\n", 1), string(f.Bytes()))
	assert.Empty(t, f.Components())
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", f, *f, f), "s3cr3t")

	for name, want := range map[string]errtypes.Reason{"": errtypes.Ambiguous, "metric": errtypes.NotFound, "script": errtypes.Unsupported, "plain": errtypes.Unsupported} {
		_, err := f.Args(name)
		assert.ErrorIs(t, err, want, name)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]errtypes.Reason{"": errtypes.Empty, "a: b: c": errtypes.Syntax, "kind: Service": errtypes.WrongKind, "# nothing": errtypes.WrongKind} {
		_, err := pods.Parse([]byte(text))
		assert.ErrorIs(t, err, want, text)
	}
}

func FuzzEdit(f *testing.F) {
	clustercfgtest.FuzzEdit(f, pods.Parse, func(file *pods.File) error {
		_, err := file.Edit(pods.EditOptions{}, setArg("", "audit-log-maxage", "30"))
		return err
	}, []byte(staticPod))
}

func TestReadFileExpandsTheHomeFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	require.NoError(t, os.WriteFile(filepath.Join(home, "pod.yaml"), []byte("kind: Pod\n"), 0o600))
	f, err := pods.ReadFile("~/pod.yaml")
	require.NoError(t, err)
	assert.Equal(t, "kind: Pod\n", string(f.Bytes()))
}
