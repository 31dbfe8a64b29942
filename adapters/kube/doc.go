// Package kube connects clustercfg to client-go and apimachinery. It converts
// kubeconfigs and findings, and moves the endpoint of a running kubeadm cluster.
//
// It is a module of its own, so that the library's other users need no
// Kubernetes code. What needs controller-runtime is in package outcome.
package kube
