// Package cli assembles the clustercfg command line from its command groups.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/internal/cli/cmdkit"
)

// New returns the clustercfg command.
func New() *cobra.Command {
	return cmdkit.Root(
	// One line for each group.
	)
}
