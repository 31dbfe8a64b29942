package kubeflags

import (
	"slices"
	"strings"
)

// A Remedy is an edit of one argument that keeps the program's behaviour.
type Remedy struct {
	Message string
	// Part is the gate or plugin in the argument's list that is edited. If it is
	// empty, the argument itself is.
	Part string
	// Rename is the new name. If it is empty, the argument or part is dropped.
	Rename string
}

func dropping(name string) *Remedy { return &Remedy{Message: "remove " + name} }

func renaming(name string) *Remedy { return &Remedy{Message: "rename it to " + name, Rename: name} }

// of makes the remedy one for a part of a list.
func (r *Remedy) of(part string) *Remedy {
	if r != nil {
		r.Part = part
	}
	return r
}

// After returns the argument as the remedies leave it, and whether it stays at all.
func (a Arg) After(remedies []Remedy) (_ Arg, stays bool) {
	after, ofPart := a, map[string]Remedy{}
	for _, r := range remedies {
		switch {
		case r.Part != "":
			ofPart[r.Part] = r
		case r.Rename == "":
			return Arg{}, false
		default:
			after.Name = r.Rename
		}
	}
	parts := slices.DeleteFunc(strings.Split(a.Value, ","), func(part string) bool {
		r, edited := ofPart[partName(part)]
		return edited && r.Rename == ""
	})
	for i, part := range parts {
		if r, edited := ofPart[partName(part)]; edited {
			parts[i] = strings.Replace(part, r.Part, r.Rename, 1)
		}
	}
	after.Value = strings.Join(parts, ",")
	if a.Flag() == GatesFlag && !strings.HasPrefix(a.Value, " ") {
		after.Value = strings.TrimLeft(after.Value, " ") // The space followed the comma of a removed gate.
	}
	// An empty list of plugins to enable still overrides the one that kubeadm gives.
	return after, after.Value == a.Value || strings.Trim(after.Value, ", ") != "" || a.Flag() == enablePlugins
}

// partName returns the name in a part of a list, such as "kube:Name=true".
func partName(part string) string {
	name, _, _ := strings.Cut(part, "=")
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), GatePrefix))
}
