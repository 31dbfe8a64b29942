package netfilter

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/source"
)

// A Ruleset is what the kernel would hold once it has run a script.
type Ruleset struct {
	start     place
	tables    map[tableKey]*table
	variables map[string]statement
	// opaque is about the first statement that could have changed anything.
	opaque *doubt
	// recognised says that the text has at least one nft command.
	recognised bool
}

type tableKey struct{ family, name string }

type table struct {
	tableKey
	dormant bool
	chains  map[string]*chain
	sets    map[string]*set
}

type chain struct {
	table    *table
	name     string
	at       place
	hook     string
	nat      bool // its type is nat
	priority int
	policy   string
	inserted []statement // in reverse order, before rules
	rules    []statement
}

// A set is a named set or map.
type set struct {
	elements statement // blocks
	dynamic  bool      // its elements change at run time
}

func (r *Ruleset) giveUp(s statement) {
	if r.opaque == nil {
		d := notUnderstood(s)
		d.why += "; give the output of nft list ruleset"
		r.opaque = &d
	}
}

// GiveUp leaves every verdict unknown, because of the text at an offset of file.
func (r *Ruleset) GiveUp(file *source.Text, offset int, why string) {
	r.opaque = cmp.Or(r.opaque, &doubt{why, place{file, offset}})
}

// expand puts the values of variables in their place. Blocks are shared, not
// copied, so a chain of definitions cannot grow here.
func (r *Ruleset) expand(s statement) statement {
	for i, n := range s {
		if name, ok := strings.CutPrefix(n.text, "$"); ok && len(r.variables[name]) == 1 {
			s[i].text, s[i].block = r.variables[name][0].text, r.variables[name][0].block
			continue
		}
		for _, inner := range n.block {
			if verb := inner.word(0); verb == "define" || verb == "redefine" || verb == "undefine" {
				r.giveUp(inner) // It has a scope of its own.
			}
			r.expand(inner)
		}
	}
	return s
}

// run carries out a top-level command.
func (r *Ruleset) run(s statement) {
	switch verb := s.word(0); verb {
	case "define", "redefine":
		r.variables[s.word(1)] = r.expand(s)[min(3, len(s)):]
	case "undefine":
		delete(r.variables, s.word(1))
	case "include":
		r.giveUp(s)
	case "add", "create", "insert", "flush", "delete", "destroy":
		r.command(verb, r.expand(s)[1:], s)
	case "table", "chain", "rule", "set", "map", "element":
		r.command("add", r.expand(s), s)
	default:
		r.giveUp(s)
		return
	}
	r.recognised = true
}

// command carries out "VERB OBJECT [FAMILY] TABLE [NAME] ...".
func (r *Ruleset) command(verb string, s, whole statement) {
	object := s.word(0)
	if verb == "flush" && object == "ruleset" && len(s) == 1 {
		r.tables, r.opaque = map[tableKey]*table{}, nil
		return
	}
	key := tableKey{family: "ip"}
	if slices.Contains([]string{"ip", "ip6", "inet", "arp", "bridge", "netdev"}, s.word(1)) {
		key.family, s = s.word(1), s[1:]
	}
	if len(s) < 2 || object != "table" && len(s) < 3 {
		r.giveUp(whole)
		return
	}
	key.name, s = s[1].unquoted(), s[2:]
	if r.tables[key] == nil {
		r.tables[key] = &table{tableKey: key, chains: map[string]*chain{}, sets: map[string]*set{}}
		if object != "table" { // The rest of that table is somewhere else.
			r.giveUp(whole)
		}
	}
	if !r.apply(strings.Replace(verb, "create", "add", 1)+" "+object, r.tables[key], s) {
		r.giveUp(whole)
	}
}

// apply reports whether it knows the command.
func (r *Ruleset) apply(command string, t *table, s statement) bool {
	switch command {
	case "add table":
		if t.dormant { // Adding it again without the flag wakes it.
			return false
		}
		for _, inner := range body(s) {
			r.declare(t, inner)
		}
	case "delete table", "destroy table":
		delete(r.tables, t.tableKey)
		return len(s) == 0
	case "flush table":
		for _, c := range t.chains {
			c.inserted, c.rules = nil, nil
		}
	case "add chain", "add set", "add map":
		r.declare(t, append(statement{{text: strings.TrimPrefix(command, "add "), at: s[0].at}}, s...))
	case "add element":
		t.set(s[0].text).elements = append(t.set(s[0].text).elements, s[1:]...)
	case "add rule", "insert rule", "flush chain":
		c := t.chains[s[0].unquoted()]
		if c == nil || slices.Contains([]string{"position", "handle", "index"}, s.word(1)) {
			return false
		}
		c.edit(command, slices.Clone(s[1:])) // The copy takes half the room of the whole command.
	default:
		return false
	}
	return true
}

func (c *chain) edit(command string, rule statement) {
	switch {
	case command == "flush chain":
		c.inserted, c.rules = nil, nil
	case len(rule) == 0:
	case command == "insert rule":
		c.inserted = append(c.inserted, rule)
	default:
		c.rules = append(c.rules, rule)
	}
	c.table.noteUpdates(rule)
}

// body returns the statements in the braces that end s.
func body(s statement) []statement {
	if len(s) == 0 {
		return nil
	}
	return s[len(s)-1].block
}

// declare takes a statement of a table's block.
func (r *Ruleset) declare(t *table, s statement) {
	switch s.word(0) {
	case "flags":
		t.dormant = s.mentions("dormant")
	case "set", "map":
		t.set(s.word(1)).declare(body(s))
	case "chain":
		r.declareChain(t, s)
	case "comment", "counter", "quota", "limit", "ct", "flowtable", "synproxy", "secmark":
		// These act only through rules, which are not understood if it matters.
	default:
		r.giveUp(s)
	}
}

func (r *Ruleset) declareChain(t *table, s statement) {
	name := strings.Trim(s.word(1), `"`)
	if t.chains[name] == nil {
		t.chains[name] = &chain{table: t, name: name, at: s[0].at, policy: "accept"}
	}
	c := t.chains[name]
	var needsHook statement
	for _, inner := range body(s) {
		switch inner.word(0) {
		case "type":
			if c.hook = inner.word(3); inner.word(2) != "hook" || !isHook(c.hook) || inner.mentions("policy") {
				r.giveUp(inner)
			}
			c.nat, c.priority = inner.word(1) == "nat", priorityOf(inner)
		case "policy":
			needsHook = inner
			if c.policy = strings.Trim(inner.word(1), `"`); c.policy != "accept" && c.policy != "drop" || len(inner) > 2 {
				r.giveUp(inner)
			}
		case "comment", "flags", "devices":
		case "include":
			r.giveUp(inner)
		default:
			if inner.mentions("hook") && inner.mentions("priority") {
				needsHook = inner
			}
			c.edit("add rule", inner)
		}
	}
	// Its "type" is mistyped, or is in another file. Without a hook, no packet would meet its rules.
	if needsHook != nil && c.hook == "" {
		r.giveUp(needsHook)
	}
}

// The priorities at which the kernel tracks connections and rewrites destinations.
const (
	priorityOfTracking = -200
	priorityOfDNAT     = -100
)

// priorityOf reads the end of "type ... priority filter + 10". One that it
// cannot read counts as the earliest, at which the least is known of a packet.
func priorityOf(s statement) int {
	var text string
	for _, n := range s[slices.IndexFunc(s, func(n node) bool { return n.text == "priority" })+1:] {
		text += n.unquoted()
	}
	for name, base := range map[string]int{"raw": -300, "mangle": -150, "dstnat": priorityOfDNAT, "filter": 0, "security": 50, "srcnat": 100, "": 0} {
		if rest, ok := strings.CutPrefix(text, name); ok {
			if offset, err := strconv.Atoi(cmp.Or(rest, "0")); err == nil {
				return base + offset
			}
		}
	}
	return math.MinInt32
}

func isHook(s string) bool {
	return slices.Contains([]string{"ingress", "prerouting", "input", "forward", "output", "postrouting", "egress"}, s)
}

func (s statement) mentions(words ...string) bool {
	return slices.ContainsFunc(s, func(n node) bool { return slices.Contains(words, n.text) })
}

func (t *table) set(name string) *set {
	if t.sets[name] == nil {
		t.sets[name] = &set{}
	}
	return t.sets[name]
}

// noteUpdates marks the sets that a rule changes.
func (t *table) noteUpdates(rule statement) {
	for i, n := range rule {
		if name, ok := strings.CutPrefix(n.text, "@"); ok && slices.Contains([]string{"add", "update", "delete"}, rule.word(i-1)) {
			t.set(name).dynamic = true
		}
	}
}

func (s *set) declare(statements []statement) {
	for _, inner := range statements {
		if inner.word(0) == "elements" {
			s.elements = append(s.elements, inner[min(2, len(inner)):]...)
		} else if inner.mentions("dynamic", "timeout", "include") {
			s.dynamic = true
		}
	}
}
