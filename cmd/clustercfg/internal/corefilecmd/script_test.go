package corefilecmd_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/clitest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/corefilecmd"
)

func TestMain(m *testing.M) { clitest.Main(m, corefilecmd.New) }

func TestScripts(t *testing.T) { clitest.Run(t) }
