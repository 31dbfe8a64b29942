package check

import (
	"fmt"
	"path"
	"slices"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

var ruleVolumeClash = finding.Rules.Add(errtypes.RuleInfo{
	Rule: "kubeadm/volume-clash", Reason: errtypes.Duplicate,
	Summary: "An extra volume has the name or the mount path of another, or of one of kubeadm's own.",
	Bad:     finding.InCluster("apiServer:\n  extraVolumes:\n  - {name: trust, hostPath: /srv/trust, mountPath: /etc/ssl/certs}"),
	Good:    finding.InCluster("apiServer:\n  extraVolumes:\n  - {name: trust, hostPath: /srv/trust, mountPath: /etc/trust}"),
})

// A mount is a file or folder of the node that a pod can see.
type mount struct {
	name, path string
	readOnly   bool
	volume     document.Value // its item in extraVolumes, unless it is one of kubeadm's own
}

// ownMounts returns what kubeadm mounts for a pod. The folders of CA certificates
// differ by release and by node, so all that any release may mount are included.
func ownMounts(s document.Setup, pod staticPod) []mount {
	var mounts []mount
	add := func(name, path string) { mounts = append(mounts, mount{name: name, path: path, readOnly: true}) }
	if pod.kubeconfig != "" {
		add("kubeconfig", "/etc/kubernetes/"+pod.kubeconfig)
	}
	if pod == schedulerPod {
		return mounts
	}
	add("k8s-certs", s.CertificatesDir().Text)
	add("ca-certs", "/etc/ssl/certs")
	for _, dir := range []string{"/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates"} {
		add("", dir)
	}
	if pod == controllerManagerPod {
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
	dir := s.Args(components.ControllerManager).Flag("flex-volume-plugin-dir").OrText("/usr/libexec/kubernetes/kubelet-plugins/volume/exec")
	switch r := s.Cluster.Release(); {
	case r == 0:
		return []mount{{path: dir.Text}}
	case r <= 35:
		return []mount{{name: "flexvolume-dir", path: dir.Text}}
	}
	return nil
}

// fullPath returns the full path that a name stands for in a pod, whose working
// directory is the root.
func fullPath(name string) string { return path.Join("/", name) }

func (m mount) inPod() pods.Mount {
	mounted := pods.Mount{Path: m.path, ReadOnly: m.readOnly}
	if m.volume.IsSet {
		mounted.Position = m.volume.Position()
	}
	return mounted
}

// volumes reports extraVolumes that clash, and returns the pod with all its mounts.
// kubeadm keeps them by name, so a volume replaces an earlier one of that name, its
// own included.
func (c *checker) volumes(s document.Setup, pod staticPod) pods.Generated {
	list := document.Reach(s.Cluster.Place, spec.PodFields[pod.program], "extraVolumes")
	generated := pods.Generated{
		ExtraVolumes: components.Place(list), MoreMounts: schema.Unfilled(list.Node()), MountHint: "add it to " + spec.PodFields[pod.program] + ".extraVolumes",
	}
	var extra []mount
	last := map[string]mount{}
	for _, item := range list.Items() {
		if item.Node().Kind() != yamltree.KindMapping {
			generated.MoreMounts = true
			continue
		}
		m := mount{document.Lookup(item, "name").Text, document.Lookup(item, "mountPath").Text, document.Lookup(item, "readOnly").Is(true), document.ValueAt(item)}
		if before, again := last[m.name]; again && m.name != "" && fullPath(before.path) != fullPath(m.path) {
			c.warn(ruleVolumeClash, item.Key("name"), before.volume, "an earlier volume has this name too, and kubeadm drops that one", "give each volume its own name")
		}
		extra, last[m.name] = append(extra, m), m
	}
	byPath := map[string]mount{}
	for _, m := range slices.Concat(ownMounts(s, pod), extra) {
		if winner, named := last[m.name]; named && winner.volume.Place != m.volume.Place && (m.name != "" || m.volume.IsSet) {
			if !m.volume.IsSet && !generated.MoreMounts {
				c.lostMount(s, pod, m, extra, winner)
			}
			continue
		}
		if other := byPath[m.path]; m.volume.IsSet && m.path != "" && other.name != "" && !placeholder.In(m.name) {
			c.failPod(pod, ruleVolumeClash, document.Against(other.volume, m.volume.Key("mountPath").Breaks(ruleVolumeClash,
				fmt.Sprintf("the volume %s is mounted here too, so the kubelet refuses the pod", phrase.Quote(other.name)),
				"remove this volume, or give it that name to replace the other")))
		}
		if byPath[m.path] = m; m.path != "" {
			generated.Mounts = append(generated.Mounts, m.inPod())
		}
	}
	return generated
}

// neededFor gives, for each volume that a component cannot do without, one of the
// flags with which kubeadm points into it.
var neededFor = map[string]string{"k8s-certs": "requestheader-client-ca-file", "kubeconfig": "authentication-kubeconfig"}

// lostMount reports a volume that replaces one which the component cannot do without.
func (c *checker) lostMount(s document.Setup, pod staticPod, lost mount, extra []mount, replacement mount) {
	mayHold := func(m mount) bool {
		return placeholder.In(m.path) || m.path != "" && pods.Holds([]pods.Mount{m.inPod()}, lost.path)
	}
	if neededFor[lost.name] == "" || c.Open || placeholder.In(lost.path) || slices.ContainsFunc(extra, mayHold) {
		return
	}
	f := finding.Because(errtypes.Conflict, replacement.volume.Key("name").Breaks(ruleVolumeClash,
		fmt.Sprintf("this replaces kubeadm's own volume of that name, so %s can no longer read %s", pod.name, phrase.Quote(lost.path)),
		"give the volume another name"))
	// If one of kubeadm's flags for that volume is replaced, all of them may be.
	if flag := s.Args(pod.program).Flag(neededFor[lost.name]); flag.IsSet || !flag.Known {
		f = finding.Warning(f)
	}
	c.failPod(pod, ruleVolumeClash, f)
}
