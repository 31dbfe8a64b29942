package kubeconfigcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeconfigcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, kubeconfigcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
