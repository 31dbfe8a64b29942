package kubeconfig_test

import (
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// secret is every credential in these tests. No error may show it.
const secret = "s3cret"

const twoClusters = `apiVersion: v1
kind: Config
current-context: admin@prod
clusters:
- name: dev
  cluster:
    server: https://Dev.test/ # shared
- name: prod
  cluster:
    server: https://10.0.1.5:6443/k8s
contexts:
- name: admin@dev
  context: {cluster: dev, user: admin}
- name: admin@prod
  context: {cluster: prod, user: admin}
users:
- name: admin
  user:
    token: s3cret
`

// pemOf returns a PEM block in base64, without its last few bytes.
func pemOf(missing int) string {
	block := pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: []byte(strings.Repeat(secret, 10))})
	return base64.StdEncoding.EncodeToString(block[:len(block)-missing])
}

func parse(t testing.TB, text string) *kubeconfig.File {
	t.Helper()
	f, err := kubeconfig.Parse([]byte(text))
	require.NoError(t, err)
	return f
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}

func sample(t testing.TB, name string) string { return read(t, "testdata", "cases", name+".yaml") }

func write(t testing.TB, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// replaced returns text with each old string, which must be in it, replaced by the new one after it.
func replaced(text string, oldNew ...string) string {
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			panic("not in the text: " + oldNew[i])
		}
		text = strings.ReplaceAll(text, oldNew[i], oldNew[i+1])
	}
	return text
}

func assertRefusal(t testing.TB, err error, reason errtypes.Reason, message string) {
	t.Helper()
	require.ErrorIs(t, err, reason)
	assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
	assert.Contains(t, err.Error(), message)
	assert.NotContains(t, err.Error(), secret)
}

// An editCase is an edit with either its result, or its reason and part of its message.
type editCase struct {
	in     string
	edit   func(*kubeconfig.File) error
	want   string
	reason errtypes.Reason
}

func runEdits(t *testing.T, cases map[string]editCase) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := parse(t, tc.in)
			err := tc.edit(f)
			if tc.reason != "" {
				assertRefusal(t, err, tc.reason, tc.want)
				tc.want = tc.in
			} else {
				require.NoError(t, err)
			}
			assert.Equal(t, tc.want, string(f.Bytes()))
			assert.Equal(t, tc.want != tc.in, f.Changed())

			_ = tc.edit(f) // It may fail now, as a rename does.
			assert.Equal(t, tc.want, string(f.Bytes()), "a repeat changed the file")
		})
	}
}
