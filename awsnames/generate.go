package awsnames

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

const (
	hashLength = 10 // characters of five bits each
	// filler leads a stem that cannot start a name by itself.
	filler = "x-"
)

// GenerateOptions adjusts [Generate].
type GenerateOptions struct {
	// Suffix says what the resource is for, such as "nlb" or "6443". It follows
	// a hyphen, which may be written or left out, counts towards the length and
	// is never cut or altered.
	Suffix string
	// MaxLength lowers the kind's limit, to leave room for text that something
	// else adds. Zero, or more than the kind allows, means the kind's limit.
	MaxLength int
	// AlwaysHash adds the hash even if the name is valid without it. That keeps
	// apart inputs that differ only in case or in where the suffix begins, and a
	// base that equals another input's stem and hash.
	AlwaysHash bool
}

// Generate returns a valid name of the kind for base, which may be any text. The
// same arguments give the same name in every release.
//
// If base, with its suffix, satisfies the strictest known rule for the kind, it
// is returned as it is. Otherwise the name is STEM-HASH-SUFFIX, where STEM is as
// much of base as fits, cleaned, and HASH is 50 bits of the SHA-256 of the
// untouched base and suffix.
//
// The name of a KMS alias starts with "alias/", and that of a FIFO queue keeps
// ".fifo" at its end. It is an error if base is empty, if the kind does not
// allow the suffix, or if the limit leaves no room for the hash.
func Generate(kind Kind, base string, options GenerateOptions) (string, error) {
	s, err := lookUp(kind)
	if err != nil {
		return "", err
	}
	if base == "" && s.strictest.min == 0 && options.Suffix == "" && !options.AlwaysHash {
		return "", nil
	}
	d, err := newDraft(&s.strictest, base, options)
	if err != nil {
		return "", err
	}
	if name, ok := d.plain(); ok && !options.AlwaysHash {
		return name, nil
	}
	return d.hashed(kind, digest(base, strings.TrimPrefix(options.Suffix, "-")))
}

// GenerateFrom is like [Generate] for a name of several parts, such as a team and an
// environment. It joins them with hyphens and always adds a hash of the separate parts, so
// that "team-a" and "dev" get another name than "team" and "a-dev". No part may be empty.
func GenerateFrom(kind Kind, parts []string, options GenerateOptions) (string, error) {
	s, err := lookUp(kind)
	if err != nil {
		return "", err
	}
	if i := slices.Index(parts, ""); i >= 0 {
		return "", &errtypes.Finding{Reason: errtypes.Required, Field: fmt.Sprintf("parts[%d]", i), Message: "must not be empty"}
	}
	d, err := newDraft(&s.strictest, strings.Join(parts, "-"), options)
	if err != nil {
		return "", err
	}
	return d.hashed(kind, digest(append(slices.Clip(parts), strings.TrimPrefix(options.Suffix, "-"))...))
}

func validateInput(base string, options GenerateOptions) error {
	switch {
	case base == "":
		return &errtypes.Finding{Reason: errtypes.Required, Field: "base", Message: "must not be empty"}
	case options.MaxLength < 0:
		return &errtypes.Finding{Reason: errtypes.OutOfRange, Field: "maxLength", Message: "must not be negative"}
	case strings.HasPrefix(options.Suffix, "--"), strings.HasSuffix(strings.TrimSuffix(options.Suffix, ".fifo"), "-"):
		return &errtypes.Finding{
			Reason:  errtypes.InvalidValue,
			Field:   "suffix",
			Message: phrase.Quote(options.Suffix) + " would leave a hyphen at the end, or two in a row",
			Hint:    `write it as "nlb" or "-nlb"`,
		}
	}
	return limits.CheckSize("the name", len(base)+len(options.Suffix))
}

// A draft is a name in parts: the rule's opening, a body that may be rewritten,
// and a suffix and an ending that may not.
type draft struct {
	rule           *rule
	body           string
	hyphen, suffix string // both empty, or neither
	ending         string
	limit          int // on the whole name
	room           int // what the limit leaves for the body
}

func newDraft(r *rule, base string, options GenerateOptions) (draft, error) {
	d := draft{rule: r, body: strings.TrimPrefix(base, r.opening), suffix: strings.TrimPrefix(options.Suffix, "-"), limit: r.max}
	if options.MaxLength > 0 {
		d.limit = min(d.limit, options.MaxLength)
	}
	if r.ending != "" && (strings.HasSuffix(d.body, r.ending) || strings.HasSuffix(d.suffix, r.ending)) {
		d.body, d.suffix, d.ending = strings.TrimSuffix(d.body, r.ending), strings.TrimSuffix(d.suffix, r.ending), r.ending
	}
	if d.suffix != "" {
		d.hyphen = "-"
	}
	d.room = d.limit - len(r.opening) - len(d.hyphen) - r.alphabet.length(d.suffix) - len(d.ending)
	return d, validateInput(base, options)
}

func (d *draft) with(body string) string {
	return d.rule.opening + body + d.hyphen + d.suffix + d.ending
}

// plain returns the name with its body untouched, and whether that is a good name.
func (d *draft) plain() (string, bool) {
	alphabet, name := d.rule.alphabet, d.with(d.body)
	fits := d.body != "" && alphabet.length(d.body) <= d.room && alphabet.firstOutside(d.body) == ""
	return name, fits && (d.suffix == "" || !strings.HasSuffix(d.body, "-")) && d.rule.judge(name) == nil
}

// hashed returns the name with a stem and the hash in place of its body.
func (d *draft) hashed(kind Kind, hash string) (string, error) {
	stemRoom := d.room - len("-") - hashLength
	if stemRoom < 1 {
		return "", &errtypes.Finding{
			Reason:  errtypes.OutOfRange,
			Message: fmt.Sprintf("the %s needs a hash, and so at least %d characters, but the limit is %d", kind, d.limit-stemRoom+1, d.limit),
			Hint:    "shorten the suffix or raise the limit",
		}
	}
	if stem := d.rule.stem("", d.body, stemRoom); stem != "" && d.rule.judge(d.with(stem+"-"+hash)) == nil {
		return d.with(stem + "-" + hash), nil
	}
	name := d.with(d.rule.stem(filler, d.body, stemRoom) + "-" + hash)
	if f := d.rule.judge(name); f != nil { // All that is left of the caller's text is the suffix.
		finding := f.finding(kind, "...-"+d.suffix+d.ending)
		finding.Field, finding.Hint = "suffix", cmp.Or(finding.Hint, "choose another suffix")
		return "", finding
	}
	return name, nil
}

// stem returns at most room characters: lead, then text cleaned. The last of them is a
// letter or a digit.
func (r *rule) stem(lead, text string, room int) string {
	if run := leadingRun(text); lead != "" || run != "/" || r.edges != 0 || !r.alphabet.ascii['/'] {
		text = text[len(run):] // Only the slash of an absolute path may stay.
	}
	stem := lead + r.alphabet.clean(text, room)
	stem = stem[:min(len(stem), room)]
	if last := len(stem) - 1; last >= 0 && !isAlnum(stem[last]) {
		return stem[:last]
	}
	return stem
}

// digest hashes texts as netstrings, so that no two lists have the same input, and
// returns the start of the sum in lower-case base32.
func digest(texts ...string) string {
	input := make([]byte, 0, 256)
	for _, text := range texts {
		input = append(strconv.AppendInt(input, int64(len(text)), 10), ":"+text+","...)
	}
	sum := sha256.Sum256(input)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:hashLength])[:hashLength])
}
