apiVersion: k0sctl.k0sproject.io/v1beta1
kind: Cluster
spec:
  k0s:
    version: v1.34.3+k0s.0
    config:
      apiVersion: k0s.k0sproject.io/v1beta1
      kind: ClusterConfig
      spec:
        api:
          extraArgs:
            cloud-provider: external # want components/removed-flag
        featureGates:
        - {name: ImageVolume, enabled: true}
        - {name: NoSuchGate, enabled: true} # want components/unknown-gate
        network:
          podCIDR: 10.96.0.0/12 # want cluster/subnet-overlap
          serviceCIDR: 10.96.0.0/12
        workerProfiles:
        - name: a
          values:
            maxPod: 10 # want components/unknown-field
