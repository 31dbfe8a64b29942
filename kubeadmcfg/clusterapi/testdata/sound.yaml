# A cluster as a provider's template has it.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: lab}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
    services: {cidrBlocks: [10.128.0.0/12]}
    serviceDomain: lab.internal
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: lab}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  version: v1.32.3 # pinned
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: lab}
  kubeadmConfigSpec:
    clusterConfiguration:
      certificateValidityPeriodDays: 365
      apiServer:
        certSANs: [api.example.com] # the load balancer
        extraArgs:
        - name: audit-log-maxage # days
          value: "30"
    initConfiguration:
      timeouts: {discoverySeconds: 5}
      nodeRegistration:
        name: "{{ ds.meta_data.local_hostname }}"
        taints: []
        kubeletExtraArgs:
        - {name: max-pods, value: "150"}
    joinConfiguration:
      controlPlane: {}
    files:
    - {path: /etc/motd, content: hello}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - {name: cloud-provider, value: external}
