package kubeadmcfg_test

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

func TestEditReturnsWhatItBringsIn(t *testing.T) {
	set := func(name, value string) edit {
		return func(k *kubeadmcfg.File) error { return k.SetArg(kubeadmcfg.APIServer, name, value) }
	}
	remove := func(name string) edit {
		return func(k *kubeadmcfg.File) error { return k.RemoveArg(kubeadmcfg.APIServer, name) }
	}
	sound, faulty := control("", ""), control("", withArgs("apiServer", "v=2", "secure-port=443"))
	for _, c := range []struct {
		name, before string
		edit         edit
		want         errtypes.Rule
	}{
		{"a sound edit", sound, set("profiling", "false"), ""},
		{"no change", faulty, set("v", "2"), ""},
		{"an error", sound, set("anonymous-auth", "false"), "pod/failing-probe"},
		{"a warning", sound, set("allow-privileged", "false"), "components/replaces-default"},
		{"a list without kubeadm's item", sound, set("authorization-mode", "RBAC"), "components/replaces-default"},
		{"an old fault that moves up its list", faulty, remove("v"), ""},
		{"an old fault that moves down the file", faulty, func(k *kubeadmcfg.File) error { return k.SetArg(kubeadmcfg.Kubelet, "v", "2") }, ""},
		{"a second fault of the same rule", faulty, set("anonymous-auth", "false"), "pod/failing-probe"},
		{"one fault for another of its rule", faulty, all(remove("secure-port"), set("anonymous-auth", "false")), "pod/failing-probe"},
		{"one bad value for another", faulty, set("secure-port", "444"), "pod/failing-probe"},
		{"a faulty list that grows", control("", withArgs("apiServer", "authorization-mode=RBAC")), set("authorization-mode", "RBAC,AlwaysDeny"), ""},
		{
			"a fault at a line that did not change", control("", podSubnet+withArgs("controllerManager", "node-cidr-mask-size=25")),
			func(k *kubeadmcfg.File) error {
				return k.SetNetworking(kubeadmcfg.Networking{PodSubnets: []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16"), netip.MustParsePrefix("fd00:10::/56")}})
			},
			"cluster/node-mask",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			plain, lenient, strict := parse(t, c.before), parse(t, c.before), parse(t, c.before)
			plainErr := c.edit(plain)
			findings, err := lenient.Edit(kubeadmcfg.EditOptions{Force: true}, c.edit)
			require.NoError(t, err)
			if c.name == "a list without kubeadm's item" { // That is wrong by itself.
				require.ErrorIs(t, plainErr, kubeadmcfg.ReasonReplacesDefault)
			} else {
				require.NoError(t, plainErr)
				assert.Equal(t, string(plain.Bytes()), string(lenient.Bytes()))
				assert.Equal(t, plain.Changed(), lenient.Changed())
			}

			_, err = strict.Edit(kubeadmcfg.EditOptions{Strict: true}, c.edit)
			if c.want == "" {
				assert.Empty(t, findings)
				require.NoError(t, err)
				assert.Equal(t, string(plain.Bytes()), string(strict.Bytes()))
				return
			}
			require.Len(t, findings, 1)
			assert.Equal(t, c.want, findings[0].Rule)
			assert.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
			assert.Equal(t, c.before, string(strict.Bytes()))
			assert.False(t, strict.Changed())

			usual := parse(t, c.before)
			_, err = usual.Edit(kubeadmcfg.EditOptions{}, c.edit)
			assert.Equal(t, findings[0].Severity == errtypes.Error, err != nil, "only an error is refused by default")
			assert.Equal(t, err == nil, usual.Changed())
			assert.Equal(t, c.name == "a warning", err == nil)
		})
	}
}

func TestEditIsAllOrNothing(t *testing.T) {
	k := parse(t, pinned)
	addSAN := func(name string) edit { return func(k *kubeadmcfg.File) error { return k.AddCertSANs(name) } }
	_, err := k.Edit(kubeadmcfg.EditOptions{}, all(addSAN("a.test"), addSAN("not a host")))
	require.ErrorIs(t, err, errtypes.InvalidHost)
	_, err = k.Edit(kubeadmcfg.EditOptions{Check: kubeadmcfg.CheckOptions{Kubernetes: "new"}}, addSAN("a.test"))
	require.ErrorIs(t, err, errtypes.InvalidValue)
	assert.Equal(t, pinned, string(k.Bytes()))

	require.NoError(t, k.AddCertSANs("a.test"))
	_, err = k.Edit(kubeadmcfg.EditOptions{}, addSAN("a.test"))
	require.NoError(t, err)
	assert.True(t, k.Changed(), "by the edit before")
}

func TestEditCoversTheFileThatAClosureHolds(t *testing.T) {
	k := parse(t, control("", ""))
	before := string(k.Bytes())
	both := func(given *kubeadmcfg.File) error {
		require.NoError(t, given.AddCertSANs("a.test"))
		return k.SetArg(kubeadmcfg.APIServer, "no-such-flag", "1")
	}
	_, err := k.Edit(kubeadmcfg.EditOptions{Strict: true}, both)
	require.Error(t, err)
	assert.Equal(t, before, string(k.Bytes()))

	findings, err := k.Edit(kubeadmcfg.EditOptions{Force: true}, both)
	require.NoError(t, err)
	assert.Len(t, findings, 1)
	assert.Contains(t, string(k.Bytes()), "a.test")
	assert.Contains(t, string(k.Bytes()), "no-such-flag")
}
