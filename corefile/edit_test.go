package corefile_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
)

type edit = func(*corefile.File) error

func setStub(zone string, upstreams ...string) edit {
	return func(f *corefile.File) error { return f.SetStubZone(zone, upstreams...) }
}

func removeStub(zone string) edit {
	return func(f *corefile.File) error { return f.RemoveStubZone(zone) }
}

func setUpstreams(block, zone string, upstreams ...string) edit {
	return func(f *corefile.File) error { return f.SetUpstreams(block, zone, upstreams...) }
}

func addHost(addr string, names ...string) edit {
	ip, _ := netip.ParseAddr(addr)
	return func(f *corefile.File) error { return f.AddHost("", ip, names...) }
}

func setHost(addr string, names ...string) edit {
	return func(f *corefile.File) error { return f.SetHost("", netip.MustParseAddr(addr), names...) }
}

func setBlock(key, plugin string) edit {
	return func(f *corefile.File) error {
		return f.SetBlock(corefile.Block{Keys: []string{key}, Directives: []corefile.Directive{{Name: plugin}}})
	}
}

func removeBlock(block string) edit {
	return func(f *corefile.File) error { return f.RemoveBlock(block) }
}

func removeHost(names ...string) edit {
	return func(f *corefile.File) error { return f.RemoveHost("", names...) }
}

func setPlugin(block, plugin string, args ...string) edit {
	return func(f *corefile.File) error { return f.SetPlugin(block, plugin, args...) }
}

func addPlugin(d corefile.Directive) edit {
	return func(f *corefile.File) error { return f.AddPlugin("", d) }
}

func removePlugin(plugin string) edit {
	return func(f *corefile.File) error { return f.RemovePlugin("", plugin) }
}

func setOption(plugin, option string, args ...string) edit {
	return func(f *corefile.File) error { return f.SetOption("", plugin, option, args...) }
}

func removeOption(plugin, option string) edit {
	return func(f *corefile.File) error { return f.RemoveOption("", plugin, option) }
}

// sides takes apart text in which «old→new» marks each change.
func sides(marked string) (before, after string) {
	for {
		common, rest, found := strings.Cut(marked, "«")
		before, after = before+common, after+common
		if !found {
			return before, after
		}
		var change string
		change, marked, _ = strings.Cut(rest, "»")
		old, updated, _ := strings.Cut(change, "→")
		before, after = before+old, after+updated
	}
}

var editTests = map[string]struct {
	edit edit
	text string
}{
	"first stub": {setStub("a.test", "10.0.0.2"), "# none\n«→\na.test:53 {\n    errors\n    cache 30\n    forward . 10.0.0.2\n}\n»"},
	"stub takes the acl": {setStub("a.test", "10.0.0.2"),
		"(s) {\n acl {\n  allow net {$NET}\n  block\n }\n}\n. {\n import s\n}\n«→\na.test {\n errors\n cache 30\n acl {\n  allow net {$NET}\n  block\n }\n forward . 10.0.0.2\n}\n»"},
	"stub takes the nearest acl": {setStub("a.test", "10.0.0.2"),
		".:53 {\n log\n}\ntest {\n acl {\n  drop\n }\n}\n«→a.test:53 {\n errors\n cache 30\n acl {\n  drop\n }\n forward . 10.0.0.2\n}\n»"},
	"stub takes the only view": {setStub("a.test", "10.0.0.2"),
		". {\n view in {\n  expr true\n }\n}\n«→\na.test {\n errors\n cache 30\n view in {\n  expr true\n }\n forward . 10.0.0.2\n}\n»"},
	"stub takes port and bind": {setStub("a.test", "10.0.0.2", "[fd00::2]:5353"),
		"(s) {\n\tbind {$IP} ::1\n}\n.:5353 {\n\timport s\n}\n«→\na.test:5353 {\n\terrors\n\tcache 30\n\tbind {$IP} ::1\n\tforward . 10.0.0.2 [fd00::2]:5353\n}\n»"},
	"stub takes a variable port": {setStub("10.0.0.0/8", "10.0.0.2"), ".:{$PORT} {\n  log\n} # end«→\n\n10.0.0.0/8:{$PORT} {\n  errors\n  cache 30\n  forward . 10.0.0.2\n}»"},
	"stub among close blocks":    {setStub("a.test", "10.0.0.2"), "b {\n log\n}\n. {\n log\n}\n«→a.test {\n errors\n cache 30\n forward . 10.0.0.2\n}\n»"},
	"stub that exists":           {setStub("A.test.", "10.0.0.3"), "a.test:53 {\n forward  .« 10.0.0.2→»  10.0.0.3 { # why\n  force_tcp\n }\n}\n"},
	"stub on another port":       {setStub("a.test:54", "10.0.0.3"), "a.test {\n whoami\n}\n«→\na.test:54 {\n errors\n cache 30\n forward . 10.0.0.3\n}\n»"},
	"remove the last stub":       {removeStub("a.test"), ". {\n log\n}\n«\na.test {\n forward . 10.0.0.2\n}\n→»"},
	"remove the first stub":      {removeStub("a.test"), "«a.test {\n forward . 10.0.0.2\n}\n\n→»# root\n. {\n log\n}\n"},
	"remove a middle stub":       {removeStub("a.test"), "b {\n}\n\n«a.test {\n forward . 10.0.0.2\n} # gone\n\n→». {\n}"},
	"remove a first key":         {removeStub("a.test"), "«a.test,\n→»b.test {\n forward . 10.0.0.2\n}\n"},
	"remove a last key":          {removeStub("b.test"), "a.test«, b.test→» {\n forward . 10.0.0.2\n}\n"},
	"remove no stub":             {removeStub("a.test"), ". {\n}\n"},

	"upstreams":           {setUpstreams("", ".", "10.0.0.2", "tls://10.0.0.3"), ". {\n forward . «/etc/resolv.conf→10.0.0.2 tls://10.0.0.3» {\n  force_tcp\n }\n}\n"},
	"specific goes first": {setUpstreams(".", "a.b.test", "10.0.0.2"), ". {\n forward c.test 10.0.0.1 # c\n«→ forward a.b.test 10.0.0.2\n» # b\n forward b.test 10.0.0.1\n forward . 10.0.0.1\n}\n"},
	"root goes last":      {setUpstreams(".", ".", "10.0.0.2"), ". {\n forward c.test 10.0.0.1\n«→ forward . 10.0.0.2\n»}\n"},
	"before an import":    {setUpstreams(".", "a.test", "10.0.0.2"), "(s) {\n forward . 10.0.0.1\n}\n. {\n«→ forward a.test 10.0.0.2\n» import s\n}\n"},
	"in a snippet":        {setUpstreams("(s)", ".", "10.0.0.2"), "(s) {\n forward . «10.0.0.1→10.0.0.2»\n}\n. {\n import s\n}\n"},
	"in a base file":      {setUpstreams(".", ".", "__PILLAR__CLUSTER__DNS__"), ". {\n forward . «__PILLAR__UPSTREAM__SERVERS__→__PILLAR__CLUSTER__DNS__»\n}\n"},
	"mends an error":      {setUpstreams("", ".", "10.0.0.2", "10.0.0.3"), ". {\n cache 0\n forward . «10.0.0.2,10.0.0.3→10.0.0.2 10.0.0.3»\n}\n"},

	"new hosts":          {addHost("10.0.0.7", "A.test", "a.test."), ". {\n\tlog\n«→\thosts {\n\t\t10.0.0.7 a.test\n\t\tfallthrough\n\t}\n»\tforward . 10.0.0.1\n}\n"},
	"before fallthrough": {addHost("fd00::7", "b.test"), ". {\n  hosts /etc/NodeHosts {\n     ttl 60\n«→     fd00::7 b.test\n»     # last\n     fallthrough\n  }\n}\n"},
	"joins its address":  {addHost("fd00::7", "a.test", "b.test"), ". {\n hosts {\n  FD00:0::7\tA.test«→ b.test» # why\n }\n}\n"},
	"remove hosts":       {removeHost("A.test", "x.test"), ". {\n hosts {\n  10.0.0.7« a.test→»  b.test\n«  10.0.0.8 a.test.\n  10.0.0.9 x.test\n→»  fallthrough a.test\n }\n}\n"},
	"comment on a name":  {removeHost("b.test"), ". {\n hosts {\n  10.0.0.7 a.test#why« b.test→»\n }\n}\n"},
	"remove no host":     {removeHost("a.test"), ". {\n}\n"},

	"host moves":                {setHost("10.0.0.8", "a.test"), ". {\n hosts {\n  «10.0.0.7→10.0.0.8» a.test # why\n  fd00::7 a.test\n }\n}\n"},
	"host leaves a shared line": {setHost("10.0.0.8", "a.test"), ". {\n hosts {\n  10.0.0.7« a.test→» b.test\n«→  10.0.0.8 a.test\n» }\n}\n"},
	"host joins its address":    {setHost("10.0.0.8", "a.test"), ". {\n hosts {\n«  10.0.0.7 a.test\n→»  10.0.0.8 b.test«→ a.test»\n }\n}\n"},
	"host beside an owner's":    {addHost("10.0.0.7", "b.test"), ". {\n hosts {\n  10.0.0.7 a.test # clustercfg/owner: x\n«→  10.0.0.7 b.test\n» }\n}\n"},

	"new block":       {setBlock("a.test", "whoami"), ".:54 {\n bind ::2\n}\n«→\na.test:54 {\n bind ::2\n whoami\n}\n»"},
	"replace a block": {setBlock("A.test", "whoami"), "# stays\n«a.test:53 {\n log # goes\n}→A.test {\n whoami\n}»\n. {\n}\n"},
	"the same block":  {setBlock("a.test", "whoami"), "a.test {\n whoami # stays\n}\n"},
	"remove a block":  {removeBlock("b"), ". {\n}\n«\na b {\n kubernetes\n}\n→»"},
	"remove no block": {removeBlock("b"), ". {\n}\n"},

	"set arguments":     {setPlugin("", "cache", "60"), "a.test {\n cache   «30→60»   {\n  keepttl\n }\n}\n"},
	"keep quotes":       {setPlugin("", "log", "a.test", "{name}"), ". {\n log «.→a.test» «\"{remote}\"→\"{name}\"»\n}\n"},
	"add quotes":        {setPlugin("", "log", ".", `{name} "#"`), ". {\n log«→ . \"{name} \\\"#\\\"\"»#c\n}\n"},
	"drop arguments":    {setPlugin("", "cache"), ". {\n cache« 30 a.test→» # why\n}\n"},
	"comment on a word": {setPlugin("", "cache", "30"), ". {\n cache 30#why« a.test→»\n}\n"},
	"select by words":   {setPlugin("", "rewrite name b", "y"), ". {\n rewrite name a x\n rewrite name b «x→y»\n}\n"},
	"select by port":    {setPlugin(".:54", "log"), ". {\n}\n.:54 {\n«→    log\n»}\n"},
	"select by view":    {setPlugin(". in", "log"), ". {\n view in\n«→ log\n»}\n. {\n}\n"},
	"external plugin":   {setPlugin("", "shiny", "1"), ". {« →\n    shiny 1\n»}"},
	"block, no braces":  {setPlugin("", "log"), ".:53\nwhoami«→\nlog»"},
	"add with options":  {addPlugin(corefile.Directive{Name: "acl", Options: []corefile.Directive{{Name: "block"}}}), ". {\n  acl a.test\n«→  acl {\n    block\n  }\n»}\n"},
	"add an import":     {addPlugin(corefile.Directive{Name: "import", Args: []string{"*.conf"}}), ". {\n log\n«→ import *.conf\n»}\n"},
	"remove a plugin":   {removePlugin("cache"), ". {\n # stays\n« cache { # goes\n  keepttl\n }\n→» log\n}\n"},
	"remove its copies": {removePlugin("loop"), ". {\n« loop\n loop\n→»}\n"},
	"remove after {":    {removePlugin("loop"), ". {« loop→» # stays\n}\n"},
	"remove no plugin":  {removePlugin("loop"), ". {\n}\n"},

	"first option":       {setOption("forward", "force_tcp"), ". {\n  forward . 10.0.0.1«→ {» # why\n«→    force_tcp\n  }\n»}\n"},
	"one of two options": {setOption("cache", "disable denial", "b.test"), ". {\n cache {\n  disable success a.test\n  disable denial «a→b».test\n }\n}\n"},
	"option on one line": {setOption("forward", "force_tcp"), ". {\n forward . 10.0.0.1 { max_fails 2« →\n  force_tcp\n »}\n}\n"},
	"remove an option":   {removeOption("forward a.test", "force_tcp"), ". {\n forward a.test 10.0.0.1 {\n«  force_tcp\n→» }\n forward . 10.0.0.1\n}\n"},
	"remove in one line": {removeOption("forward", "max_fails"), ". {\n forward . 10.0.0.1 { «max_fails 2 →»}\n}\n"},
}

func TestEdits(t *testing.T) {
	styles := map[string]func(string) string{
		"LF":   func(s string) string { return s },
		"CRLF": func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":  func(s string) string { return "\uFEFF" + s },
	}
	for name, tt := range editTests {
		for style, restyle := range styles {
			before, after := sides(restyle(tt.text))
			if style == "CRLF" && !strings.Contains(before, "\n") {
				continue // there is no line ending to imitate
			}
			t.Run(name+"/"+style, func(t *testing.T) {
				f := parse(t, before)
				for range 2 {
					require.NoError(t, tt.edit(f))
					assert.Equal(t, after, string(f.Bytes()))
					assert.Equal(t, before != after, f.Changed())
				}
			})
		}
	}
}

func TestEditSavesUTF16AsUTF8(t *testing.T) {
	f := parse(t, utf16LE(". {\r\n cache 30\r\n}\r\n"))
	require.NoError(t, f.SetPlugin("", "cache", "30"))
	assert.False(t, f.Changed())
	require.NoError(t, f.SetPlugin("", "cache", "60"))
	assert.Equal(t, ". {\r\n cache 60\r\n}\r\n", string(f.Bytes()))
}

func TestEditsRefused(t *testing.T) {
	const plain = ". { ; bind 10.0.0.53 ; cache 30 ; forward . 10.0.0.1 ; }"
	ring := corefile.Directive{Name: "p", Options: make([]corefile.Directive, 2)}
	ring.Options[0], ring.Options[1] = ring, ring
	for name, tt := range map[string]struct {
		text    string
		edit    edit
		reason  errtypes.Reason
		message string
	}{
		"no such block":        {"a { ; } ; b:54 { ; }", setPlugin("c", "log"), errtypes.NotFound, `"a" (line 1), "b:54" (line 3)`},
		"two blocks":           {". { ; } ; .:54 { ; }", setPlugin("", "log"), errtypes.Ambiguous, `"." (line 1), ".:54" (line 3)`},
		"no such plugin":       {plain, setOption("hosts", "ttl", "5"), errtypes.NotFound, `"cache" (line 3)`},
		"two plugins":          {". { ; forward a ::2 ; forward . ::2 ; }", removePlugin("forward"), errtypes.Ambiguous, `"forward a" (line 2), "forward ." (line 3)`},
		"two root blocks":      {". { ; bind ::2 ; } ; . { ; bind ::3 ; }", setStub("a.test", "::4"), errtypes.Ambiguous, "several ports or addresses"},
		"from a snippet":       {"(s) { ; cache ; } ; (t) { ; import s ; } ; . { ; import t ; }", setPlugin("", "cache", "5"), errtypes.Conflict, "snippet (s)"},
		"remove from there":    {"(s) { ; cache ; } ; . { ; import s ; }", removePlugin("cache"), errtypes.Conflict, "snippet (s)"},
		"no name":              {plain, removePlugin(" "), errtypes.Required, "empty"},
		"line break":           {plain, setPlugin("", "cache", "30\n}"), errtypes.InvalidValue, "line break"},
		"brace":                {plain, setOption("cache", "success", "}"), errtypes.InvalidValue, "brace"},
		"variable":             {plain, setUpstreams("", ".", "{$HOME}"), errtypes.InvalidValue, "environment variable"},
		"endless options":      {plain, addPlugin(ring), errtypes.TooDeep, "deeper"},
		"would not start":      {plain, setOption("forward", "expire", "10"), errtypes.InvalidValue, "with a unit"},
		"second cache":         {plain, addPlugin(corefile.Directive{Name: "cache"}), errtypes.Duplicate, "only once"},
		"would loop":           {plain, setStub("a.test", "10.0.0.53"), corefile.ReasonForwardLoop, "itself"},
		"no upstream":          {plain, setStub("a.test"), errtypes.Required, "no upstream"},
		"list as upstream":     {plain, setUpstreams("", ".", "10.0.0.2,10.0.0.3"), errtypes.InvalidHost, "is a list"},
		"bad port":             {plain, setUpstreams("", ".", "10.0.0.2:99999"), errtypes.InvalidPort, "99999"},
		"list as zone":         {plain, setStub("a.test,b.test", "10.0.0.2"), errtypes.InvalidHost, "is a list"},
		"address as zone":      {plain, setStub("10.0.0.2", "10.0.0.3"), errtypes.InvalidHost, "not a DNS name"},
		"empty zone":           {plain, removeStub(""), errtypes.InvalidHost, "empty"},
		"wide range":           {plain, setUpstreams("", "10.0.0.0/15", "10.0.0.2"), errtypes.InvalidValue, "stub zone"},
		"root as stub":         {plain, removeStub("."), errtypes.InvalidValue, "root zone"},
		"not a stub":           {"c.test { ; kubernetes ; }", setStub("c.test", "10.0.0.2"), errtypes.Conflict, "does not forward"},
		"more than a stub":     {"c.test { ; health ; forward . ::2 ; }", removeStub("c.test"), errtypes.Conflict, "health"},
		"shared stub":          {"a b { ; forward . ::2 ; }", setStub("a", "10.0.0.2"), errtypes.Conflict, "shares"},
		"comment among keys":   {"a, # why ; b { ; forward . ::2 ; }", removeStub("a"), errtypes.Unsupported, "comment"},
		"would make a snippet": {"a (s) { ; forward . ::2 ; }", removeStub("a"), errtypes.Unverified, "more than its target"},
		"after no braces":      {". ; whoami", setStub("a.test", "10.0.0.2"), errtypes.Unsupported, "no braces"},
		"after unclosed":       {". { ; cache { ; }", setStub("a.test", "10.0.0.2"), errtypes.Truncated, "never closed"},
		"into unclosed":        {". { ; cache { ; }", setPlugin("", "log"), errtypes.Truncated, "never closed"},
		"no address":           {plain, addHost("", "a.test"), errtypes.Required, "address"},
		"no host name":         {plain, addHost("10.0.0.7"), errtypes.Required, "no host name"},
		"wildcard host":        {plain, addHost("10.0.0.7", "*.a.test"), errtypes.InvalidHost, "*"},
		"outside the block":    {"a.test { ; }", addHost("10.0.0.7", "b.test"), errtypes.InvalidValue, "never be answered"},
		"taken by a stub":      {". { ; } ; a.test { ; hosts ; }", addHost("10.0.0.7", "x.a.test"), corefile.ReasonShadowed, `block of "a.test"`},
		"misread as a zone":    {plain, setPlugin("", "cache", "30s"), corefile.ReasonSuspiciousZone, "without a unit"},
		"range as upstream":    {plain, setStub("a.test", "10.0.0.2/33"), errtypes.InvalidHost, "single address"},
		"transport on a zone":  {plain, setStub("tls://a.test", "10.0.0.2"), errtypes.Unsupported, "before the upstreams"},
		"empty input":          {" ", setStub("a.test", "::2"), errtypes.Empty, "empty"},
		"mistyped plugin":      {plain, setPlugin("", "cahce"), corefile.ReasonUnknownPlugin, "cahce"},
		"mistyped option":      {plain, setOption("forward", "max_concurent", "5"), errtypes.UnknownField, "max_concurrent"},
		"option as plugin":     {plain, setPlugin("", "force_tcp"), corefile.ReasonUnknownPlugin, "option"},
		"mistyped snippet":     {plain, addPlugin(corefile.Directive{Name: "import", Args: []string{"common"}}), corefile.ReasonUnresolved, "snippet"},
		"snippet in use":       {"(s) { ; log ; } ; . { ; import s ; }", removeBlock("(s)"), corefile.ReasonUnresolved, "snippet"},
		"takes the domain":     {". { ; kubernetes cluster.local ; }", setStub("local", "::2"), corefile.ReasonShadowed, "cluster.local"},
		"takes k3s's domain":   {". { ; kubernetes cluster.local ; import custom/*.override ; }", setStub("local", "::2"), corefile.ReasonShadowed, "cluster.local"},
		"takes a host":         {". { ; hosts { ; ::7 x.a.test ; } ; }", setStub("a.test", "::2"), corefile.ReasonShadowed, "x.a.test"},
		"hosts takes all":      {plain, setPlugin("", "hosts", "/etc/hosts"), corefile.ReasonMissingFallthrough, "fallthrough"},
		"two acls":             {". { ; view a ; acl ; } ; . { ; whoami ; }", setStub("a.test", "::2"), errtypes.Ambiguous, "acl"},
		"some of the keys":     {"a b { ; whoami ; }", setBlock("a", "whoami"), errtypes.Conflict, "keys"},
		"an owner's block":     {"a { # clustercfg/owner: x ; log ; }", setBlock("a", "whoami"), errtypes.Conflict, `belongs to "x"`},
		"an owner's host":      {". { ; hosts { ; ::7 a # clustercfg/owner: x ; } ; }", setHost("::8", "a"), errtypes.Conflict, `belongs to "x"`},
		"no block named":       {plain, removeBlock(""), errtypes.Required, "empty"},
		"outside hosts":        {". { ; hosts f a.test ; }", addHost("10.0.0.7", "b.test"), errtypes.InvalidValue, "never be answered"},
	} {
		t.Run(name, func(t *testing.T) {
			f := parse(t, lines(tt.text))
			err := tt.edit(f)
			require.ErrorIs(t, err, tt.reason)
			assert.ErrorContains(t, err, tt.message)
			assert.Equal(t, lines(tt.text), string(f.Bytes()))
			assert.False(t, f.Changed())
		})
	}
}
