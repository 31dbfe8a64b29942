package namecmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/namecmd"
)

func TestMain(m *testing.M)    { clitest.Main(m, namecmd.New) }
func TestScripts(t *testing.T) { clitest.Run(t) }
