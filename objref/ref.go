package objref

import "encoding/json"

// A Ref refers to an object. It has one of Group, APIGroup and APIVersion, and the
// [Rule] says which. An empty group is the core group, unless the rule has a default.
type Ref struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Group      string `json:"group,omitempty"`
	APIGroup   string `json:"apiGroup,omitempty"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// EmptyGroup says that the group is not left out, but written as "". That is
	// the core group even if the rule has a DefaultGroup.
	EmptyGroup bool `json:"-"`
}

// refJSON is a Ref in which an empty group differs from a missing one.
type refJSON struct {
	APIVersion string  `json:"apiVersion,omitempty"`
	Group      *string `json:"group,omitempty"`
	APIGroup   *string `json:"apiGroup,omitempty"`
	Kind       string  `json:"kind"`
	Name       string  `json:"name"`
}

// MarshalJSON writes EmptyGroup as a "group" that is "".
func (ref Ref) MarshalJSON() ([]byte, error) {
	out := refJSON{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name}
	if ref.Group != "" || ref.EmptyGroup {
		out.Group = &ref.Group
	}
	if ref.APIGroup != "" {
		out.APIGroup = &ref.APIGroup
	}
	return json.Marshal(out)
}

// UnmarshalJSON sets EmptyGroup for a "group" or "apiGroup" that is "".
func (ref *Ref) UnmarshalJSON(data []byte) error {
	var in refJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*ref = Ref{APIVersion: in.APIVersion, Kind: in.Kind, Name: in.Name}
	if in.Group != nil {
		ref.Group = *in.Group
	}
	if in.APIGroup != nil {
		ref.APIGroup = *in.APIGroup
	}
	ref.EmptyGroup = (in.Group != nil || in.APIGroup != nil) && ref.Group+ref.APIGroup == ""
	return nil
}
