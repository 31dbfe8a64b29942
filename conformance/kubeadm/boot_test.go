package kubeadm_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// A bootCase is a whole config for a first control-plane node. It does not say
// what Check should find: that is for the real programs to judge.
type bootCase struct {
	name, release string
	// cluster is the body of the ClusterConfiguration, in which "ARGS(a=b; c=d)"
	// stands for extraArgs in the form of the release's API version.
	cluster  string
	bindPort int
	// cause is a part of what the programs say if the config is broken. It keeps a
	// failure for some other cause from passing as a prediction.
	cause string
}

const (
	auditPolicy = "audit-policy-file=/etc/audit/policy.yaml"
	auditLog    = "audit-log-path=/var/log/audit/audit.log"
	policyMount = "{name: policy, hostPath: /etc/audit/policy.yaml, mountPath: /etc/audit/policy.yaml, pathType: File, readOnly: true}"
	logMount    = "{name: log, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate"
	podSubnet   = "networking: {podSubnet: 10.244.0.0/16}\n"
	dualStack   = `networking: {podSubnet: "10.244.0.0/16,fd00:10::/56", serviceSubnet: "10.96.0.0/16,fd00:20::/112"}` + "\n"
)

var nodeFiles = map[string]string{
	"etc/audit/policy.yaml":         "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None}]\n",
	"etc/kubernetes/pki/tokens.csv": "0123456789,user,1\n",
	"etc/kubernetes/scheduler.yaml": "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n" +
		"clientConnection: {kubeconfig: /etc/kubernetes/scheduler.conf}\n",
}

var bootCases = []bootCase{
	{name: "defaults", release: "1.34"},
	{name: "auditing with both volumes", release: "1.33", cluster: "apiServer: {ARGS(" + auditPolicy + "; " + auditLog + "), extraVolumes: [" + policyMount + ", " + logMount + "}]}"},
	{name: "an audit log on no volume", release: "1.31", cluster: "apiServer: {ARGS(" + auditPolicy + "; " + auditLog + "), extraVolumes: [" + policyMount + "]}"},
	{name: "a file beside the certificates", release: "1.30", cluster: "apiServer: {ARGS(token-auth-file=/etc/kubernetes/pki/tokens.csv; profiling=false)}"},
	{name: "names that 1.29 still has", release: "1.29", cluster: "apiServer: {ARGS(cloud-provider=external; feature-gates=ValidatingAdmissionPolicy=false)}"},
	{name: "dual stack with a mask for each family", release: "1.32", cluster: dualStack + "controllerManager: {ARGS(node-cidr-mask-size-ipv4=25; node-cidr-mask-size-ipv6=66)}"},
	{name: "a single mask with no allocation", release: "1.34", cluster: dualStack + "controllerManager: {ARGS(node-cidr-mask-size=25; allocate-node-cidrs=false)}"},
	{name: "room for one node", release: "1.29", cluster: "networking: {podSubnet: 10.244.0.0/24}"},
	{name: "another port and one address", release: "1.33", bindPort: 8443, cluster: "apiServer: {ARGS(secure-port=8443; bind-address=" + nodeAddress + ")}"},
	{name: "metrics on all addresses", release: "1.31", cluster: "controllerManager: {ARGS(bind-address=0.0.0.0)}\nscheduler: {ARGS(bind-address=0.0.0.0)}\n" +
		"etcd: {local: {ARGS(listen-metrics-urls=http://0.0.0.0:2381; listen-client-urls=https://0.0.0.0:2379)}}"},
	{name: "etcd on the node's address alone", release: "1.32", cluster: "etcd: {local: {ARGS(listen-client-urls=https://10.0.0.5:2379; advertise-client-urls=https://10.0.0.5:2379)}}"},
	{name: "NodeRestriction off and unlisted", release: "1.30", cluster: "apiServer: {ARGS(disable-admission-plugins=NodeRestriction; enable-admission-plugins=AlwaysPullImages)}"},
	{name: "a scheduler config on a volume", release: "1.34", cluster: "scheduler: {ARGS(config=/etc/kubernetes/scheduler.yaml), " +
		"extraVolumes: [{name: config, hostPath: /etc/kubernetes/scheduler.yaml, mountPath: /etc/kubernetes/scheduler.yaml}]}"},

	{name: "a removed flag", release: "1.33", cluster: "apiServer: {ARGS(cloud-provider=external)}", cause: "unknown flag"},
	{name: "a flag that is too new", release: "1.29", cluster: "scheduler: {ARGS(emulated-version=1.29)}", cause: "unknown flag"},
	{name: "a mistyped flag", release: "1.31", cluster: "controllerManager: {ARGS(terminated-pod-gc-treshold=10)}", cause: "unknown flag"},
	{name: "a value of the wrong type", release: "1.34", cluster: "apiServer: {ARGS(audit-log-maxage=30d)}", cause: "invalid argument"},
	{name: "a locked gate", release: "1.34", cluster: "apiServer: {ARGS(feature-gates=SidecarContainers=false)}", cause: "locked"},
	{name: "a removed gate", release: "1.32", cluster: "apiServer: {ARGS(feature-gates=ValidatingAdmissionPolicy=true)}", cause: "unrecognized feature gate"},
	{name: "a removed plugin", release: "1.30", cluster: "apiServer: {ARGS(enable-admission-plugins=NodeRestriction,SecurityContextDeny)}", cause: "SecurityContextDeny"},
	{name: "NodeRestriction on and off", release: "1.32", cluster: "apiServer: {ARGS(disable-admission-plugins=NodeRestriction)}", cause: "overlapped"},
	{name: "an audit policy on no volume", release: "1.34", cluster: "apiServer: {ARGS(" + auditPolicy + "; audit-log-path=-)}", cause: "policy.yaml"},
	{name: "an audit log on a read-only volume", release: "1.29", cause: "read-only",
		cluster: "apiServer: {ARGS(" + auditPolicy + "; " + auditLog + "), extraVolumes: [" + policyMount + ", " + logMount + ", readOnly: true}]}"},
	{name: "a scheduler config on no volume", release: "1.30", cluster: "scheduler: {ARGS(config=/etc/kubernetes/scheduler.yaml)}", cause: "scheduler.yaml"},
	{name: "a volume's name with an underscore", release: "1.33", cluster: "apiServer: {extraVolumes: [{name: audit_log, hostPath: /a, mountPath: /a}]}", cause: "RFC 1123"},
	{name: "two volumes at one path", release: "1.31", cluster: "apiServer: {extraVolumes: [{name: certs, hostPath: /a, mountPath: /etc/ssl/certs}]}", cause: "must be unique"},
	{name: "a volume in place of the kubeconfig", release: "1.32", cluster: "scheduler: {extraVolumes: [{name: kubeconfig, hostPath: /a, mountPath: /a}]}", cause: "scheduler.conf"},
	{name: "no anonymous requests", release: "1.34", cluster: "apiServer: {ARGS(anonymous-auth=false)}", cause: "Unauthorized"},
	{name: "AlwaysAllow", release: "1.33", cluster: "apiServer: {ARGS(authorization-mode=AlwaysAllow)}", cause: "Unauthorized"},
	{name: "a port that the probes do not know", release: "1.31", cluster: "apiServer: {ARGS(secure-port=8443)}", cause: "connection refused"},
	{name: "listening on loopback alone", release: "1.29", cluster: "apiServer: {ARGS(bind-address=127.0.0.1)}", cause: "connection refused"},
	{name: "the scheduler on another port", release: "1.34", cluster: "scheduler: {ARGS(secure-port=10260)}", cause: "connection refused"},
	{name: "the API server on etcd's port", release: "1.30", bindPort: 2380, cause: "address already in use"},
	{name: "IPv6 services on an IPv4 node", release: "1.32", cluster: `networking: {serviceSubnet: "fd00:20::/112"}`, cause: "family"},
	{name: "dual stack with a single mask", release: "1.34", cluster: dualStack + "controllerManager: {ARGS(node-cidr-mask-size=25)}", cause: "dual-stack"},
	{name: "a mask of the other family", release: "1.29", cluster: podSubnet + "controllerManager: {ARGS(node-cidr-mask-size-ipv6=64)}", cause: "node-cidr-mask-size-ipv6"},
	{name: "a mask wider than the subnet", release: "1.31", cluster: podSubnet + "controllerManager: {ARGS(node-cidr-mask-size=15)}", cause: "mask size"},
	{name: "allocation with no pod subnet", release: "1.33", cluster: "controllerManager: {ARGS(allocate-node-cidrs=true)}", cause: "CIDR"},
	{name: "etcd off loopback", release: "1.34", cluster: "etcd: {local: {ARGS(listen-client-urls=https://10.0.0.5:2379)}}", cause: "context deadline exceeded"},
	{name: "etcd under another name", release: "1.30", cluster: "etcd: {local: {ARGS(name=etcd0)}}", cause: "local name"},
	{name: "etcd with another peer URL", release: "1.32", cluster: "etcd: {local: {ARGS(initial-advertise-peer-urls=https://10.0.0.5:2390)}}", cause: "initial-cluster"},
	{name: "etcd listening on a name", release: "1.33", cluster: "etcd: {local: {ARGS(listen-peer-urls=https://cp1:2380)}}", cause: "expected IP"},
}

var argsMark = regexp.MustCompile(`ARGS\((.*?)\)`)

func (c bootCase) config(t *testing.T) string {
	apiVersion, form, item := "v1beta4", "extraArgs: [%s]", "{name: %s, value: %q}"
	quickKeys := "encryptionAlgorithm: ECDSA-P256\n"
	if c.release < "1.31" {
		apiVersion, form, item = "v1beta3", "extraArgs: {%s}", "%s: %q"
		quickKeys = "featureGates: {PublicKeysECDSA: true}\n"
	}
	body := argsMark.ReplaceAllStringFunc(c.cluster, func(mark string) string {
		var items []string
		for pair := range strings.SplitSeq(argsMark.FindStringSubmatch(mark)[1], "; ") {
			name, value, _ := strings.Cut(pair, "=")
			items = append(items, fmt.Sprintf(item, name, value))
		}
		return fmt.Sprintf(form, strings.Join(items, ", "))
	})
	return stream(
		header(apiVersion, "InitConfiguration")+"nodeRegistration: {name: cp1, criSocket: \"unix:///run/unused.sock\"}\n"+
			fmt.Sprintf("localAPIEndpoint: {advertiseAddress: %s, bindPort: %d}\n", nodeAddress, c.bindPort),
		header(apiVersion, "ClusterConfiguration")+"kubernetesVersion: "+exactVersion(t, c.release)+"\n"+quickKeys+body+"\n")
}

// exactVersion returns the version of a release's kubeadm, such as "v1.34.3".
func exactVersion(t *testing.T, release string) string {
	t.Helper()
	return regexp.MustCompile(`v[\d.]+`).FindString(lab.Run(t, lab.Command(t, "kubeadm-"+release, "version", "-o", "short")))
}

// TestCheckPredictsTheControlPlane wants an error from Check exactly when the
// control plane does not come up. kubeadm itself accepts every one of the configs.
func TestCheckPredictsTheControlPlane(t *testing.T) {
	for _, c := range lab.Sample(bootCases, 3) {
		t.Run(c.name, func(t *testing.T) {
			config := c.config(t)
			validated := validate(t, c.release, config)
			require.True(t, validated.OK(), validated.Output())

			actual := boot(t, c.release, config, nodeFiles)
			if c.cause == "" {
				require.NoError(t, actual)
			} else {
				require.ErrorContains(t, actual, c.cause)
			}
			predicted := parse(t, config).Check(kubeadmcfg.CheckOptions{}).Err()
			assert.Equal(t, actual == nil, predicted == nil, "control plane: %v\nCheck: %v", actual, predicted)
		})
	}
}
