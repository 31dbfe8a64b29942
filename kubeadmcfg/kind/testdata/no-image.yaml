# Each of these suits some release.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  apiServer: {timeoutForControlPlane: 8m}
---
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking: {ipFamily: dual, kubeProxyMode: none}
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  apiServer: {extraArgs: [{name: v, value: "2"}]}
- ${MORE_PATCHES}
---
# This suits none.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
kubeadmConfigPatches:
- |
  apiVersion: kubeadm.k8s.io/v1beta3 # want warning kind/ignored-patch "its default image"
  kind: ClusterConfiguration
  apiServer: {certSANs: [a b]} # want error kubeadm/invalid-host
