package kubeconfig

import (
	"encoding/json"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// An Owner is what has extensions. The zero Owner is the kubeconfig itself.
type Owner struct {
	section *section
	name    string
}

// OfCluster is the cluster with this name.
func OfCluster(name string) Owner { return Owner{clusters, name} }

// OfUser is the user with this name.
func OfUser(name string) Owner { return Owner{users, name} }

// OfContext is the context with this name.
func OfContext(name string) Owner { return Owner{contexts, name} }

// Equal reports whether both are the same.
func (o Owner) Equal(other Owner) bool { return o == other }

// Extension decodes the named extension into the value that into points to, as
// [json.Unmarshal] does. If there is none, the error has reason [errtypes.NotFound].
func (c *Config) Extension(owner Owner, name string, into any) error {
	list, found, err := c.extensions(owner, name)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return list.Finding(errtypes.NotFound, "there is no extension "+quoteName(name), "")
	}
	at := found[0].Key(extensionKey)
	if err := json.Unmarshal(at.Node().JSON(), into); err != nil {
		f := at.Finding(errtypes.WrongType, "the extension does not fit the Go value", "")
		f.Cause = err
		return f
	}
	return nil
}

// SetExtension adds or replaces the named extension. value is encoded as by
// [json.Marshal], and must give an object.
func (c *Config) SetExtension(owner Owner, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil || data[0] != '{' {
		return &errtypes.Finding{Reason: errtypes.WrongType, Message: "an extension must be a value that encodes as a JSON object", Cause: err}
	}
	if name == "" {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the name of the extension is empty"}
	}
	encoded, err := yamltree.ParseBytes("", data, yamltree.Options{})
	if err != nil {
		return err
	}
	return c.edit(func() error {
		list, found, err := c.extensions(owner, name)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return found[0].Key(extensionKey).Set(encoded.Document(0).Node())
		}
		if owner.section == nil {
			if err := c.home().start(); err != nil {
				return err
			}
		}
		return list.Append(namedEntry(name, extensionKey, encoded.Document(0).Node()))
	})
}

// RemoveExtension removes the named extension, if there is one.
func (c *Config) RemoveExtension(owner Owner, name string) error {
	return c.edit(func() error {
		_, found, err := c.extensions(owner, name)
		for i := 0; i < len(found) && err == nil; i++ {
			err = found[i].Delete()
		}
		return err
	})
}

// extensions returns the list to which owner's new extensions go, and its extensions
// with this name. Those of the kubeconfig itself may be one in each file.
func (c *Config) extensions(owner Owner, name string) (home yamltree.Place, found []yamltree.Place, err error) {
	home = c.home().root().Key(extensionsKey)
	var lists []yamltree.Place
	if owner.section == nil {
		for _, file := range c.files {
			lists = append(lists, file.root().Key(extensionsKey))
		}
	} else {
		it, err := c.find(owner.section, owner.name)
		if err != nil {
			return home, nil, err
		}
		home = it.at(extensionsKey)
		lists = append(lists, home)
	}
	for _, list := range lists {
		before := len(found)
		for _, extension := range list.Items() {
			if extension.Node().Get("name").Text() == name {
				found = append(found, extension)
			}
		}
		if len(found) > before+1 {
			return home, nil, found[before+1].Finding(errtypes.Duplicate, "the extension "+quoteName(name)+" is defined twice", "remove one")
		}
	}
	return home, found, nil
}
