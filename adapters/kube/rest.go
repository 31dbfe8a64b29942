package kube

import (
	"fmt"
	"net/http"
	"path/filepath"

	"k8s.io/client-go/rest"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

// execExtension is where a cluster keeps its settings for an exec plugin.
const execExtension = "client.authentication.k8s.io/exec"

// FromRESTConfig returns a kubeconfig for the server and the credentials of config,
// with the names that [kubeconfig.New] gives. Files stay paths, made absolute;
// [kubeconfig.Config.Extract] embeds them. A config with its own Transport is refused,
// because its credentials cannot be seen. WrapTransport, Dial and the rate limits
// have no place in a kubeconfig.
func FromRESTConfig(config *rest.Config) (*kubeconfig.File, error) {
	switch {
	case config == nil:
		return nil, isNil("the config")
	case config.Host == "":
		return nil, &errtypes.Finding{Reason: errtypes.Required, Field: "Host", Message: "the config names no server"}
	case config.Transport != nil:
		return nil, &errtypes.Finding{Reason: errtypes.Unsupported, Field: "Transport", Message: "a kubeconfig cannot hold a custom transport"}
	}
	cluster, err := clusterOf(config)
	if err != nil {
		return nil, err
	}
	user := userOf(config)
	for _, path := range []*string{&cluster.CertificateAuthority, &user.ClientCertificate, &user.ClientKey, &user.TokenFile} {
		if *path == "" {
			continue
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return nil, err
		}
	}
	f, err := kubeconfig.New(cluster, user)
	if err == nil && config.ExecProvider != nil && config.ExecProvider.Config != nil {
		err = f.SetExtension(kubeconfig.OfCluster(f.Clusters()[0].Name), execExtension, config.ExecProvider.Config)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func clusterOf(config *rest.Config) (kubeconfig.ClusterEntry, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return kubeconfig.ClusterEntry{}, refusal("", "the config's host is not a URL or a host with a port", err)
	}
	cluster := kubeconfig.ClusterEntry{
		Server: server.String(), TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure, DisableCompression: config.DisableCompression,
		CertificateAuthority: unlessData(config.CAFile, config.CAData), CertificateAuthorityData: config.CAData,
	}
	if config.Proxy != nil {
		proxy, err := config.Proxy(&http.Request{URL: server})
		if err != nil {
			return cluster, fmt.Errorf("find the proxy: %w", err)
		} else if proxy != nil {
			cluster.ProxyURL = proxy.String()
		}
	}
	return cluster, nil
}

func userOf(config *rest.Config) kubeconfig.UserEntry {
	as := config.Impersonate
	user := kubeconfig.UserEntry{
		ClientCertificate: unlessData(config.CertFile, config.CertData), ClientCertificateData: config.CertData,
		ClientKey: unlessData(config.KeyFile, config.KeyData), ClientKeyData: config.KeyData,
		Token: config.BearerToken, TokenFile: config.BearerTokenFile, Username: config.Username, Password: config.Password,
		Impersonate: as.UserName, ImpersonateUID: as.UID, ImpersonateGroups: as.Groups, ImpersonateUserExtra: as.Extra,
	}
	if provider := config.AuthProvider; provider != nil {
		user.AuthProvider = &kubeconfig.AuthProvider{Name: provider.Name, Config: provider.Config}
	}
	if exec := config.ExecProvider; exec != nil {
		user.Exec = &kubeconfig.Exec{
			APIVersion: exec.APIVersion, Command: exec.Command, Args: exec.Args, InstallHint: exec.InstallHint,
			ProvideClusterInfo: exec.ProvideClusterInfo, InteractiveMode: string(exec.InteractiveMode),
		}
		for _, variable := range exec.Env {
			user.Exec.Env = append(user.Exec.Env, kubeconfig.EnvVar(variable))
		}
	}
	return user
}

// unlessData returns path, unless there is data, which client-go prefers.
func unlessData(path string, data []byte) string {
	if len(data) > 0 {
		return ""
	}
	return path
}
