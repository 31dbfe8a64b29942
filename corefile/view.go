package corefile

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
	"github.com/clustercfg/clustercfg/source"
)

// A Block is a server block. The blocks that a [File] returns are copies, so
// changing one does not change the file. To make a new file, pass blocks to [Render].
type Block struct {
	// Keys holds the zones that the block serves, each as [transport://]zone[:port].
	Keys       []string
	Directives []Directive
	// Position is where the block starts, if it comes from a file.
	Position errtypes.Position
}

// A Directive is a plugin in a server block, or an option in a plugin's block.
// Its words are plain text, without quotes.
type Directive struct {
	Name    string
	Args    []string
	Options []Directive
	// Position is where the directive starts, if it comes from a file.
	Position errtypes.Position

	tokens  []syntax.Token
	comment string // to write at the end of its first line
}

// A Token is a word of a Corefile, without its quotes, and its position.
type Token struct {
	Text     string
	Position errtypes.Position
}

// Equal reports whether the blocks have the same words, wherever they stand.
func (b Block) Equal(other Block) bool {
	return slices.Equal(b.Keys, other.Keys) && slices.EqualFunc(b.Directives, other.Directives, Directive.Equal)
}

// Equal reports whether the directives have the same words, wherever they stand.
func (d Directive) Equal(other Directive) bool {
	return d.Name == other.Name && slices.Equal(d.Args, other.Args) && slices.EqualFunc(d.Options, other.Options, Directive.Equal)
}

// Find returns the block's directives that have the given name, in order.
func (b Block) Find(plugin string) []Directive { return find(b.Directives, plugin) }

// Find returns the directive's options that have the given name, in order.
func (d Directive) Find(option string) []Directive { return find(d.Options, option) }

func find(directives []Directive, name string) []Directive {
	return slices.DeleteFunc(slices.Clone(directives), func(d Directive) bool { return d.Name != name })
}

// Tokens returns the words that CoreDNS hands to the plugin, each with its
// position: the name, then the arguments, then any block with its braces. So
// Tokens()[1+i] is Args[i]. It returns nil if d does not come from a file.
func (d Directive) Tokens() []Token {
	var tokens []Token
	for i := range d.tokens {
		tokens = append(tokens, Token{d.tokens[i].Text, d.tokens[i].Position()})
	}
	return tokens
}

// Blocks returns the server blocks as they are written. An import inside a block
// appears as a directive named "import". Snippets and imports outside blocks are
// left out. To follow imports, use [File.Expand].
func (f *File) Blocks() []Block { return viewBlocks(f.document()) }

// ExpandOptions supply the environment variables and the files that a Corefile
// refers to. With the zero value, only imports of snippets are expanded.
type ExpandOptions struct {
	// Env looks up the variables of {$NAME} and {%NAME%}, as os.LookupEnv does.
	// If it is nil, references stay as they are.
	Env func(name string) (value string, ok bool)
	// FS holds the files to import, and any resolv.conf that forward names. Its
	// root stands for / in an absolute path. If it is nil, no file is read.
	FS fs.FS
	// Dir is the directory in FS where relative imports start, such as "etc/coredns",
	// or "." for the root. The default is etc/coredns/custom for a .server or .override
	// file, etc/coredns for any other key of a ConfigMap, and otherwise the root.
	Dir string
	// Covers is for an FS that holds only some of the files that CoreDNS will see.
	// It reports whether FS is complete for a name or pattern, such as
	// "etc/coredns/custom/*.server". If not, the import is reported as not checked
	// instead of as missing. If Covers is nil, FS is taken to be complete.
	Covers func(name string) bool
}

// A TextFS is a file system whose files have names of their own, or lie inside other
// text. If [ExpandOptions.FS] is one, findings and fixes are placed in those texts.
type TextFS interface {
	fs.FS
	ReadText(name string) (*source.Text, error)
}

// Expand returns the server blocks as CoreDNS reads them, with imports and
// variables replaced. If opts.FS is nil, imports of files are left out.
// A position in an imported file carries that file's name in opts.FS.
func (f *File) Expand(opts ExpandOptions) ([]Block, error) {
	doc, err := syntax.Expand(f.source(), f.surroundings(opts))
	if err != nil {
		return nil, err
	}
	return viewBlocks(doc), nil
}

func (f *File) surroundings(opts ExpandOptions) syntax.Surroundings {
	around := syntax.Surroundings{Env: opts.Env, FS: opts.FS, Dir: opts.Dir, Covers: opts.Covers}
	if texts, ok := opts.FS.(TextFS); ok {
		around.ReadText = texts.ReadText
	}
	switch src := f.source(); {
	case opts.Dir != "":
	case src.Part != syntax.Whole:
		around.Dir = "etc/coredns/custom"
	case src.Origin.Key() != "":
		around.Dir = "etc/coredns"
	}
	return around
}

func viewBlocks(doc *syntax.Doc) []Block {
	var blocks []Block
	for i := range doc.Blocks {
		if b := &doc.Blocks[i]; b.Kind == syntax.Server && len(b.Keys) > 0 {
			blocks = append(blocks, viewBlock(b))
		}
	}
	return blocks
}

func viewBlock(b *syntax.Block) Block {
	return Block{syntax.Texts(b.Keys), viewDirectives(b.Directives, 1), b.Keys[0].Position()}
}

func viewDirectives(directives []syntax.Directive, depth int) []Directive {
	if len(directives) == 0 || depth > limits.MaxDepth {
		return nil
	}
	views := make([]Directive, len(directives))
	for i, d := range directives {
		views[i] = Directive{Name: d.Name, Args: syntax.Texts(d.Args()), Options: viewDirectives(d.Options(), depth+1), Position: d.Tokens[0].Position(), tokens: d.Tokens}
	}
	return views
}

// ClusterDomains returns the cluster domains that the file serves, in lower
// case and without a final dot, each with the position where it is written.
//
// They are the zones of the kubernetes plugin, other than reverse zones. A file
// without that plugin counts as the file of a node-local DNS cache if it has a block
// that binds an address and forwards in-addr.arpa or ip6.arpa. The cluster domains
// are then the other zones that it forwards to the same upstreams. The root zone
// and words with a variable or a placeholder are left out.
func (f *File) ClusterDomains() []Token {
	doc, err := syntax.Expand(f.source(), syntax.Surroundings{})
	if err != nil {
		doc = f.document()
	}
	var zones []syntax.Token
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		for _, d := range b.Find("kubernetes") {
			if b.Kind == syntax.Server && len(d.Args()) == 0 {
				zones = append(zones, b.Keys...)
			} else if b.Kind == syntax.Server {
				zones = append(zones, d.Args()...)
			}
		}
	}
	if zones == nil {
		zones = nodeLocalZones(doc)
	}
	var domains []Token
	for i := range zones {
		a, ok := syntax.ParseAddress(zones[i].Text)
		if ok && a.Zones[0] != "." && !syntax.IsReverse(a.Zones[0]) && !isVariable(zones[i].Text) {
			domains = append(domains, Token{strings.TrimSuffix(a.Zones[0], "."), zones[i].Position()})
		}
	}
	return domains
}

func nodeLocalZones(doc *syntax.Doc) []syntax.Token {
	byUpstreams := map[string][]syntax.Token{}
	var cluster string
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		forwards := b.Find("forward")
		if b.Kind != syntax.Server || len(forwards) == 0 || len(forwards[0].Args()) < 2 || b.Find("bind") == nil {
			continue
		}
		upstreams := strings.Join(syntax.Texts(forwards[0].Args()[1:]), " ")
		byUpstreams[upstreams] = append(byUpstreams[upstreams], b.Keys...)
		zones := syntax.ZonesOf(b.Keys)
		if cluster == "" && (slices.Contains(zones, "in-addr.arpa.") || slices.Contains(zones, "ip6.arpa.")) {
			cluster = upstreams
		}
	}
	return byUpstreams[cluster]
}
