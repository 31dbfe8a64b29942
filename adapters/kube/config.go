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
// paths in it are made absolute. Its errors never show a token, although
// clientcmd's can.
func ToAPIConfig(f *kubeconfig.File) (*api.Config, error) {
	if f == nil {
		return nil, isNil("the kubeconfig")
	}
	config, err := clientcmd.Load(f.Bytes())
	if err != nil {
		duplicates := slices.DeleteFunc(f.Check(kubeconfig.CheckOptions{}).Findings, func(finding errtypes.Finding) bool { return finding.Reason != errtypes.Duplicate })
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
	if f == nil {
		return nil, isNil("the kubeconfig")
	}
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
	if err := refusals(f.Check(kubeconfig.CheckOptions{Context: context}).Findings).Err(); err != nil {
		return nil, err
	}
	config, err := ToAPIConfig(only)
	if err != nil {
		return nil, err
	}
	restConfig, err := clientcmd.NewNonInteractiveClientConfig(*config, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("context %q: %w", context, err) // A named file cannot be read.
	}
	return restConfig, nil
}

// refusals drops the findings that do not stop client-go: it takes the later of
// two equal keys, and a program may register auth providers that kubectl lacks.
func refusals(findings errtypes.Findings) errtypes.Findings {
	return slices.DeleteFunc(findings, func(f errtypes.Finding) bool {
		return f.Reason == errtypes.DuplicateKey ||
			f.Rule == "kubeconfig/removed-auth-provider" || f.Rule == "kubeconfig/invalid-auth-provider"
	})
}

// FromAPIConfig returns config as a kubeconfig, in the layout that kubectl writes.
func FromAPIConfig(config *api.Config) (*kubeconfig.File, error) {
	if config == nil {
		return nil, isNil("the config")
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

func isNil(what string) error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: what + " is nil"}
}
