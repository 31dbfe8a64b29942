package kubeadmcfg

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"reflect"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// Join says how a node joins a cluster.
type Join struct {
	// Endpoint is the API server's "host" or "host:port". The default port is 6443.
	Endpoint string
	// Token is a bootstrap token that the cluster knows.
	Token string
	// CACertHashes let the node verify the cluster. At least one is required: see
	// [CACertHashes].
	CACertHashes []string
	// UnsafeSkipCAVerification allows a configuration without CACertHashes, as for a
	// node whose files are written before the cluster's CA exists. The node then trusts
	// any server that knows the token, and so any other node can pose as the cluster.
	UnsafeSkipCAVerification bool
	// CRISocket is as for [File.SetCRISocket]. Without it, kubeadm looks for one.
	CRISocket string

	// ControlPlane makes the node a control-plane node instead of a worker. Only
	// such a node can have the fields below.
	ControlPlane bool
	// CertificateKey decrypts the certificates that "kubeadm init --upload-certs"
	// stored in the cluster. Without it, copy them to the node before it joins.
	CertificateKey string
	// AdvertiseAddress is the node's own address. Without it, kubeadm takes that
	// of the default route.
	AdvertiseAddress netip.Addr
	// BindPort is the port of the node's API server. The default is 6443.
	BindPort uint16
}

// Format prints j without its token and its certificate key, whatever the verb.
func (j Join) Format(s fmt.State, _ rune) { fmt.Fprintf(s, "%+v", j.hidden()) }

// LogValue gives package slog j without its token and its certificate key.
func (j Join) LogValue() slog.Value { return slog.AnyValue(j.hidden()) }

// MarshalJSON hides the credentials too.
func (j Join) MarshalJSON() ([]byte, error) { return json.Marshal(j.hidden()) }

// UnmarshalJSON refuses data in which a credential was hidden.
func (j *Join) UnmarshalJSON(data []byte) error { return redact.Unmarshal(data, (*plainJoin)(j)) }

// A plainJoin is a Join without its methods.
type plainJoin Join

func (j Join) hidden() plainJoin {
	for _, secret := range []*string{&j.Token, &j.CertificateKey} {
		if *secret != "" {
			*secret = "REDACTED"
		}
	}
	return plainJoin(j)
}

// Equal reports whether j and other have the same fields.
func (j Join) Equal(other Join) bool { return reflect.DeepEqual(j, other) }

// NewJoin returns a configuration for "kubeadm join". version decides the API
// version, as for [New]. The result holds credentials.
func NewJoin(version string, j Join) (*File, error) {
	_, apiVersion, err := spec.ReadVersion(version)
	if err != nil {
		return nil, err
	}
	return j.file(apiVersion)
}

// JoinConfig is like [NewJoin] for the cluster that f creates. The result has
// the API version of f, and each field that j leaves empty comes from f:
//
//   - Endpoint is controlPlaneEndpoint, or else the first node's advertise address.
//   - Token is the first of bootstrapTokens that can be used for joining.
//   - CRISocket is that of the first node.
//   - For a control-plane node, CertificateKey and BindPort are the first node's too.
//
// The CA is made by "kubeadm init", so CACertHashes never come from f. A
// control-plane node is refused if the cluster has no controlPlaneEndpoint, as
// kubeadm refuses it.
func (f *File) JoinConfig(j Join) (*File, error) {
	cluster, err := f.docs().Cluster()
	if err != nil {
		return nil, err
	}
	first, err := f.docs().OrDefaults(InitConfiguration)
	if err != nil {
		return nil, err
	}
	if j, err = f.completeJoin(j, first); err != nil {
		return nil, err
	}
	if !f.docs().Has(ClusterConfiguration) {
		return j.file(first.APIVersion)
	}
	return j.file(cluster.APIVersion)
}

func (f *File) completeJoin(j Join, first document.Document) (Join, error) {
	endpoint, endpointErr := f.ControlPlaneEndpoint()
	address, addressErr := f.AdvertiseAddress()
	port, portErr := f.BindPort()
	socket, socketErr := check.Read(first, first.CRISocketKeys()...)
	key, keyErr := check.Read(first, "certificateKey")
	tokens, tokensErr := check.Read(first, "bootstrapTokens")
	if err := distinct(endpointErr, addressErr, portErr, socketErr, keyErr, tokensErr); err != nil {
		return j, err
	}
	if j.ControlPlane {
		if endpoint.Default {
			return j, &errtypes.Finding{
				Reason: errtypes.Required, Field: endpoint.Field, Position: endpoint.Position,
				Message: "a cluster without controlPlaneEndpoint cannot have a second control-plane node", Hint: `set it before "kubeadm init"`,
			}
		}
		j.CertificateKey = cmp.Or(j.CertificateKey, key.Node().Text())
		if !port.Default {
			j.BindPort = cmp.Or(j.BindPort, port.Value)
		}
	}
	j.Endpoint = cmp.Or(j.Endpoint, endpoint.Value)
	if j.Endpoint == "" && !address.Default {
		j.Endpoint = netip.AddrPortFrom(address.Value, port.Value).String()
	}
	for _, token := range tokens.Items() {
		if usages := token.Key("usages"); usages.Node().Len() == 0 || document.Holds(usages, "signing") && document.Holds(usages, "authentication") {
			j.Token = cmp.Or(j.Token, token.Node().Get("token").Text())
		}
	}
	j.CRISocket = cmp.Or(j.CRISocket, socket.Node().Text())
	return j, nil
}

func (j Join) file(apiVersion string) (*File, error) {
	f, err := Parse([]byte(header(apiVersion, JoinConfiguration)))
	if err != nil {
		return nil, err
	}
	d := f.docs().Documents()[0]
	if err := f.docs().Edit(func() error { return errors.Join(j.writeDiscovery(d), j.writeRole(d)) }); err != nil {
		return nil, err
	}
	var errs []error
	if j.CertificateKey != "" {
		errs = append(errs, f.SetCertificateKey(j.CertificateKey))
	}
	if j.AdvertiseAddress.IsValid() {
		errs = append(errs, f.SetAdvertiseAddress(j.AdvertiseAddress))
	}
	if j.BindPort != 0 {
		errs = append(errs, f.Set(JoinConfiguration, "controlPlane.localAPIEndpoint.bindPort", j.BindPort))
	}
	if j.CRISocket != "" {
		errs = append(errs, f.SetCRISocket(j.CRISocket))
	}
	return built(f, errors.Join(errs...))
}

func (j Join) writeDiscovery(d document.Document) error {
	at := d.Key("discovery", "bootstrapToken")
	var refusals []error
	refuse := func(key string, f *errtypes.Finding) {
		if f != nil {
			refusals = append(refusals, finding.Refusal(f, at.Key(key)))
		}
	}
	endpoint, problem := spec.ParseEndpoint(j.Endpoint)
	if j.Endpoint == "" {
		problem = finding.New(errtypes.Required, "no endpoint was given", "give the API server's host and port")
	}
	refuse("apiServerEndpoint", problem)
	endpoint.Port = cmp.Or(endpoint.Port, spec.DefaultBindPort)

	if problem = spec.TokenRule(j.Token); j.Token == "" {
		problem = finding.New(errtypes.Required, "no bootstrap token was given", `"kubeadm token create" on a control-plane node makes one`)
	}
	refuse("token", problem)

	var hashes []*yamltree.Node
	for _, hash := range j.CACertHashes {
		refuse("caCertHashes", spec.CACertHashRule(hash))
		hashes = append(hashes, yamltree.String(strings.ToLower(hash)))
	}
	if len(hashes) == 0 && !j.UnsafeSkipCAVerification {
		refuse("caCertHashes", finding.New(errtypes.Required, "no hash of the cluster's CA was given, so the node could not verify the cluster",
			"compute it from /etc/kubernetes/pki/ca.crt of a control-plane node"))
	}
	if len(refusals) > 0 {
		return errors.Join(refusals...)
	}
	trust := yamltree.Field{Key: "caCertHashes", Value: yamltree.Sequence(hashes...)}
	if len(hashes) == 0 {
		trust = yamltree.Field{Key: "unsafeSkipCAVerification", Value: yamltree.Bool(true)}
	}
	return at.Set(yamltree.Mapping(
		yamltree.Field{Key: "apiServerEndpoint", Value: yamltree.String(endpoint.String())},
		yamltree.Field{Key: "token", Value: yamltree.String(j.Token)},
		trust,
	))
}

func (j Join) writeRole(d document.Document) error {
	at := d.Key("controlPlane")
	switch {
	case j.ControlPlane:
		return at.Set(yamltree.Mapping())
	case j.CertificateKey != "" || j.AdvertiseAddress.IsValid() || j.BindPort != 0:
		return finding.Refusal(finding.New(errtypes.Conflict, "a worker has no certificate key, advertise address or bind port",
			"leave them out, or join as a control-plane node"), at)
	}
	return nil
}
