package sgcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/sgcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, sgcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
