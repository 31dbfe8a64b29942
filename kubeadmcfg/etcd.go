package kubeadmcfg

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/document"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// ExternalEtcd is an etcd cluster that kubeadm does not run.
type ExternalEtcd struct {
	// Endpoints are the members' URLs, such as "https://10.0.0.2:2379".
	Endpoints []string
	// CAFile, CertFile and KeyFile are absolute paths on each control-plane node.
	// A client certificate needs all three, and any of them needs https.
	CAFile, CertFile, KeyFile string
}

// SetExternalEtcd makes the cluster use e. It replaces the endpoints of
// etcd.external, and those of its files that e names. It removes etcd.local with all its settings, because
// kubeadm refuses a file that has both. It moves no data.
func (f *File) SetExternalEtcd(e ExternalEtcd) error {
	return f.docs().EditField("etcd.external", func(d document.Document, at yamltree.Place) error {
		e.CAFile = cmp.Or(e.CAFile, at.Node().Get("caFile").Text())
		e.CertFile = cmp.Or(e.CertFile, at.Node().Get("certFile").Text())
		e.KeyFile = cmp.Or(e.KeyFile, at.Node().Get("keyFile").Text())
		if err := errors.Join(document.WellKeyed(at, d.ShapeAt("etcd", "external")), e.refusals(at)); err != nil {
			return err
		}
		var endpoints []*yamltree.Node
		for i, endpoint := range e.Endpoints {
			if !slices.Contains(e.Endpoints[:i], endpoint) {
				endpoints = append(endpoints, yamltree.String(endpoint))
			}
		}
		err := at.Set(document.Overlaid(at.Node(),
			yamltree.Field{Key: "endpoints", Value: yamltree.Sequence(endpoints...)},
			yamltree.Field{Key: "caFile", Value: yamltree.String(e.CAFile)},
			yamltree.Field{Key: "certFile", Value: yamltree.String(e.CertFile)},
			yamltree.Field{Key: "keyFile", Value: yamltree.String(e.KeyFile)},
		))
		if err != nil {
			return err
		}
		return d.Key("etcd", "local").Delete()
	})
}

func (e ExternalEtcd) refusals(at yamltree.Place) error {
	var errs []error
	refuse := func(f *errtypes.Finding, at yamltree.Place) {
		if f != nil {
			errs = append(errs, finding.Refusal(f, at))
		}
	}
	if len(e.Endpoints) == 0 {
		refuse(finding.New(errtypes.Required, "an external etcd needs endpoints", ""), at.Key("endpoints"))
	}
	for i, endpoint := range e.Endpoints {
		refuse(etcdEndpointFault(endpoint, e.CAFile+e.CertFile+e.KeyFile != ""), at.Key("endpoints").Index(i))
	}
	for _, file := range [][2]string{{"caFile", e.CAFile}, {"certFile", e.CertFile}, {"keyFile", e.KeyFile}} {
		if file[1] != "" {
			refuse(spec.AbsolutePathRule(file[1]), at.Key(file[0]))
		} else if e.CertFile+e.KeyFile != "" {
			refuse(finding.New(errtypes.Required, "a client certificate needs all of caFile, certFile and keyFile", ""), at.Key(file[0]))
		}
	}
	return errors.Join(errs...)
}

func etcdEndpointFault(endpoint string, secure bool) *errtypes.Finding {
	u, err := url.Parse(endpoint)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil:
		return finding.New(errtypes.InvalidURL, "the value is not the URL of an etcd member", "write it like https://10.0.0.2:2379")
	case secure && u.Scheme != "https":
		return finding.New(errtypes.InvalidURL, "with certificates, the URL must be https", "")
	}
	_, f := spec.ParseEndpoint(u.Host)
	return f
}
