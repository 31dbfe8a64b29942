package checker

import (
	"strings"
)

// listContainer is what "kubectl get" prints for several objects.
func listContainer() container {
	return container{inObject: func(r *run, d *document) (found []*document) {
		if strings.HasSuffix(d.object.Node().Get("kind").Text(), "List") {
			for _, item := range d.object.Key("items").Items() {
				found = append(found, r.search(d.at(item))...)
			}
		}
		return found
	}}
}
