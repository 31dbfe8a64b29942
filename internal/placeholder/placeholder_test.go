package placeholder

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIn(t *testing.T) {
	for _, text := range []string{"${A}", "v${A:=1}.0", "$IP:6443", "$(POD_IP)", "{{ ds.meta_data.hostname }}", "{% if a %}", "<%= @ip %>", "%{CLUSTER_DNS}%", "@@HOSTNAME@@", "%%IP%%:6443",
		"<NAME>", "https://<load balancer>:6443", "<< name >>", "@NAME@", "v@VERSION@", "@prefix@/etc",
	} {
		assert.True(t, In(text), text)
		assert.True(t, Marked(text), text)
	}
	for _, text := range []string{"__IP__", "__PILLAR__DNS__SERVER__", "https://__NODE_1__:6443", "a__b.__DNS__DOMAIN__", "___A___", "NODE__N__", "node__N__a", "__A__B"} {
		assert.True(t, In(text), text)
		assert.False(t, Marked(text), text)
	}
	for _, text := range []string{"", "api.example.com", "^a$", "$1", "{a}", "${", "}} {{", "memory.available<5%", "a@b@c", "5%,10%", "@@", "__", "______", "__init__", "A__B", "__A_", "__1__", "__name__", "CORP__SSO__USER",
		"<nil>", "https://<no value>:6443", "(?P<name>.*)", "a<1Gi,b>2",
	} {
		assert.False(t, In(text), text)
	}
}

func TestCapitals(t *testing.T) {
	for text, want := range map[string]bool{
		"MASTER_IP": true, "https://VIP:6443": true, "vVERSION": true, "TLS_SAN": true, "IP": true,
		"Node,RBAC": false, "TLS_AES_128_GCM_SHA256": false, "certSANs": false, "10M": false, "RSA-2048": false, "": false,
	} {
		assert.Equal(t, want, Capitals(text), text)
	}
}
