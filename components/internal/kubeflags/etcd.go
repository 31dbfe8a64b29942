package kubeflags

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/factfile"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// ignoredFlag is the class of a flag that etcd accepts, with any value or none, and does not use.
const ignoredFlag = "ignored"

// etcdLists holds the flags, other than those for URLs, that have commas between their values.
var etcdLists = []string{"initial-cluster", "cipher-suites", "log-outputs", "cors", "host-whitelist", GatesFlag}

// etcdRules follows server/embed/config.go of etcd.
func etcdRules() []valueRule {
	return []valueRule{
		{flags: strings.Join(listenFlags, " "), test: schema.Optional(eachEtcdURL(listenable))},
		{flags: "advertise-client-urls initial-advertise-peer-urls", test: schema.Optional(eachEtcdURL(hasHost))},
		{flags: "initial-cluster", test: func(value string) *errtypes.Finding { _, f := parseMembers(value); return f }},
		{flags: "initial-cluster-state", test: oneOf("new", "existing")},
		{flags: "heartbeat-interval", test: atLeast(1)},
		{flags: "election-timeout", test: between(1, 50000)},
		{flags: "auto-compaction-mode", test: schema.Optional(oneOf("periodic", "revision"))},
		{flags: "auto-compaction-retention", test: schema.Optional(retention)},
		{flags: "logger", test: oneOf("zap"), during: since(22)},
		{flags: "log-level", test: schema.Optional(logLevel("dpanic", "warning"))},
		{flags: "log-level", test: schema.Optional(logLevel("dpanic")), during: cluster.Lifetime{Removed: 37}},
		{flags: "cors", test: schema.Optional(origins)},
		{flags: "log-format", test: schema.Optional(oneOf("json", "console")), during: since(34)},
		{flags: "tls-min-version tls-max-version", test: schema.Optional(oneOf("TLS1.2", "TLS1.3"))},
		{flags: "cipher-suites", test: eachPart(oneOf(CipherSuites()...))},
	}
}

func retention(value string) *errtypes.Finding {
	_, err := time.ParseDuration(value)
	if n, notNumber := strconv.Atoi(value); err != nil && (notNumber != nil || n < 0) {
		return wrongType("a whole number or a duration", "write it like 8 or 30m; there is no unit for days")
	}
	return nil
}

func logLevel(more ...string) test {
	return func(value string) *errtypes.Finding {
		return oneOf(append([]string{"debug", "info", "warn", "error", "panic", "fatal"}, more...)...)(strings.ToLower(value))
	}
}

func origins(value string) *errtypes.Finding {
	if value == "*" {
		return nil
	}
	return eachEtcdURL(nil)(value)
}

// etcdGateFlags holds the feature gates that took the place of flags in etcd 3.6.
var etcdGateFlags = map[string]string{
	"experimental-compact-hash-check-enabled":        "CompactHashCheck",
	"experimental-enable-lease-checkpoint":           "LeaseCheckpoint",
	"experimental-enable-lease-checkpoint-persist":   "LeaseCheckpointPersist",
	"experimental-initial-corrupt-check":             "InitialCorruptCheck",
	"experimental-stop-grpc-service-on-defrag":       "StopGRPCServiceOnDefrag",
	"experimental-txn-mode-write-with-shared-buffer": "TxnModeWriteWithSharedBuffer",
}

// etcdRetirement says what became of an experimental flag.
func etcdRetirement(flag string) retirement {
	if gate := etcdGateFlags[flag]; gate != "" {
		return retirement{instead: "from etcd 3.6, set " + gate + " in --feature-gates"}
	}
	if name, ok := strings.CutPrefix(flag, "experimental-"); ok && (Program{Component: cluster.Etcd}).history(factfile.Flag, name).status == present {
		return retirement{renamed: name}
	}
	return retirement{}
}

// inEtcdConfig reports whether the arguments become keys of etcd's config file, as
// ToConfigFile in pkg/daemons/executor/executor.go of k3s makes them.
func (j *judge) inEtcdConfig() bool {
	return j.Component == cluster.Etcd && (j.Distro == cluster.K3s || j.Distro == cluster.RKE2)
}

// etcdKey judges such a key. etcd passes over one that it does not know.
func (j *judge) etcdKey(arg int) {
	a := j.args[arg]
	h := j.history(factfile.Flag, strings.ToLower(a.Name))
	switch {
	case h.status != present:
		p := j.absentFlag(arg, h)
		p.Severity, p.Remedy = errtypes.Warning, nil
		p.Message = fmt.Sprintf("%s has no setting %s, and ignores it", j.Program, quoteName(a.Name))
		if h.status == removed {
			p.Message = fmt.Sprintf("etcd ignores %s, which was removed %s", a.Name, h.when)
		}
		j.add(p)
	case !j.hasValue(arg, h.fact), j.given[a.Flag()] != arg, h.fact.Class == "duration": // A duration may be in nanoseconds here.
	case a.Name != "cipher-suites" && a.Name != "log-outputs":
		j.value(arg, h.fact)
	case a.Value != "" && !strings.HasPrefix(strings.TrimSpace(a.Value), "["):
		j.refuse(arg, wrongType("a list in brackets", "write it like "+a.Name+"=[A,B]"), errtypes.Error)
	}
}

// etcdRelations reports flags of etcd that do not go together.
func (j *judge) etcdRelations() {
	swallows := func(a Arg) bool { return a.Bare && j.Arity(a.Flag()) != Switch }
	if !AllNamed(j.args) || slices.ContainsFunc(j.args, swallows) || j.has("version") || j.has("help") || j.has("proxy") && j.text("proxy") != "off" {
		return
	}
	j.electionTimes()
	j.bothSpellings()
	j.sharedPorts()
	j.membership()
	if !j.Complete {
		return
	}
	if j.has("listen-client-urls") && !j.has("advertise-client-urls") {
		j.etcdNeeds("listen-client-urls", "--listen-client-urls", "--advertise-client-urls")
	}
	for _, flag := range listenFlags {
		prefix := ""
		if flag == "listen-peer-urls" {
			prefix = "peer-"
		}
		urls := j.urls(flag)
		hasCertificate := j.has(prefix+"auto-tls") && j.text(prefix+"auto-tls") != "false" || j.holds(prefix+"cert-file") && j.holds(prefix+"key-file")
		if !hasCertificate && slices.ContainsFunc(urls, func(u etcdURL) bool { return u.scheme == "https" }) {
			j.etcdNeeds(flag, "https in --"+flag, fmt.Sprintf("--%scert-file and --%[1]skey-file", prefix))
		}
	}
}

func (j *judge) etcdNeeds(flag, what, needs string) {
	j.add(Problem{
		Arg: j.given[flag], Rule: ruleMissingFlag, Severity: j.severity(cluster.Lifetime{}),
		Message: fmt.Sprintf("%s refuses %s without %s", j.Program, what, needs),
	})
}

// electionTimes demands five heartbeats in each election timeout.
func (j *judge) electionTimes() {
	const heartbeat, election = "heartbeat-interval", "election-timeout"
	beat, timeout := numberOf(j.textOr(heartbeat, "100")), numberOf(j.textOr(election, "1000"))
	if j.inEtcdConfig() { // pkg/etcd/etcd.go of k3s
		beat, timeout = numberOf(j.textOr(heartbeat, "500")), numberOf(j.textOr(election, "5000"))
	}
	if beat <= 0 || timeout <= 0 || beat <= timeout/5 || !j.settled(heartbeat) || !j.settled(election) {
		return
	}
	j.add(Problem{
		Arg: max(j.given[heartbeat], j.given[election]), Rule: ruleConflictingFlags, Severity: j.severity(cluster.Lifetime{}),
		Message: fmt.Sprintf("%s needs --%s, which is %d, to be at least 5 times --%s, which is %d", j.Program, election, timeout, heartbeat, beat),
	})
}

// bothSpellings reports an experimental flag beside the flag or gate that replaces it.
func (j *judge) bothSpellings() {
	for _, flag := range slices.Sorted(maps.Keys(j.given)) {
		if !strings.HasPrefix(flag, "experimental-") || j.inEtcdConfig() || j.history(factfile.Flag, flag).status != present {
			continue
		}
		other, gate := etcdRetirement(flag).renamed, etcdGateFlags[flag]
		_, isSet := j.gates[gate]
		isDefault := !j.has(GatesFlag) && slices.Contains(itemsOf(j.Defaults, GatesFlag), gate+"=true") || itemsOf(j.Defaults, other) != nil
		if (isSet || other != "" && j.has(other) || isDefault && !j.Open) && j.history(factfile.Flag, GatesFlag).status == present {
			p := Problem{Arg: j.given[flag], Rule: ruleConflictingFlags, Severity: j.severity(cluster.Lifetime{}), OfName: true, Hint: "remove this one"}
			p.Message = fmt.Sprintf("%s refuses --%s together with its successor %s", j.Program, flag, other+gate)
			if isDefault {
				p.Message += fmt.Sprintf(", which %s sets", j.Distro)
			}
			j.add(p)
		}
	}
}
