package kubeadmcfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/source"
)

func loadCommand(t *testing.T, line string) (*kubeadmcfg.Command, error) {
	text, err := source.New("", []byte(line))
	require.NoError(t, err)
	var words []*source.Text
	start := 0
	for _, word := range strings.Split(line, " ") {
		words, start = append(words, text.Slice(start, start+len(word))), start+len(word)+1
	}
	return kubeadmcfg.LoadCommand(words...)
}

func TestCommandCheck(t *testing.T) {
	for line, want := range map[string]string{
		"kubeadm init --pod-network-cidr 10.244.0.0/16 -v 5 --skip-phases=addon": "",
		"kubeadm init --pod_network_cidr=10.0.0.0":                               "33 --pod-network-cidr kubeadm/invalid-subnet",
		"kubeadm init --apiserver-cert-extra-sans a.test,a..b":                   "49 --apiserver-cert-extra-sans kubeadm/invalid-host",
		"kubeadm init --config k.yaml --token a":                                 "30 --token kubeadm/flag-beside-config",
		"kubeadm join a.test:6443 --tokn a":                                      "26 --tokn kubeadm/unknown-flag",
		"kubeadm init phase kubeconfig all --kubeconfig-dir /a":                  "",
	} {
		c, err := loadCommand(t, line)
		require.NoError(t, err, line)
		var got []string
		for _, f := range c.Check(kubeadmcfg.CheckOptions{}).Findings {
			got = append(got, fmt.Sprint(f.Column, " ", f.Field, " ", f.Rule))
		}
		assert.Equal(t, want, strings.Join(got, "; "), line)
	}
	for _, line := range []string{"kubeadm", "kubeadm init phase preflight", "kubeadm reset --force"} {
		_, err := loadCommand(t, line)
		assert.ErrorIs(t, err, errtypes.WrongKind, line)
	}
}

func TestCommandFacts(t *testing.T) {
	c, err := loadCommand(t, "kubeadm init --service-dns-domain a.test --kubernetes-version v1.34.3")
	require.NoError(t, err)
	facts, ok := c.Facts()
	assert.True(t, ok)
	assert.Equal(t, "1.34 --service-dns-domain a.test", fmt.Sprint(facts.Kubernetes, " ", facts.Domain.Field, " ", facts.Domain.Value))
}
