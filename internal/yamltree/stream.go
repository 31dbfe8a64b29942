package yamltree

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/clustercfg/clustercfg/source"
)

// Options describe the program that will read the stream.
type Options struct {
	// Strict is for a reader that refuses a key which overrides one from a
	// "<<". An edit that would need such a key is then an error.
	Strict bool
	// Manifest reads text that starts with a bracket as kubectl does: as JSON,
	// if it is that. JSON allows \/ and surrogate pairs, and several values in a
	// row. The readers of kubeconfig and kubeadm files take all text as YAML.
	Manifest bool
	// Literals writes a new string of several lines as a "|" block where it can.
	Literals bool
	// Patch is for a stream that is in memory together with the file that it
	// changes. It may have only a quarter as many values.
	Patch bool
	// Verbatim is for a stream that is not edited, but gives new values to another.
	// Its numbers and booleans, such as 1.30 and 0644, are written as it spells them.
	Verbatim bool
	// Lazy is for a caller that reads only a few values, and asks [Stream.Err] after that.
	// Reading a value then changes the tree, so not even that may be done concurrently.
	Lazy bool
}

// A Stream is a YAML or JSON file of any number of documents. It is not safe
// for concurrent use.
type Stream struct {
	tree
	opts   Options
	source *source.Text // as of the last finished edit
	text   buffer       // of that source
	owned  bool         // no caller and no node has the text, so an edit may change it in place
	parsed *source.Text // before any edit
	lazy   *lazyText    // of that source, with [Options.Lazy]
	draft  *Node        // the root as the Edit under way wants it
	failed error        // the first error of an Edit inside the one under way
	pinned bool         // a Mark needs the offsets of the tree as they are
	shared bool         // see [Stream.Shared]
	memo   *memo
}

// A memo holds what is costly to find out about a large text.
type memo struct {
	sync.Mutex // for the copies of a stream that nested texts have

	newline  string
	indents  map[nesting]int // see [planner.firstIndent]
	lastJSON int             // 1 + the offset of the last document that was found to be JSON
	links    []link          // in the order of the text
	spent    atomic.Int64    // the bytes parsed and the entries aligned by planners
}

// Parse reads src. It accepts duplicate keys, so that they can be reported and
// repaired, but no edit goes through one.
func Parse(src *source.Text, opts Options) (*Stream, error) {
	if src == nil {
		src = &source.Text{}
	}
	var lazy *lazyText
	if opts.Lazy {
		lazy = newLazyText(src)
	}
	t, err := opts.parse(src, lazy)
	if err != nil {
		return nil, err
	}
	if opts.Verbatim {
		for i, doc := range t.root.Items() {
			doc.keepSpelling(src.Content(), i < t.json)
		}
	}
	return &Stream{tree: t, opts: opts, source: src, text: src.Content(), parsed: src, lazy: lazy, memo: new(memo)}, nil
}

// ParseBytes is [Parse] for the bytes of a file. The name may be empty.
func ParseBytes(name string, data []byte, opts Options) (*Stream, error) {
	src, err := source.New(name, data)
	if err != nil {
		return nil, err
	}
	return Parse(src, opts)
}

// Source returns the text as of the last finished edit.
func (s *Stream) Source() *source.Text {
	if s.owned { // A stream that is only read is never written to.
		s.owned = false
	}
	return s.source
}

// Bytes returns the file. UTF-16 input comes back as UTF-8 once it has changed.
func (s *Stream) Bytes() []byte {
	if !s.Changed() {
		return s.parsed.Bytes()
	}
	return s.source.Bytes()
}

// Changed reports whether Bytes differs from what was parsed.
func (s *Stream) Changed() bool {
	return s.source != s.parsed && !bytes.Equal(s.text, s.parsed.Content())
}

// Mark returns a function that gives a new stream in the state that s has now,
// with the changes that an Edit under way has made so far. Mark copies nothing: the
// text is parsed only if the function is called.
func (s *Stream) Mark() func() (*Stream, error) {
	s.owned = false
	if s.current() != s.root {
		s.draft.seal()
		s.pinned = true
	}
	marked := *s
	return func() (*Stream, error) {
		text := marked.source
		if marked.current() != marked.root {
			splices, _, err := marked.prepare(marked.draft, false)
			if err != nil {
				return nil, err
			}
			text = text.With(spliced(marked.text, span{0, len(marked.text)}, splices))
		}
		earlier, err := Parse(text, marked.opts)
		if err == nil {
			earlier.parsed = marked.parsed
		}
		return earlier, err
	}
}

// Len returns the number of documents, the empty ones included.
func (s *Stream) Len() int { return s.current().Len() }

// Documents returns the root of each document. An empty document, such as the
// one after a final "---", is null. A file with only comments has none.
func (s *Stream) Documents() []Place {
	docs := make([]Place, s.current().Len())
	for i := range docs {
		docs[i] = s.Document(i)
	}
	return docs
}

// Document returns the root of the document with index i. Setting the one after
// the last, or anything in it, adds that document.
func (s *Stream) Document(i int) Place { return Place{stream: s, index: i} }

func (s *Stream) current() *Node {
	if s.draft != nil {
		return s.draft
	}
	return s.root
}
