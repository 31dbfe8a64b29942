// Package document reads the documents of a kubeadm configuration, and finds the
// places that a check looks at and an edit writes to.
package document

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
	"github.com/clustercfg/clustercfg/source"
)

// Load reads a configuration. With create, empty text gives one without documents.
func Load(text *source.Text, create bool) (Config, error) {
	stream, err := parseStream(text)
	f := Config{Stream: stream}
	if err != nil || create && gate.Empty(text) {
		return f, err
	}
	return f, f.recognise()
}

func parseStream(text *source.Text) (*yamltree.Stream, error) {
	return yamltree.Parse(text, yamltree.Options{Strict: true})
}

func (f *Config) recognise() error {
	docs := f.Documents()
	if len(docs) == 0 {
		return finding.At(input.Empty.Finding("the file holds no configuration",
			`"kubeadm config print init-defaults" prints one to start from`), f.Stream.Document(0))
	}
	if err := f.truncation(docs[len(docs)-1]); err != nil {
		return err
	}
	if holdsOwnDocuments(f.Stream) {
		return nil
	}
	message, hint := "the file is a "+spec.Shown(docs[0].Kind)+", not a kubeadm configuration", ""
	switch docs[0].Kind {
	case "":
		message = "the file has no kind, so it is not a kubeadm configuration"
	case "Config":
		message = "the file is a kubeconfig, not a kubeadm configuration"
	case "KubeadmControlPlane", "KubeadmControlPlaneTemplate", "KubeadmConfig", "KubeadmConfigTemplate", "Cluster":
		hint = "the objects of Cluster API and the config of kind are formats of their own"
	case "ConfigMap":
		hint = "the configuration is the entry ClusterConfiguration of its data"
	}
	return finding.At(input.WrongKind.Finding(message, hint), docs[0].Key("kind"))
}

func holdsOwnDocuments(stream *yamltree.Stream) bool {
	return slices.ContainsFunc(DocumentsOf(stream), func(d Document) bool { return spec.Known(d.Kind) || strings.HasPrefix(d.APIVersion, spec.KubeadmGroup) })
}
