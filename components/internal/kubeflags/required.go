package kubeflags

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
)

// requiredFlags lists the flags without which the API server does not start. Where a row
// has several, one of them is enough. No other program has any.
var requiredFlags = []string{
	"etcd-servers",
	"service-account-issuer",
	"service-account-key-file service-account-signing-endpoint",
	"service-account-signing-key-file service-account-signing-endpoint",
}

// requiredFlags reports the flags that a whole command line lacks.
func (j *judge) requiredFlags() {
	if !j.Complete || j.Component != cluster.APIServer || j.Release == 0 || !AllNamed(j.args) {
		return
	}
	for _, row := range requiredFlags {
		if names := strings.Fields(row); !slices.ContainsFunc(names, j.has) {
			j.add(Problem{
				Arg: NoArg, Rule: ruleMissingFlag, Severity: j.severity(cluster.Lifetime{}),
				Message: fmt.Sprintf("%s does not start without --%s", j.Program, names[0]),
			})
		}
	}
}
