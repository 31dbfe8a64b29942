// Package pki makes and reads the certificates of a cluster, in memory.
//
// [NewCA], [ParseCA] and [ReadCA] give a [CA]. [CA.Issue] signs client and serving
// certificates with the subject, usages and SANs that kubeadm would give them, and
// [CA.Outdated] says whether one must be issued again, and why.
//
// [Load] reads a file of certificates, and [File.Check] judges it. [ParseAuthorities],
// [ParseChain] and [ParseKey] read PEM as Kubernetes does, and explain what they refuse.
//
// A key leaves a [Pair] only through [Pair.Key] and [Pair.KeyPEM]. It is in no error,
// and fmt, slog and encoding/json do not show it.
package pki
