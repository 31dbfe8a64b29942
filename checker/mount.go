package checker

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A mount is a volume that a container sees.
type mount struct {
	configMap string            // empty for a volume of another kind
	path      string            // without the first slash
	oneFile   bool              // it has a subPath
	items     map[string]string // the file of each key, or empty for all keys by their names
	volume    int               // its index among the pod's
}

func mountsOf(container, pod *yamltree.Node) (mounts []mount) {
	for _, at := range container.Get("volumeMounts").Items() {
		m := mount{path: strings.TrimPrefix(path.Clean(at.Get("mountPath").Text()), "/"), oneFile: at.Get("subPath") != nil, items: map[string]string{}}
		for i, volume := range pod.Get("volumes").Items() {
			if volume.Get("name").Text() == at.Get("name").Text() {
				m.configMap, m.volume = volume.Get("configMap", "name").Text(), i
				for _, item := range volume.Get("configMap", "items").Items() {
					m.items[item.Get("key").Text()] = item.Get("path").Text()
				}
			}
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// unlisted returns the items of the ConfigMap's volume that holds a file, if they lack it.
func (s dnsServer) unlisted(file string) (errtypes.Position, bool) {
	var innermost mount
	for _, m := range s.mounts {
		if strings.HasPrefix(file+"/", "/"+m.path+"/") && len(m.path) > len(innermost.path) {
			innermost = m
		}
	}
	mayBeFile := func(name string) bool { return placeholder.In(name) || path.Join("/", innermost.path, name) == file }
	if len(innermost.items) == 0 || innermost.oneFile || slices.ContainsFunc(slices.Collect(maps.Values(innermost.items)), mayBeFile) {
		return errtypes.Position{}, false
	}
	pod := s.workload.object.Key(podSpec(s.workload.object.Node())...)
	return pod.Key("volumes").Index(innermost.volume).Key("configMap", "items").Position(), true
}

// compareVolumes compares the files that each Corefile names with the volumes of its workload.
func (g *group) compareVolumes() {
	for _, f := range kept[*corefile.File](g) {
		for _, server := range g.serversOf(f.document) {
			if server.workload != nil && !server.workload.open {
				g.add(f.document, f.value.CheckVolumes(server.unlisted))
			}
		}
	}
}

// A podFS is the files that a Corefile sees: the keys of the ConfigMaps that
// are at hand, over the folder that stands for the root.
type podFS struct {
	*group
	from  *document
	dirs  []string // those that a ConfigMap fills
	files map[string]configMapKey
}

type configMapKey struct {
	configMap *document
	key       string
}

// filesAround returns what the Corefile of d can import. Without a workload, it
// assumes the folders of CoreDNS's usual manifests.
func (g *group) filesAround(d *document, server dnsServer) corefile.ExpandOptions {
	files := &podFS{group: g, from: d, files: map[string]configMapKey{}}
	opts := corefile.ExpandOptions{Covers: files.covers, Env: g.opts.DNS.Env}
	holder := d.configMap()
	if g.Root != "" || holder != nil { // A pod may mount any other files.
		opts.FS = files
	}
	if holder == nil {
		if g.Root != "" && d.outer == nil {
			opts.Dir = "etc/coredns"
			if dir := relativePath(g.Root, d.file.folder.path); d.file.path != "" && fs.ValidPath(dir) {
				opts.Dir = dir
			}
		}
		return opts
	}
	mounts := server.mounts
	if mounts == nil && !isFragment(d) {
		mounts = []mount{{configMap: customConfigMap, path: "etc/coredns/custom"}}
	}
	for _, m := range where(mounts, func(m mount) bool { return m.configMap != "" && !m.oneFile }) {
		if m.configMap == nameOf(holder.object) {
			opts.Dir = m.path
		}
		named := where(g.configMaps[m.configMap], func(other parsed[*document]) bool { return sameNamespace(other.document, holder) })
		if named = near(named, d); len(named) == 1 {
			files.add(m, named[0].value)
		}
	}
	return opts
}

func (p *podFS) add(m mount, configMap *document) {
	p.dirs = append(p.dirs, m.path)
	for key := range configMap.object.Node().Get("data").Fields() {
		if name, ok := m.items[key]; ok {
			p.files[path.Join(m.path, name)] = configMapKey{configMap, key}
		} else if len(m.items) == 0 {
			p.files[path.Join(m.path, key)] = configMapKey{configMap, key}
		}
	}
}

func (p *podFS) mounted(name string) bool {
	return slices.Contains(p.dirs, path.Dir(name)) || p.files[name].configMap != nil
}

func (p *podFS) covers(name string) bool { return p.Root != "" || p.mounted(name) }

// Glob implements [fs.GlobFS].
func (p *podFS) Glob(pattern string) ([]string, error) {
	if !p.mounted(pattern) && p.Root != "" {
		root, err := fs.Sub(p.fsys, p.Root)
		if err != nil {
			return nil, err
		}
		return fs.Glob(root, pattern)
	}
	var names []string
	for name := range p.files {
		if ok, err := path.Match(pattern, name); err != nil {
			return nil, err
		} else if ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Open implements [fs.FS]. Files are read through ReadText.
func (p *podFS) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
}

// ReadText implements [corefile.TextFS].
func (p *podFS) ReadText(name string) (*source.Text, error) {
	if at, ok := p.files[name]; ok {
		p.imported[at] = true
		return at.configMap.object.Key("data", at.key).Nested()
	}
	if p.mounted(name) || p.Root == "" || !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	full, dir := path.Join(p.Root, name), p.from.file.folder
	if f := p.kept[full]; f != nil && f.err == nil { // It may have been fixed by now.
		return f.src, nil
	}
	return readSource(p.fsys, full, path.Join(dir.name, relativePath(dir.path, full)))
}

// relativePath returns the path from one name of a file system to another.
func relativePath(from, to string) string {
	rel, _ := filepath.Rel(filepath.FromSlash("/"+from), filepath.FromSlash("/"+to)) // Both start at one root.
	return filepath.ToSlash(rel)
}
