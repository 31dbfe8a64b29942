package kubeconfig_test

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

const adapter = "../../adapters/kube"

// usersCorefile has a zone of the cluster's user. Its arguments are a kubeconfig and
// that zone's server.
const usersCorefile = `.:53 {
    errors
    kubernetes cluster.local in-addr.arpa ip6.arpa {
       kubeconfig %s
       pods insecure
    }
    cache 30
}

# Ask Maria before you touch this.
home.test:53   {
	forward . %s   # the router
}
`

// upstream starts a DNS server on loopback that answers every question with address.
func upstream(t *testing.T, address string) string {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	go func() {
		_ = dns.ActivateAndServe(nil, conn, dns.HandlerFunc(func(w dns.ResponseWriter, q *dns.Msg) {
			reply := new(dns.Msg).SetReply(q)
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: q.Question[0].Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.ParseIP(address)}}
			_ = w.WriteMsg(reply)
		}))
	}()
	return conn.LocalAddr().String()
}

// resolve starts real CoreDNS on a Corefile, and returns its answer for a name in each zone.
func resolve(t *testing.T, corefile string, zones ...string) []string {
	coredns := lab.Start(t, lab.Command(t, "coredns-1.15.0", "-conf", lab.WriteFile(t, t.TempDir(), "Corefile", corefile)))
	defer coredns.Stop()
	answers := make([]string, len(zones))
	for i, zone := range zones {
		coredns.Poll(t, "an answer for "+zone, func() error {
			reply, err := dns.Exchange(new(dns.Msg).SetQuestion("www."+zone+".", dns.TypeA), "127.0.0.1:53")
			if err == nil && len(reply.Answer) > 0 {
				answers[i] = reply.Answer[0].(*dns.A).A.String()
			}
			return err
		})
	}
	return answers
}

// The lab has no nodes, so the test runs the chart's two programs itself, under the
// chart's service account.
func TestTheOperatorKeepsItsZonesBesideAUsers(t *testing.T) {
	program := filepath.Join(t.TempDir(), "operator")
	lab.Run(t, lab.Command(t, "go", "build", "-C", adapter, "-o", program, "./examples/operator"))
	server, configMaps := lab.SharedAPIServer(t), sharedClient(t).ConfigMaps("kube-system")
	home, one, two := upstream(t, "192.0.2.9"), upstream(t, "192.0.2.1"), upstream(t, "192.0.2.2")

	first := fmt.Sprintf(usersCorefile, server.Kubeconfig, home)
	_, err := configMaps.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "coredns"}, Data: map[string]string{"Corefile": first}}, metav1.CreateOptions{})
	require.NoError(t, err)
	live := func() string {
		cm, err := configMaps.Get(t.Context(), "coredns", metav1.GetOptions{})
		require.NoError(t, err)
		return cm.Data["Corefile"]
	}
	answers := func() []string { return resolve(t, live(), "home.test", "a.test", "b.test") }
	helm := func(zones string) {
		lab.Run(t, lab.Command(t, "helm", "upgrade", "--install", "demo", adapter+"/examples/operator/chart", "--kubeconfig", server.Kubeconfig,
			"--set-json", `coreDNS={"enabled": true, "zones": [`+zones+`]}`))
	}
	zone := func(name, server string) string { return fmt.Sprintf(`{"name": %q, "servers": [%q]}`, name, server) }
	assert.Equal(t, []string{"192.0.2.9", "", ""}, answers())

	helm(zone("a.test", one) + "," + zone("b.test", one))
	admin, err := kubeconfig.ReadFile(server.Kubeconfig)
	require.NoError(t, err)
	account, err := kubeconfig.New(admin.Clusters()[0], kubeconfig.UserEntry{Token: strings.TrimSpace(lab.Run(t, server.Kubectl(t, "create", "token", "demo")))})
	require.NoError(t, err)
	path := lab.WriteFile(t, t.TempDir(), "kubeconfig", string(account.Bytes()))
	operator := lab.Start(t, lab.Command(t, program, "--kubeconfig", path))
	await := func(text func() string, part string) {
		operator.Poll(t, part, func() error {
			if !strings.Contains(text(), part) {
				return errors.New("it is not there yet")
			}
			return nil
		})
	}
	await(live, one)
	assert.Equal(t, []string{"192.0.2.9", "192.0.2.1", "192.0.2.1"}, answers())

	helm(zone("b.test", two))
	await(live, two)
	assert.Equal(t, []string{"192.0.2.9", "", "192.0.2.2"}, answers())

	changed := live()
	helm(zone("home.test", one))
	await(operator.Log, "terminal error")
	assert.Equal(t, changed, live(), "the user's zone was taken over")

	lab.Run(t, lab.Command(t, program, "--kubeconfig", path, "--uninstall"))
	operator.Stop()
	lab.Run(t, lab.Command(t, "helm", "uninstall", "demo", "--no-hooks", "--kubeconfig", server.Kubeconfig))
	assert.Equal(t, first, live())
	assert.Equal(t, []string{"192.0.2.9", "", ""}, answers())
}
