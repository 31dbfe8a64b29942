# The spec of a sound KubeadmControlPlane that uses most fields. The tests make every
# kind of object from parts of it.
version: v1.32.3
replicas: 3
machineNaming: {template: "lab-{{ .random }}"}
machineTemplate:
  metadata: {labels: {tier: control}, annotations: {note: a}}
  spec:
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: lab}
    deletion: {nodeDrainTimeoutSeconds: 60}
    readinessGates: [{conditionType: Ready, polarity: Positive}]
    taints: [{key: example.com/a, effect: NoSchedule, propagation: Always, value: b}]
remediation: {maxRetry: 3, retryPeriodSeconds: 60}
rollout:
  after: "2030-01-01T00:00:00Z"
  before: {certificatesExpiryDays: 30}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
kubeadmConfigSpec:
  clusterConfiguration:
    certificateValidityPeriodDays: 365
    encryptionAlgorithm: RSA-3072
    imageRepository: registry.example.com
    featureGates: {EtcdLearnerMode: true}
    dns: {imageTag: v1.11.3}
    apiServer:
      certSANs: [api.example.com]
      extraArgs: [{name: cloud-provider, value: external}]
      extraEnvs:
      - {name: A, value: b}
      - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
      extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}]
    controllerManager:
      extraArgs: [{name: feature-gates, value: PDBUnhealthyPodEvictionPolicy=true}, {name: v, value: "2"}]
    scheduler:
      extraArgs: [{name: v, value: "2"}]
    etcd:
      local: {dataDir: /data/etcd, serverCertSANs: [etcd.example.com], extraArgs: [{name: quota-backend-bytes, value: "8589934592"}]}
  initConfiguration:
    bootstrapTokens: [{token: aaaaaa.0000000000000000, ttlSeconds: 600, description: first}]
    localAPIEndpoint: {bindPort: 6443}
    nodeRegistration:
      name: "{{ local_hostname }}"
      imagePullPolicy: IfNotPresent
      kubeletExtraArgs: [{name: v, value: "2"}]
      taints: []
    skipPhases: [addon/kube-proxy]
    timeouts: {discoverySeconds: 60}
  joinConfiguration:
    controlPlane: {}
    discovery:
      file:
        kubeConfigPath: /etc/kubernetes/discovery.yaml
        kubeConfig:
          cluster: {server: "https://api.example.com", certificateAuthorityData: YQ==}
          user: {exec: {command: login, args: [now], env: [{name: A, value: b}]}}
    nodeRegistration:
      criSocket: unix:///run/containerd/containerd.sock
      ignorePreflightErrors: [Swap]
      kubeletExtraArgs: [{name: v, value: "2"}]
      taints: [{key: a, effect: NoSchedule}]
    patches: {directory: /etc/kubernetes/patches}
  files:
  - {path: /etc/motd, content: hello, permissions: "0644", owner: "root:root"}
  - {path: /etc/cloud.conf, encoding: base64, contentFrom: {secret: {name: cloud, key: conf}}}
  diskSetup:
    partitions:
    - {device: /dev/sdb, layout: true, tableType: gpt}
    - {device: /dev/sdc, diskLayout: [{percentage: 50, partitionType: Linux}]}
    filesystems: [{device: /dev/sdb1, filesystem: ext4, label: etcd, extraOpts: [-E]}]
  mounts: [[LABEL=etcd, /data]]
  preKubeadmCommands: [swapoff -a]
  users: [{name: admin, sudo: "ALL=(ALL) ALL", sshAuthorizedKeys: [ssh-ed25519 AAAA]}]
  ntp: {enabled: true, servers: [ntp.example.com]}
  format: cloud-config
  verbosity: 2
