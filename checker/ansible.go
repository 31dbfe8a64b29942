package checker

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// followCopies reads the files that Ansible's tasks install under the name of a format,
// and gives each that name. Their own names and content may show nothing.
func (t *tree) followCopies() {
	for _, f := range t.files {
		if f.err != nil || f.path == "" || f.format != nil || !hasYAMLName(f.path) || !containsAny(f.src.Content(), " dest:") {
			continue
		}
		if stream, err := yamltree.Parse(f.src, yamltree.Options{}); err == nil {
			t.followTasks(f, stream.Document(0).Node())
		}
	}
}

// followTasks takes a list of plays or tasks.
func (t *tree) followTasks(in *file, list *yamltree.Node) {
	for _, task := range list.Items() {
		for key, n := range task.Fields() {
			src, dest := n.Get("src").Text(), n.Get("dest").Text()
			switch module := strings.TrimPrefix(key, "ansible.builtin."); {
			case n.Kind() == yamltree.KindSequence:
				t.followTasks(in, n)
			case src == "" || path.IsAbs(src) || n.Get("remote_src") != nil || formatOwning(dest) == nil:
			case module == "template":
				t.install(in, "templates", src, dest+".j2")
			case module == "copy":
				t.install(in, "files", src, dest)
			}
		}
	}
}

// install looks for src as Ansible does: in the role's folder for such files, and then
// beside the tasks. It takes only a file that is among the inputs.
func (t *tree) install(tasks *file, folder, src, dest string) {
	for _, way := range []string{path.Join("..", folder, src), path.Join(folder, src), src} {
		full, name := path.Join(path.Dir(tasks.path), way), path.Join(path.Dir(tasks.name), way)
		if info, err := fs.Stat(t.fsys, full); err != nil || !info.Mode().IsRegular() {
			continue
		}
		inside := slices.IndexFunc(t.walked, func(top string) bool { return top == "." || strings.HasPrefix(full, top+"/") })
		if t.kept[full] == nil && inside >= 0 {
			f := &file{path: full, name: name, folder: t.folderAt(path.Dir(full), path.Dir(name)), top: t.walked[inside], link: true}
			if text, err := readSource(t.fsys, full, name); err == nil && !f.folder.excludes(full) {
				t.keep(f, text.Bytes())
			}
		}
		if f := t.kept[full]; f != nil && f.format == nil && formatOwning(full) == nil {
			f.installedAs = dest
		}
		return
	}
}
