package checker

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
)

// Settings describe the cluster where its documents do not. Every field is
// optional.
type Settings struct {
	// Kubernetes is the release to check for, such as "1.34", in place of the one
	// that the documents name. Set it to learn what an upgrade would break.
	Kubernetes string
	// CoreDNS is the release or image to check Corefiles for, in place of the one
	// that their workload runs.
	CoreDNS string
	// Plugins names the external plugins of a custom CoreDNS build.
	Plugins []string
	// Distro and CNI say which traffic the security groups and firewalls must admit.
	Distro cluster.Distro
	CNI    cluster.CNI
	// Context is the kubeconfig context of the cluster. The default is the current one.
	Context string
	// VPC is where the nodes are. Admins must reach the API, and Clients the
	// NodePorts. Clients defaults to Admins.
	VPC, Admins, Clients []netip.Prefix
	// Roles gives the security groups of each role, by ID, name or Terraform
	// address. It is not needed if there is one group, or if the groups are named
	// "control-plane" and "worker".
	Roles map[sgrules.Role][]string
	// Root is the folder of the file system that stands for "/" on the machine that
	// reads the documents. With it, the files that a Corefile names are checked too.
	Root string
	// Strict makes warnings, and configs that were not read, count for [Result.Failed].
	Strict bool
}

// over returns s, with the settings that it leaves out taken from base.
func (s Settings) over(base Settings) Settings {
	s.Kubernetes, s.CoreDNS, s.Context = cmp.Or(s.Kubernetes, base.Kubernetes), cmp.Or(s.CoreDNS, base.CoreDNS), cmp.Or(s.Context, base.Context)
	s.Distro, s.CNI, s.Root = cmp.Or(s.Distro, base.Distro), cmp.Or(s.CNI, base.CNI), cmp.Or(s.Root, base.Root)
	s.Plugins = slices.Concat(s.Plugins, base.Plugins)
	s.VPC, s.Admins, s.Clients = orElse(s.VPC, base.VPC), orElse(s.Admins, base.Admins), orElse(s.Clients, base.Clients)
	if s.Roles == nil {
		s.Roles = base.Roles
	}
	return s
}

func orElse[T any](list, otherwise []T) []T {
	if len(list) > 0 {
		return list
	}
	return otherwise
}

// validate refuses settings that a .clustercfg.yaml could not hold either.
func (s Settings) validate() error {
	var faults errtypes.Findings
	for _, setting := range []struct {
		name, value string
		judge       func(string) *errtypes.Finding
	}{
		{"kubernetes", s.Kubernetes, judgeKubernetes},
		{"coredns", s.CoreDNS, judgeCoreDNS},
		{"distro", string(s.Distro), oneOf(cluster.Distros()...)},
		{"cni", string(s.CNI), oneOf(cluster.CNIs()...)},
	} {
		if setting.value == "" {
			continue
		}
		if f := setting.judge(setting.value); f != nil {
			f.Field = setting.name
			faults = append(faults, *f)
		}
	}
	return faults.Err()
}

func judgeKubernetes(version string) *errtypes.Finding {
	if cluster.ReleaseOf(version) != 0 {
		return nil
	}
	return &errtypes.Finding{
		Reason: errtypes.InvalidValue, Message: phrase.Quote(version) + " is not a Kubernetes version", Hint: "give one such as 1.34 or v1.34.3",
	}
}

func judgeCoreDNS(version string) *errtypes.Finding {
	if corefile.ValidateVersion(version) == nil {
		return nil
	}
	return &errtypes.Finding{
		Reason: errtypes.InvalidValue, Message: phrase.Quote(version) + " is not a CoreDNS version", Hint: "give one such as 1.12.1, or an image",
	}
}

func oneOf[T ~string](values ...T) func(string) *errtypes.Finding {
	return func(value string) *errtypes.Finding {
		if slices.Contains(values, T(value)) {
			return nil
		}
		return &errtypes.Finding{
			Reason: errtypes.InvalidValue, Message: phrase.Quote(value) + " is not known", Hint: "use one of " + phrase.List(values, len(values)),
		}
	}
}
