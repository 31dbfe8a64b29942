// Package pods edits the arguments of containers, and checks the pod around a Kubernetes
// component: its flags, whether the files that they name are on its volumes, and whether
// it can pass its probes.
//
// It reads a static pod, such as /etc/kubernetes/manifests/kube-apiserver.yaml, and the
// template of a Deployment, DaemonSet or StatefulSet. An edit changes only the bytes of
// its target, and [File.Edit] refuses one after which the component would not start.
// The rest of a workload is not validated.
package pods
