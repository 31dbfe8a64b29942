kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- image: kindest/node:v1.36.1
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  apiServer:
    extraArgs:
    - {name: audit-log-maxage, value: "1"}
    - {name: audit-log-maxage, value: "2"} # want warning kind/ignored-patch "only the last"
  scheduler:
    extraArgs:
      verbosity: "2" # want components/unknown-flag
- |
  apiVersion: kubeadm.k8s.io/v1beta4
  kind: ClusterConfiguration
  controllerManager:
    extraArgs: {v: "2"} # want warning kind/ignored-patch "a list"
- |
  # The twin of the patch above, for earlier releases.
  apiVersion: kubeadm.k8s.io/v1beta3
  kind: ClusterConfiguration
  anything: goes
- |
  # No node joins yet.
  kind: JoinConfiguration
  colour: red # want warning kubeadm/unknown-field
kubeadmConfigPatchesJSON6902:
- group: kubeadm.k8s.io
  version: v1beta4
  kind: ClusterConfiguration
  patch: |
    - {op: add, path: /apiServer/extraArgs/profiling, value: "false"} # want error kind/failing-patch "is a list"
