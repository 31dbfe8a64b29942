package yamltree

import (
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/limits"
)

// prepare plans and verifies the text that means what the draft does. It
// changes nothing: commit does, and cannot fail.
func (s *Stream) prepare() (commit func(), err error) {
	p := planner{stream: s, src: s.text, newline: s.text.newline(), copied: map[int]bool{}}
	if err := p.documents(s.root, s.draft); err != nil {
		return nil, err
	}
	if !sortSplices(p.splices) {
		return nil, p.refusal(nil)
	}
	if len(p.splices) == 0 && s.root.Equal(s.draft) {
		return func() {}, nil
	}
	if err := limits.CheckSize("the edited file", len(s.bom)+len(s.text)+growth(p.splices)); err != nil {
		return nil, err
	}
	if commit := s.prepareWindows(p.splices); commit != nil {
		return commit, nil
	}
	text := spliced(s.text, span{0, len(s.text)}, p.splices)
	t, err := parse(text, 0)
	if err != nil || !t.root.Equal(s.draft) {
		return nil, p.refusal(err)
	}
	return func() { s.adopt(t, text) }, nil
}

func (s *Stream) adopt(t tree, text buffer) {
	s.tree, s.text, s.edited, s.places = t, text, true, gazetteer{src: text, file: s.opts.Name}
}

// refusal explains why the spliced text did not mean what the draft does.
func (p *planner) refusal(parseErr error) error {
	at := p.stream.Document(0)
	if len(p.splices) > 0 {
		at = p.splices[0].scope.place
	}
	for _, f := range errtypes.FindingsOf(parseErr) {
		if f.Reason == errtypes.TooDeep || f.Reason == errtypes.TooLarge {
			return at.Finding(f.Reason, "after the edit, "+f.Message, "")
		}
	}
	for _, s := range p.splices {
		if anchor := s.anchorTouched(p.stream.anchors); anchor != nil {
			return p.leak(s.scope.place, anchor)
		}
	}
	f := at.Finding(errtypes.Unverified, "the edit cannot be written here without changing something else",
		"simplify the layout around this field")
	f.Cause = parseErr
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
	f := at.Finding(errtypes.SharedAnchor, "", "write the value out where it is aliased, then edit it")
	for _, offset := range anchor.aliases {
		f.Related = append(f.Related, p.stream.places.position(offset))
	}
	f.Message = fmt.Sprintf("the edit would also change line %d, which uses the anchor on line %d",
		f.Related[0].Line, p.stream.places.position(anchor.start).Line)
	return f
}
