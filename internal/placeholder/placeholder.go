// Package placeholder recognises text that another tool fills in before the
// consumer reads it. Such a value is not checked, rather than wrong.
package placeholder

import "strings"

// Why is the cause to give for a value that was skipped.
const Why = "it holds a placeholder that is filled in later"

// In reports whether text holds a placeholder: the ${VAR} or $VAR of envsubst,
// clusterctl and Terraform, the $(VAR) of a pod, the {{ }} or {% %} of
// cloud-init, Helm and Ansible, the %{VAR}% of k3s, or the <%= %> of ERB.
func In(text string) bool {
	if !strings.ContainsAny(text, "${<") {
		return false
	}
	for _, marks := range [][2]string{{"${", "}"}, {"$(", ")"}, {"%{", "}%"}, {"{{", "}}"}, {"{%", "%}"}, {"<%", "%>"}} {
		if _, rest, ok := strings.Cut(text, marks[0]); ok && strings.Contains(rest, marks[1]) {
			return true
		}
	}
	for _, rest := range strings.Split(text, "$")[1:] {
		if rest != "" && (rest[0] == '_' || 'A' <= rest[0] && rest[0] <= 'Z' || 'a' <= rest[0] && rest[0] <= 'z') {
			return true
		}
	}
	return false
}
