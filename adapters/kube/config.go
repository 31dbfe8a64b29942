package kube

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// ToAPIConfig returns f as clientcmd loads it. If f has a path, the relative
// paths in it are made absolute. Unlike clientcmd's errors, ours show no token.
func ToAPIConfig(f *kubeconfig.File) (*api.Config, error) {
	config, err := clientcmd.Load(f.Bytes())
	if err != nil {
		duplicates := slices.DeleteFunc(f.Check(), func(finding errtypes.Finding) bool { return finding.Reason != errtypes.Duplicate })
		return nil, cmp.Or(duplicates.Err(), refusal(f.Path(), "client-go cannot load the kubeconfig", err))
	}
	for _, cluster := range config.Clusters {
		cluster.LocationOfOrigin = f.Path()
	}
	for _, user := range config.AuthInfos {
		user.LocationOfOrigin = f.Path()
	}
	for _, context := range config.Contexts {
		context.LocationOfOrigin = f.Path()
	}
	if err := clientcmd.ResolveLocalPaths(config); err != nil {
		return nil, err
	}
	return config, nil
}

// ToRESTConfig returns the client configuration of the named context, or of the
// current one for "". It uses nothing but f: no environment variable, no
// in-cluster fallback and no default server.
func ToRESTConfig(f *kubeconfig.File, context string) (*rest.Config, error) {
	context = cmp.Or(context, f.CurrentContext())
	// Extract explains a context, cluster or user that is missing.
	only, err := f.Extract(context, kubeconfig.ExtractOptions{KeepPaths: true})
	if context == "" && errors.Is(err, errtypes.NotFound) {
		missing := errtypes.FindingsOf(err)[0]
		missing.Message = "no context was named, and none is current"
		return nil, &missing
	}
	if err != nil {
		return nil, err
	}
	if findings := only.Check(); findings.Err() != nil {
		return nil, cmp.Or(inOriginal(findings, f).Err(), findings.Err())
	}
	config, err := ToAPIConfig(only)
	if err != nil {
		return nil, err
	}
	restConfig, err := clientcmd.NewNonInteractiveClientConfig(*config, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		// What Check leaves for client-go to find is a file that cannot be read.
		return nil, fmt.Errorf("context %q: %w", context, err)
	}
	return restConfig, nil
}

// inOriginal returns the findings about f that say the same as some about an
// extract of it, since those have the right fields and lines.
func inOriginal(extract errtypes.Findings, f *kubeconfig.File) errtypes.Findings {
	return slices.DeleteFunc(f.Check(), func(a errtypes.Finding) bool {
		return !slices.ContainsFunc(extract, func(b errtypes.Finding) bool { return a.Reason == b.Reason && a.Message == b.Message })
	})
}

// FromAPIConfig returns config as a kubeconfig, in the layout that kubectl writes.
func FromAPIConfig(config *api.Config) (*kubeconfig.File, error) {
	if config == nil {
		return nil, &errtypes.Finding{Reason: errtypes.Required, Message: "the config is nil"}
	}
	data, err := clientcmd.Write(*config)
	if err != nil {
		return nil, refusal("", "client-go cannot write the config", err)
	}
	return kubeconfig.Parse(data)
}

// refusal wraps an error of clientcmd, whose text may quote credentials.
func refusal(path, message string, cause error) error {
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Position: errtypes.Position{File: path}, Message: message, Cause: cause}
}
