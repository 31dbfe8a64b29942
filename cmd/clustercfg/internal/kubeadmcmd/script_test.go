package kubeadmcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeadmcmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, kubeadmcmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
