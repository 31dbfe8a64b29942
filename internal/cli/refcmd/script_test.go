package refcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/refcmd"
)

func TestMain(m *testing.M) { clitest.Main(m, refcmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
