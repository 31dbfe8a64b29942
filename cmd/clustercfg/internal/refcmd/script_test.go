package refcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/refcmd"
)

func TestMain(m *testing.M) { clitest.Main(m, refcmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
