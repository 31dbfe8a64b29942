// Package kube connects clustercfg to client-go and apimachinery. It has stores for
// live ConfigMaps and Secrets, converts kubeconfigs, answers admission requests, and
// moves the endpoint of a running kubeadm cluster.
//
// It is a module of its own, so that the library's other users need no
// Kubernetes code. What needs controller-runtime is in the packages ctrlstore
// and outcome.
package kube
