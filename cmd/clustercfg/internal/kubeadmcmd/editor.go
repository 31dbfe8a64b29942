package kubeadmcmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
	"github.com/clustercfg/clustercfg/source"
)

// An editor runs an edit of a kubeadm file, and holds what the command says on
// standard error once that has succeeded.
type editor struct {
	*cmdkit.Edit
	warnings   errtypes.Findings // about what the edit did
	notes      []string
	createHint string // for a document that is missing
}

func newEditor(cmd *cobra.Command) *editor {
	e := &editor{Edit: cmdkit.NewEdit(cmd), createHint: "--create adds the document"}
	cmd.Flags().Lookup("create").Usage = "add the document to be edited if the file lacks it, or start the file"
	return e
}

func (e *editor) notef(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

// inCluster reports whether the input is the cluster's kubeadm-config ConfigMap.
func (e *editor) inCluster() bool { return e.Key == string(kubeadmcfg.ClusterConfiguration) }

// run edits the file. With --create, it first adds the documents that are needed.
func (e *editor) run(cmd *cobra.Command, edit func(*kubeadmcfg.File) error, needed ...kubeadmcfg.Kind) error {
	return e.runOr(cmd, edit, func(*clusterapi.File) error {
		return input.WrongKind.Finding("the file has objects of Cluster API, not a kubeadm configuration",
			`only its SANs, arguments, gates, volumes and version are edited this way; for other fields, use "clustercfg yaml set"`)
	}, needed)
}

// runOr makes the first edit if the text is kubeadm's, and the second if it is Cluster API's.
func (e *editor) runOr(cmd *cobra.Command, own func(*kubeadmcfg.File) error, other func(*clusterapi.File) error, needed []kubeadmcfg.Kind) error {
	return e.finish(cmd, e.Run(cmd, func(ctx context.Context, store source.Store) (source.Change, error) {
		watched, loaded := &watchedStore{Store: store}, false
		change, err := kubeadmcfg.EditIn(ctx, watched, kubeadmcfg.EditOptions{Force: e.Force, Strict: e.Strict, Create: e.Create}, func(k *kubeadmcfg.File) error {
			if loaded = true; e.Create {
				if err := k.AddDocuments(needed...); err != nil {
					return err
				}
			}
			return own(k)
		})
		if loaded || watched.text == nil {
			return change, err
		}
		change, otherErr := clusterapi.EditIn(ctx, store, clusterapi.EditOptions{Force: e.Force, Strict: e.Strict}, func(f *clusterapi.File) error {
			loaded = true
			return other(f)
		})
		if loaded {
			return change, otherErr
		}
		if refusal := (*errtypes.Finding)(nil); errors.As(err, &refusal) && refusal.Reason == errtypes.WrongKind {
			if _, noEntry := manifest.Entry(watched.text, string(kubeadmcfg.ClusterConfiguration)); noEntry == nil {
				refusal.Hint = "add --key ClusterConfiguration"
			}
		}
		return source.Change{}, err
	}))
}

// finish prints the warnings and notes of an edit that was made. To a refusal it adds
// the flag that overrides it.
func (e *editor) finish(cmd *cobra.Command, err error) error {
	if err != nil {
		findings := errtypes.FindingsOf(err)
		if len(findings) == 0 {
			return err
		}
		for i, f := range findings {
			switch {
			case errors.Is(&f, kubeadmcfg.ErrNoDocument) && f.Hint != "":
				findings[i].Hint = e.createHint
			case f.Reason == kubeadmcfg.ReasonDropped:
				findings[i].Hint = "repeat in the patch what is to stay, or give --replace-lists"
			}
		}
		return findings.Err()
	}
	for _, f := range e.warnings {
		cmdkit.Warn(cmd, f)
	}
	for _, note := range e.notes {
		cmd.PrintErrln("note:", note)
	}
	return nil
}
