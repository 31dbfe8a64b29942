package pki

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/source"
)

// ReasonEncoded is the reason for PEM that is still in base64, as a Secret's manifest holds it.
const ReasonEncoded errtypes.Reason = "Encoded"

const (
	pemBegin         = "-----BEGIN "
	certificateLabel = "CERTIFICATE"
)

// A block is the text from one BEGIN line up to the next.
type block struct {
	*pem.Block // nil if the text is damaged
	offset     int
	text       []byte
}

// blocksOf finds the same blocks as [pem.Decode], and also those that it passes over.
func blocksOf(data []byte) []block {
	var blocks []block
	for offset := 0; offset < len(data); {
		text := data[offset:]
		if i := bytes.Index(text, []byte("\n"+pemBegin)); i >= 0 {
			text = text[:i+1]
		}
		if bytes.HasPrefix(text, []byte(pemBegin)) {
			decoded, _ := pem.Decode(text)
			blocks = append(blocks, block{decoded, offset, text})
		}
		offset += len(text)
	}
	return blocks
}

func (b block) isCertificate() bool { return b.Block != nil && b.Type == certificateLabel }

func (b block) isKey() bool {
	return b.Block != nil && (b.Type == "PRIVATE KEY" || strings.HasSuffix(b.Type, " PRIVATE KEY"))
}

// ParseAuthorities returns the certificates that client-go would trust. Like
// client-go, it ignores every other block, as long as one certificate is left.
func ParseAuthorities(data []byte) ([]*x509.Certificate, error) { return parseBundle(data, false) }

// ParseBundle is like [ParseAuthorities], but refuses a certificate that cannot be parsed
// even if others can, as the API server does.
func ParseBundle(data []byte) ([]*x509.Certificate, error) { return parseBundle(data, true) }

func parseBundle(data []byte, strict bool) ([]*x509.Certificate, error) {
	var certs []*x509.Certificate
	var cause error
	for _, b := range blocksOf(data) {
		if !b.isCertificate() || len(b.Headers) > 0 {
			continue
		}
		if cert, err := x509.ParseCertificate(b.Bytes); err == nil {
			certs = append(certs, cert)
		} else {
			cause = err
		}
	}
	if len(certs) == 0 || strict && cause != nil {
		return nil, unreadable(data, "the CA", "certificate", cause)
	}
	return certs, nil
}

// ParseChain returns the certificate that a client or server would present, and
// those after it that can be read.
func ParseChain(data []byte) ([]*x509.Certificate, error) {
	var chain []*x509.Certificate
	var cause error
	for _, b := range blocksOf(data) {
		if !b.isCertificate() {
			continue
		}
		cert, err := x509.ParseCertificate(b.Bytes)
		if cause = err; err != nil {
			break
		}
		chain = append(chain, cert)
	}
	if len(chain) == 0 {
		return nil, unreadable(data, "the certificate", "certificate", cause)
	}
	return chain, nil
}

// ParseKey returns the first private key, in any of the three formats that
// crypto/tls tries.
func ParseKey(data []byte) (crypto.Signer, error) {
	for _, b := range blocksOf(data) {
		if !b.isKey() {
			continue
		}
		if key, err := x509.ParsePKCS1PrivateKey(b.Bytes); err == nil {
			return key, nil
		}
		parsed, _ := x509.ParsePKCS8PrivateKey(b.Bytes)
		if key, ok := parsed.(crypto.Signer); ok {
			return key, nil
		}
		key, err := x509.ParseECPrivateKey(b.Bytes)
		switch {
		case err == nil:
			return key, nil
		case b.Type == "ENCRYPTED PRIVATE KEY" || b.Headers["DEK-Info"] != "":
			return nil, invalid("the key is protected by a passphrase, which Kubernetes cannot ask for", "decrypt it with openssl pkey")
		case b.Type == "OPENSSH PRIVATE KEY":
			return nil, invalid("the key is an SSH key", "give the key that belongs to the certificate")
		}
		return nil, unreadable(data, "the key", "private key", err)
	}
	return nil, unreadable(data, "the key", "private key", nil)
}

// KeyBlock returns the block that [ParseKey] reads, without the rest of data, or nil.
func KeyBlock(data []byte) []byte {
	for _, b := range blocksOf(data) {
		if b.isKey() {
			return pem.EncodeToMemory(&pem.Block{Type: b.Type, Bytes: b.Bytes})
		}
	}
	return nil
}

// EncodeCertificates returns the certificates in PEM.
func EncodeCertificates(certs ...*x509.Certificate) []byte {
	var data []byte
	for _, cert := range certs {
		if cert != nil {
			data = append(data, pem.EncodeToMemory(&pem.Block{Type: certificateLabel, Bytes: cert.Raw})...)
		}
	}
	return data
}

// Matches reports whether key is the private half of the certificate's key.
func Matches(key crypto.Signer, cert *x509.Certificate) bool {
	if key == nil || cert == nil {
		return false
	}
	public, ok := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	return ok && public.Equal(cert.PublicKey)
}

// Spoiled tells, without parsing, whether PEM was spoiled while it was copied. It
// returns [errtypes.Truncated] if data stops before the end of its first block,
// [ReasonEncoded] if it is in base64, and otherwise "".
func Spoiled(data []byte) errtypes.Reason {
	const encodedBegin = "LS0tLS1CRUdJTi"
	switch {
	case bytes.HasPrefix(data, []byte(pemBegin)):
		if _, end, _ := bytes.Cut(data, []byte("-----END ")); !bytes.Contains(end, []byte("-----")) {
			return errtypes.Truncated
		}
	case len(data) > 0 && bytes.HasPrefix([]byte(pemBegin), data):
		return errtypes.Truncated
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte(encodedBegin)) && !bytes.Contains(data, []byte(pemBegin)):
		return ReasonEncoded
	}
	return ""
}

func invalid(message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: message, Hint: hint}
}

// unreadable explains why data, which messages call subject, does not hold what is
// wanted. cause is the error of a block that has the right label.
func unreadable(data []byte, subject, wanted string, cause error) *errtypes.Finding {
	f := invalid(subject+" is not PEM", "it must be text with a line that starts with "+strings.TrimSpace(pemBegin))
	first, _ := pem.Decode(data)
	switch spoiled := Spoiled(data); {
	case cause != nil:
		f.Message, f.Cause = subject+" is PEM, but the "+wanted+" in it cannot be parsed", cause
		f.Hint = "it is damaged or of a kind that Go does not support; fetch it again"
	case first != nil:
		f.Message, f.Hint = subject+" holds "+block{Block: first}.describe()+", not a "+wanted, "check that the right file was used"
	case len(data) == 0:
		f.Message, f.Hint = subject+" is empty", "fetch it again"
	case spoiled == errtypes.Truncated:
		f.Reason, f.Message, f.Hint = spoiled, subject+" has no END line", "it was probably cut short; fetch it again"
	case spoiled == ReasonEncoded:
		f.Reason, f.Message, f.Hint = spoiled, subject+" is encoded with base64, but must be plain PEM", "decode it"
	case bytes.HasPrefix(data, []byte(source.BOM)), bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		f.Message, f.Hint = subject+" starts with a byte-order mark, so Kubernetes finds no PEM in it", "save it as UTF-8 without that mark"
	case bytes.Contains(data, []byte("-----\r")) && !bytes.Contains(data, []byte("-----\r\n")):
		f.Message, f.Hint = "the lines of "+subject+" end in CR alone, which Go programs cannot read", "save it with LF or CRLF line ends"
	case bytes.Contains(data, []byte(pemBegin)):
		f.Message, f.Hint = subject+" is not valid PEM", "check that its line breaks were kept, and that no line is indented"
	case isDER(data):
		f.Message, f.Hint = subject+" is DER, or PEM without its BEGIN and END lines", "convert it to PEM with openssl"
	}
	return f
}

// isDER reports whether data starts as a certificate or key does, in binary or in base64.
func isDER(data []byte) bool {
	head, _ := base64.StdEncoding.DecodeString(string(data[:min(len(data), 4)]))
	const sequence, longLength = 0x30, 0x82
	return bytes.HasPrefix(data, []byte{sequence, longLength}) || bytes.HasPrefix(head, []byte{sequence, longLength})
}

func (b block) describe() string {
	switch {
	case b.isKey():
		return "a private key"
	case strings.HasSuffix(b.Type, "PUBLIC KEY"):
		return "a public key"
	case strings.HasSuffix(b.Type, "CERTIFICATE REQUEST"):
		return "a certificate signing request"
	case b.isCertificate() && len(b.Headers) == 0:
		return "a certificate"
	}
	return "another kind of PEM block"
}
