package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// kindV1beta4 is the first release for which kind writes kubeadm's v1beta4.
const kindV1beta4 cluster.Release = 36

// kindCluster checks the gates and the patches of a cluster. The release of a
// node is the one that was asked for, or else its image's.
func (c *checker) kindCluster(config yamltree.Place, asked cluster.Release) {
	c.Findings = append(c.Findings, config.Duplicates()...)
	var releases []cluster.Release
	for _, node := range config.Key("nodes").Items() {
		image, _, _ := strings.Cut(node.Node().Get("image").Text(), "@")
		c.target = cmp.Or(asked, cluster.ReleaseOf(image[strings.LastIndex(image, ":")+1:]))
		releases = append(releases, c.target)
		c.kindPatches(node)
	}
	if c.target = asked; len(slices.Compact(releases)) == 1 {
		c.target = releases[0]
	}
	c.kindGates(config.Key("featureGates"))
	c.kindPatches(config)
	c.skip(config, "kind's own settings", "only its feature gates and kubeadm patches are checked")
}

// kindGates checks gates that go to every component, and reports each once.
func (c *checker) kindGates(gates yamltree.Place) {
	c.Findings = append(c.Findings, ValueFaults(gates, spec.MapOf(spec.Boolean), "")...)
	var found errtypes.Findings
	for _, component := range []kubeflags.Component{kubeflags.APIServer, kubeflags.ControllerManager, kubeflags.Scheduler, kubeflags.Kubelet} {
		report := kubeflags.Program{Component: component, Release: c.target}.CheckGates(kubeflags.Gates(gates))
		found = append(found, report.Findings...)
		if component == kubeflags.APIServer {
			c.Skipped = append(c.Skipped, report.Skipped...)
		}
	}
	slices.SortStableFunc(found, func(a, b errtypes.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	seen := map[string]bool{}
	for _, f := range found {
		if !seen[f.Field] {
			seen[f.Field] = true
			c.add(&f)
		}
	}
}

func (c *checker) kindPatches(holder yamltree.Place) {
	for _, text := range holder.Key("kubeadmConfigPatches").Items() {
		for _, d := range c.parsedPatch(text) {
			c.kindPatch(d)
		}
	}
	for _, patch := range holder.Key("kubeadmConfigPatchesJSON6902").Items() {
		if !c.kindWrites(patch.Key("version"), spec.KubeadmGroup+patch.Node().Get("version").Text()) {
			continue
		}
		for _, operations := range c.parsedPatch(patch.Key("patch")) {
			for _, operation := range operations.Items() {
				c.kindOperation(operation)
			}
		}
	}
}

// parsedPatch returns the documents in a string.
func (c *checker) parsedPatch(text yamltree.Place) []document.Document {
	src, err := text.Nested()
	var stream *yamltree.Stream
	if err == nil {
		stream, err = yamltree.Parse(src, yamltree.Options{})
	}
	switch {
	case err == nil:
		return document.DocumentsOf(stream)
	case schema.Unfilled(text.Node()):
		c.Skipped = append(c.Skipped, schema.Skip(text))
	default:
		c.Findings = append(c.Findings, errtypes.FindingsOf(err)...)
	}
	return nil
}

// kindWrites reports whether a patch for an API version of kubeadm applies. A
// config may well have a patch for each version, and kind ignores the others.
func (c *checker) kindWrites(at yamltree.Place, apiVersion string) bool {
	applies := apiVersion == spec.KubeadmGroup || apiVersion == spec.V1beta3 && c.target < kindV1beta4 ||
		apiVersion == spec.V1beta4 && (c.target == 0 || c.target >= kindV1beta4)
	if !applies {
		c.skip(at, "a patch for another API version", "kind ignores it for this Kubernetes release")
	}
	return applies
}

func (c *checker) kindPatch(d document.Document) {
	// kind's own documents have metadata, which it takes out again.
	keepsMetadata := func(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
		if key.Name == "metadata" {
			return nil
		}
		return f
	}
	switch {
	case schema.Unfilled(d.Node()):
		c.Skipped = append(c.Skipped, schema.Skip(d.Place))
	case spec.OfComponent(d.Kind):
		c.Add(configfile.Check(d.Place, configfile.Kind(d.Kind), configfile.Options{Release: c.target, Partial: true, Key: keepsMetadata, Most: c.room()}))
	case !slices.Contains([]spec.Kind{spec.ClusterConfiguration, spec.InitConfiguration, spec.JoinConfiguration}, d.Kind):
		f := finding.Warning(document.UnknownKind(d.Kind))
		f.Message = "the tool kind ignores this patch, because it writes no such document"
		c.addAt(d.Key("kind"), f)
	case c.kindWrites(d.Key("apiVersion"), cmp.Or(d.APIVersion, spec.KubeadmGroup)):
		d.Embedded, d.APIVersion = true, cmp.Or(d.APIVersion, formOfArgs(d))
		c.embedded([]document.Document{d}, keepsMetadata)
	}
}

// formOfArgs returns the API version that has arguments as d writes them. In a
// patch without an apiVersion, kind takes either form.
func formOfArgs(d document.Document) string {
	for _, c := range []components.Component{components.APIServer, components.ControllerManager, components.Scheduler, components.Etcd, components.Kubelet} {
		if _, keys, _ := spec.ArgsHome(c); d.Node().Get(keys...).Kind() == yamltree.KindMapping {
			return spec.V1beta3
		}
	}
	if d.Node().Get("apiServer", "timeoutForControlPlane") != nil || d.Node().Get("discovery", "timeout") != nil {
		return spec.V1beta3
	}
	return spec.V1beta4
}

var argumentPointer = regexp.MustCompile(`^/(\w+)/(?:kubeletE|e)xtraArgs(?:/([\w-]+))?$`)

// kindOperation checks an operation of a JSON patch that sets arguments.
func (c *checker) kindOperation(operation yamltree.Place) {
	value, m := operation.Key("value"), argumentPointer.FindStringSubmatch(operation.Node().Get("path").Text())
	if value.Node() == nil {
		return // It only removes or moves.
	}
	program := kubeflags.Program{Release: c.target}
	if m != nil && operation.Node().Get("op").Text() != "test" {
		program.Component = map[string]kubeflags.Component{
			"apiServer": kubeflags.APIServer, "controllerManager": kubeflags.ControllerManager, "scheduler": kubeflags.Scheduler, "nodeRegistration": kubeflags.Kubelet,
		}[m[1]]
	}
	switch {
	case program.Component == "":
		c.skip(operation, "a JSON patch that sets something other than arguments", "only kind knows the document that it applies to")
	case m[2] == "":
		c.Add(program.Check(kubeflags.ExtraArgs(value)))
	default:
		arg := kubeflags.Plain(m[2], value.Node().Text())
		if value.Node().Kind() == yamltree.KindMapping {
			arg = kubeflags.Plain(value.Node().Get("name").Text(), value.Node().Get("value").Text())
		}
		report := program.Check([]kubeflags.Arg{arg})
		for i := range report.Findings {
			c.addAt(operation, &report.Findings[i])
		}
		for _, s := range report.Skipped {
			c.skip(operation, s.What, s.Why)
		}
	}
}
