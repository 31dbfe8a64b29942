package clusterapi

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/derived"
)

// A property is what a CRD accepts at one place. A nil *property accepts anything.
type property struct {
	is     valueType
	fields properties
	elem   *property // of a list, or of a mapping with free keys

	// least and most bound a number, or the length of any other value. Zero is no bound.
	least, most int
	unsigned    bool
	enum        []string
	pattern     string
	format      string
	required    []string
	exactlyOne  []string // keys of which one must be set, and no more
	uniqueBy    []string // keys in which the items of a list must differ

	once    sync.Once
	shape   *schema.Shape
	matcher *regexp.Regexp
}

type properties map[string]*property

type valueType uint8

const (
	textType valueType = iota
	booleanType
	int32Type
	intOrTextType
	listType
	mappingType
)

// compiled returns the names and types of p, as package schema checks them.
func (p *property) compiled() *schema.Shape {
	if p == nil {
		return nil
	}
	p.once.Do(func() {
		p.matcher = regexp.MustCompile(p.pattern)
		fields := schema.Fields{}
		for name, field := range p.fields {
			if fields[name] = field.compiled(); field == nil {
				fields[name] = schema.Any
			}
		}
		switch {
		case p.fields != nil:
			p.shape = schema.Object(fields)
		case p.is == mappingType:
			p.shape = schema.MapOf(p.elem.compiled())
		case p.is == listType:
			p.shape = schema.ListOf(p.elem.compiled())
		default:
			p.shape = map[valueType]*schema.Shape{
				textType: schema.Text, booleanType: schema.Bool, int32Type: schema.Int32, intOrTextType: schema.Either(schema.Int64, schema.Text),
			}[p.is]
		}
	})
	return p.shape
}

// below follows keys down from p. It returns nil if there is no such field.
func (p *property) below(keys ...string) *property {
	for _, key := range keys {
		switch {
		case p == nil:
		case p.fields != nil:
			p = p.fields[key]
		default:
			p = p.elem
		}
	}
	return p
}

// takes reports whether p is of that kind.
func (p *property) takes(kind yamltree.Kind) bool { return p.compiled().For(kind).Kind == kind }

var (
	ruleUnknownField = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/unknown-field", Reason: errtypes.UnknownField, Former: []errtypes.Rule{"kubeadm/unknown-field"},
		Summary: "A key is not a field of the object, in its version of Cluster API.",
		Detail:  "The API server refuses the object, or drops the key if the client does not ask for strict validation.",
		Bad:     configExample("clusterConfig: {imageRepository: registry.example.com}"),
		Good:    configExample("clusterConfiguration: {imageRepository: registry.example.com}"),
	})
	ruleMissingField = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/missing-field", Reason: errtypes.Required, Whole: true, Former: []errtypes.Rule{"kubeadm/invalid-arg-name"},
		Summary: "A field that Cluster API requires is not set.",
		Bad:     configExample("clusterConfiguration: {apiServer: {extraArgs: [{name: v}]}}"),
		Good:    configExample("clusterConfiguration: {apiServer: {extraArgs: [{name: v, value: '2'}]}}"),
	})
	ruleEmptyValue = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/empty-value", Reason: errtypes.Required, Whole: true, Former: []errtypes.Rule{"kubeadm/invalid-arg-name", "kubeadm/invalid-host"},
		Summary: "A list, mapping or string is empty where Cluster API wants it left out.",
		Bad:     configExample("verbosity: 2", "preKubeadmCommands: []"),
		Good:    configExample("verbosity: 2"),
	})
	ruleInvalidValue = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/invalid-value", Reason: errtypes.InvalidValue, Former: []errtypes.Rule{"kubeadm/invalid-value"},
		Summary: "A value is not one that Cluster API allows in its field.",
		Bad:     configExample("format: cloud-init"),
		Good:    configExample("format: cloud-config"),
	})
	ruleRepeatedItem = rules.Add(errtypes.RuleInfo{
		Rule: "clusterapi/repeated-item", Reason: errtypes.Duplicate, Former: []errtypes.Rule{"kubeadm/reordered-arg"},
		Summary: "A list has two arguments, or other items, of one name.",
		Detail:  "Unlike kubeadm, Cluster API cannot repeat a flag. If the flag takes a list, join the values with commas.",
		Bad:     configExample("clusterConfiguration: {scheduler: {extraArgs: [{name: v, value: '2'}, {name: v, value: '4'}]}}"),
		Good:    configExample("clusterConfiguration: {scheduler: {extraArgs: [{name: v, value: '4'}]}}"),
	})
)

// value checks what stands at a place as the API server does.
func (c *checker) value(at yamltree.Place, p *property, version string) {
	c.Merge(schema.Checker{
		Program: "Cluster API", Rules: schema.Rules{UnknownField: ruleUnknownField.Rule, InvalidValue: ruleInvalidValue.Rule},
		Release: c.release, Newest: newestRelease, NoFixes: c.noFixes,
		Key: func(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
			if strings.HasPrefix(key.Name, "$") {
				return nil // a directive of a strategic merge patch
			}
			f.Message = version + " of Cluster API has no such field"
			if key.Object.Has(key.Name + "Seconds") {
				f.Hint, f.Fixes = "write "+key.Name+"Seconds, with a number", nil
			} else if hint := movedFields[key.Name]; hint != "" && key.Object.Has("apiServer") {
				f.Hint, f.Fixes = hint, nil
			}
			return f
		},
	}.Check(at, p.compiled()))
	c.limits(at, p)
}

// newestRelease is the last release of Kubernetes for which the Cluster API of the
// schema was made. One that installs a later release may have more fields.
const newestRelease = 37

// movedFields are the fields of kubeadm's ClusterConfiguration that v1beta2 has elsewhere.
var movedFields = map[string]string{
	"networking":        "set spec.clusterNetwork of the Cluster instead",
	"kubernetesVersion": "remove it; spec.version gives the version",
	"clusterName":       "remove it; the name is that of the Cluster",
}

// limits checks all that the schema asks for beyond names and types.
func (c *checker) limits(at yamltree.Place, p *property) {
	n := at.Node()
	if p == nil || schema.Unfilled(n) || !p.takes(n.Kind()) {
		return
	}
	switch n.Kind() {
	case yamltree.KindMapping:
		c.mapping(at, p)
	case yamltree.KindSequence:
		c.length(at, p, n.Len(), "items")
		c.unique(ruleRepeatedItem, at, p.uniqueBy...)
		for _, item := range at.Items() {
			if item.Node().Kind() == yamltree.KindNull {
				c.Error(ruleInvalidValue, item.Breaks(ruleInvalidValue, "the item is empty", "remove it"))
			}
			c.limits(item, p.elem)
		}
	case yamltree.KindString:
		c.length(at, p, utf8.RuneCountInString(n.Text()), "characters")
		c.refuse(at, p.textFault(n.Text()))
	case yamltree.KindNumber:
		if number, err := strconv.Atoi(n.Text()); err == nil && p.unsigned && number < p.least {
			c.refuse(at, fmt.Sprintf("must be at least %d", p.least))
		} else if p.most != 0 && number > p.most {
			c.refuse(at, fmt.Sprintf("must be at most %d", p.most))
		}
	case yamltree.KindNull, yamltree.KindBool:
	}
}

// refuse reports a value that is not allowed, unless the message is empty.
func (c *checker) refuse(at yamltree.Place, message string) {
	if message != "" {
		c.Error(ruleInvalidValue, at.Breaks(ruleInvalidValue, message, ""))
	}
}

func (p *property) textFault(text string) string {
	switch {
	case text == "" && p.least > 0:
	case p.enum != nil && !slices.Contains(p.enum, text):
		return "must be one of " + strings.Join(p.enum, ", ")
	case !p.matcher.MatchString(text):
		return "must match " + p.pattern
	case p.format == "byte":
		if _, err := base64.StdEncoding.DecodeString(text); err != nil {
			return "must be base64"
		}
	case p.format == "date-time":
		if _, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err != nil {
			return "must be a time such as 2030-01-31T00:00:00Z"
		}
	}
	return ""
}

// isSet reports whether there is a value. The API server drops a field that is null.
func isSet(at yamltree.Place) bool { return at.Node().Kind() != yamltree.KindNull }

func (c *checker) mapping(at yamltree.Place, p *property) {
	size, open := 0, false
	for key, value := range at.Node().Fields() {
		if value.Kind() != yamltree.KindNull {
			size++
		}
		// An unknown key has its own finding, and may well be the one that is missing.
		open = open || p.fields != nil && !p.compiled().Has(key)
		c.limits(at.Key(key), p.below(key))
	}
	if !open {
		c.length(at, p, size, "keys")
	}
	if slices.Contains(p.required, "machineTemplate") && !isSet(at.Key("machineTemplate")) && !c.Open {
		c.Skip(at.Position(), "the fields that spec lacks", "without a machineTemplate, this is probably a patch")
		return
	}
	for _, key := range p.required {
		if !open && !isSet(at.Key(key)) {
			c.Error(ruleMissingField, at.Key(key).Breaks(ruleMissingField, "Cluster API requires this field", ""))
		}
	}
	if keys := p.exactlyOne; keys != nil {
		c.exclusive(at, keys[0], keys[1])
		if !open && !isSet(at.Key(keys[0])) && !isSet(at.Key(keys[1])) {
			c.Error(ruleMissingField, at.Breaks(ruleMissingField, "Cluster API requires "+strings.Join(keys, " or "), ""))
		}
	}
}

func (c *checker) length(at yamltree.Place, p *property, size int, unit string) {
	switch {
	case size == 0 && p.least > 0:
		c.Error(ruleEmptyValue, at.Breaks(ruleEmptyValue, "Cluster API refuses an empty value here", "fill it in, or remove it"))
	case size < p.least:
		c.refuse(at, fmt.Sprintf("must have at least %d %s", p.least, unit))
	case p.most != 0 && size > p.most:
		c.refuse(at, fmt.Sprintf("must have at most %d %s, but has %d", p.most, unit, size))
	}
}

// unique reports each item of a list that agrees with an earlier one in all the keys.
func (c *checker) unique(rule *errtypes.RuleInfo, list yamltree.Place, keys ...string) {
	first := map[string]yamltree.Place{}
	for _, item := range list.Items() {
		var identity string
		for _, key := range keys {
			identity += item.Node().Get(key).Text() + "\x00"
		}
		if len(identity) == len(keys) {
			continue
		}
		at := item.Key(keys[0])
		if earlier, again := first[identity]; again {
			f := at.Breaks(rule, fmt.Sprintf("Cluster API refuses a second item with the %s %s", keys[0], derived.QuoteName(at.Node().Text())), "keep one of the two")
			f.Related = []errtypes.Position{earlier.Position()}
			c.Error(rule, f)
		} else {
			first[identity] = at
		}
	}
}
