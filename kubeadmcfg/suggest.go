package kubeadmcfg

import "strings"

// closest returns the name that word is probably a mistyping of, or "". Case,
// dashes and underscores do not count, and long names may have two slips.
func closest(word string, names []string) string {
	const longest = 64
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(word, "-", ""), "_", ""))
	for slips := range 3 {
		for _, name := range names {
			allowed := len(name) >= []int{0, 4, 10}[slips]
			if allowed && max(len(word)-len(name), len(name)-len(word)) <= slips && within(slips, word, strings.ToLower(name)) {
				return name
			}
		}
	}
	return ""
}

// within reports whether a becomes b by at most that many slips: a character
// added, dropped, changed, or swapped with the next.
func within(slips int, a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || slips == 0 {
		return max(len(a), len(b)) <= slips
	}
	slips--
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return within(slips, a[1:], b[1:]) || within(slips, a[1:], b) || within(slips, a, b[1:]) ||
		swapped && within(slips, a[2:], b[2:])
}
