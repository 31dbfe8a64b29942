package checker

import (
	"io/fs"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/internal/template"
)

// scriptContainer is a shell script, a systemd unit, a file of variables for one, or a
// file that holds scripts and heredocs, such as a Vagrantfile.
func scriptContainer() container {
	return container{
		marks: []string{"/etc/rancher/"},
		inText: func(r *run, d *document) ([]*document, bool) {
			if blocks, ok := shell.Blocks(d.name, d.src); ok {
				return r.searchBlocks(d, blocks), true
			}
			if found := r.searchUnnamedScriptTemplate(d); found != nil {
				return found, true
			}
			switch text := d.src.Content(); {
			case d.name == k3sArgsVariable:
				return k3sLine{distro: cluster.K3s, words: shell.Whole(d.src).Fields(), joins: true}.search(r, d), true
			case isShellScript(d):
				return r.searchScript(d), true
			case isUnit(text):
				return r.searchUnit(d, shell.ReadUnit(d.src)), true
			case variablesStart().MatchString(firstLine(text)) && !hasYAMLName(d.name):
				found := r.searchUnit(d, shell.ReadVariables(d.src))
				return found, found != nil
			}
			return nil, false
		},
	}
}

// k3sArgsVariable holds the arguments for the installer of k3s. In YAML, a text has the name of its key.
const k3sArgsVariable = "INSTALL_K3S_EXEC"

var (
	shebang        = lazy.Regexp(`^\s*#! ?\S*/(?:env +(?:-S +)?)?(?:ba|da|a|z|k)?sh\b`)
	serviceSection = lazy.Regexp(`(?m)^\s*\[Service\]`)
	flagExpression = lazy.Regexp(`--[\w-]+[= ]\S*\{\{-? `)
	variablesStart = lazy.Regexp(`^(?:export +)?[A-Z][A-Z\d_]*=`)
)

func isShellScript(d *document) bool {
	text := d.src.Content()
	return path.Ext(d.name) == ".sh" || path.Ext(d.name) == ".bash" || shebang().Match(text[:min(len(text), 128)])
}

func isUnit(text []byte) bool {
	return strings.HasPrefix(firstLine(text), "[") && serviceSection().Match(text)
}

// searchUnnamedScriptTemplate is for a script or a unit that has "--flag={{ name }}", though
// its name is not that of a template. A shell would cut the expression into words.
func (r *run) searchUnnamedScriptTemplate(d *document) []*document {
	text := d.src.Content()
	if d.template != nil || !isShellScript(d) && !isUnit(text) || !flagExpression().Match(text) {
		return nil
	}
	return r.search(d.templated(guessSyntax(d.name, d.src)))
}

func (r *run) searchScript(d *document) (found []*document) {
	if !allMarks().in(d.src.Content()) {
		return nil
	}
	blocks, err := shell.Read(d.src, func(c shell.Command) { found = append(found, r.searchCommand(d, c, nil)...) })
	if err == nil {
		return append(found, r.searchBlocks(d, blocks)...)
	}
	f := d.apparentFormat()
	if f == nil && startsCluster().Match(d.src.Content()) {
		f = formatNamed(CommandLine)
	}
	if f == nil {
		return nil
	}
	return d.notRead(f, "a script", errtypes.FindingsOf(err)[0].Message)
}

var startsCluster = lazy.Regexp(`(?m)^[^#\n]*(?:kubeadm (?:init|join) +-|get\.k3s\.io|INSTALL_K3S_EXEC)`)

func (r *run) searchBlocks(d *document, blocks []shell.Block) (found []*document) {
	for _, b := range blocks {
		if isProseOrCode(b.Name) || !allMarks().in(b.Text.Content()) && !isNamedLikeOurs(b.Name) && formatOwning(b.Name) == nil {
			continue
		}
		inner := d.holding(b.Text, b.Name)
		inner.open = inner.open || b.Open
		found = append(found, r.search(inner.templated(b.Syntax))...)
	}
	return found
}

func isDropIn(name string) bool {
	return path.Ext(name) == ".conf" && strings.HasSuffix(path.Dir(name), ".service.d")
}

func (r *run) searchUnit(d *document, unit *shell.Unit) (found []*document) {
	for _, later := range r.laterDropIns(d) {
		unit.Override(shell.ReadUnit(later.src))
	}
	if unit.Starts() {
		blocks := unit.Run(func(c shell.Command) { found = r.searchCommand(d, c, unit) })
		return append(found, r.searchBlocks(d, blocks)...)
	}
	// Its variables go to a command that is written elsewhere.
	for _, v := range unit.Variables {
		component, words := componentOfVariable(d.name, v.Name), v.Value.Fields()
		if component != "" && len(words) > 0 && strings.HasPrefix(words[0].Text(), "--") {
			found = append(found, r.commandLine(d, listRows(words), true, readComponentLine(component))...)
		}
	}
	if rows := etcdRows(unit); rows != nil {
		found = append(found, r.commandLine(d, rows, true, readComponentLine(components.Etcd))...)
	}
	return found
}

// laterDropIns returns the files that systemd reads after the unit or drop-in d.
func (r *run) laterDropIns(d *document) (later []*file) {
	if !d.isFile() {
		return nil
	}
	dir, after := d.name+".d", ""
	if isDropIn(d.name) {
		dir, after = path.Dir(d.name), d.base()
	}
	entries, _ := fs.ReadDir(r.fsys, dir) // Most units have no such folder.
	for _, e := range entries {
		if f := r.kept[path.Join(dir, e.Name())]; f != nil && isDropIn(f.path) && e.Name() > after {
			later = append(later, f)
		}
	}
	return later
}

// commandLine returns the document for the arguments of a command in d.
func (r *run) commandLine(d *document, rows []shell.Row, open bool, read reader) []*document {
	src, err := shell.Sheet(d.src, rows)
	if err != nil {
		return d.failed(formatNamed(CommandLine), err)
	}
	f := *formatNamed(CommandLine)
	f.read = read
	line := d.holding(src, d.name).templated(template.Plain).as(&f)
	line.open = d.open || open
	return r.hold([]*document{line}, src, len(rows))
}
