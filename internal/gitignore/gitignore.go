// Package gitignore matches paths against patterns in the syntax of gitignore(5), which
// .clustercfg.yaml uses. Which files git itself ignores is for git to say.
package gitignore

import (
	"path"
	"slices"
	"strings"
)

// A List is the patterns of one file.
type List []pattern

type pattern struct {
	segments []string // for path.Match, or "**"
	anchored bool     // it starts at the list's folder, and not at any depth
	dirOnly  bool
	negated  bool
}

// Parse reads patterns, one on each line.
func Parse(lines []string) List {
	var list List
	for _, line := range lines {
		line = strings.TrimSuffix(line, "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		segments := strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		p.segments = slices.CompactFunc(segments, func(a, b string) bool { return a == "**" && b == "**" })
		list = append(list, p)
	}
	return list
}

// Match reports whether the list ignores the file or folder name, a path with
// slashes from the list's folder. The folders above name are not looked at.
func (l List) Match(name string, isDir bool) bool {
	for _, p := range slices.Backward(l) {
		if (isDir || !p.dirOnly) && p.matches(name) {
			return !p.negated
		}
	}
	return false
}

// Covers reports whether the list ignores the file name, or a folder above it.
func (l List) Covers(name string) bool {
	for i := range len(name) {
		if name[i] == '/' && l.Match(name[:i], true) {
			return true
		}
	}
	return l.Match(name, false)
}

func (p pattern) matches(name string) bool {
	if !p.anchored {
		ok, _ := path.Match(p.segments[0], path.Base(name)) // As in git, a malformed pattern matches nothing.
		return ok
	}
	// reached[i] says whether the segments so far match the first i parts.
	parts := strings.Split(name, "/")
	reached := make([]bool, len(parts)+1)
	reached[0] = true
	for n, segment := range p.segments {
		next := make([]bool, len(reached))
		for i := range reached {
			switch {
			case segment != "**":
				if i > 0 && reached[i-1] {
					next[i], _ = path.Match(segment, parts[i-1])
				}
			case n == len(p.segments)-1: // A final ** needs something inside.
				next[i] = i > 0 && (reached[i-1] || next[i-1])
			default:
				next[i] = reached[i] || i > 0 && next[i-1]
			}
		}
		reached = next
	}
	return reached[len(parts)]
}
