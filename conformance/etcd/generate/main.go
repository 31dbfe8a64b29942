// Generate writes the flags and feature gates of each version of etcd. Run it in
// conformance/, after "hack/tools.sh etcd etcd-releases":
//
//	go run ./etcd/generate
//
// etcd's --help is written by hand and is not complete. So every word in it, and every
// string in the source files that define flags, is tried on each program.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

type generator struct{}

func main() { lab.Main(generator{}) }

// Run is called inside the lab's namespaces.
func (generator) Run() int {
	if err := generate(); err != nil {
		log.Print(err)
		return 1
	}
	return 0
}

var (
	flagInHelp   = regexp.MustCompile(`--([a-z][a-z0-9-]*)`)
	flagInSource = regexp.MustCompile(`(?m)(?:Var\(.*?, |^\s+)"([a-z][a-z0-9.-]*)",`)
	gateInHelp   = regexp.MustCompile(`(\w+)=true\|false \((\w+) - default=(true|false)\)`)
)

var versions = []string{"3.4", "3.5", "3.6", "3.7"}

func generate() error {
	programs, names := make([]program, len(versions)), []string{"help"}
	for i, version := range versions {
		tool := "etcd-" + version
		if i == 0 {
			tool = "etcd" // It comes without its source.
		}
		path, err := lab.FindTool(tool)
		if err != nil {
			return err
		}
		programs[i] = program(path)
		help, _ := programs[i].run("--help")
		names = append(names, matches(flagInHelp, help)...)
		if i > 0 {
			source, err := programs[i].source()
			if err != nil {
				return err
			}
			names = append(names, matches(flagInSource, source)...)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)

	var next *factfile.Release
	for i, p := range slices.Backward(programs) {
		facts := p.facts(names, next)
		if facts.Minor = components.ReleaseWithEtcd(versions[i]); i == 0 {
			for _, name := range []string{"ca-file", "peer-ca-file", "log-output"} { // Version 3.3 had these.
				facts.Add(cluster.Etcd, factfile.Fact{Kind: factfile.Flag, Name: name, Class: "string"})
			}
		}
		if err := os.WriteFile(filepath.Join("..", lab.FactsDir, "etcd", versions[i]+".txt"), []byte(facts.String()), 0o644); err != nil {
			return err
		}
		next = facts
	}
	return nil
}

func matches(pattern *regexp.Regexp, text string) (found []string) {
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, m[1])
	}
	return found
}

// A program is the path of a real etcd.
type program string

// run has etcd read its arguments and print its version. It starts no server.
func (p program) run(args ...string) (output string, ok bool) {
	out, err := exec.Command(string(p), append([]string{"--version"}, args...)...).CombinedOutput()
	return string(out), err == nil
}

// source returns the files in which the program's module defines flags.
func (p program) source() (text string, err error) {
	dir, err := exec.Command("go", "list", "-C", filepath.Dir(string(p)), "-m", "-f", "{{.Dir}}", "go.etcd.io/etcd/server/v3").Output()
	if err != nil {
		return "", fmt.Errorf("find the source of %s: %w", p, err)
	}
	for _, name := range []string{"etcdmain/config.go", "embed/config.go"} {
		data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), name))
		if err != nil {
			return "", err
		}
		text += string(data)
	}
	return text, nil
}

// facts asks the program. A flag counts as deprecated once there is a successor for it,
// which came with feature gates, and the next version has lost it.
func (p program) facts(names []string, next *factfile.Release) *factfile.Release {
	version, _ := p.run()
	help, _ := p.run("--help")
	facts := &factfile.Release{Source: factfile.Programs, Detail: "etcd " + strings.Fields(version)[2]}
	gates := gateInHelp.FindAllStringSubmatch(help, -1)
	for _, m := range gates {
		facts.Add(cluster.Etcd, factfile.Fact{Kind: factfile.Gate, Name: m[1], Class: strings.ToLower(m[2]), On: m[3] == "true", Off: m[3] == "false"})
	}
	for _, name := range names {
		if f := (factfile.Fact{Kind: factfile.Flag, Name: name, Class: p.class(name)}); f.Class != "" {
			if next != nil && gates != nil {
				_, stays := next.Lookup(cluster.Etcd, factfile.Flag, name)
				f.Deprecated = !stays
			}
			facts.Add(cluster.Etcd, f)
		}
	}
	return facts
}

// class tells a flag's type from the values that it takes. It is "" if there is no such flag.
func (p program) class(name string) string {
	takes := func(value string) bool {
		_, ok := p.run("--" + name + value)
		return ok
	}
	switch refusal, ok := p.run("--" + name + "=any"); {
	case strings.Contains(refusal, "not defined"):
		return ""
	case ok && takes(""):
		return "ignored"
	case ok:
		return "string"
	case strings.Contains(refusal, "invalid boolean"):
		return "bool"
	case strings.HasSuffix(name, "-urls"):
		return "urls"
	case takes("=1s"):
		return "duration"
	case takes("=-1"):
		return "int"
	case takes("=1"):
		return "uint"
	}
	return "other"
}
