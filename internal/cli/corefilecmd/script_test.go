package corefilecmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/corefilecmd"
)

func TestMain(m *testing.M) { clitest.Main(m, corefilecmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
