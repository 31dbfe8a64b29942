package durationcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/internal/cli/clitest"
	"github.com/clustercfg/clustercfg/internal/cli/durationcmd"
)

func TestMain(m *testing.M) { clitest.Main(m, durationcmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
