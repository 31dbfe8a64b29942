package corefile_test

import (
	"net"
	"sync"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// CoreDNS can fail after it has printed its version: the loop plugin ends it, or
// a goroutine that a plugin started panics. This file waits for those verdicts.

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
	p.Await(t, "the loop plugin", func() bool {
		w.lock.Lock()
		defer w.lock.Unlock()
		return len(w.answered) >= w.want || time.Now().After(off)
	})
}
