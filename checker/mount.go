package checker

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// A mount is a ConfigMap that a container sees as a folder.
type mount struct {
	configMap string
	dir       string            // without the first slash; empty if only one file is mounted
	items     map[string]string // the file of each key, or nil for all keys by their names
}

func mountsOf(container, pod *yamltree.Node) []mount {
	var mounts []mount
	for _, at := range container.Get("volumeMounts").Items() {
		for _, volume := range pod.Get("volumes").Items() {
			if volume.Get("name").Text() != at.Get("name").Text() || volume.Get("configMap") == nil {
				continue
			}
			m := mount{configMap: volume.Get("configMap", "name").Text()}
			if at.Get("subPath") == nil {
				m.dir = strings.TrimPrefix(path.Clean(at.Get("mountPath").Text()), "/")
			}
			for _, item := range volume.Get("configMap", "items").Items() {
				if m.items == nil {
					m.items = map[string]string{}
				}
				m.items[item.Get("key").Text()] = item.Get("path").Text()
			}
			mounts = append(mounts, m)
		}
	}
	return mounts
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
		mounts = []mount{{configMap: customConfigMap, dir: "etc/coredns/custom"}}
	}
	for _, m := range mounts {
		if m.configMap == nameOf(holder.object) {
			opts.Dir = m.dir
		}
		maps := where(g.configMaps[m.configMap], func(other parsed[*document]) bool { return sameNamespace(other.document, holder) })
		if maps = near(maps, d); len(maps) == 1 && m.dir != "" {
			files.add(m, maps[0].value)
		}
	}
	return opts
}

func (p *podFS) add(m mount, configMap *document) {
	p.dirs = append(p.dirs, m.dir)
	for key := range configMap.object.Node().Get("data").Fields() {
		if name, ok := m.items[key]; ok {
			p.files[path.Join(m.dir, name)] = configMapKey{configMap, key}
		} else if m.items == nil {
			p.files[path.Join(m.dir, key)] = configMapKey{configMap, key}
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
