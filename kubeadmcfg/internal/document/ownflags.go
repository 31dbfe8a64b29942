package document

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// OwnFlags returns the flags with several values that kubeadm gives a component, and
// the others that a cluster relies on. config is the ClusterConfiguration, which may be
// missing. An extra argument takes the place of the flag of its name.
func OwnFlags(c components.Component, config yamltree.Place) []components.Arg {
	var n *yamltree.Node
	if config.Stream() != nil {
		n = config.Node()
	}
	if c == components.ControllerManager {
		return []components.Arg{{Name: "controllers", Value: "*,bootstrapsigner,tokencleaner"}}
	}
	if c != components.APIServer {
		return nil
	}
	certificates := cmp.Or(n.Get("certificatesDir").Text(), spec.DefaultCertificatesDir)
	return []components.Arg{
		{Name: "allow-privileged", Value: "true"},
		{Name: "authorization-mode", Value: "Node,RBAC"},
		{Name: "enable-admission-plugins", Value: "NodeRestriction"},
		{Name: "enable-bootstrap-token-auth", Value: "true"},
		{Name: "kubelet-preferred-address-types", Value: "InternalIP,ExternalIP,Hostname"},
		{Name: "requestheader-allowed-names", Value: "front-proxy-client"},
		{Name: "requestheader-extra-headers-prefix", Value: "X-Remote-Extra-"},
		{Name: "requestheader-group-headers", Value: "X-Remote-Group"},
		{Name: "requestheader-username-headers", Value: "X-Remote-User"},
		{Name: "service-account-issuer", Value: "https://kubernetes.default.svc." + cmp.Or(n.Get("networking", "dnsDomain").Text(), spec.DefaultDNSDomain)},
		{Name: "service-account-key-file", Value: path.Join(certificates, "sa.pub")},
		{Name: "service-account-signing-key-file", Value: path.Join(certificates, "sa.key")},
	}
}

// otherOwnFlags names the rest of kubeadm's flags. Each takes one value, or has one
// that depends on the node.
var otherOwnFlags = map[components.Component]string{
	components.APIServer: `advertise-address client-ca-file etcd-cafile etcd-certfile etcd-keyfile etcd-servers
		kubelet-client-certificate kubelet-client-key proxy-client-cert-file proxy-client-key-file
		requestheader-client-ca-file secure-port service-cluster-ip-range tls-cert-file tls-private-key-file`,
	components.ControllerManager: `allocate-node-cidrs authentication-kubeconfig authorization-kubeconfig bind-address
		client-ca-file cluster-cidr cluster-name cluster-signing-cert-file cluster-signing-key-file kubeconfig leader-elect
		requestheader-client-ca-file root-ca-file service-account-private-key-file service-cluster-ip-range
		use-service-account-credentials`,
	components.Scheduler: `authentication-kubeconfig authorization-kubeconfig bind-address kubeconfig leader-elect`,
	components.Etcd: `advertise-client-urls cert-file client-cert-auth data-dir experimental-initial-corrupt-check
		experimental-watch-progress-notify-interval feature-gates initial-advertise-peer-urls initial-cluster key-file
		listen-client-urls listen-metrics-urls listen-peer-urls name peer-cert-file peer-client-cert-auth peer-key-file
		peer-trusted-ca-file snapshot-count trusted-ca-file watch-progress-notify-interval`,
	components.Kubelet: `cluster-dns container-runtime-endpoint hostname-override register-with-taints`,
}

// AppendArg is [components.Args.Append]. It refuses a value that would take the place
// of one of kubeadm's which [OwnFlags] cannot tell.
func AppendArg(args *components.Args, name, value string) error {
	c, flag := args.Program().Component, args.Lookup(name)
	if !flag.Set && slices.Contains(strings.Fields(otherOwnFlags[c]), flag.Name) {
		return finding.Refusal(finding.New(errtypes.Conflict, "kubeadm gives "+flag.Name+" a value of its own, which an argument would replace",
			"set the flag to all that it is to have"), yamltree.Place(args.PlaceOf(name)))
	}
	return args.Append(name, value)
}
