package kubeadmcmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
	"github.com/clustercfg/clustercfg/source"
)

// A config is a kubeadm file, or Cluster API's objects.
type config interface {
	Changed() bool
	AddCertSANs(sans ...string) error
	AddEtcdServerSANs(sans ...string) error
	AddEtcdPeerSANs(sans ...string) error
	RemoveCertSANs(sans ...string) error
	SetArg(c kubeadmcfg.Component, name, value string) error
	AppendArg(c kubeadmcfg.Component, name, value string) error
	RemoveArg(c kubeadmcfg.Component, name string) error
	SetFeatureGates(gates map[string]bool, opts kubeadmcfg.SetFeatureGatesOptions) error
	SetKubeadmFeatureGates(gates map[string]bool) error
	SetVolume(c kubeadmcfg.Component, v kubeadmcfg.Volume) error
	SetKubernetesVersion(version string) error
	Upgrade(version string) (errtypes.Findings, error)
}

// runEither is [editor.run] for an edit that Cluster API's objects take too.
func (e *editor) runEither(cmd *cobra.Command, edit func(config) error, needed ...kubeadmcfg.Kind) error {
	return e.runOr(cmd, func(k *kubeadmcfg.File) error { return edit(k) }, func(f *clusterapi.File) error { return edit(f) }, needed)
}

// A watchedStore remembers the text that it last gave.
type watchedStore struct {
	source.Store
	text *source.Text
}

func (s *watchedStore) Update(ctx context.Context, change func(*source.Text) ([]byte, error)) error {
	return s.Store.Update(ctx, func(text *source.Text) ([]byte, error) {
		s.text = text
		return change(text)
	})
}

func isClusterAPI(k config) bool {
	_, ok := k.(*clusterapi.File)
	return ok
}

// noteWorkers says that an edit for the kubelet has left out the workers' config.
func (e *editor) noteWorkers(k config) {
	objects, ok := k.(*clusterapi.File)
	has := func(kind string) bool {
		return slices.ContainsFunc(objects.Kinds(), func(other string) bool { return strings.HasPrefix(other, kind) })
	}
	if ok && has("KubeadmControlPlane") && has("KubeadmConfig") {
		e.notef("only the control plane was edited. Workers take their settings from the file's KubeadmConfigTemplate or KubeadmConfig, which is unchanged")
	}
}
