//go:build !unix || aix || solaris

package atomicfile

import "path/filepath"

// native locks with a hidden file, which the kubelet passes over.
func (l *locks) native(path string, _ Options) locker {
	dir, name := filepath.Split(path)
	return l.byMarker(dir + "." + name + ".lock")
}
