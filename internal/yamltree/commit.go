package yamltree

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// prepare plans and verifies the splices that give the text the meaning of the
// draft want. It changes nothing: commit does, and cannot fail. Unless the
// result is to be kept, commit must not be called.
func (s *Stream) prepare(want *Node, keep bool) (splices []splice, commit func(), err error) {
	p := s.planner()
	if splices, commit, err = p.prepare(want, keep); err != nil && p.wroteLiteral {
		p = s.planner()
		p.noLiterals = true
		splices, commit, err = p.prepare(want, keep)
	}
	return splices, commit, cmp.Or(s.Err(), err)
}

func (p *planner) prepare(want *Node, keep bool) (splices []splice, commit func(), err error) {
	s := p.stream
	if err := p.documents(s.root, want); err != nil {
		return nil, nil, err
	}
	if !sortSplices(p.splices) {
		return nil, nil, p.refusal(nil)
	}
	if len(p.splices) == 0 && s.root.Equal(want) {
		return nil, func() {}, nil
	}
	if s.source.Size()+growth(p.splices) > limits.MaxBytes {
		return nil, nil, limits.TooLarge("the edited file", s.source.At(0, 0))
	}
	if commit := s.prepareWindows(p.splices, want, keep); commit != nil {
		return p.splices, commit, nil
	}
	text := spliced(s.text, span{0, len(s.text)}, p.splices)
	p.spent.Add(int64(len(text)))
	t, err := s.opts.parse(s.source.With(text), nil)
	if err != nil || !t.root.Equal(want) && (!s.shared || !t.root.equalAsWritten(want)) {
		return nil, nil, p.refusal(err)
	}
	return p.splices, func() { s.adopt(t, text) }, nil
}

func (s *Stream) planner() planner {
	if s.memo.newline == "" {
		s.memo.newline = s.text.newline()
	}
	return planner{memo: s.memo, stream: s, src: s.text}
}

func (s *Stream) adopt(t tree, text buffer) {
	s.tree, s.source, s.text, s.owned = t, s.source.With(text), text, false
	s.memo, s.pinned = new(memo), false
}

// drafted returns the tree that change makes, and leaves the stream as it is.
func (s *Stream) drafted(change func() error) (*Node, error) {
	defer func(draft *Node, failed error) { s.draft, s.failed = draft, failed }(s.draft, s.failed)
	s.draft, s.failed = s.root, nil
	if err := change(); err != nil {
		return nil, err
	}
	return s.draft, s.failed
}

// preview returns the verified splices that change would make, and leaves the
// stream as it is. It fails if planners have spent more than the budget already.
func (s *Stream) preview(change func() error, budget int) ([]splice, error) {
	if s.memo.spent.Load() > int64(budget) {
		return nil, errTooManyFixes
	}
	want, err := s.drafted(change)
	if err != nil {
		return nil, err
	}
	s.memo.Lock()
	defer s.memo.Unlock()
	splices, _, err := s.prepare(want, false)
	return splices, err
}

// The fixes of a stream may together cost as much as parsing it fixParses times, and fixBytes more.
const fixParses, fixBytes = 50, 4 << 20

var errTooManyFixes = errors.New("the fixes of this text have cost too much")

// fix is like preview, for a fix.
func (s *Stream) fix(change func() error) (errtypes.Splice, error) {
	splices, err := s.preview(change, fixParses*len(s.text)+fixBytes)
	return s.text.merged(splices), err
}

// Fix returns the edits that change makes to the stream of p, as a fix for a
// finding, and does not make them. It returns none if they are refused.
//
// A fix costs the entries that it changes, and the length of a collection that gains, loses
// or renames one. Beside an anchor or an alias, it costs the document. Once the fixes of
// a stream have cost too much, there are no more: checking the fixed text brings them up.
func (p Place) Fix(message string, change func() error) []errtypes.Fix {
	edit, err := p.stream.fix(change)
	if err != nil {
		return nil
	}
	return p.stream.source.FixSplice(message, edit)
}

// refusal explains why the spliced text did not mean what the draft does.
func (p *planner) refusal(parseErr error) error {
	at := p.stream.Document(0)
	if len(p.splices) > 0 {
		at = p.splices[0].scope.place
	}
	for _, f := range errtypes.FindingsOf(parseErr) {
		if f.Reason == errtypes.TooDeep || f.Reason == errtypes.TooLarge {
			return at.Breaks(&errtypes.RuleInfo{Rule: f.Rule, Reason: f.Reason}, "after the edit, "+f.Message, "")
		}
	}
	for _, s := range p.splices {
		if anchor := s.anchorTouched(p.stream.anchors); anchor != nil {
			return p.leak(s.scope.place, anchor)
		}
	}
	f := at.unverified("simplify the layout around this field")
	f.Cause = parseErr
	return f
}

func (p Place) unverified(hint string) *errtypes.Finding {
	f := p.Breaks(RuleUnsupportedLayout, "the edit cannot be written here without changing something else", hint)
	f.Reason = errtypes.Unverified
	return f
}

// anchorTouched returns an anchor in use that s removes or changes the value of.
func (s splice) anchorTouched(anchors []*properties) *properties {
	for sc := s.scope; sc != nil; sc = sc.parent {
		if sc.holder.props != nil && len(sc.holder.props.aliases) > 0 {
			return sc.holder.props
		}
	}
	changed := s.scope.holder.syntax()[s.scope.from:s.scope.to]
	i := slices.IndexFunc(anchors, func(a *properties) bool {
		return len(a.aliases) > 0 && len(changed) > 0 &&
			changed[0].start <= a.start && a.start < changed[len(changed)-1].value.end
	})
	if i < 0 {
		return nil
	}
	return anchors[i]
}

func (p *planner) leak(at Place, anchor *properties) error {
	f := at.Breaks(RuleSharedAnchor, "", "write the value out where it is aliased, then edit it")
	for _, offset := range anchor.aliases {
		f.Related = append(f.Related, p.stream.source.Position(offset))
	}
	f.Message = fmt.Sprintf("the edit would also change line %d, which uses the anchor on line %d",
		f.Related[0].Line, p.stream.source.Position(anchor.start).Line)
	return f
}
