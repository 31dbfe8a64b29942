kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
runtimeConfig: {api/alpha: "true"}
nodes:
- image: kindest/node:v1.34.3
  labels: {tier: web}
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: ingress-ready=true # want warning kind/replaced-setting
- role: worker
  image: kindest/node:v1.34.3
  kubeadmConfigPatches:
  - |
    kind: InitConfiguration # want warning kind/ignored-patch "patch the JoinConfiguration"
    nodeRegistration: {name: a}
- role: worker
  image: kindest/node:v1.34.3
  kubeadmConfigPatches:
  - |
    kind: JoinConfiguration
    nodeRegistration:
      kubeletExtraArgs: # want error kind/invalid-patch
      - {name: max-pod, value: "2"} # want error components/unknown-flag
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  metadata: {name: config}
  encryptionAlgorithm: ECDSA-P256 # want error kubeadm/unknown-field
  apiServer:
    extraArgs:
      oidc-issuer-url: https://id.example.com
      cloud-provider: external # want error components/removed-flag "apiServer.extraArgs.cloud-provider"
  controllerManager:
    extraArgs: {enable-hostpath-provisioner: null}
  ---
  kind: ClusterConfiguration
  apiServer: {extraArgs: {oidc-client-id: kind}}
- |
  kind: KubeProxyConfiguration
  mode: ipvss # want error components/field-value
- |
  kind: ClusterConfig # want warning kind/ignored-patch
- |
  apiVersion: kubeadm.k8s.io/v1beta4 # want warning kind/ignored-patch "writes kubeadm.k8s.io/v1beta3 for Kubernetes 1.34"
  kind: JoinConfiguration
- "kind: a: b" # want error yaml/syntax
kubeadmConfigPatchesJSON6902:
- version: v1beta3 # want warning kind/ignored-patch "add group: kubeadm.k8s.io"
  kind: InitConfiguration
  patch: "[]"
- group: kubeadm.k8s.io
  version: v1beta3
  kind: ClusterConfiguration
  patch: |
    - {op: add, path: /apiServer/certSANs/-, value: a b} # want error kubeadm/invalid-host
    - {op: add, path: /controllerManager/extraArgs/verbosity, value: "2"} # want error components/unknown-flag
    - {op: add, path: /scheduler/extraArgs/v, value: "2"} # want error kind/failing-patch
