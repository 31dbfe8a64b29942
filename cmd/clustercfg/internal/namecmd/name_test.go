package namecmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/namecmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, namecmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
