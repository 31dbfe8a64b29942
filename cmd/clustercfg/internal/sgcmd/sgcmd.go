// Package sgcmd is the sg command: security groups and host firewalls.
package sgcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// New returns the sg command.
func New() *cobra.Command {
	return cmdkit.Group("sg", "Build, check and compare a cluster's security groups and host firewalls", newBuild(), newCheck(), newDiff())
}

// pair splits the value of a flag at its first "=".
func pair(flag, form, value string) (key, rest string, err error) {
	key, rest, _ = strings.Cut(value, "=")
	if key == "" || rest == "" {
		return "", "", cmdkit.Usagef("--%s takes %s, not %s", flag, form, phrase.Quote(value))
	}
	return key, rest, nil
}

func join[T any](items []T) string { return phrase.List(items, len(items)) }
