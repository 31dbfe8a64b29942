package kubeadmcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/kubeadmcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, kubeadmcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
