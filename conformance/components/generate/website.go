package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"os/exec"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

const referenceDir = "content/en/docs/reference/command-line-tools-reference/"

// A website is a clone of kubernetes/website. The flags' pages describe one
// release, and are read at commit. A gate's page has its whole history, and is
// read at HEAD.
type website struct{ dir, commit string }

func (w website) git(args ...string) ([]byte, error) {
	cmd := exec.Command("git", append([]string{"-C", w.dir}, args...)...)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return output, nil
}

var pageFlag = regexp.MustCompile(`(?s)<td colspan="2">\s*(?:-\w, )?-?-([a-z][\w-]+)(?: ([^\s&<]+))?.*?</tr>(.*?)</tr>`)

// page returns the flags, the alpha and beta gates and the plugins of a program.
func (w website) page(commit string, c cluster.Component) (*factfile.Release, error) {
	text, err := w.git("show", commit+":"+referenceDir+string(c)+".md")
	if err != nil {
		return nil, err
	}
	facts := &factfile.Release{}
	for _, m := range pageFlag.FindAllStringSubmatch(string(text), -1) {
		facts.Add(c, describedFlag(m[1], m[2], html.UnescapeString(m[3])))
	}
	for _, f := range listedGates(string(text)) {
		facts.Add(c, f)
	}
	for _, f := range plugins(string(text)) {
		facts.Add(c, f)
	}
	return facts, nil
}

// A gatePage is the front matter of a gate's page.
type gatePage struct {
	Title   string
	Removed bool
	Stages  []struct {
		Stage                  string
		DefaultValue           *bool
		FromVersion, ToVersion string
	}
}

func (w website) gatePages() ([]gatePage, error) {
	packed, err := w.git("archive", "HEAD", referenceDir+"feature-gates")
	if err != nil {
		return nil, err
	}
	var pages []gatePage
	for files := tar.NewReader(bytes.NewReader(packed)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return pages, nil
		} else if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(files)
		if err != nil {
			return nil, err
		}
		var page gatePage
		front, _, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("---")), []byte("\n---"))
		if err := yaml.Unmarshal(front, &page); err != nil {
			return nil, fmt.Errorf("%s: %w", header.Name, err)
		}
		if len(page.Stages) > 0 {
			pages = append(pages, page)
		}
	}
}

// at returns the last stage that the gate reached by a release, and whether it had
// one. Until is set if the gate was removed after that stage.
func (p gatePage) at(minor cluster.Release) (f factfile.Fact, ok bool) {
	for i, s := range p.Stages {
		if cluster.ReleaseOf(s.FromVersion) > minor {
			break
		}
		f, ok = factfile.Fact{Kind: factfile.Gate, Name: p.Title, Class: strings.Replace(s.Stage, "stable", factfile.GA, 1)}, true
		if s.DefaultValue != nil {
			f.On, f.Off = *s.DefaultValue, !*s.DefaultValue
		}
		if p.Removed && i == len(p.Stages)-1 {
			f.Until = cluster.ReleaseOf(s.ToVersion)
		}
	}
	return f, ok
}

// release returns what the pages say about a release, completed by [inherit].
func (w website) release(minor cluster.Release, before *factfile.Release) (*factfile.Release, error) {
	gates, err := w.gatePages()
	if err != nil {
		return nil, err
	}
	facts := &factfile.Release{Minor: minor, Source: factfile.References, Detail: "kubernetes/website " + w.commit}
	applyChanges(facts)
	for _, c := range factfile.Components() {
		page, err := w.page(w.commit, c)
		if err != nil {
			return nil, err
		}
		for _, name := range page.Names(c, factfile.Flag) {
			f, _ := page.Lookup(c, factfile.Flag, name)
			// The kubelet's page is written by hand, and so are its types.
			if earlier, ok := before.Lookup(c, factfile.Flag, name); ok {
				f.Class, f.InConfig = earlier.Class, f.InConfig || earlier.InConfig
				f.Deprecated = !f.InConfig && (f.Deprecated || earlier.Deprecated)
			} else if c == cluster.Kubelet {
				f.Class = "other"
			}
			add(facts, c, f)
		}
		for _, name := range page.Names(c, factfile.Plugin) {
			f, _ := page.Lookup(c, factfile.Plugin, name)
			add(facts, c, f)
		}
		inherit(facts, before, c, factfile.Flag)
	}
	// The API server's page is generated, and has the most gates.
	listed, err := w.page(w.commit, cluster.APIServer)
	if err != nil {
		return nil, err
	}
	for _, name := range listed.Names(cluster.APIServer, factfile.Gate) {
		f, _ := listed.Lookup(cluster.APIServer, factfile.Gate, name)
		addGate(facts, before, f)
	}
	for _, page := range gates {
		f, ok := page.at(minor)
		if ok && (f.Until == 0 || f.Until >= minor) && (f.Class == factfile.GA || f.Class == factfile.Deprecated) {
			earlier, had := before.Lookup(cluster.APIServer, factfile.Gate, f.Name)
			f.Until, f.Locked = 0, earlier.Locked && earlier.On == f.On
			if had || cluster.ReleaseOf(page.Stages[0].FromVersion) == minor {
				addGate(facts, before, f)
			}
		}
	}
	return facts, nil
}

// archive returns every name in the history of the pages.
func (w website) archive() (*factfile.Release, error) {
	facts := &factfile.Release{Minor: archive, Source: factfile.Archive, Detail: "kubernetes/website " + w.commit}
	gates, err := w.gatePages()
	if err != nil {
		return nil, err
	}
	for _, page := range gates {
		if f, ok := page.at(archive); ok {
			if f.Until > archive {
				f.Until = 0
			}
			addGate(facts, &factfile.Release{}, f)
		}
	}
	for _, c := range factfile.Components() {
		commits, err := w.git("log", "--format=%H", "--diff-filter=AM", w.commit, "--", referenceDir+string(c)+".md")
		if err != nil {
			return nil, err
		}
		for _, commit := range strings.Fields(string(commits)) {
			page, err := w.page(commit, c)
			if err != nil {
				return nil, err
			}
			for _, name := range page.Names(c, factfile.Flag) {
				facts.Add(c, factfile.Fact{Kind: factfile.Flag, Name: name, Class: "other"})
			}
			for _, name := range page.Names(c, factfile.Plugin) {
				facts.Add(c, factfile.Fact{Kind: factfile.Plugin, Name: name})
			}
			for _, name := range page.Names(c, factfile.Gate) {
				f, _ := page.Lookup(c, factfile.Gate, name)
				addGate(facts, &factfile.Release{}, f)
			}
		}
	}
	return facts, nil
}
