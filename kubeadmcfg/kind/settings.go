package kind

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/placeholder"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// The rules in this file follow kind's pkg/apis/config/v1alpha4 and pkg/internal/apis/config/validate.go.
var (
	ruleUnknownField = rules.Add(errtypes.RuleInfo{
		Rule: "kind/unknown-field", Reason: errtypes.UnknownField,
		Summary: "A key is not one of kind's, so kind refuses the config.",
		Bad:     example("v1.34.3", "networking: {podCIDR: 10.32.0.0/16}"),
		Good:    example("v1.34.3", "networking: {podSubnet: 10.32.0.0/16}"),
	})
	ruleInvalidValue = rules.Add(errtypes.RuleInfo{
		Rule: "kind/invalid-value", Reason: errtypes.InvalidValue,
		Summary: "kind refuses a value of one of its own keys.",
		Bad:     example("v1.34.3", "networking: {ipFamily: ipv6, podSubnet: 10.32.0.0/16}"),
		Good:    example("v1.34.3", "networking: {ipFamily: ipv4, podSubnet: 10.32.0.0/16}"),
	})
	rulePortMapping = rules.Add(errtypes.RuleInfo{
		Rule: "kind/port-mapped-twice", Reason: errtypes.Duplicate,
		Summary: "A node maps one port of the host twice.",
		Bad:     example("v1.34.3", "  extraPortMappings:", "  - {containerPort: 80, hostPort: 8080}", "  - {containerPort: 443, hostPort: 8080}"),
		Good:    example("v1.34.3", "  extraPortMappings:", "  - {containerPort: 80, hostPort: 8080}", "  - {containerPort: 443, hostPort: 8443}"),
	})
)

// kind reads YAML 1.2 into Go types. So a string takes any scalar, and a boolean also
// takes the words of YAML 1.1 in quotes.
var (
	text    = schema.Either(schema.Text, schema.Number, schema.Bool)
	boolean = schema.Either(schema.Bool, schema.Text.That(func(word string) *errtypes.Finding {
		if _, ok := booleanWords[word]; ok {
			return nil
		}
		return yamltree.RuleWrongType.Finding("must be a boolean", "write true or false, without quotes")
	}))
	port = schema.Int32.That(func(number string) *errtypes.Finding {
		n, _ := strconv.Atoi(number)
		return refuseIf(n < -1 || n > 65535, "must be a port, or 0 or -1 for a free one")
	})

	patchFields = schema.Fields{
		"kubeadmConfigPatches":         schema.ListOf(schema.Text),
		"kubeadmConfigPatchesJSON6902": schema.ListOf(schema.Object(schema.Fields{"group version kind patch": text})),
	}
	nodeShape = schema.Object(patchFields, schema.Fields{
		"role": oneOf("control-plane", "worker"), "image": text, "labels": schema.MapOf(text),
		"extraMounts": schema.ListOf(schema.Object(schema.Fields{
			"containerPath hostPath": text, "readOnly selinuxRelabel": boolean, "propagation": oneOf("None", "HostToContainer", "Bidirectional"),
		})),
		"extraPortMappings": schema.ListOf(schema.Object(schema.Fields{
			"containerPort hostPort": port, "listenAddress": address,
			"protocol": schema.Text.That(func(name string) *errtypes.Finding {
				return refuseIf(!slices.Contains([]string{"TCP", "UDP", "SCTP"}, strings.ToUpper(name)), "must be one of TCP, UDP, SCTP")
			}),
		})),
	})
	configShape = schema.Object(patchFields, schema.Fields{
		"kind apiVersion": text, "nodes": schema.ListOf(nodeShape),
		"name": schema.Either(schema.Text.That(func(name string) *errtypes.Finding {
			return refuseIf(!clusterName().MatchString(name), "must have only lower-case letters, digits, '.' and '-'")
		}), schema.Number, schema.Bool),
		"featureGates": schema.MapOf(boolean), "runtimeConfig": schema.MapOf(text),
		"containerdConfigPatches containerdConfigPatchesJSON6902": schema.ListOf(text),
		"networking": schema.Object(schema.Fields{
			"ipFamily": oneOf("ipv4", "ipv6", "dual"), "kubeProxyMode": oneOf("iptables", "ipvs", "nftables", "none"),
			"apiServerAddress": address, "apiServerPort": port, "podSubnet serviceSubnet": schema.Text,
			"disableDefaultCNI": boolean, "dnsSearch": schema.ListOf(text),
		}),
	})
	address = schema.Text.That(func(text string) *errtypes.Finding {
		return refuseIf(net.ParseIP(text) == nil, "must be an IP address")
	})

	clusterName  = lazy.Regexp(`^[a-z0-9.-]+$`)
	booleanWords = map[string]bool{
		"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
		"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
	}
)

func refuseIf(refused bool, message string) *errtypes.Finding {
	if !refused {
		return nil
	}
	return ruleInvalidValue.Finding(message, "")
}

func oneOf(values ...string) *schema.Shape { return schema.Text.That(schema.OneOf(values...)) }

// settings checks kind's own keys.
func (c *checker) settings(config yamltree.Place) {
	c.Add(config.Duplicates()...)
	c.Merge(schema.Checker{
		Program: "kind", Rules: schema.Rules{UnknownField: ruleUnknownField.Rule, InvalidValue: ruleInvalidValue.Rule},
		Key: func(_ schema.Key, f *errtypes.Finding) *errtypes.Finding {
			f.Message = "kind has no such key, and refuses the config"
			return f
		},
	}.Check(config, configShape))

	networking := config.Key("networking")
	for _, key := range []string{"podSubnet", "serviceSubnet"} {
		if message := subnetFault(networking, key); message != "" {
			c.Error(ruleInvalidValue, networking.Key(key).Breaks(ruleInvalidValue, message, ""))
		}
	}
	workers := 0
	for _, node := range config.Key("nodes").Items() {
		c.labels(node.Key("labels"))
		c.portMappings(node.Key("extraPortMappings"))
		if node.Node().Get("role").Text() == "worker" {
			workers++
		}
	}
	if nodes := config.Key("nodes"); workers > 0 && workers == nodes.Node().Len() && !c.Open {
		c.Error(ruleInvalidValue, nodes.Breaks(ruleInvalidValue, "kind needs a node with the role control-plane", ""))
	}
	c.containerdPatches(config)
}

// subnetFault returns why kind refuses the subnets under a key of networking, or "".
func subnetFault(networking yamltree.Place, key string) string {
	value, family := networking.Node().Get(key), cmp.Or(networking.Node().Get("ipFamily").Text(), "ipv4")
	if value.Kind() != yamltree.KindString || value.Text() == "" || schema.Unfilled(value) {
		return ""
	}
	var families []string
	for _, cidr := range strings.Split(value.Text(), ",") {
		ip, _, err := net.ParseCIDR(cidr)
		if err != nil {
			return "must be a subnet such as 10.244.0.0/16, or two with a comma and no space between them"
		}
		families = append(families, map[bool]string{true: "ipv4", false: "ipv6"}[ip.To4() != nil])
	}
	switch {
	case family == "dual" && len(families) > 1 && (len(families) > 2 || families[0] == families[1]):
		return "must have at most one subnet of each IP family"
	case family != "ipv4" && family != "ipv6":
	case len(families) > 1:
		return "must be one subnet, unless ipFamily is dual"
	case families[0] != family:
		return fmt.Sprintf("is an %s subnet, but ipFamily is %s", families[0], family)
	}
	return ""
}

// labels checks a node's labels, which kind passes to the kubelet as a flag.
func (c *checker) labels(labels yamltree.Place) {
	kubelet := components.Program{Component: components.Kubelet}
	for key, value := range labels.Node().Fields() {
		label := key + "=" + value.Text()
		if placeholder.In(label) {
			continue
		}
		for _, f := range errtypes.FindingsOf(kubelet.Validate(components.Arg{Name: "node-labels", Value: label})) {
			f.Field = labels.Key(key).Path()
			f.Position, f.End = labels.Key(key).KeyRange()
			c.Add(f)
		}
	}
}

func (c *checker) portMappings(mappings yamltree.Place) {
	type hostPort struct{ port, protocol string }
	bound := map[hostPort]map[netip.Addr]bool{}
	for _, mapping := range mappings.Items() {
		n := mapping.Node()
		key := hostPort{n.Get("hostPort").Text(), strings.ToUpper(n.Get("protocol").Text())}
		addr, err := netip.ParseAddr(cmp.Or(n.Get("listenAddress").Text(), "0.0.0.0"))
		if port, _ := strconv.Atoi(key.port); port <= 0 || err != nil {
			continue
		}
		if addr.IsUnspecified() {
			addr = netip.IPv4Unspecified()
		}
		if taken := bound[key]; taken == nil {
			bound[key] = map[netip.Addr]bool{}
		} else if addr.IsUnspecified() || taken[addr] || taken[netip.IPv4Unspecified()] {
			c.Error(rulePortMapping, mapping.Key("hostPort").Breaks(rulePortMapping, "an earlier mapping of this node has this port of the host", ""))
		}
		bound[key][addr] = true
	}
}
