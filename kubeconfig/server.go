package kubeconfig

import (
	"github.com/clustercfg/clustercfg/internal/yamltree"
)

// SetServer points the selected clusters at url, which must start with https://
// or http://. A tls-server-name stays as it is.
func (c *Config) SetServer(sel Selector, url string) error {
	return c.editClusters(sel, "server", func(at yamltree.Place) error {
		if f := validateServer(url); f != nil {
			return about(at, ruleInvalidAddress, f)
		}
		return at.Set(yamltree.String(url))
	})
}

// SetHost changes only the host of each selected cluster's server: the scheme,
// port and path stay. host is a DNS name or an IP address, without a port. An
// IPv6 address gets its brackets.
func (c *Config) SetHost(sel Selector, host string) error {
	return c.editClusters(sel, "server", func(at yamltree.Place) error {
		h, err := parseHost(host)
		if err != nil {
			return about(at, ruleInvalidAddress, err)
		}
		server, f := withHost(at.Node().Text(), h)
		if f != nil {
			f.Hint = "set the whole server URL instead"
			return about(at, ruleInvalidAddress, f)
		}
		return at.Set(yamltree.String(server))
	})
}

// SetTLSServerName sets the name that the selected clusters' certificates are
// checked against, in place of the server's host. "" removes it.
func (c *Config) SetTLSServerName(sel Selector, name string) error {
	return c.editClusters(sel, "tls-server-name", func(at yamltree.Place) error {
		if name == "" {
			return at.Delete()
		}
		h, err := parseHost(name)
		if err != nil {
			return about(at, ruleInvalidAddress, err)
		}
		return at.Set(yamltree.String(h.String()))
	})
}

// editClusters calls change with the place of key in each selected cluster.
func (c *Config) editClusters(sel Selector, key string, change func(yamltree.Place) error) error {
	return c.edit(func() error {
		items, err := c.selected(sel)
		if err != nil {
			return err
		}
		for _, it := range items {
			if err := change(it.at(key)); err != nil {
				return err
			}
		}
		return nil
	})
}
