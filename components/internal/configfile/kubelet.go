package configfile

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components/internal/kubeflags"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

var ruleDeprecatedField = rules.Add(errtypes.RuleInfo{
	Rule: "components/deprecated-field", Reason: kubeflags.ReasonDeprecated,
	Summary: "A kubelet config sets a deprecated field that no longer has any effect.",
	Bad:     kubeletWith("maxPods: 200\niptablesDropBit: 20"),
	Good:    kubeletWith("maxPods: 200"),
})

func (r *run) kubelet() {
	r.kubeletRanges()
	r.server()
	r.runtime()
	r.images()
	r.containerLogs()
	r.taints()
	r.shutdown()
	r.sysctls()
	r.gatedFields()
	r.memory()
	r.cgroups()
	r.reservations()
	r.eviction()
	r.cpuManager()
	r.topologyManager()
	r.memoryManager()
	r.retiredFields()
	r.logsAndMetrics()
}

// kubeletRanges judges the single values that depend on nothing else. Where 0
// stands for the default, it is in range.
func (r *run) kubeletRanges() {
	for _, name := range strings.Fields(`eventBurst eventRecordQPS kubeAPIBurst kubeAPIQPS maxOpenFiles maxPods
		nodeLeaseDurationSeconds podsPerCore registryBurst registryPullQPS`) {
		r.field(name).atLeast(0)
	}
	r.field("nodeStatusMaxImages").atLeast(-1)
	r.field("oomScoreAdj").between(-1000, 1000)
	r.field("iptablesDropBit").between(0, 31)
	r.field("iptablesMasqueradeBit").between(0, 31)
	r.field("syncFrequency").notNegative()
	for _, name := range strings.Fields(`cpuManagerReconcilePeriod evictionPressureTransitionPeriod fileCheckFrequency
		httpCheckFrequency nodeStatusReportFrequency nodeStatusUpdateFrequency`) {
		r.field(name).notNegative().tolerated("the kubelet does not check this")
	}
	r.field("hairpinMode").oneOf("promiscuous-bridge", "hairpin-veth", "none")
	r.field("configMapAndSecretChangeDetectionStrategy").oneOf("Watch", "Cache", "Get")
	r.field("podCIDR").judge(kubevalue.DualStack).tolerated("the kubelet passes it to the container runtime unchecked")

	for server := range r.field("clusterDNS").items() {
		if f := server.judgeEvenEmpty(kubevalue.IP).tolerated("the kubelet does not give it to pods"); f != nil && r.Kubeadm {
			f.severity = errtypes.Error // It takes the place of the address that kubeadm would have set.
		}
	}
	const idBlock = 1 << 16
	if ids := r.field("userNamespaces.idsPerPod"); ids.between(idBlock, math.MaxUint32) == nil && ids.integer(0)%idBlock != 0 {
		ids.invalid(fmt.Sprintf("must be a multiple of %d", idBlock), "")
	}
}

func (r *run) runtime() {
	r.field("runtimeRequestTimeout").notNegative()
	endpoints := []string{"imageServiceEndpoint", "containerRuntimeEndpoint"}
	if r.Kubeadm {
		endpoints = endpoints[:1] // kubeadm puts the node's criSocket in place of the other.
	}
	for _, name := range endpoints {
		endpoint := r.field(name)
		u, err := url.Parse(endpoint.text())
		switch {
		case err != nil, u.Scheme == "", u.Scheme == "unix": // What has no scheme is taken for a path.
		case u.Scheme == "npipe", u.Scheme == "tcp":
			endpoint.windowsOnly("on Linux, give a socket such as unix:///run/containerd/containerd.sock")
		default:
			endpoint.report(ruleInvalidField, errtypes.InvalidURL, phrase.QuoteAddress(endpoint.text())+" is not the URL of a socket",
				"write it like unix:///run/containerd/containerd.sock")
		}
	}
}

func (r *run) images() {
	low, high := r.field("imageGCLowThresholdPercent"), r.field("imageGCHighThresholdPercent")
	if first, second := low.between(0, 100), high.between(0, 100); first == nil && second == nil && known(low, high) {
		if least, most := low.integer(80), high.integer(85); least >= most {
			high.conflicts(low, fmt.Sprintf("imageGCLowThresholdPercent (%s) must be less than imageGCHighThresholdPercent (%s)",
				low.shown(strconv.FormatInt(least, 10)), high.shown(strconv.FormatInt(most, 10))), "set both")
		}
	}

	youngest, oldest := r.field("imageMinimumGCAge"), r.field("imageMaximumGCAge")
	if r.release >= 36 {
		youngest.notNegative()
	}
	oldest.notNegative()
	oldest.needsGate(oldest.duration() != 0, "ImageMaximumGCAge")
	if least := cmp.Or(youngest.duration(), 2*time.Minute); oldest.duration() > 0 && known(oldest, youngest) && oldest.duration() <= least {
		oldest.conflicts(youngest, fmt.Sprintf("must be longer than imageMinimumGCAge (%s)", youngest.shown(least.String())), "")
	}

	parallel, serial := r.field("maxParallelImagePulls"), r.field("serializeImagePulls")
	parallel.atLeast(1)
	if parallel.integer(1) > 1 && serial.boolean(false) {
		parallel.conflicts(serial, "cannot be more than 1 while serializeImagePulls is true", "set serializeImagePulls to false")
	}
	r.imageCredentials()
}

func (r *run) imageCredentials() {
	const gate, listing = "KubeletEnsureSecretPulledImages", "NeverVerifyAllowlistedImages"
	policy, images := r.field("imagePullCredentialsVerificationPolicy"), r.field("preloadedImagesVerificationAllowlist")
	policy.needsGate(policy.text() != "", gate)
	policy.oneOf("NeverVerify", "NeverVerifyPreloadedImages", listing, "AlwaysVerify")
	if images.length() > 0 && !images.needsGate(true, gate) && known(images, policy) && policy.text() != listing {
		images.needs("the list needs imagePullCredentialsVerificationPolicy to be "+listing, "")
	}
	for image := range images.items() {
		image.judgeEvenEmpty(imagePatternFault)
	}
}

// imageName matches an image with its registry, and without a tag or digest.
var imageName = sync.OnceValue(func() *regexp.Regexp {
	const part = `/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`
	return regexp.MustCompile(`^(localhost|[^/@\s]*[.:A-Z][^/@\s]*)(` + part + `)+$`)
})

func imagePatternFault(text string) *errtypes.Finding {
	prefix, wild := strings.CutSuffix(text, "/*")
	short := strings.HasPrefix(text, "docker.io/") && strings.Count(text, "/") == 1 // It stands for docker.io/library/.
	if wild && prefix != "" && text == strings.TrimSpace(text) && !strings.Contains(prefix, "*") || imageName().MatchString(text) && !short {
		return nil
	}
	return kubevalue.IsNot(text, "an image's full name, or a prefix that ends in /*",
		"write it like docker.io/library/nginx or registry.example.com/*, with no tag or digest")
}

var windowsPath = lazy.Regexp(`^([A-Za-z]:[/\\]|\\)`)

func (r *run) containerLogs() {
	r.field("containerLogMaxFiles").atLeast(2)
	r.field("containerLogMaxWorkers").atLeast(1)
	if interval := r.field("containerLogMonitorInterval"); interval.given() && interval.duration() < 3*time.Second {
		interval.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("must be at least 3s, but is %s", interval.duration()), "")
	}
	r.field("containerLogMaxSize").judge(kubevalue.LogSize)

	switch dir := r.field("podLogsDir"); {
	case dir.text() == "":
	case windowsPath().MatchString(dir.text()):
		dir.windowsOnly("on Linux, give a path such as /var/log/pods")
	case !path.IsAbs(dir.text()):
		// The kubelet joins it to the folder of the config file.
	case strings.ContainsFunc(dir.text(), func(c rune) bool { return c > unicode.MaxASCII }):
		dir.invalid("the path may hold only ASCII characters", "")
	case path.Clean(dir.text()) != dir.text():
		clean := path.Clean(dir.text())
		f := dir.invalid(`the path may not end in "/", or hold "//", "." or ".."`, "write "+phrase.Quote(clean))
		if !strings.Contains(dir.text(), "..") { // After a symbolic link, ".." leads elsewhere.
			f.fix, f.change = "write the path in its shortest form", func() error { return dir.place.Set(yamltree.String(clean)) }
		}
	}
}

func (r *run) taints() {
	for taint := range r.field("registerWithTaints").items() {
		if key := taint.key("key"); key.given() {
			key.judgeEvenEmpty(kubevalue.LabelKey)
		} else if key.state == plain {
			taint.needs("the taint has no key", "")
		}
		taint.key("value").judge(kubevalue.LabelValue)
		taint.key("effect").oneOf(kubevalue.TaintEffects()...)
		if added := taint.key("timeAdded"); added.given() {
			added.invalid("a taint in this list may not have a time", "remove the field").removable()
		}
	}
}

func (r *run) shutdown() {
	whole, critical := r.field("shutdownGracePeriod"), r.field("shutdownGracePeriodCriticalPods")
	byPriority := r.field("shutdownGracePeriodByPodPriority")
	byPriority.needsGate(byPriority.length() > 0, "GracefulNodeShutdownBasedOnPodPriority")
	for _, period := range []value{whole, critical} {
		d := period.duration()
		if period.needsGate(d > 0, "GracefulNodeShutdown") || r.gate("GracefulNodeShutdown") == off {
			continue
		}
		if d != 0 && d < time.Second {
			period.report(ruleInvalidField, errtypes.OutOfRange, fmt.Sprintf("must be 0s or at least 1s, but is %s", d), "")
		}
		if d > 0 && byPriority.length() > 0 {
			byPriority.conflicts(period, "cannot be used together with "+period.name(), "remove one of them")
		}
	}
	if critical.duration() > max(whole.duration(), 0) && r.gate("GracefulNodeShutdown") != off && known(critical, whole) {
		critical.conflicts(whole, fmt.Sprintf("must not be longer than shutdownGracePeriod (%s), which includes it", whole.shown(whole.duration().String())), "")
	}
}

var sysctlPattern = sync.OnceValue(func() *regexp.Regexp {
	const part = `[a-z0-9]([-_a-z0-9]*[a-z0-9])?`
	return regexp.MustCompile(`^(` + part + `[./])*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]$`)
})

func (r *run) sysctls() {
	for item := range r.field("allowedUnsafeSysctls").items() {
		item.judgeEvenEmpty(func(text string) *errtypes.Finding { return sysctlFault(text, r.release) })
	}
	defaults := r.field("defaultPodSysctls")
	defaults.needsGate(defaults.length() > 0, "DefaultPodSysctls")
	for name, entry := range defaults.entries() {
		if f := sysctlFault(name, r.release); f != nil {
			entry.adopt(f).onKey = true
		} else if strings.HasSuffix(name, "*") {
			entry.invalid("a pattern is not allowed here", "name each sysctl").onKey = true
		}
	}
}

// sysctlFault judges the name of a sysctl, or a prefix that ends in "*".
func sysctlFault(text string, m cluster.Release) *errtypes.Finding {
	if len(text) > 253 || !sysctlPattern().MatchString(text) {
		return kubevalue.IsNot(text, "the name of a sysctl", "write it like net.core.somaxconn or net.ipv4.*")
	}
	name := strings.TrimSuffix(strings.ReplaceAll(text, "/", "."), "*")
	switch name {
	case "kernel.sem", "kernel.shm", "kernel.shmall", "kernel.shmmax", "kernel.shmmni", "kernel.shm_rmid_forced",
		"kernel.msg", "kernel.msgmax", "kernel.msgmnb", "kernel.msgmni":
		return nil
	}
	prefixes, also := []string{"net.", "fs.mqueue."}, ""
	switch {
	case m < 29:
		prefixes = append(prefixes, "kernel.shm", "kernel.msg")
	case m >= 37 && name == "kernel.domainname":
		return nil
	case m >= 37:
		prefixes, also = append(prefixes, "user."), "user.*, kernel.domainname, "
	}
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return nil
		}
	}
	f := kubevalue.IsNot(text, "a namespaced sysctl", "only net.*, fs.mqueue.*, "+also+"kernel.sem, kernel.shm* and kernel.msg* are namespaced; set others on the node")
	if m > newestRead {
		f.Severity = errtypes.Warning
	}
	return f
}

// newestRead is the last release whose lists of sysctls and policy options are known.
const newestRead cluster.Release = 37

// gatedFields judges the features that have a gate and little else.
func (r *run) gatedFields() {
	if period := r.field("cpuCFSQuotaPeriod"); period.given() && !period.needsGate(period.duration() != 100*time.Millisecond, "CustomCPUCFSQuotaPeriod") {
		shortest := time.Millisecond
		if r.release < 26 {
			shortest = time.Microsecond
		}
		period.lasts(shortest, time.Second)
	}

	backOff := r.field("crashLoopBackOff.maxContainerRestartPeriod")
	backOff.needsGate(backOff.present(), "KubeletCrashLoopBackOffMax")
	if backOff.duration().Truncate(time.Millisecond) != 5*time.Minute {
		backOff.lasts(time.Second, 5*time.Minute)
	}

	query, handler := r.field("enableSystemLogQuery"), r.field("enableSystemLogHandler")
	query.needsGate(query.boolean(false), "NodeLogQuery")
	if query.boolean(false) && !handler.boolean(true) {
		query.conflicts(handler, "cannot be true while enableSystemLogHandler is false", "")
	}

	tracing := r.field("tracing")
	tracing.needsGate(tracing.present(), "KubeletTracing")
	endpoint := tracing.key("endpoint")
	endpoint.judge(kubevalue.TracingEndpoint)
	if endpoint.given() && endpoint.text() == "" && (r.release == 29 || r.release == 30) {
		endpoint.invalid("the kubelets of 1.29 and 1.30 refuse an empty endpoint", "remove the field to get the default, localhost:4317")
	}
	tracing.key("samplingRatePerMillion").between(0, 1_000_000)

	seccomp := r.field("seccompDefault")
	seccomp.needsGate(seccomp.boolean(false), "SeccompDefault")
}

func (r *run) retiredFields() {
	if once := r.field("runOnce"); once.boolean(false) && r.release >= 32 {
		once.invalid("the run-once mode was removed in 1.32", "remove the field")
	} else if once.boolean(false) {
		once.report(ruleSuspiciousField, errtypes.InvalidValue, "the kubelet will run its static pods once, and then exit", "remove the field").warn()
	}
	for _, field := range []struct {
		name   string
		since  cluster.Release
		isUsed func(value) bool
	}{
		{"iptablesMasqueradeBit", 28, func(v value) bool { return v.integer(14) != 14 }},
		{"iptablesDropBit", 28, func(v value) bool { return v.integer(15) != 15 }},
		{"streamingConnectionIdleTimeout", 34, func(v value) bool { return cmp.Or(v.duration(), 4*time.Hour) != 4*time.Hour }},
	} {
		if v := r.field(field.name); r.release >= field.since && field.isUsed(v) && r.found[faultID{ruleInvalidField, v.place.Path()}] == nil {
			v.report(ruleDeprecatedField, kubeflags.ReasonDeprecated, fmt.Sprintf("the field is deprecated since %s, and has no effect", field.since), "remove it").warn()
		}
	}
}
