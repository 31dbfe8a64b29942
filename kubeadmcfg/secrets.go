package kubeadmcfg

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/source"
)

// NewToken returns a random bootstrap token, as "kubeadm token generate" does.
// Before a node can join with it, add it with [File.AddBootstrapToken] before
// "kubeadm init", or give it to "kubeadm token create".
func NewToken() (string, error) {
	const (
		alphabet               = "0123456789abcdefghijklmnopqrstuvwxyz"
		idLength, secretLength = 6, 16
	)
	token := make([]byte, idLength+secretLength)
	for i := range token {
		n, err := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet))))
		if err != nil {
			return "", fmt.Errorf("make a bootstrap token: %w", err)
		}
		token[i] = alphabet[n.Int64()]
	}
	return string(token[:idLength]) + "." + string(token[idLength:]), nil
}

// NewCertificateKey returns a random key for [File.SetCertificateKey], as
// "kubeadm certs certificate-key" does.
func NewCertificateKey() (string, error) {
	var key [32]byte // for AES-256
	if _, err := rand.Read(key[:]); err != nil {
		return "", fmt.Errorf("make a certificate key: %w", err)
	}
	return hex.EncodeToString(key[:]), nil
}

// CACertHashes reads a cluster's ca.crt in PEM, and returns the hash of each
// certificate's public key, as "kubeadm token create --print-join-command" prints
// them. It refuses a file without a CA's certificate, such as apiserver.crt.
func CACertHashes(r io.Reader) ([]string, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	certificates, err := pki.Load(src)
	if err != nil {
		return nil, err
	}
	return certificates.CAHashes()
}

// AddBootstrapToken adds a token to bootstrapTokens of the InitConfiguration, so
// that it is known before "kubeadm init" has run. kubeadm lets it expire after 24
// hours. A token whose ID, the part before the dot, is listed with another secret
// is an [errtypes.Conflict].
func (f *File) AddBootstrapToken(token string) error {
	return f.docs().EditEach([]Kind{InitConfiguration}, func(d document.Document) error {
		list, err := d.ObjectList("bootstrapTokens")
		if err != nil {
			return err
		}
		if fault := spec.TokenRule(token); fault != nil {
			return finding.Refusal(fault, list)
		}
		id, _, _ := strings.Cut(token, ".")
		for _, item := range list.Items() {
			switch listed := item.Key("token"); {
			case listed.Node().Text() == token:
				return nil
			case strings.HasPrefix(listed.Node().Text(), id+"."):
				return listed.Finding(errtypes.Conflict, "this token has the same ID as the new one, and another secret", "remove it first")
			}
		}
		return list.Append(yamltree.Mapping(yamltree.Field{Key: "token", Value: yamltree.String(token)}))
	})
}

// SetCertificateKey sets the key that encrypts the certificates which "kubeadm
// init --upload-certs" stores in the cluster: in the InitConfiguration, and in a
// JoinConfiguration that has a controlPlane. It never turns a worker into a
// control-plane node.
func (f *File) SetCertificateKey(key string) error {
	return f.setOnControlPlaneNode(key, spec.CertificateKeyRule(key), "certificateKey")
}
