kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: My_Lab # want error kind/invalid-value
featureGates:
  SidecarContainers: false # want error components/locked-gate
  ImageVolume: "true" # want error yaml/wrong-type
  ProcMountType: "yes"
runtimeConfig: {api/alpha: false}
networking:
  ipFamily: ipv6
  podSubnet: 10.32.0.0/16 # want error kind/invalid-value "ipFamily is ipv6"
  serviceSubnet: fd00::/126 # want error kubeadm/invalid-subnet
  kubeProxyMode: ebpf # want error kind/invalid-value
  apiServerPort: 70000 # want error kind/invalid-value
nodes:
- image: kindest/node:v1.34.3@sha256:00
  kubeadmConfigPatch: [] # want error kind/unknown-field "did you mean kubeadmConfigPatches"
  labels:
    tier: 1
    node-role.kubernetes.io/edge: "" # want error components/restricted-node-label
  extraPortMappings:
  - {containerPort: 80, hostPort: 80, listenAddress: 127.0.0.1}
  - {containerPort: 80, hostPort: 80, protocol: udp}
  - {containerPort: 81, hostPort: 80} # want error kind/port-mapped-twice
---
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes: # want error kind/invalid-value "control-plane"
- role: worker
