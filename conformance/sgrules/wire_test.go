package sgrules_test

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/sgrules"
)

// A namespace is a network namespace of the test's own, held by one thread.
type namespace struct {
	thread int
	work   chan func()
}

func newNamespace(t *testing.T) *namespace {
	t.Helper()
	n, entered := &namespace{work: make(chan func())}, make(chan error)
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine, and the namespace with it.
		n.thread = unix.Gettid()
		entered <- unix.Unshare(unix.CLONE_NEWNET)
		for f := range n.work {
			f()
		}
	}()
	t.Cleanup(func() { close(n.work) })
	require.NoError(t, <-entered)
	return n
}

func (n *namespace) do(f func() error) error {
	result := make(chan error)
	n.work <- func() {
		err := errors.New("the namespace's thread ended") // If f fails the test.
		defer func() { result <- err }()
		err = f()
	}
	return <-result
}

func (n *namespace) run(t *testing.T, tool string, args ...string) string {
	t.Helper()
	cmd := lab.Command(t, tool, args...)
	var out []byte
	err := n.do(func() (err error) {
		out, err = cmd.CombinedOutput()
		return err
	})
	require.NoError(t, err, "%s %s\n%s", tool, args, out)
	return string(out)
}

func (n *namespace) ip(t *testing.T, commands ...string) {
	t.Helper()
	n.run(t, "ip", "-batch", writeTemp(t, "commands", []byte(strings.Join(commands, "\n")+"\n")))
}

func (n *namespace) rawSocket(t *testing.T, protocol int) (fd int) {
	t.Helper()
	require.NoError(t, n.do(func() (err error) {
		fd, err = unix.Socket(unix.AF_INET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, protocol)
		return err
	}))
	t.Cleanup(func() { unix.Close(fd) })
	return fd
}

var hostAddr = [4]byte{10, 40, 0, 1}

// wire joins two new namespaces, which have no other link, with a veth pair.
func wire(t *testing.T) (host, peer *namespace) {
	t.Helper()
	host, peer = newNamespace(t), newNamespace(t)
	host.ip(t, "link add eth0 address 02:00:00:00:00:01 type veth peer name veth1 netns "+strconv.Itoa(peer.thread),
		"address add 10.40.0.1/24 dev eth0", "link set eth0 up", "route add default via 10.40.0.2")
	peer.ip(t, "address add 10.40.0.2/24 dev veth1", "link set veth1 up", "neighbour add 10.40.0.1 lladdr 02:00:00:00:00:01 dev veth1")
	return host, peer
}

// A probe is the first packet of a connection.
type probe struct {
	source  netip.Addr
	traffic sgrules.Traffic
}

// packet returns the probe as an IPv4 packet that ends in its number.
func (p probe) packet(number uint16) []byte {
	protocol := byte(p.traffic.Protocol())
	a, b := p.traffic.Ports()
	ports := binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(nil, 1024+number), uint16(a))
	body := binary.BigEndian.AppendUint16(make([]byte, 18), number)
	addrs := slices.Concat(p.source.AsSlice(), hostAddr[:])
	switch p.traffic.Protocol() {
	case sgrules.TCP:
		body = slices.Concat(ports, []byte{0, 0, 0, 1, 0, 0, 0, 0, 5 << 4, 0x02, 0xff, 0xff, 0, 0, 0, 0}, body)
		binary.BigEndian.PutUint16(body[16:], checksum(slices.Concat(addrs, []byte{0, protocol, 0, byte(len(body))}, body)))
	case sgrules.UDP:
		body = slices.Concat(ports, []byte{0, byte(8 + len(body)), 0, 0}, body)
	case sgrules.ICMP:
		body = slices.Concat([]byte{byte(a), byte(b), 0, 0}, ports[:2], []byte{0, 1}, body)
		binary.BigEndian.PutUint16(body[2:], checksum(body))
	}
	return slices.Concat([]byte{0x45, 0, 0, 0, 0, 0, 0, 0, 64, protocol, 0, 0}, addrs, body) // The kernel fills in the rest.
}

func checksum(data []byte) uint16 {
	var sum uint32
	for pair := range slices.Chunk(data, 2) {
		sum += uint32(binary.BigEndian.Uint16(pair))
	}
	for sum > 0xffff {
		sum = sum>>16 + sum&0xffff
	}
	return ^uint16(sum)
}

// send reports which probes get past the host's input hook, after which raw
// sockets see a packet whether or not anything listens.
func send(t *testing.T, host, peer *namespace, probes []probe) []bool {
	t.Helper()
	sockets := map[sgrules.Protocol]int{}
	for _, p := range probes {
		if protocol := p.traffic.Protocol(); sockets[protocol] == 0 {
			sockets[protocol] = host.rawSocket(t, int(protocol))
		}
	}
	arrived, buffer := make([]bool, len(probes)), make([]byte, 1500)
	drain := func() {
		for _, fd := range sockets {
			for {
				n, _, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT)
				if errors.Is(err, unix.EAGAIN) {
					break
				}
				require.NoError(t, err)
				arrived[binary.BigEndian.Uint16(buffer[n-2:])] = true
			}
		}
	}
	out := peer.rawSocket(t, unix.IPPROTO_RAW)
	for i, p := range probes {
		require.NoError(t, unix.Sendto(out, p.packet(uint16(i)), 0, &unix.SockaddrInet4{Addr: hostAddr}))
		drain()
	}
	time.Sleep(200 * time.Millisecond) // veth delivers within the send, unless the kernel is behind.
	drain()
	return arrived
}
