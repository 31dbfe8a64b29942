package k3scfg_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/source"
)

func checkRegistries(tb testing.TB, content string) (errtypes.Report, error) {
	tb.Helper()
	text, err := source.New("registries.yaml", []byte(content))
	require.NoError(tb, err)
	return k3scfg.CheckRegistries(text, k3scfg.CheckOptions{})
}

func TestRegistries(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/registries/*.yaml", func(text *source.Text) (errtypes.Report, error) {
		return k3scfg.CheckRegistries(text, k3scfg.CheckOptions{})
	})
}

func TestRegistriesShowNoPassword(t *testing.T) {
	const auth = "configs:\n  a.test:\n    auth:\n      "
	for _, content := range []string{
		auth + "password:hunter2", auth + "{password:hunter2}", auth + "{password hunter2}", auth + "passwd: hunter2", auth + "password: [hunter2]",
		auth + "password: {hunter2}", auth + "password: *hunter2", auth + "password: !hunter2 [", auth + "{password: a,hunter2}",
		"configs:\n  https://me:hunter2@a.test: {}", "mirrors: {a.test: {endpoint: ['https://me:hunter2@b.test:x']}}",
		"mirrors: {a.test: {endpoint: ['https://me:hunter2@b.test']}}\nconfigs: {a.test: {tls: {ca_file: /a}}}",
	} {
		report, err := checkRegistries(t, content)
		findings := slices.Concat(report.Findings, errtypes.FindingsOf(err))
		assert.NotEmpty(t, findings, content)
		assert.NotContains(t, fmt.Sprintf("%v %#v", findings, findings), "hunter2", content)
	}
}

func BenchmarkCheckRegistries(b *testing.B) {
	for _, n := range []int{10, 10_000} {
		var mirrors, configs strings.Builder
		for i := range n {
			fmt.Fprintf(&mirrors, "  r%d.test: {endpoint: [https://m%[1]d.test]}\n", i)
			fmt.Fprintf(&configs, "  m%d.test: {tls: {ca_file: /ca}}\n", i)
		}
		content := "mirrors:\n" + mirrors.String() + "configs:\n" + configs.String()
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for range b.N {
				_, err := checkRegistries(b, content)
				require.NoError(b, err)
			}
		})
	}
}
