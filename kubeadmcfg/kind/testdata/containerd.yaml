kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
- role: control-plane
  image: kindest/node:v1.34.3
containerdConfigPatches:
- |-
  [plugins."io.containerd.grpc.v1.cri".registry]
    config_path = "/etc/containerd/certs.d"
- |-
  [plugins."io.containerd.grpc.v1.cri".registry.mirrors."localhost:5001"] # want warning containerd/mirrors-beside-config-path
    endpoint = ["http://registry:5000"]
- |-
  [plugins."io.containerd.grpc.v1.cri".containerd]
    default_runtime_name = "defined-in-the-image"
    snapshotter = native # want error containerd/syntax
- 'disabled_plugins = ["io.containerd.grpc.v1.cri"]' # want error containerd/cri-disabled
- 'disabled_plugins = ["${PLUGIN}"]'
- 'disabled_plugins = ["${PLUGIN}", "io.containerd.grpc.v1.cri"]' # want error containerd/cri-disabled
- ${MORE}
