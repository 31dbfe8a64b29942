package kubeconfig_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func TestBadInputIsRefusedAndUntouched(t *testing.T) {
	cut := func(style, after string) string {
		before, _, found := strings.Cut(read(t, "testdata/styles/in", style), after)
		assert.True(t, found, after)
		return before + after
	}
	for name, tc := range map[string]struct {
		in      string
		reason  errtypes.Reason
		message string
	}{
		"empty":         {"", errtypes.Empty, "config: the kubeconfig is empty"},
		"Secret":        {"apiVersion: v1\nkind: Secret\ndata: {value: s3cret}\n", errtypes.WrongKind, "config:2:7: kind: the input is a Secret"},
		"kubeadm":       {"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n", errtypes.WrongKind, "its kind is InitConfiguration"},
		"base64":        {"s3cretAA\nYWJj\n", errtypes.WrongKind, "decode it first"},
		"other YAML":    {"password: s3cret\n", errtypes.WrongKind, "has no kind"},
		"version":       {"apiVersion: v2\nkind: Config\n", errtypes.UnsupportedVersion, "must be v1"},
		"boolean name":  {replaced(twoClusters, "name: dev", "name: no"), errtypes.WrongType, "5:9: clusters[0].name: must be a string, but is read as a boolean (put it in quotes)"},
		"token list":    {replaced(twoClusters, "s3cret", "[s3cret]"), errtypes.WrongType, "users[0].user.token"},
		"extensions":    {twoClusters + "    extensions: {a: s3cret}\n", errtypes.WrongType, "users[0].user.extensions: must be a list"},
		"not base64":    {replaced(twoClusters, "token: s3cret", "client-key-data: s3cret!"), errtypes.InvalidValue, "not base64"},
		"cut in a key":  {cut("kubeadm.yaml", "\ncurrent-con"), errtypes.Truncated, "cut short"},
		"cut in data":   {cut("kubeadm.yaml", "ZHVtbXkta2"), errtypes.Truncated, "client-key-data"},
		"cut in server": {cut("kubeadm.yaml", "https://10.0.1"), errtypes.Truncated, "clusters[1]"},
		"cut in kind":   {cut("kubeadm.yaml", "kind: Con"), errtypes.Truncated, "kind"},
		"cut JSON":      {cut("json.json", `"contexts": [`), errtypes.Truncated, "cut short"},
		"too large":     {strings.Repeat("#", 64<<20+1), errtypes.TooLarge, "config: the input is larger than the limit of 64 MiB"},
		"too deep":      {"kind: Config\nx: " + strings.Repeat("[", 200) + strings.Repeat("]", 200), errtypes.TooDeep, "200 levels"},
		"cycle":         {"kind: Config\nx: &a [*a]\n", errtypes.Cycle, "config:2:8"},
		"expansion":     {"a: &a " + strings.Repeat(secret, 1<<15) + "\nb: [" + strings.Repeat("*a,", 400) + "]", errtypes.TooLarge, "aliases expanded"},
	} {
		t.Run(name, func(t *testing.T) {
			path := write(t, filepath.Join(t.TempDir(), "config"), tc.in)
			err := kubeconfig.EditFile(context.Background(), path, setServer(kubeconfig.Cluster("prod"), "https://new.test"))
			assertRefusal(t, err, tc.reason, tc.message)
			assertWellFormed(t, errtypes.FindingsOf(err))
			assert.Zero(t, strings.Compare(tc.in, read(t, path)), "the file changed")
			assert.NoFileExists(t, path+".lock")
		})
	}
}

// Only a cut in a plain word, in white space or at the end of a value can look whole.
func TestEveryCutOfAnEntryIsNoticed(t *testing.T) {
	const head = "apiVersion: v1\nkind: Config\n"
	for _, tc := range []struct{ whole, cut string }{
		{"clusters:\n", "- cluster:"},
		{"clusters:\n- cluster:\n    ", "server: https://[fd00::1]:6443"},
		{"clusters:\n- cluster:\n    server: https://a\n  ", "name: "},
		{"users:\n", "- name: admin"},
		{"users:\n- name: admin\n  ", "user:"},
		{"users:\n- name: admin\n  user:\n    ", "client-key-data: " + pemOf(4)},
	} {
		for i := range len(tc.cut) {
			in := head + tc.whole + tc.cut[:i+1]
			_, err := kubeconfig.Parse([]byte(in))
			require.ErrorIs(t, err, errtypes.Truncated, in)
		}
	}
	_, err := kubeconfig.Parse([]byte(head + "users:\n- name: admin"))
	assert.ErrorContains(t, err, "if it is whole, end it with a line break")
	parse(t, head+"users:\n- name: admin\n")
	parse(t, head+"users:\n- name: admin\n  user:\n    client-key-data: "+pemOf(0))
}

func TestWholeFilesNeedNoFinalLineBreak(t *testing.T) {
	for _, end := range []string{
		"- name: a\n  user: null", "- name: a\n  user: ~", "- name: a\n  user: {}", "- user: {}\n  name: null", "- {name: a}",
		"- name: a\n  user:\n    client-key-data: null", "- null", "  null", "  []",
	} {
		parse(t, "kind: Config\nusers:\n"+end)
	}
}
