// Package clusterapi checks and edits the objects through which Cluster API
// configures kubeadm: KubeadmControlPlane, KubeadmConfig, their templates, and the
// patches of a ClusterClass, in v1beta1 and v1beta2.
//
// An object is judged three times: by the schema of its CRD, by the rules of Cluster
// API's webhooks, and as the kubeadm file that Cluster API writes from it, which gets
// every check of package kubeadmcfg. Each finding is at the object's own field.
//
// An edit changes only the bytes of its target, and leaves an object that the API
// server accepts. It goes to the control plane if the file has one, and else to the
// file's only object. For fields that have no method here, use package yamledit.
package clusterapi
