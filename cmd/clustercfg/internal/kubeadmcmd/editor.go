package kubeadmcmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

// A reporter collects what a command says on standard error once it has succeeded.
type reporter struct {
	strict    bool
	warnings  errtypes.Findings // about what the edit did
	broughtIn errtypes.Findings // that a check finds after the edit, and not before
	notes     []string
}

func newReporter(cmd *cobra.Command) *reporter {
	r := &reporter{}
	cmd.Flags().BoolVar(&r.strict, "strict", false, `refuse the change if it causes a new finding of "check", even a warning`)
	return r
}

// edit makes a change, and records the findings that it brings in.
func (r *reporter) edit(k *kubeadmcfg.File, change func(*kubeadmcfg.File) error) (err error) {
	r.broughtIn, err = k.Edit(kubeadmcfg.EditOptions{Strict: r.strict}, change)
	return err
}

func (r *reporter) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reporter) print(cmd *cobra.Command) {
	for _, f := range append(r.warnings, r.broughtIn...) {
		cmdkit.Warn(cmd, f)
	}
	if r.broughtIn.Err() != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), `note: the change was made, but the result fails "clustercfg kubeadm check"; --strict refuses such a change`)
	}
	for _, note := range r.notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
}

// An editor runs an edit of a kubeadm file.
type editor struct {
	*cmdkit.Editor
	*reporter
	create bool
}

func newEditor(cmd *cobra.Command) *editor {
	return &editor{Editor: cmdkit.NewEditor(cmd, atomicfile.Options{}), reporter: newReporter(cmd)}
}

// newCreatingEditor also gives cmd the flag --create.
func newCreatingEditor(cmd *cobra.Command) *editor {
	e := newEditor(cmd)
	cmd.Flags().BoolVar(&e.create, "create", false, "add the document to be edited if the file lacks it")
	return e
}

// inCluster reports whether the input is the cluster's kubeadm-config ConfigMap.
func (e *editor) inCluster() bool { return e.Key == string(kubeadmcfg.ClusterConfiguration) }

// isClusterAPI reports whether a file that took an edit holds Cluster API's
// objects, and not kubeadm's own documents.
func isClusterAPI(k *kubeadmcfg.File) bool {
	return slices.ContainsFunc(k.Kinds(), func(kind kubeadmcfg.Kind) bool {
		return strings.HasPrefix(string(kind), "KubeadmCon") || strings.HasSuffix(string(kind), "List")
	})
}

// noteWorkers says that an edit for the kubelet has left out the workers' config.
func (e *editor) noteWorkers(k *kubeadmcfg.File) {
	kinds := k.Kinds()
	has := func(kind kubeadmcfg.Kind) bool {
		return slices.Contains(kinds, kind) || slices.Contains(kinds, kind+"Template")
	}
	if has("KubeadmControlPlane") && has("KubeadmConfig") {
		e.notef("only the control plane was edited. Workers take their settings from the file's KubeadmConfigTemplate or KubeadmConfig, which is unchanged")
	}
}

// run edits the file. With --create, it first adds the documents that are needed.
func (e *editor) run(cmd *cobra.Command, edit func(*kubeadmcfg.File) error, needed ...kubeadmcfg.Kind) error {
	if e.create && e.inCluster() {
		return cmdkit.Usagef("--create cannot be combined with --key %s, which holds one document", e.Key)
	}
	err := e.Run(cmd, func(doc *source.Text) ([]byte, error) {
		k, err := kubeadmcfg.Load(doc)
		if err != nil {
			return nil, err
		}
		err = e.edit(k, func(k *kubeadmcfg.File) error {
			if e.create {
				if err := k.AddDocuments(needed...); err != nil {
					return err
				}
			}
			return edit(k)
		})
		return k.Bytes(), err
	})
	if err == nil {
		e.print(cmd)
	}
	return err
}
