package kubeflags

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

var (
	ruleEtcdMember = rules.Add(errtypes.RuleInfo{
		Rule: "components/etcd-member", Reason: errtypes.Conflict,
		Summary: "etcd's --initial-cluster does not list this member under its name and peer URLs, or lists a URL twice.",
		Detail:  "etcd exits when it starts without data: the first time, and after its disk is replaced. It is a warning if etcd may get more flags from elsewhere.",
		Bad:     etcdRunning("--initial-cluster=a=http://10.0.0.9:2380"),
		Good:    etcdRunning("--initial-cluster=a=http://10.0.0.1:2380"),
	})
	ruleEtcdPeers = rules.Add(errtypes.RuleInfo{
		Rule: "components/etcd-peers", Reason: errtypes.Conflict,
		Summary: "The members of an etcd cluster cannot reach each other, or do not agree on who is in it.",
		Detail:  "Each member starts, and waits for a quorum. Members that found a cluster need the same --initial-cluster and --initial-cluster-token.",
		Bad:     etcdRunning("--initial-cluster=a=http://10.0.0.1:2380,b=http://10.0.0.2:2380", "--listen-peer-urls=http://127.0.0.1:2380"),
		Good:    etcdRunning("--initial-cluster=a=http://10.0.0.1:2380,b=http://10.0.0.2:2380", "--listen-peer-urls=http://10.0.0.1:2380"),
	})
)

// etcdRunning returns the static pod of the member a at 10.0.0.1.
func etcdRunning(words ...string) errtypes.Example {
	return errtypes.Example{"etcd.yaml": `apiVersion: v1
kind: Pod
metadata: {name: etcd}
spec:
  containers:
  - name: etcd
    image: registry.k8s.io/etcd:3.6.5-0
    command:
    - etcd
    - --name=a
    - --initial-advertise-peer-urls=http://10.0.0.1:2380
    - ` + strings.Join(words, "\n    - ") + "\n"}
}

const (
	membersFlag = "initial-cluster"
	tokenFlag   = "initial-cluster-token"
	peersFlag   = "initial-advertise-peer-urls"
)

var defaultPeerURL = etcdURL{"http", "localhost", "2380"}

// A member is one item of --initial-cluster. Several may have one name.
type member struct {
	name string
	etcdURL
}

func parseMembers(value string) (members []member, _ *errtypes.Finding) {
	for _, item := range strings.Split(value, ",") {
		if item == "" {
			continue
		}
		name, text, _ := strings.Cut(item, "=")
		u, f := parseEtcdURL(text)
		if f != nil {
			f.Field, f.Hint = item, "write each member like cp1=https://10.0.0.5:2380"
			return nil, f
		}
		members = append(members, member{name, u})
	}
	return members, nil
}

// etcdText returns the value of a flag, or its default on a whole command line. It is "" if
// it is not known.
func (j *judge) etcdText(flag, fallback string) string {
	switch {
	case !j.settled(flag):
		return ""
	case j.has(flag) || !j.Complete:
		return j.text(flag)
	}
	return fallback
}

// members returns the items of --initial-cluster, or nil if they are not known or not used.
func (j *judge) members() []member {
	if slices.ContainsFunc([]string{"discovery", "discovery-srv", "discovery-srv-name", "discovery-endpoints", "force-new-cluster"}, j.holds) {
		return nil
	}
	// etcd takes its default list, even if that is written out, to mean this member alone.
	const alone = "default=http://localhost:2380"
	list := j.etcdText(membersFlag, alone)
	if list == alone && j.etcdText("name", "default") != "default" {
		return nil
	}
	members, _ := parseMembers(list)
	return members
}

// peerURLs returns the URLs of a flag for peers, or its default. It is nil if they are not known.
func (j *judge) peerURLs(flag string) []etcdURL {
	// If etcd listens on every address, it advertises that of the default route.
	if listen := "listen-peer-urls"; j.Complete && !j.has(flag) && j.settled(listen) && !strings.Contains(j.text(listen), "//0.0.0.0:") {
		return []etcdURL{defaultPeerURL}
	}
	urls := j.urls(flag)
	if slices.Equal(urls, []etcdURL{defaultPeerURL}) && strings.Contains(j.text("listen-peer-urls"), "//0.0.0.0:") {
		return nil
	}
	return urls
}

// founds reports whether the member is to start a new cluster.
func (j *judge) founds() bool {
	return j.settled("initial-cluster-state") && cmp.Or(j.text("initial-cluster-state"), "new") == "new"
}

// membership follows VerifyBootstrap in server/config/config.go of etcd.
func (j *judge) membership() {
	members, name := j.members(), j.etcdText("name", "default")
	at, written := j.given[membersFlag]
	if !written {
		at = j.given[peersFlag]
	}
	severity := j.severity(cluster.Lifetime{})
	if j.Open { // A flag such as --force-new-cluster may yet come.
		severity = errtypes.Warning
	}
	exits := func(hint, format string, args ...any) {
		j.add(Problem{
			Arg: at, Rule: ruleEtcdMember, Severity: severity, Hint: hint,
			Message: "a new member of etcd exits, because " + fmt.Sprintf(format, args...),
		})
	}
	var own []etcdURL
	seen := map[etcdURL]bool{}
	for _, m := range members {
		if seen[m.etcdURL] {
			exits("give each member its own address", "--initial-cluster lists %s twice", m.etcdURL)
			return
		}
		if seen[m.etcdURL] = true; m.name == name {
			own = append(own, m.etcdURL)
		}
	}
	advertised := j.peerURLs(peersFlag)
	switch {
	case members == nil || name == "":
	case own == nil:
		exits("make --name one of the names there", "--initial-cluster does not list its name, %s", quoteName(name))
	case advertised != nil && j.founds() && !mayMatch(own, advertised):
		hint := "make the two equal"
		if !written {
			hint = "set --name or --initial-cluster"
		}
		exits(hint, "--initial-cluster has it at %s, and --%s at %s", phrase.List(own, 2), peersFlag, phrase.List(advertised, 2))
	case len(own) < len(members):
		j.reachable(members, own)
	}
}

// maxCompared bounds the work on a member with a huge number of URLs.
const maxCompared = 100

func mayMatch(a, b []etcdURL) bool {
	lacks := func(in []etcdURL) func(etcdURL) bool {
		return func(u etcdURL) bool { return !slices.ContainsFunc(in, u.mayEqual) }
	}
	return len(a) == len(b) && (len(a) > maxCompared || !slices.ContainsFunc(a, lacks(b)) && !slices.ContainsFunc(b, lacks(a)))
}

// reachable warns of a member that the others cannot dial. Its address and port may be
// translated on the way, so those prove nothing.
func (j *judge) reachable(members []member, own []etcdURL) {
	const flag = "listen-peer-urls"
	listening := j.peerURLs(flag)
	at, written := j.given[flag]
	if !written {
		at = j.given[membersFlag]
	}
	p := Problem{Arg: at, Rule: ruleEtcdPeers, Severity: errtypes.Warning}
	switch {
	case !slices.ContainsFunc(members, func(m member) bool { return m.isRemote() }):
		return
	case !slices.ContainsFunc(own, etcdURL.isRemote):
		p.Arg, p.Hint = j.given[membersFlag], "advertise an address of the node"
		p.Message = fmt.Sprintf("etcd's members on other machines cannot reach this one at %s", own[0])
	case listening == nil || len(own) > 1:
		return
	case !slices.ContainsFunc(listening, func(u etcdURL) bool { return !u.isLoopback() }):
		p.Message, p.Hint = fmt.Sprintf("etcd's other members look for this one at %s, and it listens only on loopback", own[0]), "set --"+flag+" to an address of the node"
	case !slices.ContainsFunc(listening, func(u etcdURL) bool { return u.scheme == own[0].scheme }):
		p.Message, p.Hint = fmt.Sprintf("etcd's other members speak %s to this one, and it listens for %s", own[0].scheme, listening[0].scheme), "use one scheme in both flags"
	default:
		return
	}
	j.add(p)
}

// A Founder is a member of etcd that starts a new cluster together with others.
type Founder struct {
	own               etcdURL
	urls              map[etcdURL]bool
	token             string // "" if it is not known
	listArg, tokenArg int
}

// Founder returns nil unless etcd's arguments are known to be those of such a member.
func (p Program) Founder(args []Arg, opts Options) *Founder {
	j := &judge{Program: p, Options: opts, args: args, given: lastUses(args)}
	f := &Founder{urls: map[etcdURL]bool{}, token: j.etcdText(tokenFlag, "etcd-cluster"), listArg: j.given[membersFlag]}
	if f.tokenArg = f.listArg; j.has(tokenFlag) {
		f.tokenArg = j.given[tokenFlag]
	}
	name := j.etcdText("name", "default")
	for _, m := range j.members() {
		if f.urls[m.etcdURL] = true; m.name == name {
			f.own = m.etcdURL
		}
	}
	if len(f.urls) < 2 || f.own.scheme == "" || !f.own.isRemote() || !j.founds() || j.ignoresFlags() {
		return nil
	}
	return f
}

// A Dispute is a problem of one founder with an earlier one.
type Dispute struct {
	Problem
	// Founder and Other are their indexes. OtherArg is the argument that differs.
	Founder, Other, OtherArg int
}

// Disputes compares each founder with the first other one that lists it, or that it lists.
// etcd derives the ID of a cluster from its peer URLs and its token. Nil founders are passed over.
func Disputes(founders []*Founder) (disputes []Dispute) {
	listedBy, runBy := map[etcdURL]int{}, map[etcdURL]int{}
	for i, f := range founders {
		if f == nil {
			continue
		}
		if _, again := runBy[f.own]; again { // Another way to run the same member.
			continue
		}
		other, linked := listedBy[f.own]
		for u := range f.urls {
			if runner, ok := runBy[u]; ok && (!linked || runner < other) {
				other, linked = runner, true
			}
			if _, ok := listedBy[u]; !ok {
				listedBy[u] = i
			}
		}
		if runBy[f.own] = i; !linked {
			continue
		}
		p := Problem{Rule: ruleEtcdPeers, Severity: errtypes.Warning, Hint: "give all members the same"}
		const refuses = "this member of etcd and the one at %s refuse each other, because their --%s differs"
		switch o := founders[other]; {
		case !maps.Equal(f.urls, o.urls):
			p.Arg, p.Message = f.listArg, fmt.Sprintf(refuses, o.own, membersFlag)
			disputes = append(disputes, Dispute{p, i, other, o.listArg})
		case f.token != o.token && f.token != "" && o.token != "":
			p.Arg, p.Message = f.tokenArg, fmt.Sprintf(refuses, o.own, tokenFlag)
			disputes = append(disputes, Dispute{p, i, other, o.tokenArg})
		}
	}
	return disputes
}
