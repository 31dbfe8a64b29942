package kubeadmcfg

// kubeletConfiguration follows k8s.io/kubelet/config/v1beta1. kubeadm checks its
// names and types, and leaves the values to the kubelet.
var kubeletConfiguration = object(typeMeta, fields{
	`cgroupsPerQOS cpuCFSQuota enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler
	enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler enableSystemLogQuery
	failCgroupV1 failSwapOn kernelMemcgNotification localStorageCapacityIsolation makeIPTablesUtilChains
	mergeDefaultEvictionSettings protectKernelDefaults registerNode rotateCertificates runOnce
	seccompDefault serializeImagePulls serverTLSBootstrap singleProcessOOMKill`: boolean,

	`address cgroupDriver cgroupRoot clusterDomain configMapAndSecretChangeDetectionStrategy
	containerLogMaxSize containerRuntimeEndpoint contentType cpuManagerPolicy hairpinMode healthzBindAddress
	imagePullCredentialsVerificationPolicy imageServiceEndpoint kubeReservedCgroup kubeletCgroups
	memoryManagerPolicy podCIDR podLogsDir providerID reservedSystemCPUs resolvConf
	showHiddenMetricsForVersion staticPodPath staticPodURL systemCgroups systemReservedCgroup tlsCertFile
	tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy topologyManagerScope volumePluginDir`: text,

	`cpuManagerReconcilePeriod evictionPressureTransitionPeriod
	fileCheckFrequency httpCheckFrequency imageMaximumGCAge imageMinimumGCAge nodeStatusReportFrequency
	nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods
	streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod`: interval,

	`containerLogMaxFiles containerLogMaxWorkers eventBurst eventRecordQPS evictionMaxPodGracePeriod
	healthzPort imageGCHighThresholdPercent imageGCLowThresholdPercent iptablesDropBit iptablesMasqueradeBit
	kubeAPIBurst kubeAPIQPS maxParallelImagePulls maxPods nodeLeaseDurationSeconds nodeStatusMaxImages
	oomScoreAdj podsPerCore port readOnlyPort registryBurst registryPullQPS`: integer,

	`allowedUnsafeSysctls enforceNodeAllocatable preloadedImagesVerificationAllowlist tlsCipherSuites`: texts,

	`cpuManagerPolicyOptions evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod
	kubeReserved qosReserved systemReserved topologyManagerPolicyOptions`: mapOf(text),

	`maxOpenFiles podPidsLimit`: long,

	"containerLogMonitorInterval cpuCFSQuotaPeriod": duration,

	"authentication": object(fields{
		"anonymous": object(fields{"enabled": boolean}),
		"webhook":   object(fields{"enabled": boolean, "cacheTTL": interval}),
		"x509":      object(fields{"clientCAFile": text}),
	}),
	"authorization": object(fields{
		"mode":    text,
		"webhook": object(fields{"cacheAuthorizedTTL cacheUnauthorizedTTL": interval}),
	}),
	"clusterDNS":                       listOf(textThat(ipRule).NeverEmpty()),
	"crashLoopBackOff":                 object(fields{"maxContainerRestartPeriod": duration}),
	"defaultPodSysctls":                mapOf(text).AddedIn(37),
	"featureGates":                     mapOf(boolean),
	"logging":                          logging,
	"memoryReservationPolicy":          text.AddedIn(36),
	"memorySwap":                       object(fields{"swapBehavior": text}),
	"memoryThrottlingFactor":           number,
	"registerWithTaints":               taints,
	"reservedMemory":                   listOf(object(fields{"numaNode": integer, "limits": mapOf(anything)})),
	"shutdownGracePeriodByPodPriority": listOf(object(fields{"priority": integer, "shutdownGracePeriodSeconds": long})),
	"staticPodURLHeader":               mapOf(texts),
	"tlsCurvePreferences":              listOf(integer).AddedIn(36),
	"tracing":                          object(fields{"endpoint": text, "samplingRatePerMillion": integer}),
	"userNamespaces":                   object(fields{"idsPerPod": long}),
})

// kubeProxyConfiguration follows k8s.io/kube-proxy/config/v1alpha1.
var kubeProxyConfiguration = object(typeMeta, fields{
	`bindAddress clusterCIDR detectLocalMode healthzBindAddress hostnameOverride metricsBindAddress mode
	portRange showHiddenMetricsForVersion`: text,

	"bindAddressHardFail enableProfiling windowsRunAsService": boolean,

	"clientConnection": object(fields{"kubeconfig acceptContentTypes contentType": text, "qps": number, "burst": integer}),
	"configSyncPeriod": interval,
	"conntrack": object(fields{
		"maxPerCore min": integer,
		"tcpBeLiberal":   boolean,
		"tcpEstablishedTimeout tcpCloseWaitTimeout": duration,
		"udpTimeout udpStreamTimeout":               interval,
	}),
	"detectLocal":  object(fields{"bridgeInterface interfaceNamePrefix": text}),
	"featureGates": mapOf(boolean),
	"iptables":     object(proxySync, proxyMasquerade, fields{"localhostNodePorts": boolean}),
	"ipvs": object(proxySync, fields{
		"scheduler":                           text,
		"excludeCIDRs":                        texts,
		"strictARP":                           boolean,
		"tcpTimeout tcpFinTimeout udpTimeout": interval,
	}),
	"logging":           logging,
	"nftables":          object(proxySync, proxyMasquerade),
	"nodePortAddresses": texts,
	"oomScoreAdj":       integer,
	"winkernel":         object(fields{"networkName sourceVip rootHnsEndpointName": text, "enableDSR forwardHealthCheckVip": boolean}),
})

var (
	// interval is a duration that is no pointer in the Go type.
	interval = duration.NeverNull()

	proxySync       = fields{"syncPeriod minSyncPeriod": interval}
	proxyMasquerade = fields{"masqueradeBit": integer, "masqueradeAll": boolean}

	logging = object(fields{
		"format":         text,
		"flushFrequency": anything, // a duration or nanoseconds
		"verbosity":      integer,
		"vmodule":        listOf(object(fields{"filePattern": text, "verbosity": integer})),
		"options":        object(fields{"text json": object(fields{"splitStream": boolean, "infoBufferSize": anything})}),
	})
)
