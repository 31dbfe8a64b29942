// Clustercfg edits and checks cluster configuration from shell scripts. Run
// "clustercfg --help" for its commands.
package main

import (
	"os"

	"github.com/clustercfg/clustercfg/internal/cli"
	"github.com/clustercfg/clustercfg/internal/cli/cmdkit"
)

func main() {
	os.Exit(cmdkit.Main(cli.New()))
}
