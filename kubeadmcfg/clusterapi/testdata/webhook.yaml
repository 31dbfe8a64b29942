apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  version: v1.34 # want error clusterapi/partial-version
  replicas: 2 # want error clusterapi/even-replicas
  machineNaming: {template: "{{ .cluster.name }}"} # want error clusterapi/refused-value "random"
  rollout:
    before: {certificatesExpiryDays: 90} # want error clusterapi/conflicting-fields
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}} # want error clusterapi/conflicting-fields "3 replicas"
  kubeadmConfigSpec:
    format: ignition
    bootCommands: [date] # want error clusterapi/conflicting-fields
    clusterConfiguration:
      certificateValidityPeriodDays: 60 # want error clusterapi/conflicting-fields "outlast"
      caCertificateValidityPeriodDays: 30
      dns: {imageTag: latest} # want error clusterapi/refused-value
    joinConfiguration:
      timeouts: {controlPlaneComponentHealthCheckSeconds: 400} # want error clusterapi/unmatched-field
    files:
    - {path: /a, content: x, encoding: gzip} # want error clusterapi/conflicting-fields
    - {path: /a, content: y2} # want error clusterapi/conflicting-fields
    users:
    - {name: a, passwd: x, passwdFrom: {secret: {name: a, key: b}}} # want error clusterapi/conflicting-fields
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: external}
spec:
  version: 1.34.3
  replicas: 2
  machineTemplate:
    infrastructureRef: {kind: DockerMachineTemplate, name: lab}
    nodeDrainTimeout: 5 minutes # want error clusterapi/refused-value
  kubeadmConfigSpec:
    ignition: {containerLinuxConfig: {strict: true}} # want error clusterapi/unmatched-field
    clusterConfiguration:
      etcd:
        external:
          endpoints: ["https://10.0.0.9:2379"]
          caFile: /etc/kubernetes/pki/etcd/ca.crt
          certFile: /etc/kubernetes/pki/client.crt
          keyFile: /etc/kubernetes/pki/client.key
