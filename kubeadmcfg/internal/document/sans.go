package document

import (
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// SANList returns the place of a list of SANs that is about to be edited.
func (d Document) SANList(keys ...string) (yamltree.Place, error) {
	list, err := d.Field(keys...)
	if err != nil {
		return list, err
	}
	return list, list.Expect(yamltree.KindSequence)
}

// AppendSANs appends the canonical hosts that the list lacks.
func AppendSANs(list yamltree.Place, hosts ...string) error {
	present := map[string]bool{}
	for _, item := range list.Node().Items() {
		if item.Kind() == yamltree.KindString {
			present[spec.CanonicalSAN(item.Text())] = true
		}
	}
	var added []*yamltree.Node
	for _, host := range hosts {
		if !present[host] {
			present[host] = true
			added = append(added, yamltree.String(host))
		}
	}
	return list.Append(added...)
}
