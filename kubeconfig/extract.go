package kubeconfig

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/source"
)

// ExtractOptions adjust [Config.Extract].
type ExtractOptions struct {
	// KeepPaths leaves certificates and keys in their files, named by absolute
	// paths, and reads nothing from disk.
	KeepPaths bool
}

// Extract returns a new kubeconfig that holds only the named context, as its
// current one, with its cluster and user. "" stands for the current context.
//
// It embeds the certificates of the files that the entries name, and the key that
// belongs to the client certificate. Nothing else of a file is copied, and one that
// does not hold them is refused. A token file and an exec plugin stay paths, made
// absolute, because the credentials that they give change over time.
func (c *Config) Extract(context string, opts ExtractOptions) (*File, error) {
	if err := c.loadable(); err != nil {
		return nil, err
	}
	chosen, err := c.context(context)
	cluster, err := c.clusterOf(chosen, err)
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
		return out.setCurrent(chosen.name())
	})
	if err != nil {
		return nil, err
	}
	out.home().fromDisk = !slices.ContainsFunc(items, func(it item) bool { return !it.file.fromDisk })
	return out, nil
}

// selfContained returns the body of it, made to work from any directory.
func (it item) selfContained(opts ExtractOptions) (*yamltree.Node, error) {
	dir, err := it.file.dir()
	if err != nil {
		return nil, err
	}
	body := it.absolute(dir)
	for _, key := range it.embeddable {
		// Without a certificate, kubectl does not read the key.
		if opts.KeepPaths || !it.has(key) || key == privateKeyKey && !it.hasPEM(certificateKey) {
			continue
		}
		data, err := it.embedded(key, body)
		if err != nil {
			return nil, err
		}
		body = with(with(body, nil, key), yamltree.String(base64.StdEncoding.EncodeToString(data)), key+dataSuffix)
	}
	return body, nil
}

// embedded returns the PEM blocks that kubectl uses of the file under key. body has
// absolute paths, and holds the client certificate by the time its key is asked for.
func (it item) embedded(key string, body *yamltree.Node) ([]byte, error) {
	if it.has(key + dataSuffix) {
		return nil, bothSet(it, key, key+dataSuffix)
	}
	if f := it.badPath(key); f != nil {
		return nil, f
	}
	at := it.at(key)
	data, err := source.ReadRegular(body.Get(key).Text())
	if err != nil {
		return nil, fmt.Errorf("%s: %s: cannot embed the file: %w", at.Position(), at.Path(), withoutPath(err))
	}
	if key != privateKeyKey {
		parse := pki.ParseChain
		if key == caKey {
			parse = pki.ParseAuthorities
		}
		certs, err := parse(data)
		if err != nil {
			return nil, pemFault(at, err)
		}
		return pki.EncodeCertificates(certs...), nil
	}
	signer, err := pki.ParseKey(data)
	if err != nil {
		return nil, pemFault(at, err)
	}
	if chain, err := pki.ParseChain(decodeBase64(body.Get(certificateKey + dataSuffix))); err != nil || !pki.Matches(signer, chain[0]) {
		return nil, keyMismatch(at, it.at())
	}
	return pki.KeyBlock(data), nil
}
