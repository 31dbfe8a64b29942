package pki

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/source"
)

var rules collect.Rules

// CheckRules describes the rules of this package's findings.
func CheckRules() []errtypes.RuleInfo { return rules.All() }

var ruleDamaged = rules.Add(errtypes.RuleInfo{
	Rule: "certificate/damaged", Reason: errtypes.Syntax,
	Summary: "A certificate cannot be read.",
	Detail:  "It is a warning if the file's first certificate is sound.",
	Bad:     errtypes.Example{"apiserver.crt": pemsample.Serving[:158]},
	Good:    errtypes.Example{"apiserver.crt": pemsample.Serving},
})

// A File is a PEM file of certificates: a chain, or a bundle of CAs.
type File struct {
	certs   []*x509.Certificate
	first   errtypes.Position
	damaged errtypes.Findings
}

// Load reads the certificates of a PEM file, and ignores its other blocks. The first
// certificate must be sound: in a chain, that is the server's or the client's own.
func Load(t *source.Text) (*File, error) {
	t = cmp.Or(t, &source.Text{})
	f := &File{}
	for _, b := range blocksOf(t.Content()) {
		if !bytes.HasPrefix(b.text, []byte(pemBegin+certificateLabel+"-")) {
			continue
		}
		switch chain, err := ParseChain(b.text); {
		case err != nil && f.certs == nil:
			return nil, damagedAt(t.Position(b.offset), err)
		case err != nil:
			f.damaged = append(f.damaged, *damagedAt(t.Position(b.offset), err))
		case f.certs == nil:
			f.certs, f.first = chain, t.Position(b.offset)
		default:
			f.certs = append(f.certs, chain...)
		}
	}
	if f.certs == nil {
		refusal := damagedAt(t.At(0, 0), unreadable(t.Content(), "the file", "certificate", nil))
		refusal.Reason = errtypes.WrongKind
		return nil, refusal
	}
	return f, nil
}

func damagedAt(at errtypes.Position, err error) *errtypes.Finding {
	f := errtypes.FindingsOf(err)[0]
	f.Rule, f.Reason, f.Position = ruleDamaged.Rule, ruleDamaged.Reason, at
	return &f
}

// Certificates returns those that can be read, in the order of the file.
func (f *File) Certificates() []*x509.Certificate { return slices.Clone(f.certs) }

// Equal reports whether both hold the same certificates.
func (f File) Equal(other File) bool {
	return slices.EqualFunc(f.certs, other.certs, (*x509.Certificate).Equal)
}

// CheckOptions adjust [File.Check].
type CheckOptions struct {
	// Now is the time at which the certificate must be valid. Zero means now.
	Now time.Time
}

// Check judges the dates of the first certificate, and warns of later ones that are damaged.
func (f *File) Check(opts CheckOptions) errtypes.Report {
	var c collect.Collector
	for _, damage := range f.damaged {
		c.Warn(ruleDamaged, &damage)
	}
	if len(f.certs) > 0 {
		if dated := CheckDates(f.certs[0], opts.Now); dated != nil {
			dated.Position = f.first
			c.Add(*dated)
		}
	}
	return c.Report()
}

// CAHashes returns the hash of each certificate's public key, as "kubeadm join" takes
// them. It refuses a file that is damaged or has no CA, such as apiserver.crt.
func (f *File) CAHashes() ([]string, error) {
	if err := f.damaged.Err(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(f.certs, isCA) {
		return nil, notCA(f.first)
	}
	var hashes []string
	seen := map[[sha256.Size]byte]bool{}
	for _, cert := range f.certs {
		if sum := sha256.Sum256(cert.RawSubjectPublicKeyInfo); !seen[sum] {
			seen[sum], hashes = true, append(hashes, fmt.Sprintf("sha256:%x", sum))
		}
	}
	return hashes, nil
}

// isCA reports whether cert may sign others. Before version 3, a certificate cannot say.
func isCA(cert *x509.Certificate) bool { return cert.IsCA || cert.Version < 3 }

func notCA(at errtypes.Position) error {
	return &errtypes.Finding{
		Reason: errtypes.WrongKind, Position: at,
		Message: "the certificate is not that of a CA", Hint: "give /etc/kubernetes/pki/ca.crt of a control-plane node",
	}
}
