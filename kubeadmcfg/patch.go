package kubeadmcfg

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/yamledit"
)

// PatchOptions are the options of [File.Patch].
type PatchOptions struct {
	// Kind is the target of a patch that names none, such as a bare list of
	// operations. It can be left out if the file has only one document.
	Kind Kind
	// Name stands in the positions of errors about the patch itself, to tell
	// them from those about the file. The default is "patch".
	Name string
}

// Patch applies the patches in a YAML or JSON stream, in order and as one edit.
// Each document of the stream is one of:
//
//   - A merge patch (RFC 7386): a part of a document with its kind. null removes
//     a field, and a list replaces the whole list.
//   - A JSON patch (RFC 6902): a list of operations.
//   - A JSON patch with its target, as kind and kinder write it: a mapping of
//     "kind", optionally "group" and "version", and "patch", which holds the
//     operations as a list or as text. A list of such mappings will also do.
//
// A patch applies to the document of its kind, and if it names an API version,
// only to that version. A patch that matches nothing is an error. So is one that
// brings in a mistyped key, or a value that kubeadm would refuse by itself.
// Whether fields agree with one another is left to [File.Check], because it may
// take several patches to make them.
//
// In a merge patch with no apiVersion, extra arguments are converted to the form
// of the target. A mapping then sets each flag that it names, and keeps the others.
//
// Unlike other edits, a JSON patch that appends, moves or removes does so again,
// or fails, when it is repeated.
func (f *File) Patch(patch []byte, opts PatchOptions) error {
	p := patcher{file: f, kind: opts.Kind, name: cmp.Or(opts.Name, "patch"), budget: limits.MaxBytes}
	stream, err := p.parse(patch)
	if err != nil {
		return redacted(err)
	}
	return f.edit(func() error {
		for _, doc := range documentsOf(stream) {
			if err := p.apply(doc.Place); err != nil {
				return err
			}
		}
		return p.newFaults()
	})
}

// A patcher applies the patches of one call.
type patcher struct {
	file   *File
	kind   Kind
	name   string
	budget int // what copies and moves may still add up to, in bytes

	targets []patched
}

// A patched is a document that a patch has matched.
type patched struct {
	document
	faults  map[string]int // those that it had before
	written [][]string     // the paths that were written to
}

// blame marks the findings in err as being about the patch.
func (p *patcher) blame(err error) error { return errtypes.FindingsOf(err).InFile(p.name).Err() }

func (p *patcher) parse(patch []byte) (*yamledit.Stream, error) {
	stream, err := yamledit.Parse(patch, yamledit.Options{})
	if err != nil {
		return nil, p.blame(err)
	}
	docs := documentsOf(stream)
	if len(docs) == 0 {
		return nil, p.blame(fault(errtypes.Empty, "the patch is empty", ""))
	}
	for _, doc := range docs {
		if err := doc.Duplicates().Err(); err != nil {
			return nil, p.blame(err)
		}
	}
	return stream, nil
}

func (p *patcher) apply(patch yamledit.Place) error {
	n := patch.Node()
	switch {
	case n.Kind() == yamledit.KindMapping && n.Get("patch") != nil:
		return p.applyWrapped(patch)
	case n.Kind() == yamledit.KindMapping:
		return p.applyMerge(patch)
	case n.Kind() != yamledit.KindSequence:
		return p.blame(patch.Finding(errtypes.WrongType, "a patch is a mapping or a list of operations, but this is "+n.Kind().String(), ""))
	case patch.Index(0).Node().Get("patch") == nil:
		return p.applyOperations(patch, patch, p.blame)
	}
	for _, item := range patch.Items() {
		if err := p.applyWrapped(item); err != nil {
			return err
		}
	}
	return nil
}

// applyWrapped applies the operations under the key "patch".
func (p *patcher) applyWrapped(wrapper yamledit.Place) error {
	for key := range wrapper.Node().Fields() {
		if !slices.Contains([]string{"apiVersion", "group", "version", "kind", "name", "patch"}, key) {
			return p.blame(wrapper.Key(key).Finding(errtypes.UnknownField, "a JSON patch's target has no such key",
				"the keys are kind, group, version, apiVersion and patch"))
		}
	}
	at := wrapper.Key("patch")
	if at.Node().Kind() != yamledit.KindString {
		return p.applyOperations(wrapper, at, p.blame)
	}
	blame := func(err error) error {
		findings := errtypes.FindingsOf(err)
		for i := range findings {
			findings[i].Position, findings[i].Related = at.InnerPosition(findings[i].Position), nil
		}
		return p.blame(findings.Err())
	}
	stream, err := p.parse([]byte(at.Node().Text()))
	if err != nil {
		return blame(err)
	}
	for _, doc := range documentsOf(stream) {
		if err := p.applyOperations(wrapper, doc.Place, blame); err != nil {
			return err
		}
	}
	return nil
}

// target returns the document that a patch with the given header is for.
func (p *patcher) target(header yamledit.Place) (*patched, error) {
	kind, kinds := cmp.Or(Kind(header.Node().Get("kind").Text()), p.kind), p.file.Kinds()
	if kind == "" && len(kinds) == 1 {
		kind = kinds[0]
	}
	switch at := header.Key("kind"); {
	case kind == "":
		return nil, p.blame(at.Finding(errtypes.Ambiguous, "the patch names no kind, and the file has "+listKinds(kinds, ", "),
			"name one in the patch, in PatchOptions, or with --kind on the command line"))
	case !kind.known():
		f := placed(unknownKind(kind), at)
		f.Reason, f.Message = errtypes.NotFound, "the patch matches nothing: "+f.Message
		return nil, p.blame(f)
	}
	d, err := p.file.editable(kind)
	if f := findingIn(err); f != nil && f.Reason == errtypes.NotFound {
		f.Message = "the patch matches nothing: " + f.Message
		f.Hint += " with --kind " + string(kind)
		return nil, p.blame(placed(f, header.Key("kind")))
	} else if err != nil {
		return nil, err
	}
	if err := p.matchVersion(header, d); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.targets, func(t patched) bool { return t.index == d.index })
	if i < 0 {
		i, p.targets = len(p.targets), append(p.targets, patched{document: d, faults: map[string]int{}})
		for _, f := range fieldFaults(d) {
			p.targets[i].faults[faultKey(f)]++
		}
	}
	p.targets[i].document = d
	return &p.targets[i], nil
}

func (p *patcher) matchVersion(header yamledit.Place, d document) error {
	group, version, _ := strings.Cut(d.apiVersion, "/")
	parts := [][2]string{{"apiVersion", d.apiVersion}}
	if header.Node().Get("patch") != nil {
		parts = append(parts, [2]string{"group", group}, [2]string{"version", version})
	}
	for _, part := range parts {
		if at := header.Key(part[0]); isSet(at) && at.Node().Text() != part[1] {
			return p.blame(at.Finding(errtypes.NotFound,
				fmt.Sprintf("the patch matches nothing: it is for %.64q, and the file's %s is %s", at.Node().Text(), d.kind, d.apiVersion),
				"rewrite it for that version, or leave the version out"))
		}
	}
	return nil
}

// fieldFaults returns the errors in single fields of d. An unknown key counts only if
// it is a known one mistyped, misplaced or from another API version.
func fieldFaults(d document) errtypes.Findings {
	c := checker{foreignKeys: true}
	c.fields(d)
	return slices.DeleteFunc(c.findings, func(f errtypes.Finding) bool { return f.Severity != errtypes.Error })
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// faultKey is the same for a fault before and after its list has shifted.
func faultKey(f errtypes.Finding) string {
	return listIndex.ReplaceAllString(f.Field, "[]") + " " + f.Message
}

// newFaults refuses a result that has faults which the file had not.
func (p *patcher) newFaults() error {
	var added errtypes.Findings
	for _, t := range p.targets {
		d := documentAt(p.file.stream, t.index)
		if d.kind != t.kind || d.headerFault() != nil {
			return p.blame(fault(errtypes.Unsupported, "the patch would change the kind of the "+string(t.kind)+
				", or give it an API version that kubeadm does not have", ""))
		}
		for _, path := range t.written {
			if err := d.mistypedAlong(path); err != nil {
				return err
			}
		}
		for _, f := range fieldFaults(d) {
			if t.faults[faultKey(f)]--; t.faults[faultKey(f)] < 0 {
				f.Position, f.Message = errtypes.Position{File: p.name}, "after the patch: "+f.Message
				added = append(added, f)
			}
		}
	}
	return added.Err()
}

// mistypedAlong reports a key that is a mistyping of one on the path.
func (d document) mistypedAlong(path []string) error {
	at, s := d.Place, schema[d.kind]
	for _, step := range path {
		if i, ok := listPosition(at, step); ok {
			at, s = at.Index(i), s.item()
			continue
		}
		if err := mistyped(at, s, step); err != nil {
			return err
		}
		at = at.Key(step)
		s, _ = s.field(step, d.apiVersion)
	}
	return nil
}
