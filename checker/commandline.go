package checker

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

// CommandLine is the format of the arguments of kubeadm, k3s, RKE2 or a component, in a
// script, a systemd unit or a file of variables.
const CommandLine Format = "command-line"

// commandLineFormat is copied for each command, with the reader of its program.
func commandLineFormat() *format {
	return &format{
		name: CommandLine, noun: "command line",
		marks: append(releaseMarks(),
			"kubeadm init", "kubeadm join", "get.k3s.io", "INSTALL_K3S", "k3s server", "k3s agent", "bin/k3s", "rke2 server", "rke2 agent",
			"KUBELET_", "KUBE_API", "KUBE_CONTROLLER", "KUBE_SCHEDULER", "KUBE_PROXY", "bin/kube-", "bin/kubelet", "kubelet -", `kubelet \`,
			"bin/etcd", "etcd --", `etcd \`, "ETCD_INITIAL", "ETCD_LISTEN"),
		// A flag follows, or what may stand for one or before one, perhaps on the next line of a string or a list.
		mentions:  mentions{programNames, `kube-(apiserver|controller-manager|scheduler|proxy)[\s"'\\nrt,-]+(-\w|[$<{@%#\x60]|[\d&]?>)`},
		named:     isDropIn,
		standsFor: []Format{CommandLine},
		read: func(_ *group, d *document) (func() errtypes.Report, error) {
			wrong := input.WrongKind.Finding("the input runs no program whose command line is known", "")
			wrong.Position = d.src.At(0, 0)
			return nil, wrong
		},
	}
}

// A reader is the function read of a format.
type reader = func(*group, *document) (func() errtypes.Report, error)

func commandComponents() []components.Component {
	return []components.Component{components.APIServer, components.ControllerManager, components.Scheduler, components.Kubelet, components.KubeProxy, components.Etcd}
}

// searchCommand returns the document for a command of d, if its program is one of ours.
// unit is nil in a script.
func (r *run) searchCommand(d *document, c shell.Command, unit *shell.Unit) []*document {
	if slices.ContainsFunc(c.Words, func(w shell.Word) bool { return slices.Contains(onlyAsk, w.Text()) }) {
		return nil
	}
	if line, ok := k3sLineOf(c); ok {
		return line.search(r, d)
	}
	if c.Program() == "kubeadm" {
		return r.searchKubeadmLine(d, c.Words)
	}
	component := components.Component(c.Program())
	if !slices.Contains(commandComponents(), component) {
		return nil
	}
	rows, open := listRows(c.Words), mayAddFlags(c.Words[1:])
	if component == components.Etcd { // It also reads variables, which may come from anywhere.
		if open = open || unit == nil || unit.HasFile; unit != nil {
			rows, open = append(rows, etcdRows(unit)...), open || len(etcdRows(unit)) > 0
		}
	}
	if !slices.ContainsFunc(rows, func(row shell.Row) bool { return strings.HasPrefix(row.Value.Text(), "-") }) {
		return nil
	}
	return r.commandLine(d, rows, open, readComponentLine(component))
}

// onlyAsk are the flags with which a program prints something and exits.
var onlyAsk = []string{"-h", "--help", "--version", "--version=raw"}

// mayAddFlags reports whether a word, such as "$@", may stand for flags.
func mayAddFlags(words []shell.Word) bool {
	return slices.ContainsFunc(words, func(w shell.Word) bool {
		name, _, _ := strings.Cut(w.Text(), "=")
		return placeholder.In(name)
	})
}

func listRows(words []shell.Word) (rows []shell.Row) {
	for _, w := range words {
		rows = append(rows, shell.Row{Key: "- ", Value: &w, Words: []shell.Word{w}})
	}
	return rows
}

// etcdMemberFlags say who the members of etcd are.
var etcdMemberFlags = []string{
	"name", "data-dir", "listen-peer-urls", "listen-client-urls", "initial-advertise-peer-urls", "advertise-client-urls",
	"initial-cluster", "initial-cluster-state", "initial-cluster-token",
}

// etcdRows returns those of the flags that etcd takes from its variables.
func etcdRows(unit *shell.Unit) (rows []shell.Row) {
	for _, v := range unit.Variables {
		name, isEtcds := strings.CutPrefix(v.Name, "ETCD_")
		if name = strings.ReplaceAll(strings.ToLower(name), "_", "-"); isEtcds && slices.Contains(etcdMemberFlags, name) && v.Value.Text() != "" {
			flag := v.Value.Replaced("--" + name + "=" + v.Value.Text())
			rows = append(rows, listRows([]shell.Word{flag})...)
		}
	}
	return rows
}

// componentOfVariable returns the component that gets a variable of a file, or "".
func componentOfVariable(file, variable string) components.Component {
	for _, c := range commandComponents() {
		prefix := strings.ToUpper(strings.ReplaceAll(string(c), "-", "_")) + "_"
		holdsFlags := strings.HasSuffix(variable, "ARGS") || strings.HasSuffix(variable, "OPTS") || strings.HasSuffix(variable, "OPTIONS")
		if path.Base(path.Dir(file)) == string(c)+".service.d" || holdsFlags && strings.HasPrefix(variable, prefix) {
			return c
		}
	}
	return ""
}

func readComponentLine(component components.Component) reader {
	return func(g *group, d *document) (func() errtypes.Report, error) {
		stream, err := yamltree.Parse(d.src, yamltree.Options{})
		if err != nil {
			return nil, err
		}
		argsFor := func(kubernetes string) *components.Args {
			holder := components.Holder{Form: components.Words, Open: d.open, Complete: !d.open, FlagsAreUsual: true}
			return components.Program{Component: component, Release: cluster.ReleaseOf(kubernetes)}.Args(holder, components.Place(stream.Document(0)))
		}
		args := argsFor(g.Kubernetes)
		keep(g, d, args)
		g.tellFacts(d, args.Facts(), false)
		return func() errtypes.Report {
			if component == components.Etcd { // It was installed apart from Kubernetes, so the documents near it do not tell its version.
				return args.Check()
			}
			return g.forRelease(d, 0, func(kubernetes string) errtypes.Report { return argsFor(kubernetes).Check() })
		}, nil
	}
}

func (r *run) searchKubeadmLine(d *document, words []shell.Word) []*document {
	texts := make([]*source.Text, len(words))
	for i, w := range words {
		texts[i], _ = w.Nested(d.src) // A word that is not text makes it no command of kubeadm.
	}
	command, err := kubeadmcfg.LoadCommand(texts...)
	if errors.Is(err, errtypes.WrongKind) {
		return nil
	} else if err != nil {
		return d.failed(formatNamed(CommandLine), err)
	}
	return r.commandLine(d, listRows(words), mayAddFlags(words[2:]) || command.IsPhase(), func(g *group, d *document) (func() errtypes.Report, error) {
		if facts, ok := command.Facts(); ok {
			g.tellFacts(d, facts, !g.has(d, Kubeadm))
		}
		return func() errtypes.Report {
			return g.forRelease(d, 0, func(kubernetes string) errtypes.Report {
				return command.Check(kubeadmcfg.CheckOptions{Kubernetes: kubernetes, Open: d.open})
			})
		}, nil
	})
}
