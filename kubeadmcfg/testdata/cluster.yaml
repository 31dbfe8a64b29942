# The first control-plane node of a test cluster.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
- token: q7w2e9.0123456789abcdef
  ttl: 2h
localAPIEndpoint:
  advertiseAddress: 192.0.2.10 # the private address
  bindPort: 6443
nodeRegistration:
  name: cp1
  criSocket: unix:///var/run/containerd/containerd.sock
  kubeletExtraArgs:
  - name: node-ip
    value: 192.0.2.10
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: test
kubernetesVersion: v1.34.3
controlPlaneEndpoint: "192.0.2.10:6443"

networking:
  podSubnet: 10.244.0.0/16
  serviceSubnet: 10.96.0.0/16

apiServer:
  certSANs:
  - localhost # for port forwarding
  - 127.0.0.1
  extraArgs:
  - name: feature-gates
    value: WatchList=true
  # Auditors asked for these two.
  - name: profiling
    value: "false"
  - name: audit-log-maxage
    value: "30"
controllerManager:
  extraArgs:
  - {name: bind-address, value: 0.0.0.0}
scheduler: {}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
evictionHard:
  nodefs.available: 0%
  imagefs.available: 0%
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: nftables
conntrack:
  maxPerCore: 0
