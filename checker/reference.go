package checker

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/k3scfg"
)

// A reference is a flag or a field that names a config file.
type reference struct {
	from   *document
	at     errtypes.Position
	format Format
	// written is the path as the program sees it, and onNode the same outside its volume.
	// In a ConfigMap's volume, onNode is only the key.
	written, onNode string
	// These are the program's, as far as they are known.
	release cluster.Release
	args    *components.Args
}

// forRelease has a check take the release of the program that reads the file, unless
// the settings ask for one.
func (ref reference) forRelease(g *group, check func(string) errtypes.Report) func(string) errtypes.Report {
	switch {
	case ref.release == 0:
		return check
	case g.Kubernetes == "":
		return func(string) errtypes.Report { return check(ref.release.String()) }
	}
	return func(kubernetes string) errtypes.Report { return withoutFixes(check(kubernetes)) }
}

// referencesOf returns the config files that the flags in d name.
func (r *run) referencesOf(d *document) []reference {
	switch d.format.name {
	case Kubeadm:
		return kubeadmReferences(d)
	case ComponentPod:
		return podReferences(d)
	case K3s:
		return k3sReferences(d)
	case CommandLine:
		var refs []reference
		g := newGroup(r, Settings{}) // Only its reader knows the program. What it tells stays in this group.
		g.documents = []*document{d}
		if _, err := d.format.read(g, d); err == nil {
			for _, args := range kept[*components.Args](g) {
				refs = append(refs, flagReferences(d, args.value, nil)...)
			}
		}
		return refs
	}
	return nil
}

// flagReferences returns the files that a program's flags name. volumes gives the path
// on the node of each path in the container.
func flagReferences(d *document, args *components.Args, volumes map[string]string) (refs []reference) {
	for _, f := range namedFormats() {
		kind := configKind(f.kind)
		if kind.Component != args.Program().Component || kind.Flag == "" {
			continue
		}
		if flag := args.Lookup(kind.Flag); flag.Known && flag.Value != "" {
			file := path.Clean(flag.Value)
			refs = append(refs, reference{d, flag.Position, f.name, file, outsideVolume(file, volumes), args.Program().Release, args})
		}
	}
	return refs
}

func outsideVolume(file string, volumes map[string]string) string {
	for dir := file; dir != "/" && dir != "."; dir = path.Dir(dir) {
		if outside, ok := volumes[dir]; ok {
			return path.Join(outside, file[len(dir):])
		}
	}
	return file
}

func kubeadmReferences(d *document) (refs []reference) {
	text, err := d.text()
	if err != nil {
		return nil
	}
	stream, err := yamltree.Parse(text, yamltree.Options{})
	if err != nil {
		return nil
	}
	var release cluster.Release
	holder := components.Holder{Form: components.NameValues, Open: d.open}
	for _, doc := range stream.Documents() {
		release = cmp.Or(release, cluster.ReleaseOf(doc.Node().Get("kubernetesVersion").Text()))
		holder.Open = holder.Open || doc.Node().Get("patches") != nil
	}
	for _, doc := range stream.Documents() {
		add := func(c components.Component, section, key string) {
			volumes := map[string]string{}
			for _, v := range doc.Node().Get(section, "extraVolumes").Items() {
				volumes[path.Clean(v.Get("mountPath").Text())] = v.Get("hostPath").Text()
			}
			refs = append(refs, flagReferences(d, components.Program{Component: c, Release: release}.Args(holder, components.Place(doc.Key(section, key))), volumes)...)
		}
		add(components.APIServer, "apiServer", "extraArgs")
		add(components.Scheduler, "scheduler", "extraArgs")
		add(components.Kubelet, "nodeRegistration", "kubeletExtraArgs")
	}
	return refs
}

func podReferences(d *document) (refs []reference) {
	f, err := load(d, pods.Load)
	if err != nil {
		return nil
	}
	spec, sources := d.object.Node().Get("spec"), map[string]string{}
	for _, v := range spec.Get("volumes").Items() {
		sources[v.Get("name").Text()] = cmp.Or(v.Get("hostPath", "path").Text(), ".")
	}
	for _, c := range spec.Get("containers").Items() {
		volumes := map[string]string{}
		for _, m := range c.Get("volumeMounts").Items() {
			volumes[path.Clean(m.Get("mountPath").Text())] = path.Join(sources[m.Get("name").Text()], m.Get("subPath").Text())
		}
		if args, err := f.Args(c.Get("name").Text()); err == nil {
			refs = append(refs, flagReferences(d, args, volumes)...)
		}
	}
	return refs
}

func k3sReferences(d *document) (refs []reference) {
	f, err := load(d, k3scfg.Load)
	if err != nil {
		return nil
	}
	add := func(format Format, values []cluster.Setting[string]) {
		if len(values) > 0 {
			last := values[len(values)-1]
			refs = append(refs, reference{from: d, at: last.Position, format: format, written: path.Clean(last.Value), onNode: path.Clean(last.Value)})
		}
	}
	for _, named := range namedFormats() {
		if kind := configKind(named.kind); kind.Flag != "" {
			add(named.name, f.Arg(kind.Component, kind.Flag))
		}
	}
	add(AuditPolicy, f.Values("audit-policy-file"))
	add(AdmissionConfig, f.Values("pod-security-admission-config-file"))
	add(CredentialProviderConfig, f.Values("image-credential-provider-config"))
	return refs
}

// podSecurityReference returns the file that an admission config names for PodSecurity.
// Its path is relative if the file is known to lie there, seen from the config.
func podSecurityReference(d *document) (ref reference, ok bool) {
	if d.namedBy != nil {
		ref = *d.namedBy
	}
	if ref.args != nil && slices.Contains(strings.Split(ref.args.Lookup("disable-admission-plugins").Value, ","), "PodSecurity") {
		return ref, false
	}
	for _, plugin := range d.object.Key("plugins").Items() {
		if plugin.Node().Get("name").Text() != "PodSecurity" {
			continue
		}
		file := plugin.Node().Get("path").Text()
		ok = file != "" && !placeholder.In(file) && plugin.Node().Get("configuration").Kind() == yamltree.KindNull
		if path.IsAbs(ref.written) && path.Dir(file) == path.Dir(ref.written) {
			file = path.Base(file)
		}
		ref.from, ref.at, ref.format, ref.written, ref.onNode = d, plugin.Key("path").Position(), PodSecurityConfig, file, path.Clean(file)
		break
	}
	return ref, ok
}
