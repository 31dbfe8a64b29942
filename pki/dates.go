package pki

import (
	"crypto/x509"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/pemsample"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// The reasons of [CheckDates].
const (
	ReasonExpired     errtypes.Reason = "Expired"
	ReasonExpiresSoon errtypes.Reason = "ExpiresSoon"
	ReasonNotYetValid errtypes.Reason = "NotYetValid"
)

var ruleOutOfDate = rules.Add(errtypes.RuleInfo{
	Rule: "certificate/out-of-date", Reason: ReasonExpired,
	Summary: "A certificate of the cluster has expired, or is not valid yet.",
	Bad:     errtypes.Example{"admin.crt": pemsample.Expired},
	Good:    errtypes.Example{"admin.crt": pemsample.Client},
})

var ruleExpiresSoon = rules.Add(errtypes.RuleInfo{
	Rule: "certificate/expires-soon", Reason: ReasonExpiresSoon,
	Summary: "A certificate of the cluster expires within 30 days.",
	Bad:     errtypes.Example{"admin.crt": pemsample.Expiring},
	Good:    errtypes.Example{"admin.crt": pemsample.Client},
})

const day = 24 * time.Hour

// CheckDates returns an error if cert is not valid at now, a warning if it expires
// within 30 days, and otherwise nil. The hint says how to renew it. A zero time means now.
func CheckDates(cert *x509.Certificate, now time.Time) *errtypes.Finding {
	if cert == nil {
		return noCertificate()
	}
	subject := "the certificate"
	if cert.IsCA {
		subject = "the CA"
	}
	if name := cert.Subject.CommonName; name != "" {
		subject += " (" + phrase.Quote(name) + ")"
	}
	switch now = orNow(now); {
	case now.After(cert.NotAfter):
		return ruleOutOfDate.Finding(subject+" expired on "+date(cert.NotAfter), renewalHint(cert))
	case now.Before(cert.NotBefore):
		f := ruleOutOfDate.Finding(subject+" is not valid until "+date(cert.NotBefore), "check the clocks here and where it was made")
		f.Reason = ReasonNotYetValid
		return f
	case cert.NotAfter.Sub(now) < 30*day:
		f := ruleExpiresSoon.Finding(subject+" expires on "+date(cert.NotAfter), renewalHint(cert))
		f.Severity = errtypes.Warning
		return f
	}
	return nil
}

func noCertificate() *errtypes.Finding {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "there is no certificate"}
}

func orNow(t time.Time) time.Time {
	if t.IsZero() {
		return time.Now()
	}
	return t
}

func date(t time.Time) string { return t.UTC().Format("2006-01-02 at 15:04 UTC") }

// renewalHint returns the way to renew cert. It goes by the names of the certificate and
// its issuer, so for kubeadm, whose names other installers use too, it says "if".
func renewalHint(cert *x509.Certificate) string {
	name, issuer := cert.Subject.CommonName, cert.Issuer.CommonName
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	distro, _, _ := strings.Cut(issuer, "-")
	switch rancher := distro == "k3s" || distro == "rke2"; {
	case cert.IsCA:
		return "replace the CA, and all that it signed"
	case rancher && name == "system:admin":
		return "restart " + distro + " on the server, and copy /etc/rancher/" + distro + "/" + distro + ".yaml again"
	case rancher && (starts("system:", "kube-", distro) || strings.Contains(issuer, "-server-ca")):
		return "restart " + distro + " on its node, which renews it"
	case issuer == "etcd-ca":
		return byKubeadm("all", "restart the control plane")
	case issuer != "kubernetes" && issuer != "front-proxy-ca":
	case starts("system:node:"):
		return "use /var/lib/kubelet/pki/kubelet-client-current.pem, or else join the node again"
	case name == "kubernetes-admin":
		return byKubeadm("admin.conf", "copy that file again")
	case name == "kubernetes-super-admin":
		return byKubeadm("super-admin.conf", "copy that file again")
	case name == "system:kube-scheduler":
		return byKubeadm("scheduler.conf", "restart the scheduler")
	case name == "system:kube-controller-manager":
		return byKubeadm("controller-manager.conf", "restart the controller manager")
	case starts("kube-apiserver", "front-proxy-client"):
		return byKubeadm("all", "restart the control plane")
	}
	return "get a new one from the cluster's administrator"
}

func byKubeadm(target, then string) string {
	return `if kubeadm made it, run "kubeadm certs renew ` + target + `" and ` + then
}
