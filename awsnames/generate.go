package awsnames

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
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
	base32     = "abcdefghijklmnopqrstuvwxyz234567"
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
	if err := validateInput(base, options); err != nil {
		return "", err
	}
	d := draft{rule: &s.strictest}
	d.split(base, options)
	if !options.AlwaysHash {
		if name, ok := d.plain(); ok {
			return name, nil
		}
	}
	return d.hashed(kind, digest(strings.TrimPrefix(options.Suffix, "-"), base))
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
	base := strings.Join(parts, "-")
	if err := validateInput(base, options); err != nil {
		return "", err
	}
	d := draft{rule: &s.strictest}
	d.split(base, options)
	return d.hashed(kind, digest(strings.TrimPrefix(options.Suffix, "-"), parts...))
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

func (d *draft) split(base string, options GenerateOptions) {
	r := d.rule
	d.body, d.suffix, d.limit = base, strings.TrimPrefix(options.Suffix, "-"), r.max
	if options.MaxLength > 0 {
		d.limit = min(d.limit, options.MaxLength)
	}
	if r.opening != "" {
		d.body = strings.TrimPrefix(d.body, r.opening)
	}
	if r.ending != "" && (strings.HasSuffix(d.body, r.ending) || strings.HasSuffix(d.suffix, r.ending)) {
		d.body, d.suffix, d.ending = strings.TrimSuffix(d.body, r.ending), strings.TrimSuffix(d.suffix, r.ending), r.ending
	}
	if d.suffix != "" {
		d.hyphen = "-"
	}
	d.room = d.limit - len(r.opening) - len(d.hyphen) - r.alphabet.length(d.suffix) - len(d.ending)
}

// plain returns the name with its body untouched, if that is a good name.
func (d *draft) plain() (string, bool) {
	alphabet := d.rule.alphabet
	if d.body == "" || alphabet.length(d.body) > d.room || alphabet.firstOutside(d.body) != "" ||
		d.suffix != "" && strings.HasSuffix(d.body, "-") {
		return "", false
	}
	name := d.rule.opening + d.body + d.hyphen + d.suffix + d.ending
	return name, d.rule.judge(name).problem == none
}

// hashed returns the name with a stem and the hash in place of its body.
func (d *draft) hashed(kind Kind, hash uint64) (string, error) {
	stemRoom := d.room - len("-") - hashLength
	if stemRoom < 1 {
		return "", &errtypes.Finding{
			Reason:  errtypes.OutOfRange,
			Message: fmt.Sprintf("the %s needs a hash, and so at least %d characters, but the limit is %d", kind, d.limit-stemRoom+1, d.limit),
			Hint:    "shorten the suffix or raise the limit",
		}
	}
	name, f := d.assemble("", stemRoom, hash)
	if f.problem != none {
		name, f = d.assemble(filler, stemRoom, hash)
	}
	if f.problem != none { // All that is left of the caller's text is the suffix.
		finding := d.rule.explain(kind, "...-"+d.suffix+d.ending, f)
		finding.Field, finding.Hint = "suffix", cmp.Or(finding.Hint, "choose another suffix")
		return "", finding
	}
	return name, nil
}

func (d *draft) assemble(lead string, stemRoom int, hash uint64) (string, fault) {
	r := d.rule
	buffer := appendSome(make([]byte, 0, 128), r.opening)
	buffer = r.appendStem(buffer, lead, d.body, stemRoom)
	if len(buffer) == len(r.opening) {
		return "", fault{problem: isEmpty}
	}
	buffer = append(buffer, "-hhhhhhhhhh"...)
	mark := (*[hashLength]byte)(buffer[len(buffer)-hashLength:])
	for i := range mark {
		mark[i] = base32[hash>>(64-5)]
		hash <<= 5
	}
	tail := len(buffer)
	if d.suffix != "" {
		buffer = append(append(buffer, '-'), d.suffix...)
	}
	name := string(appendSome(buffer, d.ending))
	return name, r.judgeBody(name[len(r.opening):len(buffer)], name[tail:len(buffer)])
}

// appendSome is append for text that is nearly always empty, and saves the call
// that would copy nothing.
func appendSome(buffer []byte, text string) []byte {
	if text == "" {
		return buffer
	}
	return append(buffer, text...)
}

// appendStem appends at most room characters: lead, then text cleaned. The last
// of them is a letter or a digit.
func (r *rule) appendStem(name []byte, lead, text string, room int) []byte {
	if run := leadingRun(text); lead != "" || run != "/" || r.edges != 0 || !r.alphabet.ascii['/'] {
		text = text[len(run):] // Only the slash of an absolute path may stay.
	}
	start := len(name)
	name = appendSome(name, lead)
	name = r.alphabet.appendCleaned(name, text, room)
	name = name[:min(len(name), start+room)]
	if last := len(name) - 1; last >= start && !isAlnum(name[last]) {
		return name[:last]
	}
	return name
}

// digest hashes the parts and then the suffix as netstrings, so that no two lists have
// the same input, and returns the start of the sum.
func digest(suffix string, parts ...string) uint64 {
	input := make([]byte, 0, 192)
	for _, part := range parts {
		input = appendNetstring(input, part)
	}
	sum := sha256.Sum256(appendNetstring(input, suffix))
	return binary.BigEndian.Uint64(sum[:])
}

func appendNetstring(buffer []byte, text string) []byte {
	switch n := len(text); { // Short lengths are the usual ones, and quicker without strconv.
	case n < 10:
		buffer = append(buffer, digits[n], ':')
	case n < 100:
		buffer = append(buffer, digits[n/10], digits[n%10], ':')
	default:
		buffer = append(strconv.AppendInt(buffer, int64(n), 10), ':')
	}
	return append(append(buffer, text...), ',')
}
