# Like v1beta2.yaml.
version: v1.32.3
replicas: 3
machineNamingStrategy: {template: "lab-{{ .random }}"}
machineTemplate:
  metadata: {labels: {tier: control}}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: lab}
  nodeDrainTimeout: 60s
remediationStrategy: {maxRetry: 3, retryPeriod: 1m}
rolloutAfter: "2030-01-01T00:00:00Z"
rolloutBefore: {certificatesExpiryDays: 30}
rolloutStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
kubeadmConfigSpec:
  clusterConfiguration:
    clusterName: lab
    networking: {podSubnet: 192.168.0.0/16}
    featureGates: {EtcdLearnerMode: true}
    apiServer:
      certSANs: [api.example.com]
      timeoutForControlPlane: 20m
      extraArgs: {cloud-provider: external}
      extraVolumes: [{name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit, readOnly: false}]
    controllerManager:
      extraArgs: {feature-gates: PDBUnhealthyPodEvictionPolicy=true, v: "2"}
    scheduler:
      extraArgs: {v: "2"}
      extraEnvs: [{name: A, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
    etcd:
      local: {dataDir: /data/etcd, peerCertSANs: [etcd.example.com]}
  initConfiguration:
    bootstrapTokens: [{token: aaaaaa.0000000000000000, ttl: 10m}]
    nodeRegistration: {name: "{{ local_hostname }}", imagePullPolicy: Always, kubeletExtraArgs: {v: "2"}}
  joinConfiguration:
    discovery: {timeout: 5m, bootstrapToken: {unsafeSkipCAVerification: true}}
    nodeRegistration: {kubeletExtraArgs: {v: "2"}, taints: [{key: a, effect: NoSchedule}]}
  files: [{path: /etc/motd, content: hello, permissions: "0644", append: true}]
  diskSetup:
    partitions: [{device: /dev/sdb, layout: true}]
    filesystems: [{device: /dev/sdb1, filesystem: ext4, label: etcd}]
  mounts: [[LABEL=etcd, /data]]
  postKubeadmCommands: [date]
  users: [{name: admin, passwdFrom: {secret: {name: admin, key: passwd}}}]
  ntp: {enabled: true}
  useExperimentalRetryJoin: false
