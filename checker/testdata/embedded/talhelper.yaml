clusterName: home
talosVersion: v1.11.5
kubernetesVersion: v1.34.3
clusterPodNets: [10.96.0.0/12] # want cluster/subnet-overlap
clusterSvcNets: [10.96.0.0/12]
nodes: []
controlPlane:
  patches:
  - "@./patches/other.yaml"
  - |-
    cluster:
      apiServer:
        extraArgs:
          cloud-provider: external # want components/removed-flag
