package checkcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/checkcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeadmcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeconfigcmd"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/sgcmd"
)

func TestMain(m *testing.M) {
	clitest.Main(m, checkcmd.New, checkcmd.NewRules, checkcmd.NewSchema, kubeadmcmd.New, kubeconfigcmd.New, sgcmd.New)
}
func TestScripts(t *testing.T) { clitest.Run(t) }
