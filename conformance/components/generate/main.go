// Generate writes the facts of one Kubernetes release. Run it in conformance/.
//
// From the five programs, which hack/tools.sh installs or which are in a folder:
//
//	go run ./components/generate [-bin DIR] 1.34
//
// From a clone of kubernetes/website, at a commit that documents the release:
//
//	go run ./components/generate -website DIR -commit COMMIT 1.27
//
// From test/compatibility_lifecycle/reference/versioned_feature_list.yaml of the
// release's source, with the flags of the release before and those in changes/:
//
//	go run ./components/generate -feature-list FILE 1.35
//
// From the release before and the release's file in changes/ alone:
//
//	go run ./components/generate -changes 1.37
//
// The programs also give the fields and API versions of their config files.
// For a release without programs, take those from the Kubernetes source:
//
//	go run ./components/generate -sources kubernetes/staging/src/k8s.io 1.35
//
// With -website, 1.21 is the archive of every name up to that commit. A release
// takes hints from the one before it, so generate them in order.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// archive is the release whose file stands for it and all before it.
const archive cluster.Release = 21

type generator struct {
	root, bin, website, commit, featureList, sources, tables string
	onlyChanges                                              bool
	minor                                                    cluster.Release
}

func main() {
	log.SetFlags(0)
	var g generator
	flag.StringVar(&g.root, "root", "..", "the root of this repository")
	flag.StringVar(&g.bin, "bin", "", "a folder with the release's programs")
	flag.StringVar(&g.website, "website", "", "a clone of kubernetes/website")
	flag.StringVar(&g.commit, "commit", "HEAD", "the commit of the website that documents the release")
	flag.StringVar(&g.featureList, "feature-list", "", "the release's versioned_feature_list.yaml")
	flag.StringVar(&g.sources, "sources", "", "the release's staging/src/k8s.io, to read only the fields of config files from")
	flag.StringVar(&g.tables, "tables", "", "write nothing but these tables of config fields, such as audit,scheduler")
	flag.BoolVar(&g.onlyChanges, "changes", false, "take the release before, with the changes in changes/")
	flag.Parse()
	if g.minor = cluster.ReleaseOf(flag.Arg(0)); g.minor == 0 || flag.NArg() != 1 {
		log.Fatal("give one release, such as 1.34, after the flags")
	}
	lab.Main(g)
}

// Run is called inside the lab's namespaces.
func (g generator) Run() int {
	if err := g.generate(); err != nil {
		log.Print(err)
		return 1
	}
	return 0
}

func (g generator) generate() error {
	if g.sources != "" {
		return g.configFromSources()
	}
	if g.tables != "" {
		return g.configFromPrograms()
	}
	before, err := g.previous()
	if err != nil {
		return err
	}
	var facts *factfile.Release
	switch {
	case g.website != "" && g.minor == archive:
		facts, err = website{g.website, g.commit}.archive()
	case g.website != "":
		facts, err = website{g.website, g.commit}.release(g.minor, before)
	case g.onlyChanges:
		facts, err = fromChanges(g.minor, before)
	case g.featureList != "":
		facts, err = fromFeatureList(g.featureList, g.minor, before)
	default:
		facts, err = fromPrograms(g.program, g.minor, before)
		if err == nil {
			err = g.configFromPrograms()
		}
	}
	if err != nil {
		return err
	}
	return os.WriteFile(g.file(g.minor), []byte(facts.String()), 0o644)
}

// program returns the path of one of the release's programs.
func (g generator) program(c cluster.Component) (string, error) {
	if g.bin != "" {
		return filepath.Join(g.bin, string(c)), nil
	}
	return lab.FindTool(fmt.Sprintf("%s-%s", c, g.minor))
}

func (g generator) file(m cluster.Release) string {
	return filepath.Join(g.root, lab.FactsDir, "releases", m.String()+".txt")
}

// previous returns the facts of the nearest earlier release, or empty ones.
func (g generator) previous() (*factfile.Release, error) {
	for m := g.minor - 1; m >= archive; m-- {
		text, err := os.ReadFile(g.file(m))
		if err == nil {
			return factfile.Parse(string(text))
		}
		if !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return &factfile.Release{}, nil
}
