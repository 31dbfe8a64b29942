package clusterapi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
	"github.com/clustercfg/clustercfg/source"
)

var rulePatchPath = rules.Add(errtypes.RuleInfo{
	Rule: "clusterapi/patch-path", Reason: errtypes.NotFound,
	Summary: "A patch of a ClusterClass has a path that its template cannot have.",
	Bad:     classExample("extraArgs/v", "'2'"),
	Good:    classExample("extraArgs/-", "{name: v, value: '2'}"),
})

func classExample(path, value string) errtypes.Example {
	return errtypes.Example{"class.yaml": `apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: lab}
spec:
  patches:
  - name: verbosity
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/` + path + `
        value: ` + value + "\n"}
}

// class checks the patches that a ClusterClass makes to kubeadm's templates. Which
// of them apply depends on each Cluster's variables, so each is judged by itself.
func (c *checker) class(class object) {
	c.Open = true
	for _, patch := range class.Key("spec", "patches").Items() {
		for _, definition := range patch.Key("definitions").Items() {
			header, ours := headerOf(definition.Node().Get("selector"))
			if !ours || header.schema() == nil {
				continue
			}
			for _, operation := range definition.Key("jsonPatches").Items() {
				c.operation(object{class.Place, header}, operation, patch.Node().Get("enabledIf").Text())
			}
		}
	}
}

// operation checks one operation of a patch that is enabled on a condition, or always.
func (c *checker) operation(template object, operation yamltree.Place, condition string) {
	pointer := operation.Key("path")
	if text := pointer.Node().Text(); !strings.HasPrefix(text, "/") && placeholder.In(text) {
		c.Skips(schema.Skip(pointer))
		return
	}
	steps := strings.Split(pointer.Node().Text(), "/")[1:]
	target := c.follow(pointer, template.kindVersion, steps)
	if target == nil || operation.Node().Get("op").Text() == "remove" {
		return
	}
	value, ok := patchValue(operation)
	if !ok {
		c.Skip(operation.Position(), "the value of a patch", "it depends on the variables of a Cluster")
		return
	}
	// A condition on the version keeps the patch from some releases, perhaps from this one.
	inner := checker{release: c.release, noFixes: true} // Other patches may rely on this one.
	if inner.Open = true; strings.Contains(strings.ToLower(condition), "version") {
		inner.release = 0
	}
	inner.value(value, target, template.version)

	root := derived.Copy(value)
	for i, step := range slices.Backward(steps) {
		if template.schema().below(steps[:i]...).is == listType {
			root = derived.List(root).Because(pointer)
		} else {
			root = derived.Mapping().Because(pointer).Set(step, root)
		}
	}
	if spec := root.Get(configPaths[template.kind]...); spec.Kind() == yamltree.KindMapping {
		inner.kubeadm(template.convert(spec, inner.release), true)
	}
	c.Merge(inner.Report())
}

// follow returns the property that the steps of a JSON pointer lead to, or nil.
func (c *checker) follow(pointer yamltree.Place, header kindVersion, steps []string) *property {
	p, holder := header.schema(), "a "+header.kind
	for _, step := range steps {
		_, notIndex := strconv.Atoi(step)
		var message, hint string
		switch {
		case p == nil || placeholder.In(step):
			return nil
		case p.is == listType && notIndex != nil && step != "-":
			message, hint = holder+" is a list in "+header.version, "end the path in /- to add an item"
		case p.fields != nil && !p.compiled().Has(step):
			message = holder + " has no field " + derived.QuoteName(step) + " in " + header.version
			if meant := phrase.Closest(step, p.compiled().Names()); meant != "" {
				hint = "did you mean " + meant + "?"
			}
		case p.is == mappingType && step == "-":
			message, hint = holder+" is a mapping in "+header.version, "end the path in the name of the key"
		case p.is != listType && p.is != mappingType:
			message = holder + " is neither a list nor a mapping"
		}
		if message != "" {
			c.Error(rulePatchPath, pointer.Breaks(rulePatchPath, message, hint))
			return nil
		}
		if p.fields != nil {
			holder = step
		}
		p = p.below(step)
	}
	return p
}

var (
	templateAction  = lazy.Regexp(`\{\{[^\n]*?\}\}`)
	templateControl = lazy.Regexp(`\{\{-|-\}\}|\{\{\s*(if|range|with|define|template|/\*|\$\w+\s*:?=)|toYaml|indent`)
)

// patchValue returns the place of what an operation writes, if that can be known. A
// template can be read if each of its actions only fills in a scalar.
func patchValue(operation yamltree.Place) (yamltree.Place, bool) {
	if value := operation.Key("value"); value.Node() != nil {
		return value, true
	}
	text, err := operation.Key("valueFrom", "template").Nested()
	if err != nil || templateControl().Match(text.Content()) {
		return yamltree.Place{}, false
	}
	masked := templateAction().ReplaceAllFunc(text.Content(), func(action []byte) []byte {
		return []byte("$" + strings.Repeat("X", len(action)-1))
	})
	if text, err = text.Nest(masked, source.Holder{At: text.At}); err != nil {
		return yamltree.Place{}, false
	}
	stream, err := yamltree.Parse(text, yamltree.Options{})
	if err != nil {
		return yamltree.Place{}, false
	}
	return stream.Document(0), stream.Document(0).Node() != nil
}
