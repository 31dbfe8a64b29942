package checker

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/shell"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

var (
	ruleFlagBesideConfig = rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/flag-beside-config", Reason: errtypes.UnknownField,
		Summary: "A kubeadm command has --config and a flag that the config replaces, and kubeadm refuses to mix them.",
		Bad:     errtypes.Example{"init.sh": "kubeadm init --config kubeadm.yaml --pod-network-cidr 10.244.0.0/16\n"},
		Good:    errtypes.Example{"init.sh": "kubeadm init --config kubeadm.yaml --upload-certs\n"},
	})
	ruleUnknownKubeadmFlag = rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/unknown-flag", Reason: errtypes.UnknownField,
		Summary: "A kubeadm command has a flag that no known release of kubeadm has.",
		Bad:     errtypes.Example{"init.sh": "kubeadm init --pod-network-cdir 10.244.0.0/16\n"},
		Good:    errtypes.Example{"init.sh": "kubeadm init --pod-network-cidr 10.244.0.0/16\n"},
	})
)

// kubeadmFlags returns the flags of a command: those that it refuses beside --config, and
// the others. Both are nil for a command that is not known.
func kubeadmFlags(command string) (settings, others []string) {
	const shared = "apiserver-advertise-address apiserver-bind-port certificate-key cri-socket patches token " +
		"add-dir-header log-file-max-size one-output vmodule "
	own := map[string]string{
		"init": `apiserver-cert-extra-sans cert-dir control-plane-endpoint feature-gates image-repository kubernetes-version pod-network-cidr
			service-cidr service-dns-domain token-ttl`,
		"join": "control-plane discovery-file discovery-token discovery-token-ca-cert-hash discovery-token-unsafe-skip-ca-verification tls-bootstrap-token",
	}[command]
	if own == "" {
		return nil, nil
	}
	return strings.Fields(shared + own), strings.Fields("config dry-run ignore-preflight-errors log-file node-name rootfs upload-certs v")
}

// kubeadmFields lists the flags of "kubeadm init" that say something about the cluster,
// with the fields that they set. The last two are those of an InitConfiguration.
var kubeadmFields = []struct{ flag, parent, key string }{
	{"control-plane-endpoint", "", "controlPlaneEndpoint"},
	{"apiserver-cert-extra-sans", "apiServer", "certSANs"},
	{"pod-network-cidr", "networking", "podSubnet"},
	{"service-cidr", "networking", "serviceSubnet"},
	{"service-dns-domain", "networking", "dnsDomain"},
	{"apiserver-advertise-address", "localAPIEndpoint", "advertiseAddress"},
	{"apiserver-bind-port", "localAPIEndpoint", "bindPort"},
}

// A kubeadmLine is a command "kubeadm init" or "kubeadm join".
type kubeadmLine struct {
	script *source.Text
	words  []shell.Word
	flags  []flag
}

func (r *run) searchKubeadmLine(d *document, words []shell.Word) []*document {
	if len(words) < 3 {
		return nil
	}
	l := kubeadmLine{d.src, words, flagsIn(words[2:])}
	if settings, _ := kubeadmFlags(words[1].Text()); settings == nil || l.flags == nil {
		return nil
	}
	return r.commandLine(d, listRows(words), mayAddFlags(words[2:]) || l.isPhase(), l.read)
}

// isPhase reports whether it runs one step, which has some of the flags and a few of its own.
func (l kubeadmLine) isPhase() bool { return l.words[2].Text() == "phase" }

func (l kubeadmLine) read(g *group, d *document) (func() errtypes.Report, error) {
	if _, hasConfig := lastFlag(l.flags, "config"); hasConfig || l.words[1].Text() != "init" {
		return func() errtypes.Report {
			return g.forRelease(d, 0, func(kubernetes string) errtypes.Report { return l.checkNames(hasConfig, cluster.ReleaseOf(kubernetes)) })
		}, nil
	}
	version, _ := lastFlag(l.flags, "kubernetes-version")
	release := cluster.ReleaseOf(version.text())
	config, err := l.config()
	if err != nil {
		return nil, err
	}
	toFlags := kubeadmFieldsAsFlags()
	facts := config.Facts()
	facts.Kubernetes, facts.Words.Config = release, "kubeadm command"
	for _, field := range []*string{&facts.Pods.Field, &facts.Services.Field, &facts.Domain.Field, &facts.Endpoint.Field, &facts.SANs.Field, &facts.APIPort.Field} {
		*field = toFlags.Replace(*field)
	}
	if !l.isPhase() {
		g.tellFacts(d, facts, !g.has(d, Kubeadm))
	}
	return func() errtypes.Report {
		report := l.checkNames(false, release)
		// These fields mean the same in every release. What is found at the command's name is about others.
		for _, f := range config.Check(kubeadmcfg.CheckOptions{Open: d.open}).Findings {
			if f.Position != d.position {
				f.Field, _, _ = strings.Cut(toFlags.Replace(f.Field), "[")
				f.Message, f.Hint, f.Fixes = toFlags.Replace(f.Message), toFlags.Replace(f.Hint), nil
				report.Findings = append(report.Findings, f)
			}
		}
		return report
	}, nil
}

func kubeadmFieldsAsFlags() *strings.Replacer {
	var pairs []string
	for _, f := range kubeadmFields {
		pairs = append(pairs, f.parent+"."+f.key, "--"+f.flag, f.key, "--"+f.flag)
	}
	return strings.NewReplacer(pairs...)
}

// config returns the config that kubeadm makes of the flags.
func (l kubeadmLine) config() (*kubeadmcfg.File, error) {
	const header = "apiVersion: kubeadm.k8s.io/v1beta4"
	var rows []shell.Row
	frame := func(lines ...string) {
		for _, line := range lines {
			rows = append(rows, shell.Row{Key: line, Words: l.words[:1]})
		}
	}
	frame(header, "kind: ClusterConfiguration")
	parent := ""
	for _, field := range kubeadmFields {
		if field.parent != parent {
			if parent = field.parent; parent == "localAPIEndpoint" {
				frame("---", header, "kind: InitConfiguration")
			}
			frame(parent + ":")
		}
		key := strings.Repeat(" ", min(len(parent), 1)) + field.key + ": "
		f, _ := lastFlag(l.flags, field.flag)
		switch _, err := strconv.ParseUint(f.text(), 10, 31); {
		case f.text() == "":
		case field.key == "certSANs":
			frame(key)
			rows = append(rows, l.itemRows(field.flag)...)
		case field.key == "bindPort" && err == nil:
			rows = append(rows, shell.Row{Key: key + f.text(), Words: f.words})
		default:
			rows = append(rows, shell.Row{Key: key, Value: f.value, Words: f.words})
		}
	}
	src, err := shell.Sheet(l.script, rows)
	if err != nil {
		return nil, err
	}
	return kubeadmcfg.Load(src)
}

// itemRows returns a row for each item of a flag that takes a list.
func (l kubeadmLine) itemRows(name string) (rows []shell.Row) {
	for _, f := range where(l.flags, func(f flag) bool { return f.name == name && f.text() != "" }) {
		for rest, more := *f.value, true; more; {
			var item shell.Word
			item, rest, more = rest.Cut(",")
			rows = append(rows, shell.Row{Key: " - ", Value: &item, Words: f.words})
		}
	}
	return rows
}

func (l kubeadmLine) checkNames(hasConfig bool, release cluster.Release) errtypes.Report {
	var out collect.Collector
	settings, others := kubeadmFlags(l.words[1].Text())
	for _, f := range l.flags {
		name := strings.ReplaceAll(f.name, "_", "-")
		finding := &errtypes.Finding{Field: "--" + name}
		finding.Position, finding.End = f.words[0].Range(l.script)
		switch {
		case !strings.HasPrefix(f.words[0].Text(), "--"), slices.Contains(others, name), strings.HasPrefix(name, "skip-"), strings.HasPrefix(name, "experimental-"):
		case !slices.Contains(settings, name) && l.isPhase():
		case !slices.Contains(settings, name):
			finding.Message, finding.Hint = "this flag is not known, and kubeadm exits on a flag that it does not have", "remove it, unless a newer release has it"
			if meant := phrase.Closest(name, slices.Concat(settings, others)); meant != "" {
				finding.Hint = "did you mean --" + meant + "?"
			}
			out.Warn(ruleUnknownKubeadmFlag, finding)
		case hasConfig:
			finding.Message, finding.Hint = "kubeadm refuses this flag beside --config", "move the setting into the config"
			// Some older releases took the socket.
			out.Record(ruleFlagBesideConfig, collect.ErrorIf(name != "cri-socket" || release >= 29), finding)
		}
	}
	return out.Report()
}
