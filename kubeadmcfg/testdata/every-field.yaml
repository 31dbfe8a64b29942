# Every field that Kubernetes 1.34.3's Go types give each kind, with a value of its
# type. The documents are read one at a time, and are not valid as a whole.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
etcd:
  local:
    imageRepository: a
    imageTag: a
    dataDir: /var/lib/etcd
    extraArgs: [{name: a, value: a}]
    extraEnvs:
    - name: a
      value: a
      valueFrom:
        fieldRef: {apiVersion: a, fieldPath: a}
        resourceFieldRef: {containerName: a, resource: a, divisor: 1Mi}
        configMapKeyRef: {name: a, key: a, optional: true}
        secretKeyRef: {name: a, key: a, optional: true}
        fileKeyRef: {volumeName: a, path: a, key: a, optional: true}
    serverCertSANs: [a]
    peerCertSANs: [a]
  external:
    endpoints: ["https://10.0.0.2:2379"]
    caFile: /ca.crt
    certFile: /etcd.crt
    keyFile: /etcd.key
networking: {serviceSubnet: 10.96.0.0/12, podSubnet: 10.244.0.0/16, dnsDomain: a}
kubernetesVersion: v1.34.3
controlPlaneEndpoint: "api.example.com:6443"
apiServer:
  extraArgs: [{name: a, value: a}]
  extraVolumes: [{name: a, hostPath: a, mountPath: a, readOnly: true, pathType: a}]
  extraEnvs:
  - name: a
    value: a
    valueFrom:
      fieldRef: {apiVersion: a, fieldPath: a}
      resourceFieldRef: {containerName: a, resource: a, divisor: 1Mi}
      configMapKeyRef: {name: a, key: a, optional: true}
      secretKeyRef: {name: a, key: a, optional: true}
      fileKeyRef: {volumeName: a, path: a, key: a, optional: true}
  certSANs: [a]
controllerManager:
  extraArgs: [{name: a, value: a}]
  extraVolumes: [{name: a, hostPath: a, mountPath: a, readOnly: true, pathType: a}]
  extraEnvs:
  - name: a
    value: a
    valueFrom:
      fieldRef: {apiVersion: a, fieldPath: a}
      resourceFieldRef: {containerName: a, resource: a, divisor: 1Mi}
      configMapKeyRef: {name: a, key: a, optional: true}
      secretKeyRef: {name: a, key: a, optional: true}
      fileKeyRef: {volumeName: a, path: a, key: a, optional: true}
scheduler:
  extraArgs: [{name: a, value: a}]
  extraVolumes: [{name: a, hostPath: a, mountPath: a, readOnly: true, pathType: a}]
  extraEnvs:
  - name: a
    value: a
    valueFrom:
      fieldRef: {apiVersion: a, fieldPath: a}
      resourceFieldRef: {containerName: a, resource: a, divisor: 1Mi}
      configMapKeyRef: {name: a, key: a, optional: true}
      secretKeyRef: {name: a, key: a, optional: true}
      fileKeyRef: {volumeName: a, path: a, key: a, optional: true}
dns: {imageRepository: a, imageTag: a, disabled: true}
proxy: {disabled: true}
certificatesDir: /etc/kubernetes/pki
imageRepository: a
featureGates: {RootlessControlPlane: true}
clusterName: a
encryptionAlgorithm: RSA-2048
certificateValidityPeriod: 1m
caCertificateValidityPeriod: 1m
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
- token: abcdef.0123456789abcdef
  description: a
  ttl: 1m
  expires: "2030-01-02T15:04:05Z"
  usages: [authentication]
  groups: ["system:bootstrappers:a"]
dryRun: true
nodeRegistration:
  name: a
  criSocket: "unix:///run/cri.sock"
  taints: [{key: a, value: a, effect: NoSchedule, timeAdded: "2030-01-02T15:04:05Z"}]
  kubeletExtraArgs: [{name: a, value: a}]
  ignorePreflightErrors: [a]
  imagePullPolicy: Never
  imagePullSerial: true
localAPIEndpoint: {advertiseAddress: 192.0.2.10, bindPort: 1}
certificateKey: abababababababababababababababababababababababababababababababab
skipPhases: [a]
patches: {directory: /patches}
timeouts:
  controlPlaneComponentHealthCheck: 1m
  kubeletHealthCheck: 1m
  kubernetesAPICall: 1m
  etcdAPICall: 1m
  tlsBootstrap: 1m
  discovery: 1m
  upgradeManifests: 1m
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
dryRun: true
nodeRegistration:
  name: a
  criSocket: "unix:///run/cri.sock"
  taints: [{key: a, value: a, effect: NoSchedule, timeAdded: "2030-01-02T15:04:05Z"}]
  kubeletExtraArgs: [{name: a, value: a}]
  ignorePreflightErrors: [a]
  imagePullPolicy: Never
  imagePullSerial: true
caCertPath: /ca.crt
discovery:
  bootstrapToken:
    token: abcdef.0123456789abcdef
    apiServerEndpoint: "api.example.com:6443"
    caCertHashes: ["sha256:abababababababababababababababababababababababababababababababab"]
    unsafeSkipCAVerification: true
  file: {kubeConfigPath: a}
  tlsBootstrapToken: abcdef.0123456789abcdef
controlPlane:
  localAPIEndpoint: {advertiseAddress: 192.0.2.10, bindPort: 1}
  certificateKey: abababababababababababababababababababababababababababababababab
skipPhases: [a]
patches: {directory: /patches}
timeouts:
  controlPlaneComponentHealthCheck: 1m
  kubeletHealthCheck: 1m
  kubernetesAPICall: 1m
  etcdAPICall: 1m
  tlsBootstrap: 1m
  discovery: 1m
  upgradeManifests: 1m
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ResetConfiguration
cleanupTmpDir: true
certificatesDir: /etc/kubernetes/pki
criSocket: "unix:///run/cri.sock"
dryRun: true
force: true
ignorePreflightErrors: [a]
skipPhases: [a]
unmountFlags: [MNT_FORCE]
timeouts:
  controlPlaneComponentHealthCheck: 1m
  kubeletHealthCheck: 1m
  kubernetesAPICall: 1m
  etcdAPICall: 1m
  tlsBootstrap: 1m
  discovery: 1m
  upgradeManifests: 1m
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply:
  kubernetesVersion: v1.34.3
  allowExperimentalUpgrades: true
  allowRCUpgrades: true
  certificateRenewal: true
  dryRun: true
  etcdUpgrade: true
  forceUpgrade: true
  ignorePreflightErrors: [a]
  patches: {directory: /patches}
  printConfig: true
  skipPhases: [a]
  imagePullPolicy: Never
  imagePullSerial: true
diff: {kubernetesVersion: v1.34.3, contextLines: 1}
node:
  certificateRenewal: true
  dryRun: true
  etcdUpgrade: true
  ignorePreflightErrors: [a]
  skipPhases: [a]
  patches: {directory: /patches}
  imagePullPolicy: Never
  imagePullSerial: true
plan:
  kubernetesVersion: v1.34.3
  allowExperimentalUpgrades: true
  allowRCUpgrades: true
  dryRun: true
  etcdUpgrade: true
  ignorePreflightErrors: [a]
  printConfig: true
timeouts:
  controlPlaneComponentHealthCheck: 1m
  kubeletHealthCheck: 1m
  kubernetesAPICall: 1m
  etcdAPICall: 1m
  tlsBootstrap: 1m
  discovery: 1m
  upgradeManifests: 1m
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
etcd:
  local:
    imageRepository: a
    imageTag: a
    dataDir: /var/lib/etcd
    extraArgs: {a: a}
    serverCertSANs: [a]
    peerCertSANs: [a]
  external:
    endpoints: ["https://10.0.0.2:2379"]
    caFile: /ca.crt
    certFile: /etcd.crt
    keyFile: /etcd.key
networking: {serviceSubnet: 10.96.0.0/12, podSubnet: 10.244.0.0/16, dnsDomain: a}
kubernetesVersion: v1.34.3
controlPlaneEndpoint: "api.example.com:6443"
apiServer:
  extraArgs: {a: a}
  extraVolumes: [{name: a, hostPath: a, mountPath: a, readOnly: true, pathType: a}]
  certSANs: [a]
  timeoutForControlPlane: 1m
controllerManager:
  extraArgs: {a: a}
  extraVolumes: [{name: a, hostPath: a, mountPath: a, readOnly: true, pathType: a}]
scheduler:
  extraArgs: {a: a}
  extraVolumes: [{name: a, hostPath: a, mountPath: a, readOnly: true, pathType: a}]
dns: {imageRepository: a, imageTag: a}
certificatesDir: /etc/kubernetes/pki
imageRepository: a
featureGates: {RootlessControlPlane: true}
clusterName: a
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
bootstrapTokens:
- token: abcdef.0123456789abcdef
  description: a
  ttl: 1m
  expires: "2030-01-02T15:04:05Z"
  usages: [authentication]
  groups: ["system:bootstrappers:a"]
nodeRegistration:
  name: a
  criSocket: "unix:///run/cri.sock"
  taints: [{key: a, value: a, effect: NoSchedule, timeAdded: "2030-01-02T15:04:05Z"}]
  kubeletExtraArgs: {a: a}
  ignorePreflightErrors: [a]
  imagePullPolicy: Never
localAPIEndpoint: {advertiseAddress: 192.0.2.10, bindPort: 1}
certificateKey: abababababababababababababababababababababababababababababababab
skipPhases: [a]
patches: {directory: /patches}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: JoinConfiguration
nodeRegistration:
  name: a
  criSocket: "unix:///run/cri.sock"
  taints: [{key: a, value: a, effect: NoSchedule, timeAdded: "2030-01-02T15:04:05Z"}]
  kubeletExtraArgs: {a: a}
  ignorePreflightErrors: [a]
  imagePullPolicy: Never
caCertPath: /ca.crt
discovery:
  bootstrapToken:
    token: abcdef.0123456789abcdef
    apiServerEndpoint: "api.example.com:6443"
    caCertHashes: ["sha256:abababababababababababababababababababababababababababababababab"]
    unsafeSkipCAVerification: true
  file: {kubeConfigPath: a}
  tlsBootstrapToken: abcdef.0123456789abcdef
  timeout: 1m
controlPlane:
  localAPIEndpoint: {advertiseAddress: 192.0.2.10, bindPort: 1}
  certificateKey: abababababababababababababababababababababababababababababababab
skipPhases: [a]
patches: {directory: /patches}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
enableServer: true
staticPodPath: a
podLogsDir: a
syncFrequency: 1m
fileCheckFrequency: 1m
httpCheckFrequency: 1m
staticPodURL: a
staticPodURLHeader: {a: [a]}
address: a
port: 1
readOnlyPort: 1
tlsCertFile: a
tlsPrivateKeyFile: a
tlsCipherSuites: [a]
tlsMinVersion: a
rotateCertificates: true
serverTLSBootstrap: true
authentication:
  x509: {clientCAFile: a}
  webhook: {enabled: true, cacheTTL: 1m}
  anonymous: {enabled: true}
authorization: {mode: a, webhook: {cacheAuthorizedTTL: 1m, cacheUnauthorizedTTL: 1m}}
registryPullQPS: 1
registryBurst: 1
imagePullCredentialsVerificationPolicy: a
preloadedImagesVerificationAllowlist: [a]
eventRecordQPS: 1
eventBurst: 1
enableDebuggingHandlers: true
enableContentionProfiling: true
healthzPort: 1
healthzBindAddress: a
oomScoreAdj: 1
clusterDomain: a
clusterDNS: [10.96.0.10]
streamingConnectionIdleTimeout: 1m
nodeStatusUpdateFrequency: 1m
nodeStatusReportFrequency: 1m
nodeLeaseDurationSeconds: 1
imageMinimumGCAge: 1m
imageMaximumGCAge: 1m
imageGCHighThresholdPercent: 1
imageGCLowThresholdPercent: 1
volumeStatsAggPeriod: 1m
kubeletCgroups: a
systemCgroups: a
cgroupRoot: a
cgroupsPerQOS: true
cgroupDriver: a
cpuManagerPolicy: a
singleProcessOOMKill: true
cpuManagerPolicyOptions: {a: a}
cpuManagerReconcilePeriod: 1m
memoryManagerPolicy: a
topologyManagerPolicy: a
topologyManagerScope: a
topologyManagerPolicyOptions: {a: a}
qosReserved: {a: a}
runtimeRequestTimeout: 1m
hairpinMode: a
maxPods: 1
podCIDR: a
podPidsLimit: 1
resolvConf: a
runOnce: true
cpuCFSQuota: true
cpuCFSQuotaPeriod: 1m
nodeStatusMaxImages: 1
maxOpenFiles: 1
contentType: a
kubeAPIQPS: 1
kubeAPIBurst: 1
serializeImagePulls: true
maxParallelImagePulls: 1
evictionHard: {a: a}
evictionSoft: {a: a}
evictionSoftGracePeriod: {a: a}
evictionPressureTransitionPeriod: 1m
evictionMaxPodGracePeriod: 1
evictionMinimumReclaim: {a: a}
mergeDefaultEvictionSettings: true
podsPerCore: 1
enableControllerAttachDetach: true
protectKernelDefaults: true
makeIPTablesUtilChains: true
iptablesMasqueradeBit: 1
iptablesDropBit: 1
featureGates: {RootlessControlPlane: true}
failSwapOn: true
memorySwap: {swapBehavior: a}
containerLogMaxSize: a
containerLogMaxFiles: 1
containerLogMaxWorkers: 1
containerLogMonitorInterval: 1m
configMapAndSecretChangeDetectionStrategy: a
systemReserved: {a: a}
kubeReserved: {a: a}
reservedSystemCPUs: a
showHiddenMetricsForVersion: a
systemReservedCgroup: a
kubeReservedCgroup: a
enforceNodeAllocatable: [a]
allowedUnsafeSysctls: [a]
volumePluginDir: a
providerID: a
kernelMemcgNotification: true
logging:
  format: a
  flushFrequency: 5s
  verbosity: 1
  vmodule: [{filePattern: a, verbosity: 1}]
  options:
    text: {splitStream: true, infoBufferSize: 1Ki}
    json: {splitStream: true, infoBufferSize: 1Ki}
enableSystemLogHandler: true
enableSystemLogQuery: true
shutdownGracePeriod: 1m
shutdownGracePeriodCriticalPods: 1m
shutdownGracePeriodByPodPriority: [{priority: 1, shutdownGracePeriodSeconds: 1}]
crashLoopBackOff: {maxContainerRestartPeriod: 1m}
reservedMemory: [{numaNode: 1, limits: {memory: 1Gi}}]
enableProfilingHandler: true
enableDebugFlagsHandler: true
seccompDefault: true
memoryThrottlingFactor: 0.5
registerWithTaints: [{key: a, value: a, effect: NoSchedule, timeAdded: "2030-01-02T15:04:05Z"}]
registerNode: true
tracing: {endpoint: a, samplingRatePerMillion: 1}
localStorageCapacityIsolation: true
containerRuntimeEndpoint: a
imageServiceEndpoint: a
failCgroupV1: true
userNamespaces: {idsPerPod: 1}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
featureGates: {RootlessControlPlane: true}
clientConnection: {kubeconfig: a, acceptContentTypes: a, contentType: a, qps: 0.5, burst: 1}
logging:
  format: a
  flushFrequency: 5s
  verbosity: 1
  vmodule: [{filePattern: a, verbosity: 1}]
  options:
    text: {splitStream: true, infoBufferSize: 1Ki}
    json: {splitStream: true, infoBufferSize: 1Ki}
hostnameOverride: a
bindAddress: a
healthzBindAddress: a
metricsBindAddress: a
bindAddressHardFail: true
enableProfiling: true
showHiddenMetricsForVersion: a
mode: a
iptables:
  masqueradeBit: 1
  masqueradeAll: true
  localhostNodePorts: true
  syncPeriod: 1m
  minSyncPeriod: 1m
ipvs:
  syncPeriod: 1m
  minSyncPeriod: 1m
  scheduler: a
  excludeCIDRs: [a]
  strictARP: true
  tcpTimeout: 1m
  tcpFinTimeout: 1m
  udpTimeout: 1m
nftables: {masqueradeBit: 1, masqueradeAll: true, syncPeriod: 1m, minSyncPeriod: 1m}
winkernel:
  networkName: a
  sourceVip: a
  enableDSR: true
  rootHnsEndpointName: a
  forwardHealthCheckVip: true
detectLocalMode: a
detectLocal: {bridgeInterface: a, interfaceNamePrefix: a}
clusterCIDR: a
nodePortAddresses: [a]
oomScoreAdj: 1
conntrack:
  maxPerCore: 1
  min: 1
  tcpEstablishedTimeout: 1m
  tcpCloseWaitTimeout: 1m
  tcpBeLiberal: true
  udpTimeout: 1m
  udpStreamTimeout: 1m
configSyncPeriod: 1m
portRange: a
windowsRunAsService: true
