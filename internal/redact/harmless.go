package redact

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/clustercfg/clustercfg/internal/lazy"
)

// harmlessNames are the fields and flags, folded, whose values are never credentials.
var harmlessNames = wordSet(`
	apiversion kind namespace cluster context currentcontext user as asgroups server command interactivemode installhint
	certsans servercertsans peercertsans tlssan groups usages effect operator role roles protocol ipprotocol scheme
	image tag repository replicas app component tier k8sapp chart target source op group level verbs resources stages
	crisocket provider cloudprovider plugins ciphersuites tlsciphersuites v vmodule controllers profile cni disable
	nodelabel nodelabels nodetaint registerwithtaints labels runtimeconfig apiaudiences issuer serviceaccountissuer
	oidcclientid clientid usernameclaim groupsclaim encryptionalgorithm skipphases ignorepreflighterrors
	flannelbackend ingresscontroller ipfamily iface interface scheduler region zone zones format
	cacerthashes initialcluster groupid vpcid ownerid prefixlistid securitygroupid cpu memory storage pid
	memoryavailable nodefsavailable imagefsavailable nodefsinodesfree enforcenodeallocatable
	evictionhard evictionsoft systemreserved kubereserved`)

// harmlessEndings end the folded names of more such fields and flags.
var harmlessEndings = strings.Fields(`
	name names host hosts domain address addresses ip ips dns cidr cidrs subnet subnets range port ports
	endpoint endpoints servers url version versions repository mode policy type driver class strategy
	gates plugins timeout period interval frequency duration ttl age size count percent`)

// harmlessStatements start the lines of a Corefile or a firewall whose words are all
// harmless.
var harmlessStatements = wordSet(`
	acl allow answer any autopath bind block bufsize cache cancel class debug denial dns64 drop errors except expire
	fallthrough file filter forward grpc header health health_check hosts import k8s_external kubernetes lameduck loadbalance
	local log loop max_concurrent max_fails metadata namespaces noendpoints pods policy prefetch prometheus proxy
	ready reload resyncperiod rewrite root serve_stale servfail success template to transfer ttl upstream tls_servername
	table chain type hook tcp udp ip ip6 icmp icmpv6 meta ct iif oif iifname oifname accept reject counter jump goto
	-A -I -N -P`)

// harmlessWords may stand anywhere.
var harmlessWords = wordSet(`
	true false yes no on off null commit sudo kubeadm kubelet kubeapiserver kubecontrollermanager kubescheduler kubeproxy
	etcd k3s rke2 server agent init join gettoken`)

// secretParts occur in the folded names of fields that hold credentials. No value is shown
// for lack of one. They overrule what would otherwise show a value, such as its being
// a small number, or having been typed.
var secretParts = strings.Fields("token secret pass pwd cred auth key pin psk otp private bearer cookie session salt license dsn username")

func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for _, word := range strings.Fields(words) {
			set[word] = true
		}
		return set
	})
}

// fold keeps the letters and digits of a name, in lower case.
func fold(name string) string {
	const longest = 100 // No name that is known is longer.
	name = name[max(len(name)-longest, 0):]
	folded := make([]byte, 0, len(name))
	for i := range len(name) {
		if isAlnum(name[i]) {
			folded = append(folded, name[i]|0x20)
		}
	}
	return string(folded)
}

// A trust says how far the name before a value vouches for it.
type trust uint8

const (
	unknown    trust = iota // only a harmless shape is shown
	harmless                // any plain word is shown
	suspicious              // only a boolean or a path is shown
)

func trustOf(name string) trust {
	name = fold(name)
	endsWith := func(ending string) bool { return strings.HasSuffix(name, ending) }
	switch {
	case harmlessNames()[name], slices.ContainsFunc(harmlessEndings, endsWith) && !endsWith("username"):
		return harmless
	case slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(name, part) }), nearSecret(name):
		return suspicious
	}
	return unknown
}

// nearSecret reports whether a folded name is a slip for that of a credential: it has
// the first or the last half of one, and about its length.
func nearSecret(name string) bool {
	return slices.ContainsFunc([]string{"token", "secret", "password", "credentials"}, func(secret string) bool {
		half := len(secret) / 2
		return len(name) >= len(secret)-1 && len(name) <= len(secret)+1 &&
			(strings.HasPrefix(name, secret[:half]) && name[len(name)-1] == secret[len(secret)-1] || strings.HasSuffix(name, secret[half:]))
	})
}

func pattern(expression string) func() *regexp.Regexp {
	return lazy.Regexp(`^(?:` + expression + `)$`)
}

var (
	measure     = pattern(`-?\d{1,5}([-:.]\d{1,5})?(%|[KMGT]i?|m)?|-?(\d{1,5}(ms|s|m|h|d))+|v?\d{1,3}(\.\d{1,3}){1,2}([-+][a-z0-9.]{1,10})?`)
	filePath    = pattern(`(\.{0,2}|~)(/[a-z0-9._*-]{1,40})+/?|[a-z0-9./_-]{1,60}\.(ya?ml|json|toml|conf|crt|key|pem|pub|log)`)
	plainWord   = pattern(`[\pL\pN._/:*+,=<>%$(){}\[\]@~!-]+`)
	hostAndPort = pattern(`(\[[0-9a-fA-F:.]+\]|[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*|[\w.${}-]*)(:\d{0,6})?`)
	placeholder = pattern(`\$\{[A-Z_][A-Z0-9_]*\}|\{\$[A-Z_][A-Z0-9_]*\}`)
)

// longestShown bounds a word that may be shown, and so the work of judging it.
const longestShown = 1000

// shownPart returns how many bytes at the start of a word are known to be harmless
// under a name of that trust.
func shownPart(word string, t trust) int {
	switch {
	case len(word) > longestShown:
		return 0
	case len(word) <= 2 && !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }), // punctuation
		harmlessWords()[fold(word)] && (t != suspicious || len(word) <= len("false")), placeholder().MatchString(word):
		return len(word)
	case strings.Contains(word, "://") && t != suspicious:
		return shownOfURL(word)
	case looksSecret(word):
		return 0
	case filePath().MatchString(word), t == harmless && plainWord().MatchString(word),
		t != suspicious && (measure().MatchString(word) || isAddresses(word)):
		return len(word)
	}
	return 0
}

// shownOfURL admits the scheme, the host and a path of plain names. A webhook has its
// secret in its path.
func shownOfURL(word string) int {
	scheme, rest, _ := strings.Cut(word, "://")
	host, path := rest, ""
	if i := strings.IndexAny(rest, "/?#"); i >= 0 {
		host, path = rest[:i], rest[i:]
	}
	switch {
	case len(scheme) > len("https+x") || !all(scheme, inWord):
		return 0
	case strings.Contains(rest, "@") || !hostAndPort().MatchString(host) || looksSecret(host):
		return len(scheme) + len("://")
	case all(path, func(b byte) bool { return isLower(b) || strings.IndexByte("/.-", b) >= 0 }):
		return len(word)
	}
	return len(word) - len(path) + 1
}

// isAddresses reports whether word lists IP addresses, ranges or addresses with ports.
func isAddresses(word string) bool {
	return !slices.ContainsFunc(strings.Split(strings.TrimSuffix(word, ","), ","), func(item string) bool {
		item, bits, _ := strings.Cut(item, "/")
		_, notAddress := netip.ParseAddr(item)
		_, notWithPort := netip.ParseAddrPort(item)
		port, isPort := strings.CutPrefix(strings.TrimPrefix(item, "."), ":")
		return len(bits) > 3 || notAddress != nil && notWithPort != nil && (!isPort || len(port) > 5 || !all(port, isDigit))
	})
}
