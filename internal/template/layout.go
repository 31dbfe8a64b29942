package template

import "bytes"

const (
	blank = " \t"
	space = " \t\r\n"
)

// layOut settles what depends on where a tag stands in its line: the white space that
// it removes, and whether an expression writes whole lines. With keepValues, none does.
func layOut(text []byte, tags []tag, keepValues bool) []tag {
	for i := 0; i < len(tags); {
		n := i + 1
		for n < len(tags) && tags[n-1].kind != escape && tags[n].kind != escape && isAll(text[tags[n-1].end:tags[n].start], blank) {
			n++
		}
		layOutRun(text, tags[i:n], keepValues)
		i = n
	}
	return tags
}

func isAll(text []byte, set string) bool { return len(bytes.TrimLeft(text, set)) == 0 }

// layOutRun lays out tags that have only blanks between them.
func layOutRun(text []byte, run []tag, keepValues bool) {
	first, last := &run[0], &run[len(run)-1]
	before := bytes.TrimRight(text[:first.start], blank)
	lineEnd, endsLine := afterLine(text, last.end)
	alone := startsLine(before) && endsLine
	continues := bytes.HasSuffix(before, []byte("\\\n")) || bytes.HasSuffix(before, []byte("\\\r\n"))
	// At the start of a line or an item, an expression may write keys or indentation.
	leads := startsLine(bytes.TrimRight(before, blank+"-"))
	// So does one that is a key in quotes, or in flow style.
	leads = leads || bytes.HasPrefix(bytes.TrimLeft(text[last.end:], `"'`), []byte(": "))

	prints := false
	for i := range run {
		t := &run[i]
		if t.kind == value && alone && !continues && !keepValues {
			t.kind = lines
		}
		t.shapes = t.shapes || leads && !keepValues && (t.kind == value || t.kind == lines)
		prints = prints || t.kind <= escape
		t.trim(text)
	}
	trimsLines := first.syntax&(Jinja|Go) != 0 && (first.trimsBefore || last.trimsAfter)
	if alone && !prints && !trimsLines {
		// Ansible and Terraform drop the line break after a statement, but print its indentation.
		first.stray = first.syntax == Jinja || last.trimsAfter && !first.trimsBefore
		first.from, last.to = len(before), lineEnd
		for i := range run[1:] {
			run[i].to = run[i+1].start
		}
	}
}

// trim applies the marks of t that remove white space.
func (t *tag) trim(text []byte) {
	t.from, t.to = t.start, t.end
	if t.kind == lines { // What it writes starts with a line break of its own.
		return
	}
	inLine := t.syntax&(Terraform|ERB) != 0 // These reach no further than the tag's line.
	switch {
	case t.trimsBefore && t.syntax == Terraform:
		t.from = len(bytes.TrimRight(text[:t.start], blank))
	case t.trimsBefore && !inLine:
		t.from = len(bytes.TrimRight(text[:t.start], space))
	}
	switch {
	case t.trimsAfter && inLine:
		t.to, _ = afterLine(text, t.end)
	case t.trimsAfter:
		t.to = len(text) - len(bytes.TrimLeft(text[t.end:], space))
	}
}

func startsLine(before []byte) bool { return len(before) == 0 || isAll(before[len(before)-1:], "\r\n") }

// afterLine returns the offset after the blanks at an offset, and after the line break
// that follows them. It reports whether the line ends there.
func afterLine(text []byte, at int) (int, bool) {
	rest, cr := bytes.CutPrefix(bytes.TrimLeft(text[at:], blank), []byte("\r"))
	rest, lf := bytes.CutPrefix(rest, []byte("\n"))
	return len(text) - len(rest), cr || lf || len(rest) == 0
}
