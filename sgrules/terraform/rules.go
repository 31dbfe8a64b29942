package terraform

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/internal/awsrule"
	"github.com/clustercfg/clustercfg/sgrules/internal/jsondoc"
)

// The types of resource that are rules.
const (
	legacyRule  = "aws_security_group_rule"
	ingressRule = "aws_vpc_security_group_ingress_rule"
	egressRule  = "aws_vpc_security_group_egress_rule"
)

// A block is an inline block or a rule resource: one kind of traffic, for any
// number of peers. It gathers its rules in out.
type block struct {
	attributes
	address   string
	position  errtypes.Position
	direction sgrules.Direction
	traffic   sgrules.Traffic
	open      string // an attribute that leaves the traffic unknown
	out       *sgrules.Group
}

func (b *block) readTraffic(protocolKey string) {
	switch {
	case b.unknown(protocolKey):
		b.traffic, b.open = sgrules.AllTraffic(), protocolKey
	case b.unknown("from_port") || b.unknown("to_port"):
		name := b.values.Need(protocolKey)
		protocol, err := sgrules.ParseProtocol(name.Scalar())
		if err != nil {
			name.Report(err)
		}
		b.traffic, _ = sgrules.ParseTraffic(protocol.String()) // Every protocol is traffic too.
		b.open = "a port"
	default:
		var warnings errtypes.Findings
		b.traffic, warnings = awsrule.Traffic(b.values, protocolKey, "from_port", "to_port")
		b.warn(warnings)
	}
}

func (b *block) warn(warnings errtypes.Findings) {
	for _, w := range warnings {
		w.Message += " (" + b.address + ")"
		b.out.Warnings = append(b.out.Warnings, w)
	}
}

func (b *block) add(peer sgrules.Peer) {
	if b.open != "" {
		b.addUnknown(peer, b.open)
		return
	}
	b.out.Rules = append(b.out.Rules, sgrules.Entry{
		Rule:        sgrules.Rule{Direction: b.direction, Traffic: b.traffic, Peer: peer},
		Description: b.values.Get("description").String(),
		Address:     b.address,
		Position:    b.position,
	})
}

func (b *block) addUnknown(peer sgrules.Peer, what string) {
	b.out.Unknown = append(b.out.Unknown, sgrules.UnknownRule{
		Rule:     sgrules.Rule{Direction: b.direction, Traffic: b.traffic, Peer: peer},
		Why:      what + " of " + b.address + " is known only after apply",
		Position: b.position,
	})
}

func (b *block) addUnknownGroup(key string) {
	b.addUnknown(sgrules.Peer{}, key)
	b.out.Unknown[len(b.out.Unknown)-1].GroupsOnly = true
}

// addList adds the known peers of a list, and reports whether there are others.
func (b *block) addList(key string, read func(jsondoc.Value) sgrules.Peer) (more bool) {
	for item := range b.items(key) {
		if item.marks != nil && item.marks.IsTrue() {
			more = true
		} else {
			b.add(read(item.values))
			b.warn(awsrule.HostBits(item.values, key))
		}
	}
	return more || b.unknown(key)
}

// A peerKey is an attribute that holds peers.
type peerKey struct {
	key  string
	read func(jsondoc.Value) sgrules.Peer
}

// addLists adds the peers that inline blocks and aws_security_group_rule share.
func (b *block) addLists() {
	for _, p := range []peerKey{{"cidr_blocks", awsrule.CIDR}, {"ipv6_cidr_blocks", awsrule.CIDR}, {"prefix_list_ids", awsrule.PrefixList}} {
		if b.addList(p.key, p.read) {
			b.addUnknown(sgrules.Peer{}, p.key)
		}
	}
	if b.unknown("self") {
		b.addUnknown(sgrules.SelfPeer(), "self")
	} else if b.values.Get("self").Bool() {
		b.add(sgrules.SelfPeer())
	}
}

// inlineRules returns the rules of a group's ingress or egress blocks.
func inlineRules(res *resource, d sgrules.Direction, refs *references) sgrules.Group {
	var out sgrules.Group
	key := d.String()
	// Without blocks the attribute is unknown too, as it will list the rules of other resources.
	if res.unknown(key) && !refs.omits(res, key) {
		out.Unknown = anything(key+" of "+res.address+" is known only after apply", res.at.Position(), d)
	}
	var from origin
	var target string
	if refs != nil && res.marks.IsObject() {
		// A plan pools the references of all the blocks, and omits those of
		// dynamic ones. So each unknown value must be accounted for.
		if from = refs.origin(res, key); from.mentions >= countUnknown(res.marks.Get(key)) {
			target = from.only()
		}
	}
	for item := range res.items(key) {
		b := block{attributes: item, address: res.address, position: item.values.Position(), direction: d, out: &out}
		b.readTraffic("protocol")
		b.addLists()
		if !b.addList("security_groups", awsrule.Group) {
			continue
		}
		if target != "" {
			b.add(sgrules.GroupPeer(target))
		}
		if target == "" || from.others { // Known IDs are hidden along with the unknown one.
			b.addUnknownGroup("security_groups")
		}
	}
	return out
}

// standaloneRules returns the rules of a rule resource.
func standaloneRules(res *resource, refs *references) sgrules.Group {
	var out sgrules.Group
	b := block{attributes: res.attributes, address: res.address, position: res.at.Position(), out: &out}
	if res.kind != legacyRule {
		if res.kind == egressRule {
			b.direction = sgrules.Egress
		}
		b.readTraffic("ip_protocol")
		for _, p := range []peerKey{{"cidr_ipv4", awsrule.CIDR}, {"cidr_ipv6", awsrule.CIDR}, {"prefix_list_id", awsrule.PrefixList}} {
			if v := b.values.Get(p.key); b.unknown(p.key) {
				b.addUnknown(sgrules.Peer{}, p.key)
			} else if v.String() != "" {
				b.add(p.read(v))
				b.warn(awsrule.HostBits(v, p.key))
			}
		}
		b.addReference(res, "referenced_security_group_id", refs)
		return out
	}
	if res.unknown("type") {
		out.Unknown = anything("type of "+res.address+" is known only after apply", b.position)
		return out
	}
	switch kind := b.values.Need("type"); kind.String() {
	case "ingress":
	case "egress":
		b.direction = sgrules.Egress
	default:
		kind.Fail(errtypes.InvalidValue, "", "this must be ingress or egress")
	}
	b.readTraffic("protocol")
	b.addLists()
	// The provider leaves this attribute unknown when it is not set.
	if key := "source_security_group_id"; !res.unknown(key) || !refs.omits(res, key) {
		b.addReference(res, key, refs)
	}
	return out
}

func (b *block) addReference(res *resource, key string, refs *references) {
	if !res.unknown(key) {
		if id := b.values.Get(key).String(); id != "" {
			b.add(sgrules.GroupPeer(awsrule.WithoutAccount(id)))
		}
	} else if target := refs.origin(res, key).only(); target != "" {
		b.add(sgrules.GroupPeer(target))
	} else {
		b.addUnknownGroup(key)
	}
}
