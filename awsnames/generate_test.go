package awsnames_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

type options = awsnames.GenerateOptions

// A vector freezes one result. Vectors may be added, and never changed.
type vector struct {
	Kind awsnames.Kind
	Base string
	options
	Name *string // nil for a refusal
}

func load[T any](tb testing.TB, name string) (value T) {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(data, &value))
	return value
}

func generate(t *testing.T, kind awsnames.Kind, base string, o options) string {
	t.Helper()
	name, err := awsnames.Generate(kind, base, o)
	require.NoError(t, err)
	return name
}

func TestGolden(t *testing.T) {
	var covered []awsnames.Kind
	for _, v := range load[[]vector](t, "golden.json") {
		covered = append(covered, v.Kind)
		name, err := awsnames.Generate(v.Kind, v.Base, v.options)
		if v.Name == nil {
			require.Error(t, err, "%+v gave %q", v, name)
			continue
		}
		require.NoError(t, err, "%+v", v)
		require.Equal(t, *v.Name, name, "%+v", v)
	}
	assert.Subset(t, covered, awsnames.Kinds())
}

func TestReportedCollisions(t *testing.T) {
	for _, file := range []string{"shared-prefix.json", "derived-name.json"} {
		in := load[struct {
			Input struct {
				Kind            awsnames.Kind
				Name, Suffix    string
				Names, Suffixes []string
			}
		}](t, file).Input
		if in.Name != "" {
			in.Names = []string{in.Name}
		} else {
			in.Suffixes = []string{in.Suffix}
		}
		var names []string
		for _, base := range in.Names {
			for _, suffix := range in.Suffixes {
				name := generate(t, in.Kind, base, options{Suffix: suffix})
				assert.Regexp(t, "-"+suffix+"$", name)
				assert.LessOrEqual(t, len(name), 32)
				names = append(names, name)
			}
		}
		assert.Len(t, names, 2, file)
		assert.Empty(t, awsnames.Check(in.Kind, names), file)
	}
}

func TestLookalikesAreDistinctOrReported(t *testing.T) {
	pairs := load[struct {
		Input struct {
			Pairs []struct {
				Kind awsnames.Kind
				A, B []string
			}
		}
	}](t, "sanitise.json").Input.Pairs
	require.Len(t, pairs, 3)

	for i, want := range []error{nil, awsnames.ReasonCollision, awsnames.ReasonCollision} {
		check := func(always bool) error {
			var names []string
			for _, parts := range [][]string{pairs[i].A, pairs[i].B} {
				names = append(names, generate(t, pairs[i].Kind, parts[0], options{Suffix: strings.Join(parts[1:], "-"), AlwaysHash: always}))
			}
			return awsnames.Check(pairs[i].Kind, names).Err()
		}
		assert.ErrorIs(t, check(false), want, pairs[i])
		assert.NoError(t, check(true), pairs[i])
	}
}

// A good name passes unchanged, so one that was generated is its own base.
func TestBaseThatSpellsOutAHash(t *testing.T) {
	for always, want := range map[bool]error{false: awsnames.ReasonCollision, true: nil} {
		o := options{Suffix: "nlb", AlwaysHash: always}
		names := []string{
			generate(t, awsnames.LoadBalancer, "orchard-staging-inference-pool-east", o),
			generate(t, awsnames.LoadBalancer, "orchard-staging-i-5bov4dbcgm", o),
		}
		assert.ErrorIs(t, awsnames.Check(awsnames.LoadBalancer, names).Err(), want, names)
	}
}

func TestGenerateRefuses(t *testing.T) {
	for _, tc := range []struct {
		kind    awsnames.Kind
		base    string
		options options
		reason  errtypes.Reason
		text    string
	}{
		{"elb", "a", options{}, errtypes.NotFound, "load-balancer"},
		{awsnames.IAMRole, "", options{Suffix: "nodes"}, errtypes.Required, "base:"},
		{awsnames.IAMRole, "a", options{MaxLength: -1}, errtypes.OutOfRange, "maxLength:"},
		{awsnames.IAMRole, "a", options{Suffix: "-"}, errtypes.InvalidValue, "suffix:"},
		{awsnames.IAMRole, strings.Repeat("a", limits.MaxBytes+1), options{}, errtypes.TooLarge, "64 MiB"},
		{awsnames.LoadBalancer, "a.b", options{Suffix: "nlb", MaxLength: 15}, errtypes.OutOfRange, "at least 16 characters, but the limit is 15"},
		{awsnames.LoadBalancer, "a", options{Suffix: "n_b"}, errtypes.InvalidValue, `suffix: load-balancer "...-n_b" contains "_"`},
		{awsnames.Secret, "db", options{Suffix: "worker"}, errtypes.InvalidValue, "(choose another suffix)"},
		{awsnames.S3Bucket, "logs", options{Suffix: "an"}, errtypes.InvalidValue, "account ID"},
		{awsnames.S3Bucket, "a", options{Suffix: "s3alias"}, awsnames.ReasonReserved, "suffix:"},
	} {
		name, err := awsnames.Generate(tc.kind, tc.base, tc.options)
		assert.Empty(t, name)
		assert.ErrorIs(t, err, tc.reason)
		assert.ErrorContains(t, err, tc.text)
	}
}

// By chance, 50 bits collide among a million names once in 2,000 tries. Their
// first 30 bits should collide in about 466 pairs, give or take 22, which shows
// that the bits are spread as evenly as chance would have it.
func TestMillionNamesWithOnePrefix(t *testing.T) {
	const stem = "orchard-staging-i-"
	hashes := make([]uint64, 1_000_000)
	for i := range hashes {
		name, err := awsnames.Generate(awsnames.LoadBalancer, "orchard-staging-inference-pool-"+strconv.Itoa(i), options{Suffix: "nlb"})
		if err != nil || len(name) != 32 || !strings.HasPrefix(name, stem) {
			t.Fatalf("name %d: %q, %v", i, name, err)
		}
		for _, c := range []byte(strings.TrimSuffix(name[len(stem):], "-nlb")) {
			hashes[i] = hashes[i]<<5 | uint64(strings.IndexByte("abcdefghijklmnopqrstuvwxyz234567", c))
		}
	}
	slices.Sort(hashes)
	collisions := func(characters int) (n int) {
		for i := 1; i < len(hashes); i++ {
			if (hashes[i]^hashes[i-1])>>(5*(10-characters)) == 0 {
				n++
			}
		}
		return n
	}
	assert.Zero(t, collisions(10))
	assert.InDelta(t, 466, collisions(6), 4*22)
}

var hashMark = regexp.MustCompile(`[A-Za-z0-9]-[a-z2-7]{10}`)

func FuzzGenerate(f *testing.F) {
	for _, v := range load[[]vector](f, "golden.json") {
		f.Add(v.Base, v.Suffix, uint8(v.MaxLength), v.AlwaysHash)
	}
	f.Add("\xff\x00", "\xff", uint8(0), false)
	f.Fuzz(func(t *testing.T, base, suffix string, maxLength uint8, always bool) {
		for _, kind := range awsnames.Kinds() {
			checkLaws(t, kind, base, options{Suffix: suffix, MaxLength: int(maxLength), AlwaysHash: always})
		}
	})
}

func checkLaws(t *testing.T, kind awsnames.Kind, base string, o options) {
	t.Helper()
	name, err := awsnames.Generate(kind, base, o)
	if err != nil {
		require.Equal(t, errtypes.Rejected, errtypes.ClassOf(err))
		require.True(t, base == "" || o.Suffix != "" || o.MaxLength != 0, "%s: any text has a name: %v", kind, err)
		return
	}
	require.NoError(t, awsnames.Validate(kind, name))
	require.Empty(t, awsnames.Check(kind, []string{name}), "outside the strictest rule")
	require.Equal(t, name, generate(t, kind, base, o), "not stable")
	require.Equal(t, name, generate(t, kind, name, options{}), "a good name was changed")
	if o.MaxLength > 0 {
		require.LessOrEqual(t, utf8.RuneCountInString(name), o.MaxLength)
	}

	bare := func(text string) string { return strings.TrimSuffix(text, ".fifo") }
	require.True(t, strings.HasSuffix(bare(name), bare(strings.TrimPrefix(o.Suffix, "-"))), "%s %q lost its suffix", kind, name)
	require.LessOrEqual(t, strings.Count(name, "--"), strings.Count(base, "--")+strings.Count(o.Suffix, "--"), name)
	if o.AlwaysHash || !strings.Contains(name, bare(base)) {
		require.Regexp(t, hashMark, name, "something was lost without a hash")
		require.NotRegexp(t, `^-|-$`, name)
		require.NotEqual(t, name, generate(t, kind, base+"\x00", o))
	}
}
