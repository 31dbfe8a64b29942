package pods

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Facts returns what the arguments of each component say about the cluster.
func (f *File) Facts() []cluster.Facts {
	var all []cluster.Facts
	for _, c := range f.containers() {
		if c.component == "" || c.start == byScript {
			continue
		}
		facts := c.args(0, false).Facts()
		if facts.Kubernetes, facts.Position = c.release(), c.Position(); c.mayBePatch() {
			facts = facts.Written()
		}
		all = append(all, facts)
	}
	return all
}

var ruleDuplicate = rules.Add(errtypes.RuleInfo{
	Rule: "pod/duplicate-manifest", Reason: errtypes.Duplicate,
	Summary: "Two files in the folder of static pods have the same pod, as after making a backup there.",
	Detail:  "The kubelet reads every file whose name does not start with a dot, and runs only one of the two.",
	Bad:     copies("manifests/kube-scheduler.yaml.bak"),
	Good:    copies("backup/kube-scheduler.yaml.bak"),
})

func copies(backup string) errtypes.Example {
	text := scheduler("", "")["kube-scheduler.yaml"]
	return errtypes.Example{"manifests/kube-scheduler.yaml": text, backup: text}
}

// CheckCopies reports the pods that a kubelet would read twice. The keys of files are paths.
//
// In a node's own folder of static pods, any two of one name are an error. Another folder
// named manifests may hold variants, so there only a file that is named like a copy of
// the other draws a warning.
func CheckCopies(files map[string]*File) errtypes.Report {
	var found collect.Collector
	first := map[[3]string]string{}
	for _, name := range slices.SortedFunc(maps.Keys(files), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		dir := "/" + path.Dir(name)
		onNode := strings.HasSuffix(dir, "/etc/kubernetes/manifests") || strings.HasSuffix(dir, "/agent/pod-manifests")
		if files[name] == nil || !onNode && path.Base(dir) != "manifests" || strings.HasPrefix(path.Base(name), ".") {
			continue
		}
		object := files[name].yaml().Document(0) // The kubelet reads no other.
		at := object.Key("metadata", "name")
		id := [3]string{dir, object.Key("metadata", "namespace").Node().Text(), at.Node().Text()}
		switch other, twice := first[id]; {
		case object.Key("kind").Node().Text() != "Pod" || id[2] == "":
		case !twice:
			first[id] = name
		case onNode || isNamedLikeCopy(name, other):
			f := at.Breaks(ruleDuplicate, fmt.Sprintf("%s has the same pod, and the kubelet may run either", phrase.Quote(path.Base(other))), "move the copy out of this folder")
			found.Record(ruleDuplicate, collect.ErrorIf(onNode), relate(f, files[other].yaml().Document(0).Position()))
		}
	}
	return found.Report()
}

func isNamedLikeCopy(name, original string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(original, path.Ext(original)))
	return strings.HasPrefix(name, original) ||
		ok && slices.ContainsFunc([]string{"bak", "backup", "old", "orig", "copy"}, func(word string) bool { return strings.Contains(rest, word) })
}
