package clusterapi

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The rules in this file follow Cluster API's webhooks, in the folders
// controlplane/kubeadm/webhooks/admission and bootstrap/kubeadm/webhooks/admission.
var (
	ruleVersion = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/partial-version", Reason: errtypes.InvalidValue,
		Summary: "A control plane's version is not a full semantic version.",
		Bad:     controlPlaneExample("version: v1.34"),
		Good:    controlPlaneExample("version: v1.34.3"),
	})
	ruleReplicas = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/even-replicas", Reason: errtypes.InvalidValue, Whole: true,
		Summary: "A control plane that runs its own etcd has an even number of replicas.",
		Bad:     controlPlaneExample("version: v1.34.3", "replicas: 2"),
		Good:    controlPlaneExample("version: v1.34.3", "replicas: 3"),
	})
	ruleRefusedValue = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/refused-value", Reason: errtypes.InvalidValue, Former: []errtypes.Rule{"kubeadm/invalid-value"},
		Summary: "Cluster API's webhook refuses a value that its schema allows.",
		Bad:     configExample("clusterConfiguration: {dns: {imageTag: latest}}"),
		Good:    configExample("clusterConfiguration: {dns: {imageTag: v1.12.1}}"),
	})
	ruleConflict = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/conflicting-fields", Reason: errtypes.Conflict,
		Summary: "Cluster API's webhook refuses two settings together.",
		Bad:     configExample("files: [{path: /etc/motd, content: hello, contentFrom: {secret: {name: motd, key: text}}}]"),
		Good:    configExample("files: [{path: /etc/motd, content: hello}]"),
	})
	ruleUnmatched = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/unmatched-field", Reason: errtypes.Conflict, Whole: true,
		Summary: "Cluster API's webhook wants another field to match a setting.",
		Bad:     configExample("initConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 400}}"),
		Good: configExample("initConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 400}}",
			"joinConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 400}}"),
	})
)

var (
	fullVersion = lazy.Regexp(`^v?(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
	imageTag    = lazy.Regexp(`^[-\w.]*$`)
	versionTag  = lazy.Regexp(`^v?\d+(\.\d+){0,2}([-_].*)?$`)
)

// literal returns the string at a place, or "" if there is none or it holds a placeholder.
func literal(at yamltree.Place) string {
	if n := at.Node(); n.Kind() == yamltree.KindString && !schema.Unfilled(n) {
		return n.Text()
	}
	return ""
}

// number returns the whole number at a place, and whether there is one.
func number(at yamltree.Place) (int, bool) {
	n, err := strconv.Atoi(at.Node().Text())
	return n, err == nil
}

func (c *checker) webhook(o object) {
	config := o.config()
	c.bootstrap(config)
	if !o.isControlPlane() {
		return
	}
	path := configPaths[o.kind]
	spec := o.Key(path[:len(path)-1]...)
	c.durations(spec.Key("machineTemplate"), "nodeDrainTimeout", "nodeVolumeDetachTimeout", "nodeDeletionTimeout")
	c.durations(spec.Key("remediationStrategy"), "retryPeriod", "minHealthyPeriod")
	if version := spec.Key("version"); literal(version) != "" && !fullVersion().MatchString(literal(version)) {
		c.Error(ruleVersion, version.Breaks(ruleVersion, "Cluster API needs a full version", "give one such as v1.34.3"))
	}
	c.replicas(spec, config)
	c.rollout(spec, config.Key("clusterConfiguration"))
	c.healthTimeouts(config)
	for _, at := range []yamltree.Place{spec.Key("machineNaming", "template"), spec.Key("machineNamingStrategy", "template")} {
		// The template has {{ }} of its own, so only clusterctl's variables count as placeholders.
		if text := at.Node().Text(); text != "" && !strings.Contains(text, "{{ .random }}") && !strings.Contains(text, "$") {
			c.reject(at, "must contain {{ .random }}")
		}
	}
	etcdTag, dnsTag := config.Key("clusterConfiguration", "etcd", "local", "imageTag"), config.Key("clusterConfiguration", "dns", "imageTag")
	if !imageTag().MatchString(literal(etcdTag)) {
		c.reject(etcdTag, "must have only letters, digits, '.', '-' and '_'")
	}
	if tag := literal(dnsTag); tag != "" && (!imageTag().MatchString(tag) || !versionTag().MatchString(tag)) {
		c.reject(dnsTag, "must be a version of CoreDNS, such as v1.12.1")
	}
}

func (c *checker) replicas(spec, config yamltree.Place) {
	at, etcd := spec.Key("replicas"), config.Key("clusterConfiguration", "etcd")
	switch replicas, known := number(at); {
	case !known:
	case replicas < 1:
		c.reject(at, "must be at least 1")
	case replicas%2 == 0 && !isSet(etcd.Key("external")) && !schema.Unfilled(etcd.Node()):
		c.Error(ruleReplicas, at.Breaks(ruleReplicas, "Cluster API refuses an even number of replicas unless etcd is external", "use 1, 3 or 5"))
	}
}

func (c *checker) rollout(spec, cluster yamltree.Place) {
	for _, strategy := range []yamltree.Place{spec.Key("rollout", "strategy"), spec.Key("rolloutStrategy")} {
		at := strategy.Key("rollingUpdate", "maxSurge")
		surge, known := number(at)
		replicas, counted := number(spec.Key("replicas"))
		switch {
		case known && surge != 0 && surge != 1:
			c.reject(at, "must be 0 or 1")
		case known && surge == 0 && counted && replicas < 3:
			c.conflict(at, "a maxSurge of 0 needs at least 3 replicas", spec.Key("replicas"))
		}
	}
	validity := cluster.Key("certificateValidityPeriodDays")
	days, known := number(validity)
	if ca := cluster.Key("caCertificateValidityPeriodDays"); known {
		if caDays, ok := number(ca); ok && days > caDays {
			c.conflict(validity, fmt.Sprintf("the certificates would outlast their CA, which is valid for %d days", caDays), ca)
		}
	}
	for _, at := range []yamltree.Place{spec.Key("rollout", "before", "certificatesExpiryDays"), spec.Key("rolloutBefore", "certificatesExpiryDays")} {
		if before, ok := number(at); ok && known && before >= days {
			c.conflict(at, fmt.Sprintf("must be less than certificateValidityPeriodDays, which is %d", days), validity)
		}
	}
}

func (c *checker) healthTimeouts(config yamltree.Place) {
	const key = "controlPlaneComponentHealthCheckSeconds"
	init, join := config.Key("initConfiguration", "timeouts", key), config.Key("joinConfiguration", "timeouts", key)
	if a, b := init.Node().Text(), join.Node().Text(); a != b && !placeholder.In(a+b) {
		at := join
		if b == "" {
			at = init
		}
		c.Error(ruleUnmatched, at.Breaks(ruleUnmatched, "must be the same in initConfiguration and joinConfiguration", "set both, or neither"))
	}
}

// bootstrap checks a KubeadmConfigSpec.
func (c *checker) bootstrap(config yamltree.Place) {
	c.unique(ruleConflict, config.Key("files"), "path")
	for _, file := range config.Key("files").Items() {
		c.exclusive(file, "content", "contentFrom")
	}
	for _, user := range config.Key("users").Items() {
		c.exclusive(user, "passwd", "passwdFrom")
	}
	discovery := config.Key("joinConfiguration", "discovery")
	c.exclusive(discovery.Key("file", "kubeConfig", "user"), "authProvider", "exec")
	c.durations(discovery, "timeout")
	c.durations(config.Key("clusterConfiguration", "apiServer"), "timeoutForControlPlane")
	for _, partition := range config.Key("diskSetup", "partitions").Items() {
		sum := 0
		for _, part := range partition.Key("diskLayout").Items() {
			share, _ := number(part.Key("percentage"))
			sum += share
		}
		if sum > 100 {
			c.reject(partition.Key("diskLayout"), fmt.Sprintf("the percentages add up to %d, which is over 100", sum))
		}
	}
	if format := config.Key("format"); literal(format) == "ignition" {
		c.ignition(config)
	} else if at := config.Key("ignition"); at.Node().Len() > 0 && !schema.Unfilled(format.Node()) {
		c.Error(ruleUnmatched, at.Breaks(ruleUnmatched, "Cluster API refuses this field unless the format is ignition", "set format: ignition"))
	}
}

// ignition reports the settings that only cloud-init has.
func (c *checker) ignition(config yamltree.Place) {
	refuse := func(at yamltree.Place, when bool) {
		if when {
			c.conflict(at, "Cluster API refuses this setting with the format ignition", config.Key("format"))
		}
	}
	refuse(config.Key("bootCommands"), config.Node().Get("bootCommands").Len() > 0)
	for _, user := range config.Key("users").Items() {
		refuse(user.Key("inactive"), user.Node().Get("inactive").Text() == "true")
	}
	for _, file := range config.Key("files").Items() {
		refuse(file.Key("encoding"), strings.HasPrefix(literal(file.Key("encoding")), "gzip"))
	}
	for _, partition := range config.Key("diskSetup", "partitions").Items() {
		refuse(partition.Key("tableType"), cmp.Or(literal(partition.Key("tableType")), "gpt") != "gpt")
	}
	for _, filesystem := range config.Key("diskSetup", "filesystems").Items() {
		for _, key := range []string{"replaceFS", "partition"} {
			refuse(filesystem.Key(key), literal(filesystem.Key(key)) != "")
		}
	}
}

// durations checks fields of v1beta1 that its schema takes for any string.
func (c *checker) durations(holder yamltree.Place, keys ...string) {
	for _, key := range keys {
		if _, err := time.ParseDuration(cmp.Or(literal(holder.Key(key)), "0")); err != nil {
			c.reject(holder.Key(key), "must be a duration such as 90s or 20m")
		}
	}
}

func (c *checker) reject(at yamltree.Place, message string) {
	c.Error(ruleRefusedValue, at.Breaks(ruleRefusedValue, message, ""))
}

func (c *checker) exclusive(holder yamltree.Place, a, b string) {
	if isSet(holder.Key(a)) && isSet(holder.Key(b)) {
		c.conflict(holder.Key(b), "Cluster API allows only one of "+a+" and "+b, holder.Key(a))
	}
}

func (c *checker) conflict(at yamltree.Place, message string, other yamltree.Place) {
	f := at.Breaks(ruleConflict, message, "")
	f.Related = []errtypes.Position{other.Position()}
	c.Error(ruleConflict, f)
}
