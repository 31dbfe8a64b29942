package kubeconfigcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/kubeconfigcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, kubeconfigcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
