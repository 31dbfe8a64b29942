package containerdcfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// CheckOptions are the options of [File.Check].
type CheckOptions struct {
	// Containerd is the release, such as "1.7" or "v2.1.5". Without it, a fault is an error
	// only if it stops every release that reads the file's version of config.
	Containerd string
	// Open says that something else will add to the file. One with imports is open too.
	Open bool
	// KindPatch says that the text is one of kind's containerdConfigPatches.
	KindPatch bool
}

var rules collect.Rules

// CheckRules describes the rules of this package.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

// A fault is what one series makes of a setting.
type fault struct {
	rule *errtypes.RuleInfo
	at   *node
	// effect follows the name of the releases, as "ignores this section" does.
	effect, hint string
	stops        bool // Kubernetes cannot run pods
}

// Check reports what would stop containerd or its CRI plugin, which the kubelet needs,
// and the settings of that plugin which containerd would ignore.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	doc := f.document()
	readings, err := doc.readings(opts)
	if err != nil {
		return errtypes.Report{Findings: errtypes.FindingsOf(err)}
	}
	var faults []fault
	shared := map[fault][]series{}
	for _, r := range readings {
		for _, found := range slices.Concat(r.framing(), r.pluginNames(), r.sections(), r.registries(opts), r.runtimes(), r.cgroups()) {
			if shared[found] == nil {
				faults = append(faults, found)
			}
			shared[found] = append(shared[found], r.series)
		}
	}
	c := collect.Collector{Open: doc.isOpen(opts)}
	for _, found := range faults {
		if placeholder.In(found.at.value()) || placeholder.In(found.at.key) {
			c.Skip(doc.text.Position(found.at.keyAt.start), "a value", placeholder.Why)
			continue
		}
		who, severity := "containerd", errtypes.Warning
		if len(shared[found]) < len(readings) {
			who = describe(shared[found])
		} else if found.stops {
			severity = errtypes.Error
		}
		c.Record(found.rule, severity, doc.finding(found.at, who+" "+found.effect, found.hint))
	}
	if imports := doc.root.get("imports"); len(imports.all()) > 0 {
		c.Skip(doc.text.Position(imports.keyAt.start), "the files that containerd imports", "they may change any setting; check each by itself")
	}
	return c.Report()
}

// The sections of the examples.
const (
	cri  = `plugins."` + longName + `"`
	runc = "[" + cri + ".containerd.runtimes.runc]\n  runtime_type = \"" + runcType + "\"\n"
)

func example(version int, text string) errtypes.Example {
	return errtypes.Example{"containerd/config.toml": fmt.Sprintf("version = %d\n%s", version, strings.TrimPrefix(text, "\n"))}
}
