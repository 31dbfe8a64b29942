// Package renewal says how to replace a certificate that is out of date.
package renewal

import (
	"crypto/x509"
	"slices"
	"strings"
)

// Hint returns the way to renew cert. It goes by the names of the certificate and
// its issuer, so for kubeadm, whose names other installers use too, it says "if".
func Hint(cert *x509.Certificate) string {
	name, issuer := cert.Subject.CommonName, cert.Issuer.CommonName
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	distro, _, _ := strings.Cut(issuer, "-")
	switch rancher := distro == "k3s" || distro == "rke2"; {
	case cert.IsCA:
		return "replace the CA, and all that it signed"
	case rancher && name == "system:admin":
		return "restart " + distro + " on the server, which renews it, and copy /etc/rancher/" + distro + "/" + distro + ".yaml again"
	case rancher && (starts("system:", "kube-", distro) || strings.Contains(issuer, "-server-ca")):
		return "restart " + distro + " on its node, which renews it"
	case issuer == "etcd-ca":
		return byKubeadm("all", "restart the control plane")
	case issuer != "kubernetes" && issuer != "front-proxy-ca":
	case starts("system:node:"):
		return "use the one that the kubelet renews, /var/lib/kubelet/pki/kubelet-client-current.pem; if that has expired too, join the node again"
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
	return "get a new certificate from the cluster's administrator"
}

func byKubeadm(target, then string) string {
	return `if kubeadm made it, run "kubeadm certs renew ` + target + `" and ` + then
}
