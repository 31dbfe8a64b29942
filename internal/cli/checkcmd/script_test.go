package checkcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/checkcmd"
	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/sgcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, checkcmd.New, sgcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
