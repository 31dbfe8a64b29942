package kubeconfig

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/source"
)

// This file reads PEM as client-go does. Its findings have no place yet.

const pemBegin = "-----BEGIN "

// unfinishedPEM reports whether data starts as PEM does, but stops before the
// end of its first block.
func unfinishedPEM(data []byte) bool {
	if !bytes.HasPrefix(data, []byte(pemBegin)) {
		return len(data) > 0 && bytes.HasPrefix([]byte(pemBegin), data)
	}
	_, end, _ := bytes.Cut(data, []byte("-----END "))
	return !bytes.Contains(end, []byte("-----"))
}

// isEncodedPEM reports whether data is PEM in base64.
func isEncodedPEM(data []byte) bool {
	const encodedBegin = "LS0tLS1CRUdJTi"
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte(encodedBegin)) && !bytes.Contains(data, []byte(pemBegin))
}

func blocksOf(data []byte) []*pem.Block {
	var blocks []*pem.Block
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks
}

func isKeyBlock(b *pem.Block) bool {
	return b.Type == "PRIVATE KEY" || strings.HasSuffix(b.Type, " PRIVATE KEY")
}

// parseAuthorities returns the certificates that client-go would trust. It
// ignores every other block, as long as one certificate is left.
func parseAuthorities(data []byte) ([]*x509.Certificate, *errtypes.Finding) {
	var certs []*x509.Certificate
	var cause error
	for _, block := range blocksOf(data) {
		if block.Type != "CERTIFICATE" || len(block.Headers) > 0 {
			continue
		}
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			certs = append(certs, cert)
		} else {
			cause = err
		}
	}
	if len(certs) == 0 {
		return nil, unreadable(data, "CA", "certificate", cause)
	}
	return certs, nil
}

// parseChain returns a client's certificate, and those after it that can be read.
func parseChain(data []byte) ([]*x509.Certificate, *errtypes.Finding) {
	var chain []*x509.Certificate
	var cause error
	for _, block := range blocksOf(data) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		cert, err := x509.ParseCertificate(block.Bytes)
		if cause = err; err != nil {
			break
		}
		chain = append(chain, cert)
	}
	if len(chain) == 0 {
		return nil, unreadable(data, "client certificate", "certificate", cause)
	}
	return chain, nil
}

// parseKey returns the first private key, in any of the three formats that
// crypto/tls tries.
func parseKey(data []byte) (crypto.Signer, *errtypes.Finding) {
	for _, block := range blocksOf(data) {
		if !isKeyBlock(block) {
			continue
		}
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(crypto.Signer); ok {
			return key, nil
		}
		key, err := x509.ParseECPrivateKey(block.Bytes)
		switch {
		case err == nil:
			return key, nil
		case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
			return nil, invalidPEM("the client key is protected by a passphrase, which kubectl cannot ask for", "decrypt it with openssl pkey")
		case block.Type == "OPENSSH PRIVATE KEY":
			return nil, invalidPEM("the client key is an SSH key", "give the key that belongs to the client certificate")
		}
		return nil, unreadable(data, "client key", "private key", err)
	}
	return nil, unreadable(data, "client key", "private key", nil)
}

// belongsTo reports whether key is the private half of the certificate's key.
func belongsTo(key crypto.Signer, cert *x509.Certificate) bool {
	public, ok := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(cert.PublicKey)
}

func invalidPEM(message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Rule: ruleInvalidPEM, Reason: errtypes.InvalidValue, Message: message, Hint: hint}
}

// unreadable explains why data, the content of a field with that role, does not
// hold what is wanted. cause is the error of a block that has the right label.
func unreadable(data []byte, role, wanted string, cause error) *errtypes.Finding {
	role = "the " + role
	f := invalidPEM(role+" is not PEM", "it must be text with a line that starts with "+strings.TrimSpace(pemBegin))
	switch blocks := blocksOf(data); {
	case cause != nil:
		f.Message, f.Hint, f.Cause = role+" is PEM, but the "+wanted+" in it cannot be parsed", "it is damaged or of a kind that Go does not support; fetch it again", cause
	case len(blocks) > 0:
		f.Message, f.Hint = role+" holds "+describeBlock(blocks[0])+", not a "+wanted, "check that the right file was used"
	case len(data) == 0:
		f.Message, f.Hint = role+" is empty", "fetch it again"
	case unfinishedPEM(data):
		f.Rule, f.Reason, f.Message, f.Hint = input.Truncated.Rule, errtypes.Truncated, role+" has no END line", "it was probably cut short; fetch it again"
	case isEncodedPEM(data):
		f.Rule, f.Message, f.Hint = ruleEncodedTwice, role+" is encoded with base64, but a file must hold plain PEM", "decode it"
	case bytes.HasPrefix(data, []byte(source.BOM)), bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		f.Message, f.Hint = role+" starts with a byte-order mark, so kubectl finds no PEM in it", "save it as UTF-8 without that mark"
	case bytes.Contains(data, []byte(pemBegin)):
		f.Message, f.Hint = role+" is not valid PEM", "check that its line breaks were kept, and that no line is indented"
	case isDER(data):
		f.Message, f.Hint = role+" is DER, or PEM without its BEGIN and END lines", "convert it to PEM with openssl"
	}
	return f
}

// isDER reports whether data starts as a certificate or key does, in binary or in base64.
func isDER(data []byte) bool {
	head, _ := base64.StdEncoding.DecodeString(string(data[:min(len(data), 4)]))
	const sequence, longLength = 0x30, 0x82
	return bytes.HasPrefix(data, []byte{sequence, longLength}) || bytes.HasPrefix(head, []byte{sequence, longLength})
}

func describeBlock(b *pem.Block) string {
	switch {
	case isKeyBlock(b):
		return "a private key"
	case strings.HasSuffix(b.Type, "PUBLIC KEY"):
		return "a public key"
	case strings.HasSuffix(b.Type, "CERTIFICATE REQUEST"):
		return "a certificate signing request"
	case b.Type == "CERTIFICATE" && len(b.Headers) == 0:
		return "a certificate"
	}
	return "another kind of PEM block"
}
