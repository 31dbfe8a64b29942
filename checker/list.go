package checker

import "github.com/clustercfg/clustercfg/errtypes"

// listContainer is what "kubectl get" prints for several objects. Each item is known by
// its own kind, so a slip in that of the List hides none.
func listContainer() container {
	return container{inObject: func(r *run, d *document) (found []*document) {
		items, isList := d.object.Key("items"), false
		for _, item := range items.Items() {
			if item.Node().Get("kind") != nil {
				found, isList = append(found, r.search(d.at(item))...), true
			}
		}
		if repeats := errtypes.FindingsOf(items.Unique()); isList && repeats != nil { // The last List hides the others.
			repeats[0].Hint = `put a line "---" between the Lists`
			r.out.Add(repeats[0])
		}
		return found
	}}
}
