package yamledit

import (
	"context"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/atomicfile"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/source"
)

// Key returns the store for one entry of the ConfigMap or Secret in a manifest. The
// manifest may hold other objects too, but only one of them may have the key. An entry of a
// Secret's data is decoded from base64 and encoded again. An edit with the option Create adds
// a key that is missing.
func Key(manifest source.Store, key string) source.Store { return keyStore{manifest, key} }

type keyStore struct {
	manifest source.Store
	key      string
}

func (s keyStore) Update(ctx context.Context, change func(*source.Text) ([]byte, error)) error {
	if s.manifest == nil {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "the store of the manifest is nil"}
	}
	return s.manifest.Update(ctx, func(outer *source.Text) ([]byte, error) {
		find := manifest.Entry
		if atomicfile.OptionsOf(ctx).Create {
			find = manifest.EntryOrNew
		}
		entry, err := find(outer, s.key)
		if err != nil {
			return nil, err
		}
		data, err := change(entry)
		if err != nil || data == nil {
			return nil, err
		}
		return entry.Wrap(data)
	})
}
