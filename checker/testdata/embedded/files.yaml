apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: a}
spec:
  files:
  - path: /etc/kubernetes/kubelet.conf.d/10.conf
    content: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      maxPod: 10 # want components/unknown-field
---
variant: flatcar
storage:
  files:
  - path: /etc/rancher/k3s/config.yaml
    contents:
      inline: |
        debgu: true # want k3s/unknown-key
