package components

import (
	"io"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configfile"
	"github.com/clustercfg/clustercfg/internal/kubeflags"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// ConfigOptions say what else the program is given, besides the config file.
type ConfigOptions struct {
	// CommandLine holds the words after the program's name. A field that one of
	// its flags overrides is not checked. The flags themselves are not checked
	// either: use [Program.CheckCommandLine].
	CommandLine []string
	// Partial is for a file that is merged with others, such as a drop-in of the
	// kubelet's --config-dir. A field that it leaves out may be set elsewhere, so
	// nothing is reported that depends on such a field.
	Partial bool
}

// CheckConfig checks the KubeletConfiguration of a [Kubelet], or the
// KubeProxyConfiguration of a [KubeProxy], in YAML or JSON. An error among the
// findings means that the program will not start. A key that the program does not
// read is only a warning, because it logs the key and goes on.
//
// If r has a Name method, as an os.File does, the findings carry that name. After
// about 10,000 findings the check stops.
//
// The returned error is for input that cannot be read, or is not a config file of
// this program.
func (p Program) CheckConfig(r io.Reader, opts ConfigOptions) (errtypes.Report, error) {
	kind, ok := map[Component]configfile.Kind{Kubelet: configfile.Kubelet, KubeProxy: configfile.Proxy}[Component(p.flags.Component)]
	if !ok {
		return errtypes.Report{}, &errtypes.Finding{
			Reason: errtypes.Unsupported, Message: "only the config files of the kubelet and of kube-proxy can be checked",
		}
	}
	src, err := source.Read(r)
	if err != nil {
		return errtypes.Report{}, err
	}
	return configfile.CheckFile(src, kind, configfile.Options{
		Release: p.flags.Release, Partial: opts.Partial, Flags: kubeflags.Words(opts.CommandLine), Most: limits.MaxFindings,
	})
}
