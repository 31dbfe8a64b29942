package checker

// listContainer is what "kubectl get" prints for several objects. Each item is known by
// its own kind, so a slip in that of the List hides none.
func listContainer() container {
	return container{inObject: func(r *run, d *document) (found []*document) {
		for _, item := range d.object.Key("items").Items() {
			if item.Node().Get("kind") != nil {
				found = append(found, r.search(d.at(item))...)
			}
		}
		return found
	}}
}
