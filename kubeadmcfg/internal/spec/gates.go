package spec

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/redact"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// A gateSetting is one comma-separated part of a feature-gates argument.
type gateSetting struct {
	Written string
	Name    string // without the prefix
	Prefix  string // "kube:", which must be on all gates or on none
	Enabled bool
}

func ReadGates(value string) ([]gateSetting, *errtypes.Finding) {
	var settings []gateSetting
	for _, written := range strings.Split(value, ",") {
		g := gateSetting{Written: written}
		if strings.TrimSpace(written) != "" {
			name, state, _ := strings.Cut(written, "=")
			var err error
			if g.Enabled, err = strconv.ParseBool(strings.TrimSpace(state)); err != nil {
				return nil, finding.Invalid("the value is not a list of feature gates", "write it like A=true,B=false")
			}
			g.Name = strings.TrimSpace(name)
			if bare, ok := strings.CutPrefix(g.Name, "kube:"); ok {
				g.Name, g.Prefix = bare, "kube:"
			}
		}
		settings = append(settings, g)
	}
	return settings, nil
}

const (
	GatesFlag  = "feature-gates"
	GatesField = "featureGates"
)

// KubeadmGates are the gates of kubeadm itself, in the releases that have v1beta3 or later.
var KubeadmGates = map[string]lifetime{
	"ControlPlaneKubeletLocalMode":     {31, 36},
	"EtcdLearnerMode":                  {27, 33},
	"IPv6DualStack":                    {16, 24},
	"NodeLocalCRISocket":               {32, 37},
	"PublicKeysECDSA":                  {19, 37},
	"RootlessControlPlane":             {Added: 22},
	"UnversionedKubeletConfigMap":      {22, 26},
	"UpgradeAddonsBeforeControlPlane":  {28, 31},
	"WaitForAllControlPlaneComponents": {30, 35},
}

func GateNameFault(name string) *errtypes.Finding {
	if !identifier.MatchString(name) {
		return finding.Invalid(phrase.Quote(name)+" is not the name of a feature gate", "write it in letters and digits, like DynamicResourceAllocation")
	}
	return nil
}

func KubeadmGateFault(name string, target cluster.Release) *errtypes.Finding {
	if f := GateNameFault(name); f != nil {
		return f
	}
	if life, ours := KubeadmGates[name]; ours {
		if problem := life.LackedBy(target, "the gate "+name); problem != "" {
			return finding.Invalid(problem, "")
		}
		return nil
	}
	f := finding.Invalid(redact.Value(name)+" is not a gate of kubeadm itself", `a Kubernetes gate must be set in each component, as "clustercfg kubeadm set-gate" does`)
	if meant := phrase.Closest(name, slices.Sorted(maps.Keys(KubeadmGates))); meant != "" {
		f.Hint = "did you mean " + meant + "?"
	} else if target > NewestRelease {
		f.Severity, f.Message = errtypes.Warning, fmt.Sprintf("%s up to %s", f.Message, NewestRelease)
	}
	return f
}
