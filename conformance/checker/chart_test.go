// Package checker_test runs "clustercfg check" on what real tools write, and
// gives what it writes to real tools.
package checker_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func TestAChartWithAStrayLineBreak(t *testing.T) {
	program := lab.Build(t, "./cmd/clustercfg")
	pipe := func(stream string, args ...string) lab.Result {
		cmd := lab.Command(t, program, append([]string{"check", "-"}, args...)...)
		cmd.Stdin = strings.NewReader(stream)
		return lab.Try(t, cmd)
	}
	rendered := lab.Run(t, lab.Command(t, "helm", "template", "dns", "testdata/chart"))
	assert.Equal(t, []bool{true, false}, starts(t, rendered))

	caught := pipe(rendered)
	assert.Equal(t, 1, caught.ExitCode)
	assert.Contains(t, caught.Stdout, "[corefile/misplaced-brace]")
	assert.Contains(t, caught.Stderr, "checked 2 Corefiles: 1 error")

	fixed := pipe(rendered, "--fix")
	require.True(t, fixed.OK(), fixed.Stderr)
	assert.Equal(t, []bool{true, true}, starts(t, fixed.Stdout))
	assert.Equal(t, strings.Fields(rendered), strings.Fields(fixed.Stdout), "only white space may change")

	unrendered := lab.Try(t, lab.Command(t, program, "check", "testdata/chart"))
	assert.True(t, unrendered.OK())
	assert.Empty(t, unrendered.Stdout)

	t.Run("SARIF", func(t *testing.T) {
		validateSARIF := sarifValidator(t)
		const twice = "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nclusterName: a\nclusterName: b\ncontrolPlaneEndpoint: ${LB}\n"
		log := pipe(rendered+twice, "--format", "sarif").Stdout
		for _, part := range []string{"fixes", "relatedLocations", "toolExecutionNotifications", "endColumn"} {
			assert.Contains(t, log, `"`+part+`"`)
		}
		assert.NoError(t, validateSARIF(log))
		assert.NoError(t, validateSARIF(pipe("kind: Service", "--format", "sarif").Stdout))
		assert.Error(t, validateSARIF(strings.Replace(log, `"level": "error"`, `"level": "fatal"`, 1)))
		assert.Error(t, validateSARIF(strings.Replace(log, `"startLine"`, `"firstLine"`, 1)))
	})
}

// sarifValidator holds logs to the JSON schema of SARIF 2.1.0.
func sarifValidator(t *testing.T) func(log string) error {
	schema, err := jsonschema.NewCompiler().Compile(lab.Tool(t, "sarif-schema"))
	require.NoError(t, err)
	return func(log string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(log))
		require.NoError(t, err)
		return schema.Validate(value)
	}
}

// starts reports whether CoreDNS starts on each Corefile of a stream.
func starts(t *testing.T, stream string) (verdicts []bool) {
	for doc := range strings.SplitSeq(stream, "---\n") {
		var configMap struct{ Data map[string]string }
		require.NoError(t, yaml.Unmarshal([]byte(doc), &configMap))
		if configMap.Data == nil {
			continue
		}
		p := lab.Start(t, lab.Command(t, "coredns-1.15.0", "-conf", lab.WriteFile(t, t.TempDir(), "Corefile", configMap.Data["Corefile"])))
		serves := func() bool { return strings.Contains(p.Log(), "CoreDNS-1.15.0") }
		lab.Poll(t, "CoreDNS", func() error {
			if p.Exited() || serves() {
				return nil
			}
			return errors.New("it has neither started nor exited")
		})
		verdicts = append(verdicts, serves())
		p.Stop()
	}
	return verdicts
}
