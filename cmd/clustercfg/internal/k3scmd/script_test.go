package k3scmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/k3scmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, k3scmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
