package kubeconfig

import (
	"encoding/base64"
	"fmt"

	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// ExtractOptions adjust [Config.Extract].
type ExtractOptions struct {
	// KeepPaths leaves certificates and keys in their files, named by absolute
	// paths, and reads nothing from disk. Use it for a kubeconfig that you do not
	// trust, which could name any file.
	KeepPaths bool
}

// Extract returns a new kubeconfig that holds only the named context, as its
// current one, with its cluster and user. Certificate and key files are read and
// embedded. A token file and an exec plugin stay paths, made absolute, because
// the credentials that they give change over time.
func (c *Config) Extract(context string, opts ExtractOptions) (*File, error) {
	if err := c.loadable(); err != nil {
		return nil, err
	}
	chosen, err := c.find(contexts, context)
	if err != nil {
		return nil, err
	}
	cluster, err := c.follow(chosen.at(clusters.noun), clusters)
	if err != nil {
		return nil, err
	}
	items := []item{cluster, chosen}
	if _, defined := c.lookup(users, ""); defined || chosen.get(users.noun).Text() != "" {
		user, err := c.follow(chosen.at(users.noun), users)
		if err != nil {
			return nil, err
		}
		items = append(items, user)
	}

	out := &File{}
	err = out.edit(func() error {
		for _, it := range items {
			body, err := it.selfContained(opts)
			if err != nil {
				return err
			}
			if err := out.add(it.section, with(it.node, body, it.noun)); err != nil {
				return err
			}
		}
		return out.setCurrent(context)
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// selfContained returns the body of it, made to work from any directory.
func (it item) selfContained(opts ExtractOptions) (*yamltree.Node, error) {
	dir, err := it.file.dir()
	if err != nil {
		return nil, err
	}
	body := it.absolute(it.get(), dir)
	for _, key := range it.embeddable {
		path := body.Get(key).Text()
		if opts.KeepPaths || path == "" {
			continue
		}
		if it.has(key + dataSuffix) {
			return nil, bothSet(it, key, key+dataSuffix)
		}
		if f := it.badPath(key); f != nil {
			return nil, f
		}
		data, err := source.ReadRegular(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: cannot embed the file: %w", it.at(key).Position(), it.at(key).Path(), withoutPath(err))
		}
		body = with(with(body, nil, key), yamltree.String(base64.StdEncoding.EncodeToString(data)), key+dataSuffix)
	}
	return body, nil
}
