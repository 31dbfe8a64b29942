package kubeflags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubefacts"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// requiredFlags lists the flags without which the API server does not start. Where a row
// has several, one of them is enough. No other program has any.
var requiredFlags = []string{
	"etcd-servers",
	"service-account-issuer",
	"service-account-key-file service-account-signing-endpoint",
	"service-account-signing-key-file service-account-signing-endpoint",
}

// Missing reports the flags that a whole command line lacks, at the given place.
func (p Program) Missing(args []Arg, at yamltree.Place) errtypes.Findings {
	minors := kubefacts.Minors()
	if p.Component != APIServer || p.Release < minors[1] || !AllNamed(args) {
		return nil
	}
	var findings errtypes.Findings
	for _, row := range requiredFlags {
		names := strings.Fields(row)
		if !slices.ContainsFunc(args, func(a Arg) bool { return slices.Contains(names, a.flag()) }) {
			f := at.Finding(errtypes.Required, fmt.Sprintf("%s does not start without --%s", p, names[0]), "")
			if f.Rule = ruleMissingFlag; p.Release > minors[len(minors)-1] {
				f.Severity = errtypes.Warning
			}
			findings = append(findings, *f)
		}
	}
	return findings
}

// AllNamed reports whether it is known which flags the arguments set. A stray word or
// a placeholder may stand for any.
func AllNamed(args []Arg) bool {
	return !slices.ContainsFunc(args, func(a Arg) bool { return a.syntax == stray || placeholder.In(a.Name) })
}

// Last returns the use of a flag that counts, if there is one.
func Last(args []Arg, flag string) (Arg, bool) {
	for _, a := range slices.Backward(args) {
		if a.flag() == flag {
			return a, true
		}
	}
	return Arg{}, false
}
