package terraform

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/sgrules"
)

const vpcVariable = `variable "vpc_id" {
  description = "The VPC of the security groups"
  type        = string
}
`

// Render writes an aws_security_group for each group that has a name, in the
// VPC of a variable vpc_id, and one resource for each rule. A group with only an
// "sg-" ID is taken to exist, and gets just its rules. A resource's label comes
// from its rule, so adding a rule does not replace others.
//
// Terraform removes the egress rule that AWS gives a new group, so a group lets
// out only what its rules say. Render refuses what [sgrules.Group.Validate]
// refuses, the name "default", and references to groups that neither exist nor
// are among groups.
func Render(groups sgrules.Groups) ([]byte, error) {
	w := writer{ids: map[string]string{}, taken: map[string]int{}}
	labels := make([]string, len(groups))
	for i, g := range groups {
		if err := g.Validate(); err != nil {
			return nil, err
		}
		if _, twice := w.ids[g.ID]; twice {
			return nil, &errtypes.Finding{Reason: errtypes.Duplicate, Position: g.Position, Message: "the group " + phrase.Quote(g.ID) + " appears twice"}
		}
		labels[i] = w.label(cmp.Or(g.Name, g.ID))
		if w.ids[g.ID] = "aws_security_group." + labels[i] + ".id"; g.Name == "" {
			w.ids[g.ID] = quote(g.ID)
		}
	}
	for i, g := range groups {
		if err := w.group(g.Normalized(), labels[i]); err != nil {
			return nil, err
		}
	}
	if w.createsGroups {
		return []byte(vpcVariable + w.String()), nil
	}
	return []byte(strings.TrimPrefix(w.String(), "\n")), nil
}

type writer struct {
	strings.Builder
	ids           map[string]string // the expression for each group's ID
	taken         map[string]int    // how often each label was asked for
	createsGroups bool
}

var notInLabel = lazy.Regexp(`[^a-z0-9]+`)

// label returns an identifier that no other resource has.
func (w *writer) label(text string) string {
	label := strings.Trim(notInLabel().ReplaceAllString(strings.ToLower(text), "_"), "_")
	if label == "" || label[0] <= '9' {
		label = "group_" + label
	}
	if w.taken[label]++; w.taken[label] > 1 {
		return label + "-" + strconv.Itoa(w.taken[label])
	}
	return label
}

func (w *writer) group(g sgrules.Group, label string) error {
	if strings.EqualFold(g.Name, "default") {
		return &errtypes.Finding{
			Reason: errtypes.Conflict, Field: "name", Position: g.Position,
			Message: "every VPC has a group named default already", Hint: "choose another name, or give that group's ID and no name",
		}
	}
	if g.Name != "" {
		w.createsGroups = true
		w.resource("aws_security_group", label, [][2]string{{"name", quote(g.Name)}, {"vpc_id", "var.vpc_id"}})
	} else if !strings.HasPrefix(g.ID, "sg-") {
		return &errtypes.Finding{Reason: errtypes.Required, Field: "name", Position: g.Position, Message: "the group " + phrase.Quote(g.ID) + " has neither a name nor an sg- ID"}
	}
	for _, e := range g.Rules {
		peer, err := w.peer(e, g.ID)
		if err != nil {
			return err
		}
		traffic := e.Rule.Traffic
		arguments := [][2]string{{"security_group_id", w.ids[g.ID]}, {"ip_protocol", quote(traffic.Protocol().String())}}
		if from, to := traffic.Ports(); traffic != sgrules.AllTraffic() {
			arguments = append(arguments, [2]string{"from_port", strconv.Itoa(from)}, [2]string{"to_port", strconv.Itoa(to)})
		}
		if arguments = append(arguments, peer); e.Description != "" {
			arguments = append(arguments, [2]string{"description", quote(e.Description)})
		}
		kind := ingressRule
		if e.Rule.Direction == sgrules.Egress {
			kind = egressRule
		}
		w.resource(kind, w.label(label+" "+strings.TrimPrefix(e.Rule.String(), e.Rule.Direction.String())), arguments)
	}
	return nil
}

func (w *writer) peer(e sgrules.Entry, own string) ([2]string, error) {
	if id, ok := e.Rule.Peer.PrefixList(); ok {
		return [2]string{"prefix_list_id", quote(id)}, nil
	}
	if cidr, ok := e.Rule.Peer.CIDR(); ok && cidr.Addr().Is4() {
		return [2]string{"cidr_ipv4", quote(cidr.String())}, nil
	} else if ok {
		return [2]string{"cidr_ipv6", quote(cidr.String())}, nil
	}
	id, _ := e.Rule.Peer.Group(own)
	if _, ours := w.ids[id]; !ours && !strings.Contains("/"+id, "/sg-") { // Another account's is written ACCOUNT/ID.
		return [2]string{}, &errtypes.Finding{Reason: errtypes.NotFound, Position: e.Position, Message: phrase.Quote(id) + " is neither an sg- ID nor one of the groups"}
	}
	return [2]string{"referenced_security_group_id", cmp.Or(w.ids[id], quote(id))}, nil
}

// resource writes a block as "terraform fmt" would.
func (w *writer) resource(kind, label string, arguments [][2]string) {
	width := 0
	for _, a := range arguments {
		width = max(width, len(a[0]))
	}
	fmt.Fprintf(w, "\nresource %q %q {\n", kind, label)
	for _, a := range arguments {
		fmt.Fprintf(w, "  %-*s = %s\n", width, a[0], a[1])
	}
	fmt.Fprintln(w, "}")
}

// quote returns an HCL string in which nothing is interpolated.
func quote(s string) string {
	var b strings.Builder
	for i, r := range s {
		opensTemplate := (r == '$' || r == '%') && strings.HasPrefix(s[i+1:], "{")
		if opensTemplate || r == '"' || r == '\\' || r < ' ' {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
