package yamlcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/yamlcmd"
)

func TestMain(m *testing.M) { clitest.Main(m, yamlcmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
