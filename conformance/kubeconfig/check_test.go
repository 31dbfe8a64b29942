package kubeconfig_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/clustercfg/clustercfg/kubeconfig"
)

// usable reports whether client-go gets from data to a transport. Nothing is dialled or run.
func usable(data []byte) bool {
	config, err := clientcmd.Load(data)
	if err != nil || clientcmd.Validate(*config) != nil {
		return false
	}
	restConfig, err := clientcmd.NewNonInteractiveClientConfig(*config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err == nil {
		_, err = rest.TransportFor(restConfig)
	}
	return err == nil
}

func TestCheckAgreesWithClientGo(t *testing.T) {
	const server, exec = `server: "https://127.0.0.1"`, "exec: {command: c, apiVersion: client.authentication.k8s.io/"
	clusters := []string{
		server, "", "Server: https://127.0.0.1", server + ", insecure-skip-tls-verify: true", server + `, insecure-skip-tls-verify: "true"`,
		server + ", insecure-skip-tls-verify: true, certificate-authority-data: UEVN", server + ", certificate-authority-data: UEV",
		server + ", proxy-url: 'socks5://127.0.0.1:1'", server + ", proxy-url: 'ftp://127.0.0.1'", server + ", x-unknown: 1",
		server + ", certificate-authority-data: DATA+OMITTED", server + ", certificate-authority: ~/ca.crt", server + ", extensions: {a: b}",
		server + ", extensions: [{name: a, extension: {b: c}}]", server + ", extensions: [{name: 1}]",
		server + ", extensions: [{name: a}, {name: a, extension: {}}]", server + ", extensions: [{name: a, extension: {}}, {name: a}]",
		server + ", certificate-authority-data: UEVN", `server: "http://127.0.0.1", insecure-skip-tls-verify: true, certificate-authority-data: UEVN`,
	}
	users := []string{
		"", "token: t", "token: 1", "token: t, username: u", "username: u, password: p", "client-certificate-data: UEVN", "as: a, as-groups: [g]",
		"as-uid: '1'", exec + "v1beta1}", exec + "v1}", exec + "v1, interactiveMode: Never}", exec + "v1alpha1}", exec + "v2, interactiveMode: Never}",
		exec + "v1beta1, env: [{value: v}]}",
	}
	contexts := []string{"cluster: c, user: u", "cluster: x, user: u", "cluster: c, user: x", "cluster: c, user: u, namespace: ns", "cluster: c, user: u, namespace: N_s"}
	good, all := 0, 0
	for _, cluster := range clusters {
		for _, user := range users {
			for _, context := range contexts {
				data := fmt.Appendf(nil, "current-context: x\nclusters: [{name: c, cluster: {%s}}]\nusers: [{name: u, user: {%s}}]\ncontexts: [{name: x, context: {%s}}]\n", cluster, user, context)
				f, err := kubeconfig.Parse(data)
				if err == nil {
					err = f.Check(kubeconfig.CheckOptions{}).Err()
				}
				assert.Equal(t, usable(data), err == nil, "%v\n%s", err, data)
				if all++; err == nil {
					good++
				}
			}
		}
	}
	t.Logf("%d kubeconfigs, %d of them usable", all, good)
}
