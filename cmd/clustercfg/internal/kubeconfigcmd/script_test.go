package kubeconfigcmd_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeconfigcmd"
	"github.com/clustercfg/clustercfg/internal/credentialtest"
)

func TestMain(m *testing.M) { clitest.Main(m, kubeconfigcmd.New) }

func TestScripts(t *testing.T) {
	ca, past := credentialtest.NewCA(t, time.Now()), time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	old := ca.Issue(t, credentialtest.Client(past, past.Add(credentialtest.Day)), nil)
	files := map[string]string{"ca.crt": ca.CertPEM(), "ca.key": ca.KeyPEM(t), "old.crt": old.CertPEM(), "old.key": old.KeyPEM(t)}
	clitest.Run(t, func(workDir string) {
		for name, text := range files {
			assert.NoError(t, os.WriteFile(filepath.Join(workDir, name), []byte(text), 0o600))
		}
	})
}
