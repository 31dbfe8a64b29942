package checker

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
)

// releaseMarks are the names of the variables that say which release a repository installs.
func releaseMarks() (marks []string) {
	for _, name := range strings.Fields(`kubernetes_version k8s_version kube_version kubeadm_version
		k3s_version k3s_release_version k3s_channel rke2_version rke2_channel`) {
		marks = append(marks, name, strings.ToUpper(name))
	}
	return marks
}

var (
	releaseName = `(?i:` + strings.Join(releaseMarks(), "|") + `)`
	// releaseVariable matches, from the start of a line, the value or the default of one in a shell, make, Docker,
	// Ruby, YAML or HCL. The variables of the installers may stand anywhere in a command.
	releaseVariable = lazy.Regexp(`^(?:` +
		`(?:[ \t]*(?:(?:export|readonly|local|ARG|ENV|:) +)?(?:"?\$\{|\$|")?|[^#\n]*\bINSTALL_)` + releaseName +
		`"?[ \t]*(?:[:?]?=|:)[ \t]*(?:"?\$\{\w+:?[-=]|ENV\[[^\]\n]*\] *\|\| *)?` +
		`|variable +"` + releaseName + `" *\{[^{}]*?\bdefault *= *` +
		`)["']?(v?1\.\d+)\b`)
)

// forVariables is [group.forRelease] for a document whose release no other document tells.
// A variable may be overridden, so a release that only it names gives no fixes.
func (g *group) forVariables(d *document, check func(kubernetes string) errtypes.Report) errtypes.Report {
	if named := g.variableRelease(d); named != 0 && named != cluster.ReleaseOf(g.Kubernetes) {
		return withoutFixes(check(cmp.Or(g.Kubernetes, named.String())))
	}
	return check(g.Kubernetes)
}

// A releaseScope is a file, or a folder with all that lies below it.
type releaseScope struct {
	file   *file
	folder string
}

// variableRelease returns the release on which the variables nearest to d agree, or 0.
// A script or a template may get its variables from other folders, but a plain file gets none.
func (r *run) variableRelease(d *document) cluster.Release {
	releases := r.releases()
	if release, named := releases[releaseScope{file: d.file}]; named || d.file.path == "" {
		return release
	}
	for dir := path.Dir(d.file.path); d.template != nil; dir = path.Dir(dir) {
		if release, named := releases[releaseScope{folder: dir}]; named || dir == path.Dir(dir) {
			return release
		}
	}
	return 0
}

func (t *tree) readReleases() map[releaseScope]cluster.Release {
	releases := map[releaseScope]cluster.Release{}
	note := func(in releaseScope, release cluster.Release) {
		if before, named := releases[in]; named && before != release {
			release = 0
		}
		releases[in] = release
	}
	marks := releaseMarks()
	for _, f := range t.files {
		if f.src.Size() > batchBytes || !containsAny(f.src.Content(), marks...) { // Nobody has typed a file of that size.
			continue
		}
		for rest := f.src.Content(); len(rest) > 0; {
			const longest = 1024 // A variable of HCL has its default some lines below.
			start := rest[:min(len(rest), longest)]
			var line []byte
			if line, rest, _ = bytes.Cut(rest, []byte("\n")); !containsAny(line, "_version", "_VERSION", "_channel", "_CHANNEL") {
				continue
			}
			m := releaseVariable().FindSubmatch(start)
			if m == nil {
				continue
			}
			release := cluster.ReleaseOf(string(m[1]))
			note(releaseScope{file: f}, release)
			for dir, below := path.Dir(f.path), f.path; f.path != "" && dir != below; dir, below = path.Dir(dir), dir {
				note(releaseScope{folder: dir}, release)
			}
		}
	}
	return releases
}
