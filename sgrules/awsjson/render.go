package awsjson

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/clustercfg/clustercfg/sgrules"
)

type group struct {
	ID      string       `json:"GroupId"`
	Name    string       `json:"GroupName,omitempty"`
	Ingress []permission `json:"IpPermissions"`
	Egress  []permission `json:"IpPermissionsEgress"`
}

type permission struct {
	Protocol    string `json:"IpProtocol"`
	From        *int   `json:"FromPort,omitempty"`
	To          *int   `json:"ToPort,omitempty"`
	IPv4        []peer `json:"IpRanges,omitempty"`
	IPv6        []peer `json:"Ipv6Ranges,omitempty"`
	Groups      []peer `json:"UserIdGroupPairs,omitempty"`
	PrefixLists []peer `json:"PrefixListIds,omitempty"`
}

type peer struct {
	IPv4        string `json:"CidrIp,omitempty"`
	IPv6        string `json:"CidrIpv6,omitempty"`
	Group       string `json:"GroupId,omitempty"`
	PrefixList  string `json:"PrefixListId,omitempty"`
	Description string `json:"Description,omitempty"`
}

// Render writes groups in the shape of "aws ec2 describe-security-groups", with
// one permission for each protocol and port range. A group's IpPermissions are
// what "aws ec2 authorize-security-group-ingress --ip-permissions" takes, once
// the groups have their real IDs. It refuses what [sgrules.Group.Validate]
// refuses.
func Render(groups sgrules.Groups) ([]byte, error) {
	out := struct {
		Groups []group `json:"SecurityGroups"`
	}{[]group{}}
	for _, g := range groups {
		if err := g.Validate(); err != nil {
			return nil, err
		}
		g = g.Normalized()
		out.Groups = append(out.Groups, group{g.ID, g.Name, permissions(g, sgrules.Ingress), permissions(g, sgrules.Egress)})
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	if err := encoder.Encode(out); err != nil {
		return nil, fmt.Errorf("writing JSON: %w", err)
	}
	return b.Bytes(), nil
}

func permissions(g sgrules.Group, d sgrules.Direction) []permission {
	list := []permission{}
	var last sgrules.Traffic
	for _, e := range g.Rules {
		if e.Rule.Direction != d {
			continue
		}
		if t := e.Rule.Traffic; t != last {
			p := permission{Protocol: t.Protocol().String()}
			if from, to := t.Ports(); t != sgrules.AllTraffic() {
				p.From, p.To = &from, &to
			}
			list, last = append(list, p), t
		}
		list[len(list)-1].add(e, g.ID)
	}
	return list
}

func (p *permission) add(e sgrules.Entry, own string) {
	if id, ok := e.Rule.Peer.Group(own); ok {
		p.Groups = append(p.Groups, peer{Group: id, Description: e.Description})
	} else if id, ok := e.Rule.Peer.PrefixList(); ok {
		p.PrefixLists = append(p.PrefixLists, peer{PrefixList: id, Description: e.Description})
	} else if cidr, _ := e.Rule.Peer.CIDR(); cidr.Addr().Is4() {
		p.IPv4 = append(p.IPv4, peer{IPv4: cidr.String(), Description: e.Description})
	} else {
		p.IPv6 = append(p.IPv6, peer{IPv6: cidr.String(), Description: e.Description})
	}
}
