package corefile_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// CoreDNS can fail after it has printed its version: the loop plugin ends it, or
// a goroutine that a plugin started panics. This file waits for those verdicts.

// await returns once done is true or p has exited. It polls faster than
// [lab.Poll], because a test starts CoreDNS hundreds of times.
func await(t *testing.T, p *lab.Process, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !p.Exited() && !done(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

var threadPattern = regexp.MustCompile(`(?m)^State:\s+(\S)|^\w+_ctxt_switches:.*`)

// awaitIdle waits until the process has exited, or has run every goroutine that
// can run. That is so once all its threads have slept without waking for longer
// than the pauses that Go makes in a panic. On a busy machine, a thread that waits
// for its turn does not count as asleep.
func awaitIdle(t *testing.T, p *lab.Process, pid int) {
	t.Helper()
	var last string
	var since time.Time
	await(t, p, "CoreDNS to be idle", func() bool {
		now := time.Now()
		threads, asleep := threadsOf(pid)
		if !asleep || threads != last {
			last, since = threads, time.Now()
		}
		return now.Sub(since) > 20*time.Millisecond
	})
}

// threadsOf returns a text that changes whenever a thread of the process has run,
// and whether all of them sleep.
func threadsOf(pid int) (threads string, asleep bool) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid)) // The pattern is valid.
	for _, path := range paths {
		status, err := os.ReadFile(path)
		if err != nil {
			return "", false // The thread has ended.
		}
		for _, match := range threadPattern.FindAllStringSubmatch(string(status), -1) {
			if state := match[1]; state != "" && state != "S" {
				return "", false
			}
			threads += match[0]
		}
	}
	return threads, len(paths) > 0
}

// A loopWatch follows the probes that the loop plugin sends to its own server
// block. A probe that gets an answer has found no loop.
type loopWatch struct {
	want            int // the server blocks with the plugin
	lock            sync.Mutex
	asked, answered map[string]bool
}

// watchLoops copies the UDP packets of the lab's private network, if text uses
// the loop plugin, until stop is called.
func watchLoops(t *testing.T, text string) (w *loopWatch, stop func()) {
	t.Helper()
	w = &loopWatch{asked: map[string]bool{}, answered: map[string]bool{}}
	blocks, _ := parseAsCoreDNS(t.TempDir(), text) // On an error, CoreDNS exits.
	for _, b := range blocks {
		if b.Tokens["loop"] != nil {
			w.want++
		}
	}
	if w.want == 0 {
		return w, func() {}
	}
	four, err := net.ListenPacket("ip4:udp", "")
	require.NoError(t, err)
	six, err := net.ListenPacket("ip6:udp", "")
	require.NoError(t, err)
	go w.read(four)
	go w.read(six)
	return w, func() {
		require.NoError(t, four.Close())
		require.NoError(t, six.Close())
	}
}

func (w *loopWatch) read(conn net.PacketConn) {
	const udpHeader = 8
	for packet := make([]byte, dns.MaxMsgSize); ; {
		n, _, err := conn.ReadFrom(packet)
		if err != nil {
			return
		}
		var m dns.Msg
		if n < udpHeader || m.Unpack(packet[udpHeader:n]) != nil || len(m.Question) != 1 || m.Question[0].Qtype != dns.TypeHINFO {
			continue
		}
		w.lock.Lock()
		if name := m.Question[0].Name; !m.Response {
			w.asked[name] = true
		} else if w.asked[name] { // Any other answer is to an earlier CoreDNS.
			w.answered[name] = true
		}
		w.lock.Unlock()
	}
}

// await waits until CoreDNS has exited or every probe has an answer. If a probe
// gets none, the verdict is in once the plugin has turned itself off, which it does
// after 30 seconds and one last try.
func (w *loopWatch) await(t *testing.T, p *lab.Process) {
	t.Helper()
	off := time.Now().Add(40 * time.Second)
	await(t, p, "the loop plugin", func() bool {
		w.lock.Lock()
		defer w.lock.Unlock()
		return len(w.answered) >= w.want || time.Now().After(off)
	})
}
