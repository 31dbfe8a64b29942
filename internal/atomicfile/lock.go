package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
)

const (
	firstWait   = time.Millisecond
	longestWait = 50 * time.Millisecond
)

// Lock takes the lock that client-go and kubectl take before they change a
// kubeconfig: an empty file named path + ".lock", beside a symbolic link rather
// than its target. The directory must exist and be writable.
//
// While another writer holds the lock, Lock waits. When ctx ends it returns a
// [errtypes.Transient] finding of reason [errtypes.Locked]. It never breaks a
// lock, because the protocol cannot tell a dead holder from a slow one.
//
// Calling unlock more than once is harmless.
func Lock(ctx context.Context, path string) (unlock func() error, err error) {
	name := path + ".lock"
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		f, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL, lockMode)
		if err == nil {
			_ = f.Close() // Nothing was written, so nothing can be lost.
			return sync.OnceValue(func() error { return os.Remove(name) }), nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, errtypes.Mark(&errtypes.Finding{
				Reason:   errtypes.Locked,
				Position: errtypes.Position{File: path},
				Message:  "another writer holds the lock",
				Hint:     fmt.Sprintf("if nothing is writing to the file, the lock is stale: remove %s", name),
				Cause:    ctx.Err(),
			}, errtypes.Transient)
		}
	}
}
