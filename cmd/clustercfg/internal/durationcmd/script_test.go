package durationcmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/durationcmd"
)

func TestMain(m *testing.M) { clitest.Main(m, durationcmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
