package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/clustercfg/clustercfg/internal/factfile"
)

var (
	helpGate     = regexp.MustCompile(`(\w+)=true\|false \((ALPHA|BETA) - default=(true|false)\)`)
	reportedGate = regexp.MustCompile(`(?m)^kubernetes_feature_enabled\{name="(\w+)".*\} ([01])$`)
	unknownGate  = regexp.MustCompile(`unrecognized feature gate: (\w+)`)
	lockedGate   = regexp.MustCompile(`cannot set feature gate (\w+) to \w+, feature is locked to (true|false)`)
	retiredGate  = regexp.MustCompile(`Setting (GA|deprecated) feature gate (\w+)=`)
)

// listedGates returns the alpha and beta gates in --help or a reference page.
func listedGates(description string) map[string]factfile.Fact {
	gates := map[string]factfile.Fact{}
	for _, m := range helpGate.FindAllStringSubmatch(description, -1) {
		gates[m[1]] = gate(m[1], strings.ToLower(m[2]), m[3] == "true")
	}
	return gates
}

func gate(name, stage string, on bool) factfile.Fact {
	return factfile.Fact{Kind: factfile.Gate, Name: name, Class: stage, On: on, Off: !on}
}

// gates asks the program about every gate that it may have. Its --help leaves out
// those that are GA or deprecated, so the others come from a running scheduler's
// report and from earlier names.
func (p program) gates(help string, reported map[string]bool, earlier []string) ([]factfile.Fact, error) {
	gates := listedGates(help)
	for _, name := range slices.Concat(earlier, slices.Collect(maps.Keys(reported))) {
		if _, listed := gates[name]; !listed {
			on, known := reported[name]
			gates[name] = factfile.Fact{Kind: factfile.Gate, Name: name, On: on, Off: known && !on}
		}
	}
	for _, value := range []bool{true, false} {
		if err := p.setGates(gates, value); err != nil {
			return nil, err
		}
	}
	for name, g := range gates {
		if g.Class == "" {
			return nil, fmt.Errorf("%s did not say what stage %s is in", p.path, name)
		}
	}
	return slices.Collect(maps.Values(gates)), nil
}

// setGates sets all gates at once, and tries again after each refusal. It deletes
// the unknown ones, and notes locks and stages.
func (p program) setGates(gates map[string]factfile.Fact, value bool) error {
	for {
		var settings []string
		for name, g := range gates {
			settings = append(settings, fmt.Sprintf("%s=%t", name, g.Locked && g.On || !g.Locked && value))
		}
		output, err := p.run("--feature-gates="+strings.Join(settings, ","), stoppers[p.component])
		if err != nil {
			return err
		}
		unknown, locked := unknownGate.FindAllStringSubmatch(output, -1), lockedGate.FindAllStringSubmatch(output, -1)
		for _, m := range retiredGate.FindAllStringSubmatch(output, -1) {
			g := gates[m[2]]
			g.Class = strings.ToLower(m[1])
			gates[m[2]] = g
		}
		for _, m := range locked {
			g := gate(m[1], gates[m[1]].Class, m[2] == "true")
			g.Locked = true
			gates[m[1]] = g
		}
		for _, m := range unknown {
			delete(gates, m[1])
		}
		if len(unknown)+len(locked) == 0 {
			return nil
		}
	}
}

// reportedGates starts the scheduler with no API server, and returns the default of
// each gate in its metrics. Releases before 1.26 report none.
func (p program) reportedGates() (map[string]bool, error) {
	cmd := exec.Command(p.path, "--master=http://127.0.0.1:1", "--leader-elect=false",
		"--bind-address=127.0.0.1", "--secure-port=10259", "--authorization-always-allow-paths=/metrics")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	// The scheduler signs its own certificate, and nothing else is in this network.
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		response, err := client.Get("https://127.0.0.1:10259/metrics")
		if err != nil {
			if time.Now().After(deadline) {
				return nil, err
			}
			continue
		}
		metrics, err := io.ReadAll(response.Body)
		response.Body.Close()
		gates := map[string]bool{}
		for _, m := range reportedGate.FindAllSubmatch(metrics, -1) {
			gates[string(m[1])] = m[2][0] == '1'
		}
		return gates, err
	}
}

// hideHostState covers the folders in which a program might leave a certificate.
// It is called in the lab's own mount namespace.
func hideHostState() error {
	for _, dir := range []string{"/run", "/var/lib"} {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil {
			return os.NewSyscallError("mount "+dir, err)
		}
	}
	return nil
}
