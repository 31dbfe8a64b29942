package validation_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/clustercfg/clustercfg/objref"
)

// The is* functions say what objref should accept: apimachinery's verdict, less
// the documented exceptions, each of which is marked.

var looksLikeVersion = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

func isGroup(s string) bool {
	return s == "" || len(validation.IsDNS1123Subdomain(s)) == 0 &&
		!looksLikeVersion.MatchString(s) // exception
}

func isCustomGroup(s string) bool { return isGroup(s) && strings.Contains(s, ".") }

func isAPIVersion(s string, isGroup func(string) bool) bool {
	gv, err := schema.ParseGroupVersion(s)
	return err == nil && isGroup(gv.Group) && len(validation.IsDNS1035Label(gv.Version)) == 0 &&
		(gv.Group != "" || s == "v1") // exception
}

func isKind(s string) bool {
	return len(validation.IsDNS1035Label(strings.ToLower(s))) == 0 &&
		!strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) // exception
}

func compareWithApimachinery(t *testing.T, s string) {
	t.Helper()
	versioned := objref.Ref{APIVersion: s, Kind: "K", Name: "a"}
	for _, tc := range []struct {
		rule objref.Rule
		ref  objref.Ref
		want bool
	}{
		{objref.Rule{}, ref(s, "K", "a"), isGroup(s)},
		{objref.Rule{CustomOnly: true}, ref(s, "K", "a"), isCustomGroup(s)},
		{objref.Rule{Versioned: true}, versioned, isAPIVersion(s, isGroup)},
		{objref.Rule{Versioned: true, CustomOnly: true}, versioned, isAPIVersion(s, isCustomGroup)},
		{objref.Rule{Kinds: []objref.GroupKind{{Kind: s}}}, ref("", s, "a"), isKind(s)},
		{objref.Rule{}, ref("", s, "a"), isKind(s) && unicode.IsUpper(rune(s[0]))}, // exception
		{objref.Rule{}, ref("", "K", s), len(validation.IsDNS1123Subdomain(s)) == 0},
		{objref.Rule{Names: objref.DNSLabel}, ref("", "K", s), len(validation.IsDNS1123Label(s)) == 0},
		{objref.Rule{Names: objref.PathSegment}, ref("", "K", s), s != "" && len(content.IsPathSegmentName(s)) == 0},
	} {
		if err := tc.rule.Validate("", tc.ref); (err == nil) != tc.want {
			t.Fatalf("%+v on %#v: got %v, but apimachinery says valid=%t", tc.rule, tc.ref, err, tc.want)
		}
	}
}

func TestEveryShortPartAgreesWithApimachinery(t *testing.T) {
	level, count := []string{""}, 0
	for range 6 {
		var next []string
		for _, s := range level {
			compareWithApimachinery(t, s)
			count++
			for _, c := range "avK1-./%" {
				next = append(next, s+string(c))
			}
		}
		level = next
	}
	t.Logf("compared %d strings", count)
}

func FuzzRefAgreesWithApimachinery(f *testing.F) {
	for _, r := range slices.Concat(refsFor(objref.Rule{}), refsFor(objref.Rule{Versioned: true})) {
		f.Add(r.Group + r.APIVersion)
	}
	for _, r := range slices.Concat(badRefs, oddRefs) {
		f.Add(r.Kind)
		f.Add(r.Name)
	}
	f.Fuzz(compareWithApimachinery)
}
