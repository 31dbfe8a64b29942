package containerdcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/containerdcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, containerdcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
