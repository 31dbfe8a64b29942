package validation_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

const (
	adapter       = "../../adapters/kube"
	operatorChart = adapter + "/examples/operator/chart"
)

func TestTheOperatorsChartRefusesANegativeInterval(t *testing.T) {
	eachHelm(t, func(t *testing.T, h helm) {
		result := lab.Try(t, lab.Command(t, h.tool, "template", "demo", operatorChart, "--set", "timeouts.heartbeatInterval=-1s"))
		assert.False(t, result.OK())
		assert.Contains(t, result.Stderr, fmt.Sprintf(h.refused, "heartbeatInterval")+h.negative)

		lab.Run(t, lab.Command(t, h.tool, "lint", "--strict", operatorChart))
	})
}

// A release is one installation of the chart. The lab has no nodes, so the test
// runs the operator itself, with the chart's service account.
type release struct{ name, program, kubeconfig string }

func install(t *testing.T, program, name, heartbeat string) release {
	t.Helper()
	server := lab.SharedAPIServer(t)
	lab.Run(t, lab.Command(t, "helm", "install", name, operatorChart, "--kubeconfig", server.Kubeconfig,
		"--set", "timeouts.heartbeatInterval="+heartbeat))

	config, err := clientcmd.LoadFromFile(server.Kubeconfig)
	require.NoError(t, err)
	for _, user := range config.AuthInfos {
		user.Token = strings.TrimSpace(kubectl(t, nil, "create", "token", name))
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, kubeconfig))
	return release{name, program, kubeconfig}
}

func (r release) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return lab.Command(t, r.program, append([]string{"--kubeconfig", r.kubeconfig, "--name", r.name}, args...)...)
}

// set changes the ConfigMap behind Helm's back, and so past the chart's schema.
func (r release) set(t *testing.T, heartbeat string) {
	t.Helper()
	kubectl(t, nil, "patch", "configmap", r.name, "--patch", fmt.Sprintf(`{"data": {"heartbeatInterval": %q}}`, heartbeat))
}

func (r release) agent(t *testing.T, path string) string {
	t.Helper()
	return kubectl(t, nil, "get", "agent", r.name, "-o", "jsonpath={"+path+"}")
}

func (r release) awaitStatus(t *testing.T, operator *lab.Process, heartbeat string) {
	t.Helper()
	operator.Poll(t, "the status to show "+heartbeat, func() error {
		if got := r.agent(t, ".status.timeouts.heartbeatInterval"); got != heartbeat {
			return fmt.Errorf("it shows %q", got)
		}
		return nil
	})
}

// awaitLog waits until the log has the given texts, in order.
func awaitLog(t *testing.T, operator *lab.Process, texts ...string) {
	t.Helper()
	operator.Poll(t, "the log", func() error {
		rest := operator.Log()
		for _, text := range texts {
			var found bool
			if _, rest, found = strings.Cut(rest, text); !found {
				return errors.New("it lacks " + text)
			}
		}
		return nil
	})
}

// listeners returns the listening TCP sockets of the lab.
func listeners(t *testing.T) (addresses []string) {
	t.Helper()
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, err := os.ReadFile(table)
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		require.NoError(t, err)
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); fields[3] == "0A" {
				addresses = append(addresses, fields[1])
			}
		}
	}
	require.NotEmpty(t, addresses, "the API server listens")
	return addresses
}

func TestOperator(t *testing.T) {
	program := filepath.Join(t.TempDir(), "operator")
	lab.Run(t, lab.Command(t, "go", "build", "-C", adapter, "-o", program, "./examples/operator"))
	const (
		rejected = "field=data.heartbeatInterval reason=Negative"
		beat     = "msg=heartbeat interval="
	)

	t.Run("lives through bad, then fixed, config", func(t *testing.T) {
		demo := install(t, program, "demo", "100ms")
		ports := listeners(t)
		operator := lab.Start(t, demo.command(t))
		demo.awaitStatus(t, operator, "100ms")
		assert.Equal(t, "True", demo.agent(t, ".status.conditions[0].status"))
		assert.ElementsMatch(t, ports, listeners(t), "the operator opens no port")
		version := demo.agent(t, ".metadata.resourceVersion")

		demo.set(t, "-1s")
		awaitLog(t, operator, rejected, beat+"100ms", beat+"100ms", beat+"100ms", beat+"100ms", beat+"100ms")
		assert.Equal(t, 1, strings.Count(operator.Log(), rejected), "a rejection is not retried")

		operator.Stop()
		cmd := demo.command(t, "--fail-fast")
		operator = lab.Start(t, cmd)
		awaitLog(t, operator, rejected, "source=status", beat+"100ms")
		assert.Equal(t, version, demo.agent(t, ".metadata.resourceVersion"), "the status is left alone")

		demo.set(t, "150ms")
		demo.awaitStatus(t, operator, "150ms")
		awaitLog(t, operator, beat+"150ms")

		require.NoError(t, operator.Signal(syscall.SIGTERM))
		lab.Poll(t, "the operator to end", func() error {
			if !operator.Exited() {
				return errors.New("still running")
			}
			return nil
		})
		assert.Zero(t, cmd.ProcessState.ExitCode())
	})

	t.Run("a bad first config is fatal only if the caller says so", func(t *testing.T) {
		// Helm cannot check bounds, so this gets past the chart.
		first := install(t, program, "first", "1ms")

		result := lab.Try(t, first.command(t, "--fail-fast"))
		assert.Equal(t, 1, result.ExitCode)
		assert.Contains(t, result.Stderr, `operator: data.heartbeatInterval: "1ms" is too short`)

		operator := lab.Start(t, first.command(t))
		awaitLog(t, operator, "field=data.heartbeatInterval reason=OutOfRange")
		assert.Empty(t, first.agent(t, ".status"))
		first.set(t, "1s")
		first.awaitStatus(t, operator, "1s")
	})
}
