package kubeconfig

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/errtypes"
)

// This file keeps a merge from sending a credential to a server that it was not
// written for. Contexts refer to entries by name, and names such as "kubernetes" mean
// something else in each file.

// A route is where the requests for a cluster go. It is zero if the cluster is not defined.
type route struct {
	server, proxy string
	unverified    bool
}

func routeOf(cluster *heldEntry) route {
	if cluster == nil {
		return route{}
	}
	it := cluster.origin
	return route{canonical(it.get("server").Text()), it.get("proxy-url").Text(), it.has("insecure-skip-tls-verify")}
}

// noteContext records that the named context uses its cluster and user.
func (m *merger) noteContext(name string, context item) {
	for _, sec := range referred {
		ref := context.refersTo(sec)
		if m.usedBy[ref] == nil {
			m.usedBy[ref] = map[string]bool{}
		}
		m.usedBy[ref][name] = true
	}
}

// contextsOf returns the held contexts that use an entry, by name.
func (m *merger) contextsOf(ref reference) []*heldEntry {
	var found []*heldEntry
	for _, name := range slices.Sorted(maps.Keys(m.usedBy[ref])) {
		if context := m.held[reference{contexts, name}]; context.origin.refersTo(ref.section) == ref { // It may have been replaced.
			found = append(found, context)
		}
	}
	return found
}

// earlier returns the entry as it was before the file that is being merged.
func (m *merger) earlier(ref reference) *heldEntry {
	if old, changed := m.displaced[ref]; changed {
		return old
	}
	return m.held[ref]
}

// mispairings reports what the clusters and users of other, which are merged already
// under names, would do to the contexts of both files.
func (m *merger) mispairings(other *File, names map[reference]string) errtypes.Findings {
	var findings errtypes.Findings
	theirs, meantFor := map[*heldEntry]bool{}, map[reference]map[route]bool{}
	for _, written := range other.effective(contexts) {
		if m.OnConflict != ConflictRename {
			theirs[m.held[written.ref()]] = true
		}
		context := retargeted(written, names)
		user, to := context.refersTo(users), routeOf(m.held[context.refersTo(clusters)])
		if meantFor[user] == nil {
			meantFor[user] = map[route]bool{}
		}
		meantFor[user][to] = true
		for _, sec := range referred {
			if _, own := names[written.refersTo(sec)]; !own && to != (route{}) && m.held[user] != nil && !m.wasSent(user, to) {
				findings = append(findings, *written.at(sec.noun).Finding(errtypes.Conflict,
					fmt.Sprintf("%s names %s, which its file does not define, so it would pair a server with another file's credential", written, written.refersTo(sec)),
					"add that entry to the incoming file, or force the merge"))
				break
			}
		}
	}
	for ref := range m.displaced {
		for _, context := range m.contextsOf(ref) {
			if harm := m.harm(context.origin, ref.section, meantFor); harm != "" && !theirs[context] {
				f := context.origin.at(ref.noun).Finding(errtypes.Conflict,
					fmt.Sprintf("%s is not in the incoming file, but the incoming %s would %s", context.origin, ref, harm),
					"merge with the rename policy, or force the merge")
				f.Related = []errtypes.Position{m.held[ref].origin.place().Position()}
				findings = append(findings, *f)
			}
		}
	}
	findings.Sort()
	return findings
}

// wasSent reports whether a context already takes the user's credential along a route.
func (m *merger) wasSent(user reference, to route) bool {
	if _, isNew := m.displaced[user]; isNew {
		return false
	}
	for name := range m.usedBy[user] {
		context := m.held[reference{contexts, name}].origin
		if context.refersTo(users) == user && routeOf(m.earlier(context.refersTo(clusters))) == to {
			return true
		}
	}
	return false
}

// harm says what is wrong with giving a held context its new cluster or user, or
// returns "". meantFor has the routes of the incoming contexts, by their users.
func (m *merger) harm(context item, changed *section, meantFor map[reference]map[route]bool) string {
	cluster, user := context.refersTo(clusters), context.refersTo(users)
	from, to := routeOf(m.earlier(cluster)), routeOf(m.held[cluster])
	switch {
	case changed == users && to != (route{}) && meantFor[user] != nil && !meantFor[user][to]:
		return "give it the credential of another server"
	case changed == users, from == to:
		return ""
	case from != (route{}):
		return "move it to another server"
	case m.held[user] != nil && !meantFor[user][to]:
		return "receive its credential"
	}
	return ""
}
