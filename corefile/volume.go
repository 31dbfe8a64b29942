package corefile

import (
	"path"

	"github.com/clustercfg/clustercfg/corefile/internal/faults"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var ruleNotInVolume = faults.Rules.Add(errtypes.RuleInfo{
	Rule: "corefile/file-not-in-volume", Reason: errtypes.NotFound,
	Summary: "A hosts or zone file is in the folder of a ConfigMap's volume, whose items do not list it.",
	Detail:  "CoreDNS logs that the file does not exist, and runs without its names.",
	Bad:     volumeExample(""),
	Good:    volumeExample(", {key: extra, path: extra}"),
})

func volumeExample(items string) errtypes.Example {
	return errtypes.Example{"coredns.yaml": `kind: ConfigMap
metadata: {name: coredns}
data:
  Corefile: |
    .:53 {
        hosts /etc/coredns/extra
    }
  extra: 192.0.2.20 db.example.com
---
kind: Pod
spec:
  containers: [{name: coredns, image: "coredns:1.12.1", volumeMounts: [{name: config, mountPath: /etc/coredns}]}]
  volumes: [{name: config, configMap: {name: coredns, items: [{key: Corefile, path: Corefile}` + items + "]}}]\n"}
}

// CheckVolumes reports the files of the plugins hosts and file that CoreDNS's pod lacks.
// For an absolute path, unlisted returns the place of the items that would have to list
// it, if there are such items and they do not.
func (f *File) CheckVolumes(unlisted func(file string) (items errtypes.Position, ok bool)) errtypes.Report {
	var found collect.Collector
	for _, b := range f.Blocks() {
		for _, d := range append(b.Find("hosts"), b.Find("file")...) {
			if unlisted == nil || len(d.Args) == 0 || !path.IsAbs(d.Args[0]) || placeholder.In(d.Args[0]) {
				continue
			}
			if items, ok := unlisted(path.Clean(d.Args[0])); ok {
				missing := collect.Fault(ruleNotInVolume, d.Tokens()[1].Position,
					"the pod has no file "+phrase.Quote(d.Args[0]), "add it to the volume's items at "+items.String())
				missing.Related = []errtypes.Position{items}
				found.Warn(ruleNotInVolume, missing)
			}
		}
	}
	return found.Report()
}
