// Package kubeadmcfg creates, edits and checks kubeadm configuration files:
// streams of YAML documents in the API versions v1beta3, v1beta4 and v1, with the
// kubelet's and kube-proxy's documents beside them.
//
//	err := kubeadmcfg.EditFile(ctx, "kubeadm.yaml", func(k *kubeadmcfg.File) error {
//		return k.AddCertSANs("api.example.com", "203.0.113.7")
//	})
//
// [New] and [NewJoin] write the files for "kubeadm init" and "kubeadm join".
// [File.Migrate] and [File.Upgrade] take a file to a later API version and a later
// release. Where no setter fits, [File.Set] writes any field. [File.RenewCertificate]
// gives a running API server the SANs of the file.
//
// # Guarantees
//
// An edit changes only the bytes of its target, and new text imitates its
// neighbours. The result is read back as kubeadm reads it before it is kept. An
// edit that fails changes nothing. Neither does one that is repeated, unless it
// removes a list item by its index, or is a JSON patch that appends, moves or
// removes.
//
// An edit keeps what it does not name. A setter refuses a value that kubeadm or the
// component would refuse or misread. It also refuses a
// document with a duplicate key, because kubeadm would drop the first value (see
// [File.FoldDuplicates]), and a document that misspells the field to be edited, as
// in "certSans". Other unknown fields are left alone. Apart from a migration, no
// edit adds a document unless it is asked to: see [File.AddDocuments].
//
// [File.Check] looks for faults that stop a cluster from starting, without kubeadm
// or a network. It reports values that kubeadm or a component of the file's release
// would refuse, and settings that contradict each other. It also lists what could not
// be checked. [File.Edit], [EditIn] and [EditFile] run it, and refuse an edit that
// brings in an error.
//
// Errors are [errtypes.Finding] values with a field and a line. They never show
// a bootstrap token or a certificate key, and hide what looks like a credential
// in any value that they quote.
package kubeadmcfg
