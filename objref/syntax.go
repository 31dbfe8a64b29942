package objref

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// Kubernetes limits a subdomain as a whole, but not the labels in it.
const (
	maxSubdomain = 253
	maxLabel     = 63
)

const (
	label   = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	domain  = label + `(\.` + label + `)*`
	dotted  = label + `(\.` + label + `)+`
	version = `[a-z]([-a-z0-9]{0,61}[a-z0-9])?`
	// usualVersion is how versions are named by convention.
	usualVersion = `v[0-9]+((alpha|beta)[0-9]+)?`
	kindTail     = `([-A-Za-z0-9]*[A-Za-z0-9])?`
)

// A syntax is what one part of a reference may be. Go, the CRD schema and the
// policy all read it, which is why they agree.
type syntax struct {
	pattern   func() *regexp.Regexp
	except    func() *regexp.Regexp // what pattern should not match; RE2 has no lookahead
	maxLength int                   // 0 for no limit
	// want completes "must be ...".
	want string
}

const (
	wantSubdomain = "lower-case letters, digits, '-' and '.', with a letter or digit at each end and beside each dot"
	wantLabel     = "lower-case letters, digits and '-', with a letter or digit at each end"
)

var (
	anyGroup    = newSyntax(`^(`+domain+`)?$`, `^`+usualVersion+`$`, maxSubdomain, "an API group without a version, such as apps, or empty for the core group")
	customGroup = newSyntax(`^`+dotted+`$`, "", maxSubdomain, "an API group with a dot and without a version, such as example.com")

	anyAPIVersion    = newSyntax(`^(v1|`+domain+`/`+version+`)$`, `^([^/]{254}|`+usualVersion+`/)`, maxSubdomain+1+maxLabel, "a group and version, such as apps/v1, or v1 for the core group")
	customAPIVersion = newSyntax(`^`+dotted+`/`+version+`$`, `^[^/]{254}`, maxSubdomain+1+maxLabel, "a group with a dot and a version, such as example.com/v1")
	versionName      = newSyntax(`^`+version+`$`, "", maxLabel, "a version, such as v1 or v1beta1")

	anyKind   = newSyntax(`^[A-Za-z]`+kindTail+`$`, "", maxLabel, "a kind in letters, digits and inner '-', with a letter first, such as ConfigMap")
	usualKind = newSyntax(`^[A-Z]`+kindTail+`$`, "", maxLabel, "a kind in letters, digits and inner '-', with a capital first, such as ConfigMap")

	subdomainName   = newSyntax(`^`+domain+`$`, "", maxSubdomain, "a name in "+wantSubdomain)
	labelName       = newSyntax(`^`+label+`$`, "", maxLabel, "a name in "+wantLabel)
	pathSegmentName = newSyntax(`^[^/%]+$`, `^\.\.?$`, 0, "a name without '/' or '%', other than '.' and '..'")
)

func newSyntax(pattern, except string, maxLength int, want string) syntax {
	s := syntax{pattern: lazy.Regexp(pattern), maxLength: maxLength, want: want}
	if except != "" {
		s.except = lazy.Regexp(except)
	}
	return s
}

func (s syntax) tooLong(value string) bool { return s.maxLength > 0 && len(value) > s.maxLength }

func (s syntax) allows(value string) bool {
	return !s.tooLong(value) && s.pattern().MatchString(value) && (s.except == nil || !s.except().MatchString(value))
}

// check returns nil if s allows value, and otherwise a finding with the advice
// that suits any part. Callers refine it.
func (s syntax) check(key, value string, reason errtypes.Reason) *errtypes.Finding {
	if s.allows(value) {
		return nil
	}
	f := &errtypes.Finding{Reason: reason, Field: key, Message: phrase.Quote(value) + " is not valid", Hint: "give " + s.want}
	trimmed := strings.TrimSpace(value)
	switch {
	case value == "":
		f.Reason, f.Message = errtypes.Required, "a value is required"
	case s.tooLong(value):
		f.Message, f.Hint = fmt.Sprintf("%s is longer than %d characters", phrase.Quote(value), s.maxLength), ""
	case trimmed != "" && s.allows(trimmed):
		f.Message, f.Hint = phrase.Quote(value)+" has white space around it", "write "+trimmed
	case trimmed != "" && s.allows(strings.ToLower(trimmed)):
		f.Message, f.Hint = phrase.Quote(value)+" has capitals", "write "+strings.ToLower(trimmed)
	}
	return f
}

// groupSyntax returns the syntax of the part that groupKey names.
func (r Rule) groupSyntax() syntax {
	switch {
	case r.Versioned && r.CustomOnly:
		return customAPIVersion
	case r.Versioned:
		return anyAPIVersion
	case r.CustomOnly:
		return customGroup
	default:
		return anyGroup
	}
}

func (r Rule) kindSyntax() syntax {
	if len(r.Kinds) > 0 { // The list decides, and may hold a legal kind such as "widget".
		return anyKind
	}
	return usualKind
}

func (r Rule) nameSyntax() syntax {
	switch r.Names {
	case DNSLabel:
		return labelName
	case PathSegment:
		return pathSegmentName
	default:
		return subdomainName
	}
}
