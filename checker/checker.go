package checker

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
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
	// Format, if set, is the format that the file must have, itself or inside a
	// ConfigMap. Anything else is a finding.
	Format Format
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
	// Nodes holds security groups and host firewalls that the caller has read and
	// given to roles. They are used in place of those that are found.
	Nodes map[sgrules.Role]sgrules.Endpoint
	// Hosts holds what is known about each role's nodes, for the firewalls that are found.
	Hosts map[sgrules.Role]hostfw.Options
	// PrefixLists holds what is known about the groups' prefix lists, by ID.
	PrefixLists map[string]sgrules.PrefixList
	// Now is the time at which certificates must be valid. If it is zero, their
	// dates are not checked.
	Now time.Time
}

// Check finds the documents of the inputs, and checks them. A fault in one of them
// is a finding of the result, and so is one in a .clustercfg.yaml. Check returns an
// error only if an option is wrong, an input cannot be read, or ctx ends.
//
// fsys may be nil if every input is a stream.
func Check(ctx context.Context, fsys fs.FS, opts Options) (*Result, error) {
	t, err := search(ctx, fsys, opts)
	if err != nil {
		return nil, err
	}
	return t.check(ctx, opts)
}

// A run is one check of the files of a tree.
type run struct {
	*tree
	opts      Options
	documents []*document
	values    budget
	refused   *file // the last for which that had no room
	report    errtypes.Report
	matched   map[*configField]bool // the listed fields that some file has
	k3sPaths  map[string]bool       // the main files of the nodes that have a telling key
}

func (t *tree) check(ctx context.Context, opts Options) (*Result, error) {
	r := &run{tree: t, opts: opts, matched: map[*configField]bool{}}
	r.report.Add(t.report)
	r.k3sPaths = toldK3sPaths(t.files)
	for _, f := range t.files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.find(f)
	}
	r.reportUnmatchedFields()
	for _, c := range r.clusters() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.check()
	}

	result := &Result{Strict: opts.Strict, files: map[string]*file{}, documents: r.documents}
	for _, f := range t.files {
		result.files[f.name] = f
	}
	if t.first != nil {
		result.Strict, result.OutputFormat = opts.Strict || t.first.Strict, t.first.format
	}
	for _, d := range r.documents {
		if d.format.name != "" {
			result.Documents = append(result.Documents, Document{d.format.name, d.position})
		}
	}
	result.Findings, result.Suppressed = r.suppress(distinct(r.report.Findings))
	result.Findings.Sort()
	result.Skipped = r.report.Skipped
	slices.SortStableFunc(result.Skipped, func(a, b errtypes.Skip) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.String(), b.String()))
	})
	result.Skipped = slices.Compact(result.Skipped)
	return result, nil
}

// distinct drops the findings that repeat an earlier one, as those of a file
// that is checked alone and again where it is imported.
func distinct(findings errtypes.Findings) errtypes.Findings {
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(f errtypes.Finding) bool {
		repeated := seen[f.String()]
		seen[f.String()] = true
		return repeated
	})
}

func (r *run) skip(at errtypes.Position, what, why string) {
	r.report.Skipped = append(r.report.Skipped, errtypes.Skip{Position: at, What: what, Why: why})
}
