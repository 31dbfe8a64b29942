// Package lab runs real tools and servers for the conformance tests, cut off
// from every network. It needs Linux. A package of tests enters it with
//
//	func TestMain(m *testing.M) { lab.Main(m) }
//
// The tools are those that hack/tools.sh installs. A missing tool fails the
// test. The go command cannot download modules in the lab, so run
// "go mod download" first, as "make conformance" does.
package lab

import (
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// outerNetworkVar tells the second run of the test binary which network
// namespace the first was in.
const outerNetworkVar = "CLUSTERCFG_LAB_OUTER_NETWORK"

// home is the home directory of every tool. It is empty outside the lab.
var home string

// Main runs the tests as root of new network and mount namespaces, in which only
// loopback is up, and exits. Without privileges it makes a user namespace too.
// m is a [testing.M], or the work of a generator that runs real tools.
func Main(m interface{ Run() int }) {
	run := reexec
	if os.Getenv(outerNetworkVar) != "" {
		run = func() (int, error) { return runInside(m) }
	}
	code, err := run()
	if err != nil {
		log.Fatalf("lab: %v", err)
	}
	os.Exit(code)
}

func reexec() (int, error) {
	network, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		return 0, err
	}
	cmd := exec.Command("/proc/self/exe")
	cmd.Args = os.Args
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(cleanEnvironment(os.Environ()), outerNetworkVar+"="+network)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWNET,
		Unshareflags: syscall.CLONE_NEWNS,
		Pdeathsig:    syscall.SIGKILL,
	}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	runtime.LockOSThread() // Pdeathsig fires when the starting thread ends.
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, fmt.Errorf("make a network namespace (run as root, or allow user namespaces): %w", err)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// cleanEnvironment drops the user's proxies, clusters and cloud accounts.
func cleanEnvironment(env []string) []string {
	var clean []string
	for _, entry := range env {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		family, _, _ := strings.Cut(name, "_")
		switch family {
		case "KUBECONFIG", "KUBERNETES", "AWS", "HELM", "TF", "ETCD":
		default:
			if !strings.HasSuffix(name, "_PROXY") {
				clean = append(clean, entry)
			}
		}
	}
	return append(clean,
		"PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin", "GOPROXY=off",
		"AWS_ACCESS_KEY_ID=testing", "AWS_SECRET_ACCESS_KEY=testing",
		"AWS_REGION=us-east-1", "AWS_DEFAULT_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=/dev/null", "AWS_SHARED_CREDENTIALS_FILE=/dev/null",
	)
}

func runInside(m interface{ Run() int }) (code int, err error) {
	if err := checkIsolated(os.Getenv(outerNetworkVar)); err != nil {
		return 0, err
	}
	if err := raiseLoopback(); err != nil {
		return 0, fmt.Errorf("bring loopback up: %w", err)
	}
	if home, err = os.MkdirTemp("", "lab"); err != nil {
		return 0, err
	}
	code = m.Run()
	shared.stop(code != 0)
	return code, os.RemoveAll(home)
}

func checkIsolated(outerNetwork string) error {
	network, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		return err
	}
	if network == outerNetwork {
		return errors.New("still in the outer network namespace")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("not a fresh network namespace: %s is up", link.Name)
		}
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func requireLab(tb testing.TB) {
	tb.Helper()
	if home == "" {
		tb.Fatal("not in the lab: call lab.Main from TestMain")
	}
}
