package kube

import (
	"cmp"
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
// clientcmd's can. It keeps plugins and paths whoever wrote them: to make a client
// from another party's kubeconfig, use [ToRESTConfig].
func ToAPIConfig(f *kubeconfig.File) (*api.Config, error) {
	if f == nil {
		return nil, isNil("the kubeconfig")
	}
	config, err := clientcmd.Load(f.Bytes())
	if err != nil {
		return nil, cmp.Or(f.CheckEntries().Err(), refusal(f.Path(), "client-go cannot load the kubeconfig", err))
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

// An Allow is something that a kubeconfig may use although it is not from disk.
type Allow errtypes.Reason

// What [ToRESTConfig] can allow. Whoever wrote the kubeconfig then has that access.
const (
	AllowExec         = Allow(kubeconfig.ReasonExecPlugin)   // run any command
	AllowAuthProvider = Allow(kubeconfig.ReasonAuthProvider) // use the auth providers that the program has registered
	AllowFiles        = Allow(kubeconfig.ReasonLocalFile)    // read any file, and send it to the server as a token
)

// ToRESTConfig returns the client configuration of the named context, or of the
// current one for "". It uses nothing but f: no environment variable, no
// in-cluster fallback and no default server. It refuses a context in which
// [kubeconfig.Config.Check] finds an error that would stop client-go.
//
// Trust follows the source. Unless f is [kubeconfig.File.FromDisk], it may be anybody's,
// as one from a tenant's Secret is. It is then refused if the context has an exec
// plugin, an auth provider or a file that allow does not list.
func ToRESTConfig(f *kubeconfig.File, context string, allow ...Allow) (*rest.Config, error) {
	if f == nil {
		return nil, isNil("the kubeconfig")
	}
	// Extract explains a context, cluster or user that is missing.
	only, err := f.Extract(context, kubeconfig.ExtractOptions{KeepPaths: true})
	if err != nil {
		return nil, err
	}
	context = only.CurrentContext()
	if err := distrust(f, context, allow); err != nil {
		return nil, err
	}
	if err := f.Check(kubeconfig.CheckOptions{Context: context, AsLibrary: true}).Err(); err != nil {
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

// distrust refuses what a kubeconfig that is not from disk may not use.
func distrust(f *kubeconfig.File, context string, allow []Allow) error {
	access, err := f.LocalAccess(context)
	if err != nil || f.FromDisk() {
		return err
	}
	access = slices.DeleteFunc(access, func(use errtypes.Finding) bool { return slices.Contains(allow, Allow(use.Reason)) })
	for i := range access {
		access[i].Hint = "the kubeconfig is not a file of this machine, so it must hold its credentials itself, unless the program allows more"
	}
	return access.Err()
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
