package corefile_test

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
)

// seeds are files that both releases serve. With newSeeds, they use every plugin
// that can run offline.
var seeds = []string{`.:53 {
    bind 127.0.0.1
    errors
    health :8080 {
        lameduck 5s
    }
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
        ttl 30
    }
    prometheus :9153
    forward . /etc/resolv.conf {
        max_concurrent 1000
    }
    cache 30
    loop
    reload
    loadbalance
}`, `cluster.local:53 {
    errors
    cache {
        success 9984 30
        denial 9984 5
    }
    reload 10s 2s
    bind 127.0.0.1
    forward . 127.0.0.3 {
        force_tcp
    }
    prometheus :9253
    health 127.0.0.1:8080
}
.:53 {
    errors
    cache 30
    bind 127.0.0.1
    forward . 127.0.0.2 [::1]:5353
}`, `(common) {
    bind 127.0.0.1 ::1
    errors {
        consolidate 5m timeout$
    }
}
corp.test:53 {
    import common
    forward . 127.0.0.3 {
        policy sequential
        health_check 5s no_rec
        expire 10s
        max_fails 3
    }
}
.:53 {
    import common
    hosts {
        127.0.0.7 node.test
        ttl 60
        reload 15s
        fallthrough
    }
    forward . 127.0.0.2 {
        except void.test
        prefer_udp
    }
}`, `.:53 {
    bind 127.0.0.1
    log . {combined} {
        class denial error
    }
    rewrite name exact old.test new.test
    rewrite stop {
        name regex (.*)\.a\.test {1}.b.test
        answer name (.*)\.b\.test {1}.a.test
    }
    template IN AAAA made.test {
        match ^x
        rcode NXDOMAIN
        fallthrough
    }
    acl {
        block type ANY net 127.9.0.0/16
    }
    bufsize 1232
    nsid lab
    cache 60 {
        prefetch 10 1m 20%
        serve_stale 1h
    }
    forward . 127.0.0.2
}`, `test:53 {
    bind 127.0.0.1
    root .
    file db.test {
        reload 1m
    }
    dnssec {
        key file Ktest
        cache_capacity 100
    }
    sign db.test {
        key file Ktest
        directory signed
    }
    transfer {
        to * 127.0.0.2:53
    }
    minimal
    any
}
.:53 {
    bind 127.0.0.1
    auto auto.test {
        directory zones db\.(.*) {1}
        reload 30s
    }
    secondary copy.test {
        transfer from 127.0.0.3
    }
    etcd sky.test {
        path /skydns
        endpoint http://127.0.0.1:2399
        fallthrough
    }
    grpc . 127.0.0.3:443 {
        except void.test
        policy random
    }
}`, `.:53 {
    bind 127.0.0.1
    debug
    metadata
    cancel 3s
    chaos lab me
    local
    pprof 127.0.0.1:6053 {
        block 2
    }
    dnstap tcp://127.0.0.1:6000 full
    trace zipkin 127.0.0.1:9411 {
        every 100
        service lab
        client_server true
    }
    dns64 {
        prefix 64:ff9b::/96
        translate_all
    }
    kubernetes cluster.local {
        pods verified
    }
    k8s_external ext.test {
        apex dns
    }
    autopath @kubernetes
    erratic {
        drop 3
        delay 2 5ms
    }
    on certrenew true
}
tls://.:853 {
    tls cert.pem key.pem {
        client_auth request
    }
    whoami
}`}

// newSeeds use what only the newest release has.
var newSeeds = []string{`.:53 {
    bind 127.0.0.1
    view local {
        expr incidr(client_ip(), '127.0.0.0/8')
    }
    timeouts {
        read 5s
        idle 60
    }
    multisocket 2
    header {
        response set ra
    }
    tsig {
        secret key.test. c2VjcmV0
        require AXFR IXFR
    }
    dynupdate test {
        file db.test
        allow key.test. * A
        max_records 100
    }
    siit {
        ipv6_prefix 64:ff9b::/96
    }
    template IN TXT made.test {
        var n 1
        rcode NXDOMAIN
    }
    nomad service.nomad {
        address http://127.0.0.1:4646
        ttl 10
    }
}`, `.:53 {
    shed
    proxyproto {
        allow 127.0.0.0/8
        default ignore
    }
    local {
        localhost_prefix off
    }
    dnstap listen tcp://127.0.0.1:6001 full 2 2 {
        identity lab
    }
    whoami
}
quic://.:853 https://.:443 grpc://.:8443 https3://.:9443 {
    tls cert.pem key.pem
    quic {
        max_streams 10
        worker_pool_size 4
    }
    https {
        max_connections 10
    }
    https3 {
        max_streams 10
    }
    grpc_server {
        max_streams 10
        max_connections 10
    }
    whoami
}`}

// The words and lines that mutations bring in. Every address is a loopback one.
var (
	strayWords = strings.Fields(`0 -1 30 30s 5m 99999 1.5 . a.test a.test,b.test *.a.test "" { } {} # ( true
		127.0.0.2 127.0.0.2:53 127.0.0.2,127.0.0.3 127.0.0.0/8 ::1 [::1] :8080 8080 tls://127.0.0.2
		fallthrough force_tcp cache import __PILLAR__CLUSTER__DNS__`)
	strayLines = []string{
		"{", "}", "cache 30", "errors", "loop", "ready", "health", "log", "whoami", "proxy . 127.0.0.2", "upstream", "fallthrough",
		"forward corp.test 127.0.0.3", "bind 127.0.0.1", "127.0.0.8 git.test", "ttl 30", "keepttl", "disable success", "next NXDOMAIN",
		"max_age 1m", "minimal", "multisocket", "timeouts", "dns64", "k8s_external ext.test", "autopath @kubernetes",
		"import missing", "import *.missing", ".:53 {", "# a comment",
	}
)

// mutate makes one slip of the kind that people and templates make.
func mutate(r *rand.Rand, text string) string {
	lines := strings.Split(text, "\n")
	i := r.IntN(len(lines))
	words := strings.Fields(lines[i])
	j := r.IntN(len(words))
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	switch r.IntN(12) {
	case 0:
		return strings.Join(slices.Delete(lines, i, i+1), "\n")
	case 1:
		return strings.Join(slices.Insert(lines, r.IntN(len(lines)), lines[i]), "\n")
	case 2, 3:
		return strings.Join(slices.Insert(lines, i, pick(strayLines)), "\n")
	case 4:
		k := min(i+1, len(lines)-1)
		lines[i], lines[k] = lines[k], lines[i]
		return strings.Join(lines, "\n")
	case 5: // a lost line break
		return strings.Join(lines[:i], "\n") + " " + strings.Join(lines[i:], "\n")
	case 6: // a stray one
		words[j] = "\n" + words[j]
	case 7:
		words = slices.Delete(words, j, j+1)
	case 8:
		words = slices.Insert(words, j+1, pick(strayWords))
	case 9, 10:
		words[len(words)-1] = pick(strayWords)
	case 11: // a typo, which leaves addresses alone
		if k := r.IntN(len(words[j])); !strings.ContainsAny(words[j], ":0123456789") {
			words[j] = words[j][:k] + words[j][k+1:]
		}
	}
	lines[i] = strings.Join(words, " ")
	return strings.Join(lines, "\n")
}

// mutants returns n different files, each one slip away from a seed.
func mutants(seeds []string, seed uint64, n int) []mutant {
	r := rand.New(rand.NewPCG(seed, 0))
	seen := map[string]bool{}
	for _, text := range seeds {
		seen[squeeze(text)] = true
	}
	var all []mutant
	for len(all) < n {
		from := seeds[len(all)%len(seeds)]
		if text := mutate(r, from); !seen[squeeze(text)] {
			seen[squeeze(text)] = true
			all = append(all, mutant{from, text + "\n"})
		}
	}
	return all
}

type mutant struct{ from, text string }

func (m mutant) isOnChangedLine(skip errtypes.Skip) bool {
	return skip.Line > 0 && !slices.Contains(strings.Split(m.from, "\n"), strings.Split(m.text, "\n")[skip.Line-1])
}

// squeeze drops indentation and blank lines.
func squeeze(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, " ; ")
}

// change shows the lines around the slip.
func (m mutant) change() string {
	from, to := strings.Split(squeeze(m.from), " ; "), strings.Split(squeeze(m.text), " ; ")
	i := 0
	for i < min(len(from), len(to)) && from[i] == to[i] {
		i++
	}
	return strings.Join(to[max(i-1, 0):min(i+3, len(to))], " ; ")
}
