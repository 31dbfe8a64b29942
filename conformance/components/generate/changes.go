package main

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
)

// changes holds what the references of a release do not show, read from its
// changelog and source. It is in the form of a release's file. A name with
// "until" was removed by this release; the others are added or corrected.
var changes = map[cluster.Release]string{
	26: `
[kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubelet]
flag add-dir-header bool until=1.25
flag alsologtostderr bool until=1.25
flag log-backtrace-at string until=1.25
flag log-dir string until=1.25
flag log-file string until=1.25
flag log-file-max-size uint until=1.25
flag logtostderr bool until=1.25
flag one-output bool until=1.25
flag skip-headers bool until=1.25
flag skip-log-headers bool until=1.25
flag stderrthreshold string until=1.25
gate ConsistentHTTPGetHandlers ga on
gate UnauthenticatedHTTP2DOSMitigation beta off
gate CPUManager ga on locked
gate DelegateFSGroupToCSIDriver ga on locked
gate DevicePlugins ga on locked
gate DryRun ga on locked
gate EndpointSliceTerminatingCondition ga on locked
gate IPv6DualStack ga on locked
gate JobTrackingWithFinalizers ga on locked
gate KubeletCredentialProviders ga on locked
gate MixedProtocolLBService ga on locked
gate ServerSideApply ga on locked
gate ServiceIPStaticSubrange ga on locked
gate ServiceInternalTrafficPolicy ga on locked
gate WindowsHostProcessContainers ga on locked
[kube-apiserver kube-controller-manager kube-scheduler]
flag azure-container-registry-config string until=1.25
[kube-apiserver]
flag identity-lease-duration-seconds int until=1.25
flag identity-lease-renew-interval-seconds int until=1.25
[kube-proxy]
flag udp-timeout duration until=1.25`,
	27: `
[kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubelet]
gate ConsistentHTTPGetHandlers ga on
gate DaemonSetUpdateSurge ga until=1.26
gate UnauthenticatedHTTP2DOSMitigation beta off
gate WatchFromStorageWithoutResourceVersion beta off
gate AdvancedAuditing ga on locked
gate CSIMigrationAzureFile ga on locked
gate CSIMigrationvSphere ga on locked
gate CronJobTimeZone ga on locked
gate DownwardAPIHugePages ga on locked
gate GRPCContainerProbe ga on locked
gate JobMutableNodeSchedulingDirectives ga on locked
gate LegacyServiceAccountTokenNoAutoGeneration ga on locked
gate OpenAPIV3 ga on locked
gate SeccompDefault ga on locked
gate ServerSideFieldValidation ga on locked
gate TopologyManager ga on locked
[kube-apiserver kubelet]
flag master-service-namespace string until=1.26
[kube-controller-manager]
flag enable-taint-manager bool until=1.26
flag pod-eviction-timeout duration until=1.26
[kubelet]
flag container-runtime string until=1.26`,
	28: `
[kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubelet]
gate ConsistentHTTPGetHandlers ga on
gate ExperimentalHostUserNamespaceDefaulting deprecated off locked
gate KubeletCredentialProviders ga until=1.27
gate SeparateCacheWatchRPC beta on
gate UnauthenticatedHTTP2DOSMitigation beta off
gate WatchFromStorageWithoutResourceVersion beta off
gate APISelfSubjectReview ga on locked
gate ExpandedDNSConfig ga on locked
gate IPTablesOwnershipCleanup ga on locked
gate KubeletPodResources ga on locked
gate KubeletPodResourcesGetAllocatable ga on locked
gate LegacyServiceAccountTokenTracking ga on locked
gate MinimizeIPTablesRestore ga on locked
gate NodeOutOfServiceVolumeDetach ga on locked
gate ProbeTerminationGracePeriod ga on locked
gate ProxyTerminatingEndpoints ga on locked
[kube-scheduler]
flag lock-object-name string until=1.27
flag lock-object-namespace string until=1.27`,
	35: `
[kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubelet]
gate InOrderInformersBatchProcess beta on
gate InformerResourceVersion ga on
gate WatchListClient beta on
[kube-apiserver kube-controller-manager kube-scheduler]
flag min-compatibility-version strings
[kube-apiserver]
plugin NodeDeclaredFeatureValidator on
[kube-controller-manager]
flag concurrent-device-taint-eviction-syncs int32
[kubelet]
flag pod-infra-container-image string until=1.34`,
	36: `
[kube-apiserver kube-controller-manager kube-proxy kube-scheduler kubelet]
gate AtomicFIFO beta on
gate ClientsAllowCARotation beta on
gate ClientsAllowTLSCacheGC beta on
gate InOrderInformers ga on locked
gate UnlockWhileProcessingFIFO beta on
[kube-apiserver kube-controller-manager kube-scheduler]
flag tls-curve-preferences int32Slice
[kube-apiserver]
plugin JobValidation on
plugin PodGroupProtection on
plugin PodGroupWorkloadExists on
plugin PodResizeValidator on
[kube-controller-manager]
flag concurrent-resourceclaim-syncs int32`,
}

// unlistedGates are the gates that versioned_feature_list.yaml leaves out:
// those of client-go, and the two that stand for many.
var unlistedGates = strings.Fields(`AllAlpha AllBeta AtomicFIFO ClientsAllowCARotation ClientsAllowCBOR ClientsAllowTLSCacheGC
	ClientsPreferCBOR InOrderInformers InOrderInformersBatchProcess InformerResourceVersion UnlockWhileProcessingFIFO WatchListClient`)

// misnamedGates are those that the list calls by the name of their Go constant.
var misnamedGates = map[string]string{
	"CPUCFSQuotaPeriod":         "CustomCPUCFSQuotaPeriod",
	"RuntimeClassInImageCriAPI": "RuntimeClassInImageCriApi",
}

func changesOf(minor cluster.Release) *kubefacts.Release {
	r, err := kubefacts.Parse(changes[minor])
	if err != nil {
		panic(err)
	}
	return r
}

// applyChanges is called first, because the first fact about a name stays.
func applyChanges(facts *kubefacts.Release) {
	changed := changesOf(facts.Minor)
	for _, c := range kubefacts.Components() {
		for _, kind := range []kubefacts.Kind{kubefacts.Flag, kubefacts.Gate, kubefacts.Plugin} {
			for _, name := range changed.Names(c, kind) {
				f, _ := changed.Lookup(c, kind, name)
				add(facts, c, f)
			}
		}
	}
}

// add records a fact, unless this or an earlier release is known to have removed
// the name. A page that is kept by hand may go on listing it.
func add(facts *kubefacts.Release, c kubefacts.Component, f kubefacts.Fact) {
	for minor := range changes {
		if change, _ := changesOf(minor).Lookup(c, f.Kind, f.Name); change.Until != 0 && minor <= facts.Minor {
			return
		}
	}
	facts.Add(c, f)
}

// addGate gives a gate to the programs that had it before, and a new one to all.
func addGate(facts, before *kubefacts.Release, f kubefacts.Fact) {
	had := func(c kubefacts.Component) bool { _, ok := before.Lookup(c, kubefacts.Gate, f.Name); return ok }
	isNew := !slices.ContainsFunc(kubefacts.Components(), had)
	for _, c := range kubefacts.Components() {
		if isNew || had(c) {
			add(facts, c, f)
		}
	}
}

// inherit carries names over from the release before. A reference leaves out the
// flags that are deprecated, so a name that it lacks may well still work.
func inherit(facts, before *kubefacts.Release, c kubefacts.Component, kind kubefacts.Kind) {
	for _, name := range before.Names(c, kind) {
		f, _ := before.Lookup(c, kind, name)
		add(facts, c, f)
	}
}
