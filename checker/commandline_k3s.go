package checker

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/k3scfg"
)

// A k3sLine is the arguments of k3s or RKE2, given directly or through the installer.
type k3sLine struct {
	distro  cluster.Distro
	release cluster.Release
	words   []shell.Word
	joins   bool // it is an agent, or has the address of a server in a variable
}

func isK3sRole(w shell.Word) bool { return w.Text() == "server" || w.Text() == "agent" }

var (
	k3sInstallerURL  = lazy.Regexp(`get\.k3s\.io|/k3s[/-](?:\S*[/-])?install\.sh`)
	k3sInstallerFile = lazy.Regexp(`(?i)(?:k3s|install)[^/]*$`)
)

func k3sLineOf(c shell.Command) (k3sLine, bool) {
	_, joins := c.Env("K3S_URL")
	if distro := k3sDistro(cluster.Distro(c.Program())); distro != "" {
		runs := len(c.Words) > 1 && isK3sRole(c.Words[1])
		return k3sLine{distro: distro, words: c.Words[1:], joins: joins || runs && c.Words[1].Text() == "agent"}, runs
	}
	args, ok := k3sInstallerArgs(c)
	if !ok {
		return k3sLine{}, false
	}
	exec, _ := c.Env("INSTALL_K3S_EXEC")
	version, _ := c.Env("INSTALL_K3S_VERSION")
	channel, _ := c.Env("INSTALL_K3S_CHANNEL")
	words := append(exec.Fields(), args...)
	return k3sLine{
		distro: cluster.K3s, release: cluster.ReleaseOf(cmp.Or(version.Text(), channel.Text())), words: words,
		joins: joins || len(words) > 0 && words[0].Text() == "agent",
	}, true
}

// k3sInstallerArgs reports whether c runs the installer, and returns its arguments.
func k3sInstallerArgs(c shell.Command) ([]shell.Word, bool) {
	words := c.Words
	if c.IsShell() {
		words = words[1:]
		for len(words) > 0 && shellOption().MatchString(words[0].Text()) {
			words = words[1:]
		}
		if slices.ContainsFunc(c.Input, func(w shell.Word) bool { return k3sInstallerURL().MatchString(w.Text()) }) {
			return words, true
		}
	}
	if len(words) == 0 || !k3sInstallerFile().MatchString(words[0].Text()) || !c.IsShell() && !strings.Contains(words[0].Text(), "/") {
		return nil, false
	}
	// A script of the user's own may have the same name, but hardly these variables.
	return words[1:], slices.ContainsFunc([]string{"EXEC", "SKIP_DOWNLOAD"}, func(name string) bool {
		_, set := c.Env("INSTALL_K3S_" + name)
		return set
	})
}

var shellOption = lazy.Regexp(`^(?:-[a-z]*|--)$`)

// search returns the document for the config that says what the flags say.
func (l k3sLine) search(r *run, d *document) []*document {
	var names []string
	byName := map[string][]shell.Row{}
	for name, row := range flagRows(l.words) {
		if byName[name] = append(byName[name], row); len(byName[name]) == 1 {
			names = append(names, name)
		}
	}
	var rows []shell.Row
	for _, name := range names {
		items, key := byName[name], strconv.Quote(name)+": "
		if len(items) == 1 && !strings.HasSuffix(name, "-arg") {
			items[0].Key = key
		} else {
			rows = append(rows, shell.Row{Key: key, Words: items[0].Words})
		}
		rows = append(rows, items...)
	}
	if rows == nil {
		return nil
	}
	l.joins = l.joins || byName["server"] != nil || byName["s"] != nil
	return r.commandLine(d, rows, mayAddFlags(l.words) || byName["config"] != nil || byName["c"] != nil, l.read)
}

// flagRows yields the name of each flag among words, and its value as the item of a list.
// A flag without "=" has the next word as its value, unless that is a flag or the role.
func flagRows(words []shell.Word) iter.Seq2[string, shell.Row] {
	isFlag := func(i int) bool { return strings.HasPrefix(words[i].Text(), "-") }
	return func(yield func(string, shell.Row) bool) {
		for i, word := range words {
			written, value, hasValue := word.Cut("=")
			name, row := strings.TrimLeft(written.Text(), "-"), shell.Row{Key: "- ", Value: &value, Words: words[i : i+1]}
			switch {
			case !isFlag(i) || !flagName().MatchString(name):
				continue
			case hasValue:
			case i+1 < len(words) && !isFlag(i+1) && !isK3sRole(words[i+1]):
				value, row.Words = words[i+1], words[i:i+2]
			default:
				value = word.Replaced("true")
			}
			if !yield(name, row) {
				return
			}
		}
	}
}

var flagName = lazy.Regexp(`^[a-z][a-z\d_-]*$`)

func (l k3sLine) read(g *group, d *document) (func() errtypes.Report, error) {
	f, err := k3scfg.Load(d.src)
	if err != nil {
		return nil, err
	}
	// The node also reads its config.yaml.
	command := k3scfg.Command{Distro: l.distro, Flags: f, Open: d.open || l.joins || g.has(d, K3s)}
	facts := command.Facts()
	facts.Kubernetes = l.release
	g.tellFacts(d, facts, !command.Open && f.IsServer())
	return func() errtypes.Report { return g.forRelease(d, l.release, command.Check) }, nil
}

// has reports whether the group of d has a document of a format.
func (g *group) has(d *document, name Format) bool {
	type present map[Format]bool
	if len(kept[present](g)) == 0 {
		all := present{}
		for _, other := range g.documents {
			if other.format != nil {
				all[other.format.name] = true
			}
		}
		keep(g, d, all)
	}
	return kept[present](g)[0].value[name]
}
