apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  kubeletExtraArgs:
    node-labels: rack=a # inventory
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.33.4
apiServer:
  # slow disks
  timeoutForControlPlane: 9m # measured
  extraArgs:
    # baseline
    profiling: "false"

    feature-gates: SidecarContainers=true
scheduler:
  extraArgs: {v: "2"}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: JoinConfiguration
discovery:
  timeout: 1m # nearby
  file:
    kubeConfigPath: /etc/cluster-info.yaml
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates:
  SidecarContainers: true
