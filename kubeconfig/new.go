package kubeconfig

import (
	"cmp"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/pki"
)

// New returns a kubeconfig with one cluster and one user. Their context is current,
// and is named USER@CLUSTER, as kubeadm names it. A cluster without a name is called
// "kubernetes", and a user "default". It refuses entries in which [Config.Check]
// finds an error, whatever the dates of their certificates.
func New(cluster ClusterEntry, user UserEntry) (*File, error) {
	cluster.Name, user.Name = cmp.Or(cluster.Name, "kubernetes"), cmp.Or(user.Name, "default")
	context := ContextEntry{Name: user.Name + "@" + cluster.Name, Cluster: cluster.Name, User: user.Name}
	f := &File{}
	err := f.edit(func() error {
		return cmp.Or(f.SetCluster(cluster), f.SetUser(user), f.SetContext(context), f.setCurrent(context.Name))
	})
	if err != nil {
		return nil, err
	}
	if err := f.Check(CheckOptions{AsLibrary: true}).Err(); err != nil {
		return nil, err
	}
	return f, nil
}

// Issue has ca sign a certificate for user, and returns a kubeconfig with which that
// user calls server. The server must have a certificate of the same CA. Where it has
// another, as in k3s, call [pki.CA.Issue] and [New].
func Issue(server string, ca *pki.CA, user pki.Request) (*File, error) {
	if f := validateServer(server); f != nil {
		return nil, f
	}
	if u, _ := cutURL(server); !strings.EqualFold(u.scheme, "https") {
		return nil, &errtypes.Finding{Reason: ReasonPlainHTTP, Message: "a certificate cannot be sent to a server without TLS", Hint: "start the URL with https://"}
	}
	user.ClientAuth = true
	pair, err := ca.Issue(user)
	if err != nil {
		return nil, err
	}
	return New(
		ClusterEntry{Server: server, CertificateAuthorityData: ca.CertificatePEM()},
		UserEntry{Name: user.Name, ClientCertificateData: pair.CertificatePEM(), ClientKeyData: pair.KeyPEM()},
	)
}
