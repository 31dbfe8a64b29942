apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: lab}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
    services: {cidrBlocks: [10.128.0.0/12]}
  controlPlaneRef: {kind: KubeadmControlPlane, name: lab}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  version: v1.33.4
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs: ["a b"] # want error kubeadm/invalid-host "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs[0]"
        timeoutForControlPlane: 20m
        extraArgs:
          cloud-provider: external # want error components/removed-flag "apiServer.extraArgs.cloud-provider"
          oidc-client-id: lab # want error components/missing-flag
      controllerManager:
        extraArgs:
          cluster-cidr: 10.0.0.0/16 # want warning kubeadm/contradicting-arg "the pod subnet, 192.168.0.0/16"
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
          node-labels: node-role.kubernetes.io/a= # want error components/restricted-node-label
---
# Before 1.31, kubeadm gets v1beta3.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: old}
spec:
  version: v1.30.3
  kubeadmConfigSpec:
    clusterConfiguration:
      encryptionAlgorithm: ECDSA-P256 # want warning clusterapi/dropped-field
      scheduler:
        extraArgs:
        - value: "2"
          name: verbosity # want error components/unknown-flag
---
# Without a version, this is a patch, and its base may have the other flag.
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: patch}
spec:
  replicas: 2
  kubeadmConfigSpec:
    clusterConfiguration: {apiServer: {extraArgs: {oidc-client-id: lab}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: template}
spec:
  version: ${VERSION}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer: {extraArgs: {cloud-provider: external}} # want warning components/removed-flag
---
apiVersion: controlplane.cluster.x-k8s.io/v1alpha4
kind: KubeadmControlPlane
spec: {anything: goes}
---
# A patch that only sets the version.
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
spec: {version: v1.33.4}
