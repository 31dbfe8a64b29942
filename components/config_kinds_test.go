package components_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

func TestFilesThatFlagsName(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/config/*.yaml", func(text *source.Text) (errtypes.Report, error) {
		return components.Program{Release: 34}.CheckConfigText(text, components.ConfigOptions{})
	})
}

func TestVerdictsGoByReleaseAndFlags(t *testing.T) {
	const (
		scheduler = "kind: KubeSchedulerConfiguration\napiVersion: kubescheduler.config.k8s.io/"
		anonymous = "kind: AuthenticationConfiguration\nanonymous: {enabled: true}\napiVersion: apiserver.config.k8s.io/"
		kmsV1     = "kind: EncryptionConfiguration\napiVersion: apiserver.config.k8s.io/v1\n" +
			"resources: [{resources: [secrets], providers: [{kms: {name: a, endpoint: 'unix:///a'}}]}]\n"
	)
	for _, c := range []struct {
		release           cluster.Release
		text, flags, want string
	}{
		{28, scheduler + "v1beta3", "", ""},
		{0, scheduler + "v1beta3", "", "warning components/api-version"},
		{0, scheduler + "v1beta1", "", "error components/api-version"},
		{24, scheduler + "v1", "", "error components/api-version"},
		{34, scheduler + "v1/VolumeBindingArgs", "", "error components/api-version"},
		{99, scheduler + "v2", "", "warning components/api-version"},
		{33, anonymous + "v1", "", "error components/api-version"},
		{34, anonymous + "v1", "", ""},
		{34, anonymous + "v1", "--anonymous-auth=false", "error components/conflicting-fields"},
		{34, kmsV1, "", ""},
		{34, kmsV1, "--v=2", "error components/field-needs-gate"},
		{34, kmsV1, "--feature-gates=KMSv1=true", ""},
		{34, kmsV1, "--feature-gates=$GATES", ""},
		{28, kmsV1 + "extra: 1", "--v=2", "warning components/unknown-field"},
		{0, kmsV1 + "extra: 1", "", "warning components/unknown-field"},
		{34, kmsV1 + "extra: 1", "", "error components/unknown-field"},
		{34, "apiVersion: audit.k8s.io/v1\nrules: [{level: None}]", "", ""},
		{34, "apiVersion: apiserver.k8s.io/v1alpha1\nkind: AdmissionConfiguration", "", ""},
	} {
		var opts components.ConfigOptions
		if c.flags != "" {
			opts.CommandLine = strings.Fields(c.flags)
		}
		report, err := components.Program{Release: c.release}.CheckConfig(strings.NewReader(c.text), opts)
		require.NoError(t, err, c.text)
		var got []string
		for _, f := range report.Findings {
			got = append(got, f.Severity.String()+" "+string(f.Rule))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), "%v", c)
	}
}

func FuzzFilesThatFlagsName(f *testing.F) {
	names, err := filepath.Glob("testdata/config/*.yaml")
	require.NoError(f, err)
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(f, err)
		for _, release := range []uint8{0, 22, 29, 37} {
			f.Add(string(data), release)
		}
	}
	f.Fuzz(func(t *testing.T, text string, release uint8) {
		report, _ := components.Program{Release: cluster.Release(release)}.CheckConfig(strings.NewReader(text), components.ConfigOptions{})
		for _, found := range report.Findings {
			assert.True(t, found.Rule != "" && found.Line > 0, found)
		}
	})
}
