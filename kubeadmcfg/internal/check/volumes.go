package check

import (
	"fmt"
	"path"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/podcheck"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// A mount is a file or folder of the node that a pod can see.
type mount struct {
	name, path string
	readOnly   bool
	volume     document.Value // its item in extraVolumes, unless it is one of kubeadm's own
}

// ownMounts returns what kubeadm mounts for a pod. The folders of CA certificates
// differ by release and by node, so all that any release may mount are included.
func ownMounts(s document.Setup, pod StaticPod) []mount {
	var mounts []mount
	add := func(name, path string) { mounts = append(mounts, mount{name: name, path: path, readOnly: true}) }
	if pod.kubeconfig != "" {
		add("kubeconfig", "/etc/kubernetes/"+pod.kubeconfig)
	}
	if pod == SchedulerPod {
		return mounts
	}
	add("k8s-certs", s.CertificatesDir().Text)
	add("ca-certs", "/etc/ssl/certs")
	for _, dir := range []string{"/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates"} {
		add("", dir)
	}
	if pod == ControllerManagerPod {
		return append(mounts, flexVolumeMounts(s)...)
	}
	for _, key := range []string{"caFile", "certFile", "keyFile"} {
		if file := document.Lookup(s.Cluster.Place, "etcd", "external", key); file.Usable() {
			add("", path.Dir(file.Text))
		} else if file.IsSet {
			add("", file.Text)
		}
	}
	return mounts
}

// flexVolumeMounts returns the folder of FlexVolume plugins, which kubeadm mounts
// for the controller manager until 1.35.
func flexVolumeMounts(s document.Setup) []mount {
	dir := s.Args(ControllerManagerPod.Field).Flag("flex-volume-plugin-dir").OrText("/usr/libexec/kubernetes/kubelet-plugins/volume/exec")
	switch r := s.Cluster.Release(); {
	case r == 0:
		return []mount{{path: dir.Text}}
	case r <= 35:
		return []mount{{name: "flexvolume-dir", path: dir.Text}}
	}
	return nil
}

// inPod returns the full path that a name stands for in a pod, whose working
// directory is the root.
func inPod(name string) string { return path.Join("/", name) }

// A mountTable holds the mounts of a pod by path.
type mountTable struct {
	byPath map[string]mount
	open   bool // a placeholder may stand for more
}

func (t *mountTable) add(m mount) {
	if t.byPath == nil {
		t.byPath = map[string]mount{}
	}
	if t.open = t.open || placeholder.In(m.path); m.path != "" {
		t.byPath[inPod(m.path)] = m
	}
}

// holder returns the innermost mount that holds a file.
func (t *mountTable) holder(file string) (mount, bool) { return podcheck.Holder(t.byPath, inPod(file)) }

// volumes checks a pod's extraVolumes, and returns all its mounts. kubeadm keeps
// them by name, so a volume replaces an earlier one of that name, its own included.
func (c *checker) volumes(s document.Setup, pod StaticPod) *mountTable {
	list, own := document.Reach(s.Cluster.Place, pod.Field, "extraVolumes"), ownMounts(s, pod)
	table := &mountTable{open: schema.Unfilled(list.Node())}
	var extra []mount
	last := map[string]mount{}
	for _, item := range list.Items() {
		if item.Node().Kind() != yamltree.KindMapping || c.full() {
			table.open = true
			continue
		}
		c.volumeFields(s, pod, item)
		m := mount{document.Lookup(item, "name").Text, document.Lookup(item, "mountPath").Text, document.Lookup(item, "readOnly").Is(true), document.ValueAt(item)}
		if before, again := last[m.name]; again && m.name != "" && inPod(before.path) != inPod(m.path) {
			c.addAt(item.Key("name"), document.Against(before.volume, finding.Warn(finding.RuleVolumeClash, errtypes.Duplicate,
				"an earlier volume has this name too, and kubeadm drops that one", "give each volume its own name")))
		}
		extra, last[m.name] = append(extra, m), m
	}
	for _, m := range own {
		replacement, replaced := last[m.name]
		if !replaced || m.name == "" {
			table.add(m)
		} else if neededFor[m.name] != "" {
			c.lostMount(s, pod, m, extra, replacement)
		}
	}
	for _, m := range extra {
		if last[m.name].volume.Place != m.volume.Place {
			continue
		}
		other, taken := table.byPath[inPod(m.path)]
		if taken && other.path == m.path && other.name != "" && !placeholder.In(m.name) {
			c.addForPod(s, pod, m.volume.Key("mountPath"), document.Against(other.volume, finding.Broken(finding.RuleVolumeClash, errtypes.Duplicate,
				fmt.Sprintf("the volume %s is mounted here too, so the kubelet refuses the pod", phrase.Quote(other.name)),
				"remove this volume, or give it that name to replace the other")))
		}
		table.add(m)
	}
	return table
}

// neededFor gives, for each volume that a component cannot do without, one of the
// flags with which kubeadm points into it.
var neededFor = map[string]string{"k8s-certs": "requestheader-client-ca-file", "kubeconfig": "authentication-kubeconfig"}

// lostMount reports a volume that replaces one which the component cannot do without.
func (c *checker) lostMount(s document.Setup, pod StaticPod, lost mount, extra []mount, replacement mount) {
	var table mountTable
	for _, m := range extra {
		table.add(m)
	}
	if _, held := table.holder(lost.path); held || table.open || placeholder.In(lost.path) {
		return
	}
	f := finding.Broken(finding.RuleVolumeClash, errtypes.Conflict,
		fmt.Sprintf("this replaces kubeadm's own volume of that name, so %s can no longer read %s", pod.name, phrase.Quote(lost.path)),
		"give the volume another name")
	// If one of kubeadm's flags for that volume is replaced, all of them may be.
	if flag := s.Args(pod.Field).Flag(neededFor[lost.name]); flag.IsSet || !flag.Known {
		f = finding.Warning(f)
	}
	c.addForPod(s, pod, replacement.volume.Key("name"), f)
}

// volumeFields reports what kubeadm copies into a pod unchecked, and the kubelet
// then refuses.
func (c *checker) volumeFields(s document.Setup, pod StaticPod, volume yamltree.Place) {
	refuse := func(field document.Value, reason errtypes.Reason, cause, hint string) {
		c.addForPod(s, pod, field.Place, finding.Broken(finding.RuleInvalidVolume, reason, cause+", so the kubelet refuses the pod of "+pod.name, hint))
	}
	for _, key := range []string{"name", "hostPath", "mountPath"} {
		if field := document.Lookup(volume, key); !field.IsSet {
			refuse(field, errtypes.Required, "the volume has no "+key, "")
		}
	}
	judge := func(key string, fault schema.Judge) {
		if field := document.Lookup(volume, key); field.Usable() {
			if f := fault(field.Text); f != nil {
				refuse(field, f.Reason, f.Message, f.Hint)
			}
		}
	}
	judge("name", podcheck.NameFault)
	judge("hostPath", podcheck.HostPathFault)
	judge("pathType", podcheck.PathTypeFault)
}

// A pathUse is a file or folder that a flag names.
type pathUse struct {
	at      yamltree.Place
	flag    string
	path    string
	written bool // the component writes there
	fatal   bool // it exits if it cannot read or write there
}

// mounted reports a path that the pod cannot use.
func (c *checker) mounted(s document.Setup, pod StaticPod, table *mountTable, use pathUse) {
	if placeholder.In(use.path) || podcheck.Provided(use.path) {
		return
	}
	file, hint := phrase.Quote(use.path), "add a volume for it to "+pod.Field+".extraVolumes"
	if pod == etcdPod {
		hint = "etcd's pod mounts only etcd.local.dataDir, and the folder etcd in certificatesDir"
	}
	var f *errtypes.Finding
	switch m, held := table.holder(use.path); {
	case held && use.written && m.readOnly:
		f = document.Against(m.volume, finding.Broken(finding.RuleUnmountedPath, errtypes.Conflict,
			fmt.Sprintf("%s cannot write %s, which is on a read-only volume", pod.name, file),
			"put it on a volume of "+pod.Field+".extraVolumes that is not readOnly"))
	case held:
		return
	case table.open:
		c.skip(use.at, "whether a flag's path is mounted", "a volume is malformed, or holds a placeholder")
		return
	case use.written:
		f = finding.Warn(finding.RuleUnmountedPath, errtypes.NotFound,
			fmt.Sprintf("no volume holds %s, so what %s writes for %s is lost at each restart", file, pod.name, use.flag), hint)
	default:
		f = finding.Broken(finding.RuleUnmountedPath, errtypes.NotFound, fmt.Sprintf("no volume holds %s, so %s cannot read it for %s", file, pod.name, use.flag), hint)
	}
	if !use.fatal {
		f = finding.Warning(f)
	}
	c.addForPod(s, pod, use.at, f)
}
