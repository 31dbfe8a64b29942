package kubeconfig

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/schema"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// CheckOptions give [Config.Check] what the kubeconfig's text does not hold.
type CheckOptions struct {
	// Now is the time at which certificates and tokens must be valid. Zero means now.
	Now time.Time
	// ReadFile reads the certificate, key and token files that the kubeconfig
	// names, as [os.ReadFile] does. A relative path is first joined to the
	// directory of [File.Path], if there is one. If ReadFile is nil, or returns
	// [errors.ErrUnsupported], the file is listed as not checked.
	ReadFile func(path string) ([]byte, error)
	// Context, if not empty, limits the check to that context, its cluster and
	// user, and the faults that stop kubectl from loading the file.
	Context string
	// Open says that something else will add to the kubeconfig, so that nothing is
	// reported as missing or unused.
	Open bool
	// AsLibrary reports only what stops a program from making a client with client-go. That
	// may register any auth provider, takes the later of two equal keys, and leaves dates to
	// the handshake.
	AsLibrary bool
}

// Check reports what kubectl would refuse or misread: duplicate keys and names,
// references to entries that do not exist, bad URLs, broken certificates and
// keys, and settings that exclude each other. It contacts no server and runs no
// command. A value with a placeholder, such as ${HOST}, is listed as not checked.
// In a [List], entries that an earlier file shadows are not judged.
func (c *Config) Check(opts CheckOptions) errtypes.Report {
	k := newChecker(c, opts)
	if k.empty() {
		return k.Report()
	}
	k.duplicateNames()
	if opts.Context == "" {
		k.everything()
	} else {
		k.oneContext(opts.Context)
	}
	return k.Report()
}

// CheckEntries is the part of [Config.Check] that says whether a listing of the entries would
// be whole. It reports a kubeconfig that is empty or missing, and duplicate names and keys.
func (c *Config) CheckEntries() errtypes.Report {
	k := newChecker(c, CheckOptions{})
	if !k.empty() {
		k.duplicateNames()
		for _, file := range c.files {
			k.Add(file.root().Duplicates()...)
		}
	}
	return k.Report()
}

// empty reports whether no file holds anything, which is a finding unless more is to come.
func (k *checker) empty() bool {
	err := k.config.emptiness()
	if !k.opts.Open {
		k.Add(errtypes.FindingsOf(err)...)
	}
	return err != nil
}

func (k *checker) duplicateNames() {
	for _, file := range k.config.files {
		k.Add(slices.Concat(file.duplicateNames, file.duplicateExtensions())...)
	}
}

type checker struct {
	collect.Collector
	config      *Config
	credentials *credentials
	opts        CheckOptions
	literal     bool // a placeholder is judged like any other text
	lookups     int
	noted       map[[2]string]bool

	// Made when first needed.
	entries         map[reference]item
	known           map[*section]*knownNames
	withCredentials map[string]bool // by the cluster's name
}

func newChecker(c *Config, opts CheckOptions) *checker {
	if opts.Now.IsZero() {
		opts.Now = time.Now()
	}
	k := &checker{config: c, credentials: newCredentials(opts.ReadFile), opts: opts, noted: map[[2]string]bool{}, known: map[*section]*knownNames{}}
	k.Open = opts.Open || slices.ContainsFunc(c.files, func(file *document) bool { return file.open })
	return k
}

// report records the one finding in err, which is about the value at a place.
func (k *checker) report(at yamltree.Place, rule *errtypes.RuleInfo, severity errtypes.Severity, err error) {
	if k.Wants(rule, severity) {
		f := about(at, rule, err)
		f.Severity = severity
		k.fault(at, f)
	}
}

// fault records f, which has its rule already, and is about the value at a place.
func (k *checker) fault(at yamltree.Place, f *errtypes.Finding) {
	if !k.literal && schema.Unfilled(at.Node()) {
		k.Skips(schema.Skip(at))
	} else {
		k.Add(*f)
	}
}

func (k *checker) fail(at yamltree.Place, rule *errtypes.RuleInfo, message, hint string) {
	k.report(at, rule, errtypes.Error, rule.Finding(message, hint))
}

func (k *checker) warn(at yamltree.Place, rule *errtypes.RuleInfo, message, hint string) {
	k.report(at, rule, errtypes.Warning, rule.Finding(message, hint))
}

// skipOnce notes what is not checked, at the first place where that is so.
func (k *checker) skipOnce(at yamltree.Place, what, why string) {
	if note := [2]string{what, why}; !k.noted[note] {
		k.noted[note] = true
		k.Skip(at.Position(), what, why)
	}
}

var ruleUnusedEntry = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/unused-entry", Reason: ReasonUnused, Whole: true,
	Summary: "No context uses a cluster or user.",
	Detail:  "Pruning removes such entries. A file with no contexts at all is not reported.",
	Bad:     example("users:\n", "users:\n- {name: old, user: {}}\n"),
	Good:    example(),
})

var ruleNoEntries = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/no-entries", Reason: errtypes.Empty, Whole: true,
	Summary: "A kubeconfig has no cluster, context or user, so kubectl calls localhost:8080.",
	Detail:  "kubectl config view prints such a file when it finds no kubeconfig, as under sudo.",
	Bad:     errtypes.Example{"kubeconfig": "apiVersion: v1\nkind: Config\nclusters: null\ncontexts: null\nusers: null\n"},
	Good:    example(),
})

func (k *checker) everything() {
	c := k.config
	if c.CurrentContext() == "" && !slices.ContainsFunc(c.files, (*document).hasEntries) {
		k.warn(c.home().root(), ruleNoEntries, "there are no clusters, contexts or users, so kubectl calls localhost:8080", "check the command that wrote the file")
	}
	k.unreadParts()
	if c.CurrentContext() != "" {
		k.reference(c.current(), contexts)
	}
	k.webhook()
	named, overTLS, unfilled := map[reference]bool{}, map[string]bool{}, map[*section]bool{}
	for context := range c.all(contexts) {
		for _, sec := range referred {
			named[context.refersTo(sec)] = true
			unfilled[sec] = unfilled[sec] || schema.Unfilled(context.get(sec.noun))
		}
		cluster, ok := k.lookup(context.refersTo(clusters))
		user := context.refersTo(users).name
		overTLS[user] = overTLS[user] || !ok || !cluster.plainHTTP()
	}
	for _, sec := range sections {
		for _, it := range c.effective(sec) {
			used := named[it.ref()]
			k.entry(it)
			if sec != users || !used || overTLS[it.name()] {
				k.secrets(it)
			}
			// A file with no contexts is a part, such as cluster-info or a webhook's users.
			if sec != contexts && !used && len(named) > 0 && !unfilled[sec] && !it.forAdmission() {
				k.warn(it.place().Key("name"), ruleUnusedEntry, "no context uses "+it.String(), "remove it, or add a context for it")
			}
		}
	}
}

// hasEntries also counts extensions, and a value that stands where a list belongs.
func (s *document) hasEntries() bool {
	return s.root().Node().Get("extensions").Len() > 0 || slices.ContainsFunc(sections, func(sec *section) bool {
		list := s.root().Node().Get(sec.list)
		return list.Len() > 0 || list.Kind() == yamltree.KindString
	})
}

func (k *checker) oneContext(name string) {
	context, ok := k.lookup(reference{contexts, name})
	if !ok {
		k.Add(*about(k.config.home().root().Key(contexts.list), ruleMissingEntry, k.missing(reference{contexts, name})))
		return
	}
	items := []item{context}
	cluster, hasCluster := k.lookup(context.refersTo(clusters))
	if hasCluster {
		items = append(items, cluster)
	}
	if user, ok := k.lookup(context.refersTo(users)); ok {
		items = append(items, user)
	}
	for _, it := range items {
		k.keys(it.place(), below(fileShape, it.list).Item())
		k.entry(it)
		if !hasCluster || !cluster.plainHTTP() {
			k.secrets(it)
		}
	}
}

// unreadParts reports the keys and documents that never reach client-go.
func (k *checker) unreadParts() {
	for _, file := range k.config.files {
		k.keys(file.root(), fileShape)
		for _, f := range file.ignoredDocuments() {
			k.Warn(ruleIgnoredDocument, &f)
		}
	}
}

var ruleUnknownField = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/unknown-field", Reason: errtypes.UnknownField,
	Summary: "A key is misspelled or indented too little, so kubectl ignores it.",
	Detail:  "Only a misspelled server has a fix. Any other key would change whom kubectl trusts, or what it sends where.",
	Bad:     example("current-context", "currentContext"),
	Good:    example(),
})

// keys reports the keys at or below a place that never reach client-go. Tools
// add keys of their own, so an unknown key is reported only if it resembles a field.
func (k *checker) keys(at yamltree.Place, shape *schema.Shape) {
	if !k.opts.AsLibrary {
		k.Add(at.Duplicates()...)
	}
	k.Merge(schema.Checker{
		Program: "kubectl", NoFixes: true,
		Key: func(key schema.Key, f *errtypes.Finding) *errtypes.Finding {
			inner := slices.IndexFunc(key.Object.Names(), func(name string) bool { return below(key.Object, name).Has(key.Name) })
			switch {
			case inner >= 0:
				f.Hint = "indent it under " + key.Object.Names()[inner]
			case key.Cause != schema.Mistyped:
				return nil
			case key.Object == clusters.body && key.Meant == "server" && len(key.Name) <= len(key.Meant): // not one like _server, which is off on purpose
				f.Fixes = serverFix(key.Place)
			}
			f.Message = "kubectl ignores this key"
			k.Warn(ruleUnknownField, f)
			return nil
		},
	}.Check(at, shape))
}

// serverFix renames a misspelled server, without which its cluster cannot be used at all.
func serverFix(at yamltree.Place) []errtypes.Fix {
	if url := at.Node().Text(); !strings.HasPrefix(url, "https://") || validateServer(url) != nil {
		return nil
	}
	return at.RenameFix("rename the key to server", "server")
}

// knownNames describes the entries of a section, for a name that is not among them.
type knownNames struct {
	candidates string
	unfilled   bool // a name holds a placeholder, so it may turn out to be any
}

func (k *checker) names(sec *section) *knownNames {
	if k.known[sec] == nil {
		unfilled := slices.ContainsFunc(k.config.effective(sec), func(it item) bool { return schema.Unfilled(it.node.Get("name")) })
		k.known[sec] = &knownNames{k.config.candidates(sec), unfilled}
	}
	return k.known[sec]
}

// lookup is [Config.lookup], with an index once there are more names than a setter asks for.
func (k *checker) lookup(ref reference) (item, bool) {
	if k.lookups++; k.lookups <= len(sections) {
		return k.config.lookup(ref.section, ref.name)
	}
	if k.entries == nil {
		k.entries = k.config.byName()
	}
	it, ok := k.entries[ref]
	return it, ok
}

var ruleMissingEntry = rules.Add(errtypes.RuleInfo{
	Rule: "kubeconfig/missing-entry", Reason: errtypes.NotFound, Whole: true,
	Summary: "A reference names a cluster, context or user that is not defined.",
	Bad:     example("user: me", "user: admin"),
	Good:    example(),
})

// reference reports a name, at a place, that no entry of sec has.
func (k *checker) reference(at yamltree.Place, sec *section) {
	ref := reference{sec, at.Node().Text()}
	switch _, ok := k.lookup(ref); {
	case ok:
	case k.names(sec).unfilled && !k.literal:
		k.Skips(schema.Skip(at))
	default:
		k.report(at, ruleMissingEntry, errtypes.Error, k.missing(ref))
	}
}

func (k *checker) missing(ref reference) error {
	return ruleMissingEntry.Finding(fmt.Sprintf("there is no %s %s", ref.noun, quoteName(ref.name)), k.names(ref.section).candidates)
}
