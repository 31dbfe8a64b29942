package checker

import (
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// A follower leads references to the files among the inputs.
type follower struct {
	*run
	// configs holds the documents of the named formats by the last part of their name,
	// and files the inputs in which nothing was recognised.
	configs map[string][]*document
	files   map[string][]*file
	inFile  map[*file][]*document
}

// followFlags tells each config file which flag names it, so that it is checked for the
// release and the other flags of that program. A file that is certainly the one named is
// checked as that kind of config, even if nothing in it says so.
func (r *run) followFlags() {
	f := follower{r, map[string][]*document{}, map[string][]*file{}, map[*file][]*document{}}
	formats := namedFormats()
	for _, d := range r.documents {
		f.inFile[d.file] = append(f.inFile[d.file], d)
		if d.format != nil && slices.ContainsFunc(formats, func(named namedFormat) bool { return named.name == d.format.name }) {
			f.configs[d.base()] = append(f.configs[d.base()], d)
		}
	}
	for _, file := range r.files {
		if file.path != "" && file.err == nil && file.format == nil && f.inFile[file] == nil {
			f.files[path.Base(file.path)] = append(f.files[path.Base(file.path)], file)
		}
	}
	if len(f.configs)+len(f.files) == 0 {
		return
	}
	for _, d := range r.documents {
		if d.format != nil && d.isRead() {
			for _, ref := range r.referencesOf(d) {
				f.follow(ref, "")
			}
		}
	}
	for _, d := range r.documents {
		if d.format != nil && d.format.name == AdmissionConfig && d.isRead() && d.isObject() {
			if ref, ok := podSecurityReference(d); ok && !path.IsAbs(ref.onNode) {
				f.follow(ref, path.Join(path.Dir(d.name), ref.onNode))
			} else if ok {
				f.follow(ref, "")
			}
		}
	}
}

// follow finds the file of a reference. exact is its name among the inputs, if that is known.
func (f follower) follow(ref reference, exact string) {
	base, from := path.Base(ref.onNode), ref.from.file
	for _, file := range f.files[base] {
		if file.path == exact && ref.from.isFile() || sameNode(file, ref) {
			f.claim(file, ref)
			return
		}
	}
	// A repository seldom has the node's folders. Take the config near by whose path ends most alike.
	var best []*document
	most, near := 0, path.Clean("/"+home(from.folder.path))
	for _, d := range f.configs[base] {
		if d.format.name != ref.format || d.file != from && !strings.HasPrefix("/"+d.file.path, strings.TrimSuffix(near, "/")+"/") && !sameNode(d.file, ref) {
			continue
		}
		score := 2 * sharedEnding(d.name, ref.onNode)
		if d.file == from || d.name == exact {
			score++
		}
		if score > most {
			best, most = nil, score
		}
		if score == most {
			best = append(best, d)
		}
	}
	if slices.ContainsFunc(best, func(d *document) bool { return d.file != best[0].file }) {
		return
	}
	for _, d := range best {
		if d.namedBy == nil {
			d.namedBy = &ref
		}
	}
}

// sameNode reports whether f lies at the path of a reference, in a copy of a node's files
// that also holds the reference.
func sameNode(f *file, ref reference) bool {
	root, ok := strings.CutSuffix("/"+f.path, ref.onNode)
	return ok && path.IsAbs(ref.onNode) && strings.HasPrefix("/"+ref.from.file.path, root+"/")
}

// sharedEnding counts the parts in which two paths end alike.
func sharedEnding(a, b string) (n int) {
	for ; path.Base(a) == path.Base(b) && path.Base(a) != "/" && path.Base(a) != "."; n++ {
		a, b = path.Dir(a), path.Dir(b)
	}
	return n
}

// claim makes a document of a file in which nothing was recognised.
func (f follower) claim(file *file, ref reference) {
	d, text := wholeFile(file).as(formatNamed(ref.format)), file.src.Content()
	switch {
	case f.inFile[file] != nil, standInCause(d) != "", containsAny(text, "ENC["), placeholder.In(string(text)):
	case ref.format == PodSecurityConfig && len(file.src.Bytes()) == 0: // That stands for the defaults.
	case ref.format == AdmissionConfig && containsAny(text, "imagePolicy", "podNodeSelectorPluginConfig"): // These two need no header.
	default:
		d.namedBy = &ref
		f.documents, f.inFile[file] = append(f.documents, d), []*document{d}
	}
}
