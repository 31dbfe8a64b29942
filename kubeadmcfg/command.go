package kubeadmcfg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/source"
)

// A Command is a command line "kubeadm init" or "kubeadm join".
type Command struct {
	name    string
	phase   bool
	program *source.Text
	flags   []commandFlag
	config  *File // what "kubeadm init" makes of its flags, unless it has --config
}

type commandFlag struct {
	name           string
	written, value *source.Text // value is empty if it has none
}

// LoadCommand reads the words of a command line, from "kubeadm" on. Each word is a text of
// its own, so that findings point into the script that holds it. Another command of
// kubeadm, or one without flags, is an error with the reason [errtypes.WrongKind].
func LoadCommand(words ...*source.Text) (c *Command, err error) {
	c = new(Command)
	if len(words) > 2 && !slices.Contains(words, nil) {
		c = &Command{name: textOf(words[1]), phase: textOf(words[2]) == "phase", program: words[0], flags: commandFlags(words[2:])}
	}
	if settingFlags(c.name) == nil || c.flags == nil {
		return nil, input.WrongKind.Finding("this is not kubeadm init or kubeadm join with flags", "")
	}
	if c.name == "init" && !c.hasConfig() {
		c.config, err = c.asConfig()
	}
	return c, err
}

func textOf(word *source.Text) string { return string(word.Content()) }

// commandFlags returns the flags among words. One without "=" has the next word as its
// value, unless that is a flag.
func commandFlags(words []*source.Text) (flags []commandFlag) {
	for i, word := range words {
		name, _, hasValue := strings.Cut(textOf(word), "=")
		f := commandFlag{strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-"), word, new(source.Text)}
		switch {
		case f.name == "" || name[0] != '-' || f.name[0] < 'a' || strings.Trim(f.name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
			continue
		case hasValue:
			f.value = word.Slice(len(name)+1, len(word.Content()))
		case i+1 < len(words) && !strings.HasPrefix(textOf(words[i+1]), "-"):
			f.value = words[i+1]
		}
		flags = append(flags, f)
	}
	return flags
}

// values returns the values of a flag since it was last given an empty one. A later one overrides.
func (c *Command) values(name string) (values []*source.Text) {
	for _, f := range c.flags {
		if f.name == name && f.value.Size() > 0 {
			values = append(values, f.value)
		} else if f.name == name && name != "apiserver-cert-extra-sans" { // Its values add up.
			values = nil
		}
	}
	return values
}

func (c *Command) hasConfig() bool {
	return slices.ContainsFunc(c.flags, func(f commandFlag) bool { return f.name == "config" })
}

// IsPhase reports whether the command runs one step. That has some flags of its own, which are not checked.
func (c *Command) IsPhase() bool { return c.phase }

// Facts returns what the flags of "kubeadm init" say about the cluster. It reports false
// for a command that joins a node, runs one phase, or reads a config.
func (c *Command) Facts() (cluster.Facts, bool) {
	if c.config == nil || c.phase {
		return cluster.Facts{}, false
	}
	facts, toFlags := c.config.Facts(), fieldsAsFlags()
	facts.Words.Config = "kubeadm command"
	for _, version := range c.values("kubernetes-version") {
		facts.Kubernetes = cluster.ReleaseOf(textOf(version))
	}
	for _, field := range []*string{&facts.Pods.Field, &facts.Services.Field, &facts.Domain.Field, &facts.Endpoint.Field, &facts.SANs.Field, &facts.APIPort.Field} {
		*field = toFlags.Replace(*field)
	}
	return facts, true
}

// Check reports the flags that kubeadm refuses, and judges the values of those that
// describe the cluster as [File.Check] judges their fields.
func (c *Command) Check(opts CheckOptions) errtypes.Report {
	var out collect.Collector
	c.checkNames(&out, cluster.ReleaseOf(opts.Kubernetes))
	if c.config == nil {
		return out.Report()
	}
	// These fields mean the same in every release. What is found at the program's name is about others.
	toFlags := fieldsAsFlags()
	for _, f := range c.config.Check(CheckOptions{Open: opts.Open || c.phase}).Findings {
		if f.Position != c.program.Position(0) {
			f.Field, _, _ = strings.Cut(toFlags.Replace(f.Field), "[")
			f.Message, f.Hint = toFlags.Replace(f.Message), toFlags.Replace(f.Hint)
			out.Add(f)
		}
	}
	return out.Report()
}

var (
	ruleFlagBesideConfig = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/flag-beside-config", Reason: errtypes.UnknownField,
		Summary: "A kubeadm command has --config and a flag that the config replaces, and kubeadm refuses to mix them.",
		Bad:     errtypes.Example{"init.sh": "kubeadm init --config kubeadm.yaml --pod-network-cidr 10.244.0.0/16\n"},
		Good:    errtypes.Example{"init.sh": "kubeadm init --config kubeadm.yaml --upload-certs\n"},
	})
	ruleUnknownFlag = finding.Rules.Add(errtypes.RuleInfo{
		Rule: "kubeadm/unknown-flag", Reason: errtypes.UnknownField,
		Summary: "A kubeadm command has a flag that no known release of kubeadm has.",
		Bad:     errtypes.Example{"init.sh": "kubeadm init --pod-network-cdir 10.244.0.0/16\n"},
		Good:    errtypes.Example{"init.sh": "kubeadm init --pod-network-cidr 10.244.0.0/16\n"},
	})
)

// settingFlags returns the flags that a command refuses beside --config, or nil for a
// command that is not known.
func settingFlags(command string) []string {
	const shared = "apiserver-advertise-address apiserver-bind-port certificate-key cri-socket patches token " +
		"add-dir-header log-file-max-size one-output vmodule "
	return map[string][]string{
		"init": strings.Fields(shared + `apiserver-cert-extra-sans cert-dir control-plane-endpoint feature-gates image-repository
			kubernetes-version pod-network-cidr service-cidr service-dns-domain token-ttl`),
		"join": strings.Fields(shared + `control-plane discovery-file discovery-token discovery-token-ca-cert-hash
			discovery-token-unsafe-skip-ca-verification tls-bootstrap-token`),
	}[command]
}

func (c *Command) checkNames(out *collect.Collector, release cluster.Release) {
	settings, hasConfig := settingFlags(c.name), c.hasConfig()
	others := strings.Fields("config dry-run ignore-preflight-errors log-file node-name rootfs upload-certs v")
	for _, flag := range c.flags {
		name, isSetting := flag.name, slices.Contains(settings, flag.name)
		f := &errtypes.Finding{Field: "--" + name, Position: flag.written.Position(0), End: flag.written.Position(len(flag.written.Content()))}
		switch {
		case !strings.HasPrefix(textOf(flag.written), "--"), slices.Contains(others, name), strings.HasPrefix(name, "skip-"), strings.HasPrefix(name, "experimental-"):
		case !isSetting && !c.phase:
			f.Message, f.Hint = "kubeadm has no such flag, and exits", "remove it, unless a newer release has it"
			if meant := phrase.Closest(name, slices.Concat(settings, others)); meant != "" {
				f.Hint = "did you mean --" + meant + "?"
			}
			out.Warn(ruleUnknownFlag, f)
		case isSetting && hasConfig:
			f.Message, f.Hint = "kubeadm refuses this flag beside --config", "move it into the config"
			// Some older releases took the socket.
			out.Record(ruleFlagBesideConfig, collect.ErrorIf(name != "cri-socket" || release >= 29), f)
		}
	}
}

// flagFields lists the flags of "kubeadm init" that say something about the cluster,
// with the fields that they set. The last two are those of an InitConfiguration.
var flagFields = []struct{ flag, parent, key string }{
	{"control-plane-endpoint", "", "controlPlaneEndpoint"},
	{"apiserver-cert-extra-sans", "apiServer", "certSANs"},
	{"pod-network-cidr", "networking", "podSubnet"},
	{"service-cidr", "networking", "serviceSubnet"},
	{"service-dns-domain", "networking", "dnsDomain"},
	{"apiserver-advertise-address", "localAPIEndpoint", "advertiseAddress"},
	{"apiserver-bind-port", "localAPIEndpoint", "bindPort"},
}

func fieldsAsFlags() *strings.Replacer {
	var pairs []string
	for _, f := range flagFields {
		pairs = append(pairs, f.parent+"."+f.key, "--"+f.flag, f.key, "--"+f.flag)
	}
	return strings.NewReplacer(pairs...)
}

// asConfig returns the config that kubeadm makes of the flags. Each of its lines has the
// position of its value on the command line, or else that of the program's name.
func (c *Command) asConfig() (*File, error) {
	var lines []string
	var origins []*source.Text
	write := func(origin *source.Text, more ...string) {
		lines, origins = append(lines, more...), append(origins, slices.Repeat([]*source.Text{origin}, len(more))...)
	}
	const header = "apiVersion: kubeadm.k8s.io/v1beta4"
	write(c.program, header, "kind: ClusterConfiguration")
	parent := ""
	for _, field := range flagFields {
		if field.parent != parent {
			if parent = field.parent; parent == "localAPIEndpoint" {
				write(c.program, "---", header, "kind: InitConfiguration")
			}
			write(c.program, parent+":")
		}
		key, values := strings.Repeat(" ", min(len(parent), 1))+field.key+": ", c.values(field.flag)
		if values == nil {
			continue
		}
		last := values[len(values)-1]
		switch _, err := strconv.ParseUint(textOf(last), 10, 31); {
		case field.key == "certSANs":
			write(c.program, key)
			for _, item := range commaItems(values) {
				write(item, " - "+strconv.QuoteToASCII(textOf(item)))
			}
		case field.key == "bindPort" && err == nil:
			write(last, key+textOf(last))
		default:
			write(last, key+strconv.QuoteToASCII(textOf(last)))
		}
	}
	text, err := c.program.Nest([]byte(strings.Join(lines, "\n")+"\n"), source.Holder{
		At: func(line, column int) errtypes.Position {
			i := min(max(line, 1), len(lines)) - 1
			if column > len(lines[i]) && origins[i] != c.program {
				return origins[i].Position(len(origins[i].Content()))
			}
			return origins[i].Position(0)
		},
	})
	if err != nil {
		return nil, err
	}
	return Load(text)
}

func commaItems(lists []*source.Text) (items []*source.Text) {
	for _, list := range lists {
		start := 0
		for _, item := range strings.Split(textOf(list), ",") {
			items, start = append(items, list.Slice(start, start+len(item))), start+len(item)+1
		}
	}
	return items
}
