package atomicfile

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/clustercfg/clustercfg/errtypes"
)

// backupNames returns where the old content of a file is kept while it is overwritten:
// beside it, or else among the temporary files.
func backupNames(path string) []string {
	path = RealPath(path)
	dir, name := filepath.Split(path)
	sum := sha256.Sum256([]byte(path))
	return []string{
		dir + "." + name + ".clustercfg-old",
		filepath.Join(os.TempDir(), fmt.Sprintf("clustercfg-old-%d-%x", os.Geteuid(), sum[:8])),
	}
}

// overwrite writes into the file itself. That is not atomic, so a synced copy of the
// old content stands by until it is done.
func overwrite(path string, data []byte) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	backup, err := keepCopy(path, old)
	if err != nil {
		return fmt.Errorf("it must be overwritten in place, and no copy of it can be kept meanwhile: %w", err)
	}
	if err = writeOver(path, data); err != nil && writeOver(path, old) != nil {
		return fmt.Errorf("%w; the old content is in %s", err, backup)
	}
	return errors.Join(err, os.Remove(backup), syncDir(filepath.Dir(backup)))
}

func keepCopy(path string, old []byte) (backup string, err error) {
	for _, backup = range backupNames(path) {
		dir := filepath.Dir(backup)
		if err = writeNew(dir, backup, func(f *os.File) error { return fill(f, old, "", nil) }); err == nil {
			return backup, syncDir(dir)
		}
	}
	return "", err
}

func writeOver(path string, data []byte) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if _, err := f.Write(data); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(data))); err != nil {
		return err
	}
	return f.Sync()
}

// refuseInterrupted returns an error if a writer was killed while it overwrote the file,
// which may now be half old and half new.
func refuseInterrupted(path string) error {
	for i, backup := range backupNames(path) {
		// Anybody may put a file among the temporary ones.
		if info, err := os.Lstat(backup); err != nil || !info.Mode().IsRegular() || i > 0 && !isOurs(info) {
			continue
		}
		old, oldErr := os.ReadFile(backup)
		if now, err := os.ReadFile(path); oldErr == nil && err == nil && bytes.Equal(old, now) {
			return os.Remove(backup)
		}
		return errtypes.Mark(&errtypes.Finding{
			Reason: errtypes.Conflict, Position: errtypes.Position{File: path},
			Message: "an earlier save was interrupted, and the file may be damaged; its old content is in " + backup,
			Hint:    "copy that over the file, or remove it if the file is right",
		}, errtypes.Unknown)
	}
	return nil
}
