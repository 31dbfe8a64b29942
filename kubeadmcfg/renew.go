package kubeadmcfg

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/check"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
	"github.com/clustercfg/clustercfg/pathutil"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/source"
)

// RenewOptions are the options of [File.RenewCertificate].
type RenewOptions struct {
	// DropOtherSANs takes away the SANs that the certificate has and the configuration
	// does not give. The file must then name the node and its advertise address.
	DropOtherSANs bool
	// Force issues a certificate even if the old one could stay.
	Force bool
	// DryRun saves nothing.
	DryRun bool
	// Now is the time of issue. Zero means now.
	Now time.Time
}

// A Renewal is the outcome of [File.RenewCertificate].
type Renewal struct {
	// Changed reports whether a certificate was issued.
	Changed bool
	// Causes say why the old one could not stay.
	Causes errtypes.Findings
	// Added and Dropped are the SANs that the certificate has gained and lost. Kept are
	// those that it still has, although the configuration does not give them.
	Added, Dropped, Kept []string
	// NotAfter is when the certificate ends.
	NotAfter time.Time
}

// RenewCertificate gives apiserver.crt in dir, a node's certificates folder, the SANs
// of [File.EffectiveSANs]. It signs with ca.crt and ca.key of that folder, as kubeadm
// does, for the file's certificateValidityPeriod. A certificate that has those SANs, is
// from that CA and does not end soon is left as it is.
//
// The certificate keeps its other SANs, since clients may use them. It also keeps its
// key. So only one file changes, under a lock and atomically, and after a crash the
// key matches whichever certificate is there. A running API server loads it by itself.
func (f *File) RenewCertificate(ctx context.Context, dir string, opts RenewOptions) (Renewal, error) {
	req, err := f.certificateRequest(opts)
	if err != nil {
		return Renewal{}, err
	}
	if ctx == nil || dir == "" {
		return Renewal{}, finding.New(errtypes.Required, "the context is nil, or no folder was given", "")
	}
	if dir, err = pathutil.Expand(dir); err != nil {
		return Renewal{}, err
	}
	ca, err := pki.ReadCA(filepath.Join(dir, "ca.crt"), filepath.Join(dir, "ca.key"))
	if err != nil {
		return Renewal{}, err
	}
	var renewal Renewal
	certPath := filepath.Join(dir, "apiserver.crt")
	err = source.File(certPath).Update(ctx, func(*source.Text) (data []byte, err error) {
		if req.KeyOf, err = pki.ReadPair(certPath, filepath.Join(dir, "apiserver.key")); err != nil {
			return nil, err
		}
		if renewal, data, err = renew(ca, req, opts); err != nil || opts.DryRun {
			return nil, err
		}
		return data, ctx.Err()
	})
	if err != nil {
		return Renewal{}, err
	}
	return renewal, nil
}

// certificateRequest returns what kubeadm asks for the API server's certificate.
func (f *File) certificateRequest(opts RenewOptions) (pki.Request, error) {
	d, err := f.docs().Cluster()
	if err == nil {
		err = cmp.Or(d.DuplicateKeys().Err(), misspeltSANs(d))
	}
	if err != nil {
		return pki.Request{}, err
	}
	sans, complete, err := f.EffectiveSANs()
	if err != nil {
		return pki.Request{}, err
	}
	if opts.DropOtherSANs && !complete {
		return pki.Request{}, d.Finding(errtypes.Required, "the file does not give this node's name and address, so the certificate would lose them",
			"set nodeRegistration.name and localAPIEndpoint.advertiseAddress, or keep the other SANs")
	}
	req := pki.Serving("kube-apiserver")
	for _, san := range sans {
		req.SANs = append(req.SANs, san.Value)
	}
	period, err := check.Read(d, "certificateValidityPeriod")
	if d.APIVersion != spec.V1beta3 {
		req.Valid, _ = time.ParseDuration(period.Node().Text()) // If it is not set, the default stays.
	}
	req.Now = opts.Now
	return req, err
}

// misspeltSANs reports a key that was meant to give the certificate a name.
func misspeltSANs(d document.Document) error {
	_, sansErr := d.Field("apiServer", "certSANs")
	_, endpointErr := d.Field("controlPlaneEndpoint")
	return cmp.Or(sansErr, endpointErr)
}

// renew returns the certificate that takes the place of req.KeyOf's, or nil if that
// one can stay.
func renew(ca *pki.CA, req pki.Request, opts RenewOptions) (Renewal, []byte, error) {
	old := req.KeyOf.Certificate()
	had := pki.SANs(old)
	renewal := Renewal{NotAfter: old.NotAfter}
	added, others := without(req.SANs, had), without(had, req.SANs)
	if !opts.DropOtherSANs {
		req.SANs, renewal.Kept, others = slices.Concat(req.SANs, others), others, nil
	}
	causes, err := ca.Outdated(old, req)
	if err != nil || len(causes) == 0 && len(added) == 0 && !opts.Force {
		return renewal, nil, err
	}
	pair, err := ca.Issue(req)
	if err != nil {
		return Renewal{}, nil, err
	}
	renewal.Changed, renewal.Causes, renewal.Added, renewal.Dropped = true, causes, added, others
	renewal.NotAfter = pair.Certificate().NotAfter
	return renewal, pair.CertificatePEM(), nil
}

// without returns the names that others lacks.
func without(names, others []string) []string {
	has := make(map[string]bool, len(others))
	for _, name := range others {
		has[name] = true
	}
	var rest []string
	for _, name := range names {
		if !has[name] {
			rest = append(rest, name)
		}
	}
	return rest
}
