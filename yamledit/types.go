package yamledit

import (
	_ "embed"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// typesText has a line for each struct of Kubernetes' stable APIs: its name, and then
// FIELD:TYPE for each field. conformance/yamledit generates it.
//
//go:embed types.txt
var typesText string

// structs holds the rest of each line of typesText, by the name of its struct.
var structs = sync.OnceValue(func() map[string]string {
	fields := map[string]string{}
	for _, line := range strings.Split(typesText, "\n") {
		if i := strings.IndexByte(line, ' '); i > 0 && line[0] != '#' {
			fields[line[:i]] = line[i:] + " "
		}
	}
	return fields
})

// A type is one of these, the name of a struct, or a list or a map of another type.
const (
	stringType  = "string"
	base64Type  = "base64"
	int32Type   = "int32"
	int64Type   = "int64"
	boolean     = "boolean"
	intOrString = "intOrString"
	quantity    = "quantity"
	anyObject   = "object" // Its kind gives its type.

	listOf, mapOf = "[]", "{}"
)

// usualTypes has what these keys mostly hold in custom resources and in Helm values.
var usualTypes = map[string]string{
	"metadata":       "meta/v1.ObjectMeta",
	"labels":         mapOf + stringType,
	"annotations":    mapOf + stringType,
	"podLabels":      mapOf + stringType,
	"podAnnotations": mapOf + stringType,
	"matchLabels":    mapOf + stringType,
	"nodeSelector":   mapOf + stringType,
	"containers":     listOf + "v1.Container",
	"initContainers": listOf + "v1.Container",
	"tolerations":    listOf + "v1.Toleration",
	"env":            listOf + "v1.EnvVar",
	"extraEnv":       listOf + "v1.EnvVar",
	"args":           listOf + stringType,
	"command":        listOf + stringType,
	"targetPort":     intOrString,

	"extraArgs":        listOf + "v1.EnvVar", // kubeadm's have a name and a value too
	"kubeletExtraArgs": listOf + "v1.EnvVar",
}

// A fieldType is what is known of the type of a value.
type fieldType struct {
	name string // empty if nothing is
	sure bool   // Kubernetes refuses any other; else it is only the usual one

	key      string // that leads to the value
	inObject bool   // of any kind
	labels   bool   // the value holds labels or annotations, which are strings in every kind
	inSchema bool   // keys only describe fields
}

// typeOf returns the type of a whole object.
func typeOf(object *yamltree.Node) fieldType {
	kind, versions := object.Get("kind").Text(), []string{object.Get("apiVersion").Text()}
	switch {
	case kind == "":
		return fieldType{}
	case manifest.IsList(object):
		return fieldType{name: "List", inObject: true}
	case versions[0] == "":
		versions = []string{"v1", "apps/v1", "batch/v1"}
	}
	for _, version := range versions {
		if name := version + "." + kind; strings.Contains(structs()[name], " apiVersion:string ") && strings.Contains(structs()[name], " metadata:") {
			return fieldType{name: name, sure: true, inObject: true}
		}
	}
	return fieldType{inObject: true}
}

// below returns the type of value, which is one step below t.
func (t fieldType) below(step yamltree.Step, value *yamltree.Node) fieldType {
	next := fieldType{key: step.Key, sure: t.sure || t.labels, inObject: t.inObject, inSchema: t.inSchema || step.Key == "openAPIV3Schema"}
	switch {
	case t.name == listOf+anyObject:
		return typeOf(value)
	case t.name == "List" && step.Key == "items":
		return fieldType{name: listOf + anyObject, inObject: true}
	case step.Index >= 0 && strings.HasPrefix(t.name, listOf), step.Index < 0 && strings.HasPrefix(t.name, mapOf):
		if next.sure || usualTypes[step.Key] == "" {
			next.name = t.name[len(listOf):]
		}
	case step.Index < 0 && t.name != "":
		_, rest, _ := strings.Cut(structs()[t.name], " "+step.Key+":")
		next.name, _, _ = strings.Cut(rest, " ")
	}
	if next.name == "" {
		if next.sure = false; !next.inSchema {
			next.name = usualTypes[step.Key]
		}
	}
	isLabels := step.Key == "matchLabels" || t.key == "metadata" && (step.Key == "labels" || step.Key == "annotations")
	next.labels = isLabels && t.inObject && next.name == mapOf+stringType
	return next
}

const int32Range = "a number from -2147483648 to 2147483647"

// lacks says what Kubernetes wants in the place of value, or "" if value will do.
func (t fieldType) lacks(value *yamltree.Node) string {
	kind := value.Kind()
	if !t.sure || kind == yamltree.KindNull {
		return ""
	}
	number, notWhole := int64(0), strconv.ErrSyntax
	if kind <= yamltree.KindString {
		number, notWhole = strconv.ParseInt(value.Text(), 10, 64)
	}
	wanted, fits := "a mapping", kind == yamltree.KindMapping
	switch {
	case t.name == stringType:
		wanted, fits = "a string", kind == yamltree.KindString
	case t.name == base64Type:
		wanted, fits = "a string in base64", value.IsBase64()
	case (t.name == int32Type || t.name == intOrString) && kind == yamltree.KindNumber && (number < math.MinInt32 || number > math.MaxInt32):
		return int32Range
	case t.name == int32Type || t.name == int64Type:
		wanted, fits = "a whole number", kind == yamltree.KindNumber && notWhole == nil
	case t.name == boolean:
		wanted, fits = "true or false", kind == yamltree.KindBool
	case t.name == intOrString:
		wanted, fits = "a whole number, a name or a percentage", kind == yamltree.KindNumber && notWhole == nil || kind == yamltree.KindString && notWhole != nil
	case t.name == quantity:
		wanted, fits = "a quantity, such as 500m", kind == yamltree.KindNumber || kind == yamltree.KindString && value.Text() != ""
	case strings.HasPrefix(t.name, listOf):
		wanted, fits = "a list", kind == yamltree.KindSequence
	}
	if fits {
		return ""
	}
	return wanted
}

// typeAt returns the type of the value that is to be written at a place. The finding says
// that a mapping or list would be created on the way where none may be.
func typeAt(at yamltree.Place, value *yamltree.Node) (fieldType, *errtypes.Finding) {
	holder, steps := at.Steps()
	if len(steps) == 0 {
		return typeOf(value), nil
	}
	n := holder.Node()
	t := typeOf(n)
	for i, step := range steps {
		if n.Kind() == yamltree.KindNull {
			if wrong := t.cannotHold(holder, steps[i:]); wrong != nil {
				return fieldType{}, wrong
			}
		}
		if step.Index < 0 {
			holder, n = holder.Key(step.Key), n.Get(step.Key)
		} else {
			holder = holder.Index(step.Index)
			n = holder.Node()
		}
		if i == len(steps)-1 {
			n = value
		}
		t = t.below(step, n)
	}
	return t, nil
}

// cannotHold returns the finding for a path that goes on below a missing value of type t,
// if that may not be the mapping or list which the path would create.
func (t fieldType) cannotHold(at yamltree.Place, rest []yamltree.Step) *errtypes.Finding {
	created := yamltree.Mapping()
	if rest[0].Index >= 0 {
		created = yamltree.Sequence()
	}
	wanted := t.lacks(created)
	if wanted == "" {
		return nil
	}
	return at.Breaks(yamltree.RuleWrongType, "Kubernetes wants "+wanted+" here, but the path would create "+created.Kind().String(), dottedKeyHint(t, rest))
}

// dottedKeyHint is for a path that goes on below a value of type t.
func dottedKeyHint(t fieldType, rest []yamltree.Step) string {
	key := t.key
	for _, step := range rest {
		if key += "." + step.Key; step.Index >= 0 || strings.HasPrefix(t.name, listOf) {
			return ""
		}
	}
	return "write a key with dots in brackets, as in [" + phrase.Quote(key) + "]"
}

// mistyped returns the finding for putting value in the place of old, if that brings in a
// value of a type that Kubernetes refuses there.
func mistyped(at yamltree.Place, old, value *yamltree.Node) *errtypes.Finding {
	t, wrong := typeAt(at, value)
	if wrong != nil {
		return wrong
	}
	return t.judge(at, old, value)
}

func (t fieldType) judge(at yamltree.Place, old, value *yamltree.Node) *errtypes.Finding {
	if !t.inObject {
		return nil
	}
	if wanted := t.lacks(value); wanted != "" && !value.Equal(old) {
		if wanted == int32Range {
			return at.Breaks(yamltree.RuleWrongType, "Kubernetes wants "+wanted+" here", "")
		}
		if t.name == base64Type && value.Kind() == yamltree.KindString {
			return at.Breaks(yamltree.RuleWrongType, "Kubernetes wants base64 here, but the new value is other text", "encode it, or in a Secret write it under stringData")
		}
		return at.Breaks(yamltree.RuleWrongType, "Kubernetes wants "+wanted+" here, but the new value is "+value.Kind().String(), "")
	}
	for key, field := range value.Fields() {
		if wrong := t.below(yamltree.Step{Key: key, Index: -1}, field).judge(at.Key(key), old.Get(key), field); wrong != nil {
			return wrong
		}
	}
	var oldItems map[string]bool
	for i, item := range value.Items() {
		wrong := t.below(yamltree.Step{Index: i}, item).judge(at.Index(i), nil, item)
		if wrong != nil && oldItems == nil {
			oldItems = fingerprints(old)
		}
		if wrong != nil && !oldItems[item.Fingerprint()] {
			return wrong
		}
	}
	return nil
}

func fingerprints(list *yamltree.Node) map[string]bool {
	has := map[string]bool{}
	for _, item := range list.Items() {
		has[item.Fingerprint()] = true
	}
	return has
}
