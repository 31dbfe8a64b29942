package kubeconfigcmd

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func newList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show each context's server, user, kind of credential and expiry",
		Long: `Show each context's server, user, kind of credential and expiry. No credential
is shown. EXPIRES is the end, in UTC, of the client certificate or JSON web token.`,
		Example: "  clustercfg kubeconfig list",
		Args:    cobra.NoArgs,
	}
	addInputFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the contexts as a JSON array")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := read(cmd)
		if err != nil {
			return err
		}
		if err := warnOfGaps(cmd, c); err != nil {
			return err
		}
		summaries := c.Summaries(kubeconfig.SummaryOptions{ReadFile: namedFiles(cmd)})
		if *asJSON {
			return writeJSON(cmd.OutOrStdout(), summaries)
		}
		return writeTable(cmd.OutOrStdout(), summaries, time.Now())
	}
	return cmd
}

// warnOfGaps warns of duplicates, which hide entries from a listing. It returns
// an error if the file is empty or missing.
func warnOfGaps(cmd *cobra.Command, c *kubeconfig.Config) error {
	for _, f := range c.CheckEntries().Findings {
		if f.Rule == input.Empty.Rule {
			return missingIsIO(&f)
		}
		cmdkit.Warn(cmd, f)
	}
	return nil
}

func writeTable(w io.Writer, summaries []kubeconfig.Summary, now time.Time) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CURRENT\tCONTEXT\tSERVER\tUSER\tCREDENTIAL\tEXPIRES")
	for _, s := range summaries {
		current := ""
		if s.Current {
			current = "*"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", current, cell(s.Name), cell(s.Server), cell(s.User), s.Credential, expiry(s, now))
	}
	return table.Flush()
}

// cell keeps a name from breaking the table or steering the terminal.
func cell(text string) string {
	switch {
	case text == "":
		return "-"
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return strconv.Quote(text)
	}
	return text
}

func expiry(s kubeconfig.Summary, now time.Time) string {
	text := "-"
	if !s.Expires.IsZero() {
		text = s.Expires.UTC().Format(time.DateOnly)
		if now.After(s.Expires) {
			text += " (expired)"
		}
	}
	if !s.CAExpires.IsZero() && now.After(s.CAExpires) {
		text += " (CA expired " + s.CAExpires.UTC().Format(time.DateOnly) + ")"
	}
	return text
}

func writeJSON(w io.Writer, summaries []kubeconfig.Summary) error {
	type row struct {
		Name       string                    `json:"name"`
		Current    bool                      `json:"current"`
		Cluster    string                    `json:"cluster"`
		Server     string                    `json:"server"`
		User       string                    `json:"user"`
		Namespace  string                    `json:"namespace,omitempty"`
		Credential kubeconfig.CredentialKind `json:"credential"`
		Expires    string                    `json:"expires,omitempty"`
		CAExpires  string                    `json:"caExpires,omitempty"`
	}
	stamp := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(time.RFC3339)
	}
	rows := make([]row, len(summaries))
	for i, s := range summaries {
		rows[i] = row{s.Name, s.Current, s.Cluster, s.Server, s.User, s.Namespace, s.Credential, stamp(s.Expires), stamp(s.CAExpires)}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(rows)
}

func newExtract() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extract CONTEXT",
		Short: "Print one context as a kubeconfig of its own",
		Long: `Print one context, with its cluster and user, as a kubeconfig of its own.

The certificates and the client's key are embedded, and nothing else of their files.
A token file and a plugin stay paths, made absolute. The output holds the credentials.`,
		Example:           "  clustercfg kubeconfig extract lab > lab.conf",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: oneContext,
	}
	addInputFlags(cmd)
	var opts kubeconfig.ExtractOptions
	cmd.Flags().BoolVar(&opts.KeepPaths, "keep-paths", false, "name certificate and key files by absolute path, and do not read them")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := read(cmd)
		if err != nil {
			return err
		}
		if args[0] == "" { // as from a variable that is not set
			return cmdkit.Usagef("the name of the context is empty")
		}
		opts.KeepPaths = opts.KeepPaths || namedFiles(cmd) == nil
		only, err := c.Extract(args[0], opts)
		if err != nil {
			return missingIsIO(err)
		}
		_, err = cmd.OutOrStdout().Write(only.Bytes())
		return err
	}
	return cmd
}
