package checker

import (
	"context"
	"io/fs"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
)

// An Input is a folder, a file or a stream to check.
type Input struct {
	// Path is a folder or file of the file system. For a stream, it is the folder
	// whose .clustercfg.yaml applies. The default is ".".
	Path string
	// Name is what findings call the input. The default is Path.
	Name string
	// Data, unless nil, makes the input a stream with this content, such as the
	// output of "helm template".
	Data []byte
	// Format, if set, is the format that the file must have or hold. It is an error
	// if it does not, and its other documents are not checked.
	Format Format
	// Key limits an input that has a Format to that entry of the ConfigMap or Secret in it.
	Key string
	// Role says which nodes have an input of the format [Firewall]. The default is all.
	Role sgrules.Role
}

// Options are the options of [Check] and [Fix].
type Options struct {
	// Inputs are what to check. The default is the top folder of the [fs.FS].
	Inputs []Input
	// Settings take precedence over those of any .clustercfg.yaml.
	Settings
	// OneCluster says that all inputs belong to one cluster. Otherwise each folder or
	// stream is a cluster of its own.
	OneCluster bool
	// Rules are the caller's own. They are suppressed and printed like the others.
	Rules []Rule
	// Now is the time at which certificates must be valid. The default is the present.
	Now time.Time

	// Kubeconfigs, DNS, Network and Fields each concern the documents of one format.
	Kubeconfigs KubeconfigOptions
	DNS         DNSOptions
	Network     NetworkOptions
	Fields      FieldOptions
}

// KubeconfigOptions say how kubeconfigs are read.
type KubeconfigOptions struct {
	// List reads those of a cluster as one, as kubectl reads the files of KUBECONFIG.
	List bool
	// OnlyContext limits their check to [Settings.Context], with its cluster and user.
	OnlyContext bool
}

// DNSOptions describe the CoreDNS that reads the Corefiles, where no workload does.
type DNSOptions struct {
	// NodeCache says that it is the program of NodeLocal DNSCache.
	NodeCache bool
	// ProbePorts are the ports on which it must serve HTTP.
	ProbePorts []uint16
	// Env looks up its environment variables, as [os.LookupEnv] does. If it is nil,
	// what depends on one is not checked.
	Env func(name string) (value string, ok bool)
}

// NetworkOptions say more about security groups and host firewalls than [Settings] do.
type NetworkOptions struct {
	// Cluster describes the traffic that they must admit. What it leaves out is taken
	// from the settings, and from the cluster's config.
	Cluster sgrules.Cluster
	// Hosts holds what is known about each role's nodes.
	Hosts map[sgrules.Role]hostfw.Options
	sgrules.CheckOptions
}

// FieldOptions name the values to check in each input of the format [Fields]. The
// keys are paths, as for [CheckDurations].
type FieldOptions struct {
	Durations  map[string]duration.Rule
	References map[string]objref.Rule
}

// Check finds the documents of the inputs, and checks them. A fault in one of them
// is a finding of the result, and so is one in a .clustercfg.yaml. Check returns an
// error only if an option is wrong, an input cannot be read, or ctx ends.
//
// fsys may be nil if every input is a stream. If its folders are those of the
// operating system, as with [os.DirFS], Check runs git to learn which files to pass over.
// Check uses every core, so fsys and the caller's rules must be safe for concurrent use.
func Check(ctx context.Context, fsys fs.FS, opts Options) (*Result, error) {
	t, err := readTree(ctx, fsys, opts)
	if err != nil {
		return nil, err
	}
	result, err := t.check(ctx, opts)
	return result.regraded(), err
}

// A run is one check of the files of a tree.
type run struct {
	*tree
	opts      Options
	documents []*document
	// out gathers the skips, and the findings about configs and containers. Those of
	// documents are gathered by file, so that a flood of one rule, which may be
	// suppressed, hides nothing in another file.
	out      collect.Collector
	byFile   map[string]*collect.Collector
	findings budget
	values   budget
	// cutShort says that a limit has left something unchecked.
	cutShort bool
	presumed map[*file]*format
	matched  map[*configField]bool // the listed fields that some file has
	networks []sgrules.Report
	// hasPluginConfig says that some group has the config of a network plugin.
	hasPluginConfig bool
	// stopped returns the error of the caller's context.
	stopped func() error
}

func newRun(t *tree, opts Options) *run {
	return &run{tree: t, opts: opts, byFile: map[string]*collect.Collector{}, matched: map[*configField]bool{}, stopped: context.Background().Err}
}

func (t *tree) check(ctx context.Context, opts Options) (*Result, error) {
	if opts.Now.IsZero() {
		opts.Now = time.Now()
	}
	r := newRun(t, opts)
	r.presumed, r.stopped = map[*file]*format{}, ctx.Err
	r.out.Merge(t.report)
	for _, f := range formats() {
		if f.presume != nil {
			for _, file := range f.presume(r) {
				r.presumed[file] = f
			}
		}
	}
	files := make([]*document, len(t.files))
	for i, f := range t.files {
		files[i] = wholeFile(f)
	}
	r.documents = r.searchEach(files, func(r *run, d *document) []*document { return r.find(d.file) })
	r.addLookalikes()
	r.reportUnmatchedFields()
	r.followFlags()
	r.hasPluginConfig = slices.ContainsFunc(r.documents, isPluginConfig)
	groups := r.groups()
	if r.checkEach(groups); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.compareServers(groups)
	return r.result(), nil
}

// add records the outcome of checking d. What it skips makes d partly checked.
func (r *run) add(d *document, report errtypes.Report) {
	if d.template != nil {
		report = d.literalOnly(report)
	}
	if len(report.Skipped) > 0 && d.partly == "" {
		d.partly = report.Skipped[0].What + ": " + report.Skipped[0].Why
	}
	r.merge(report)
}

func (r *run) merge(report errtypes.Report) {
	r.findings += budget(len(report.Findings))
	r.out.Skips(report.Skipped...)
	for _, f := range report.Findings {
		if r.byFile[f.File] == nil {
			r.byFile[f.File] = new(collect.Collector)
		}
		r.byFile[f.File].Add(f)
	}
}

// skip records that a part of d was not checked.
func (r *run) skip(d *document, what, why string) {
	r.add(d, errtypes.Report{Skipped: []errtypes.Skip{{Position: d.position, What: what, Why: why}}})
}

func reportOf(err error) errtypes.Report { return errtypes.Report{Findings: errtypes.FindingsOf(err)} }
