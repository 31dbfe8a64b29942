//go:build linux || darwin

package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// maxAttribute is Linux's limit on the size of one attribute, and of the list of names.
const maxAttribute = 64 << 10

// copyAttributes gives the file at to the extended attributes of the one at from, and
// no others. They hold its SELinux label and its access control list, without which
// the whole group would get the rights of the one user on that list.
func copyAttributes(to, from string) error {
	want, err := attributes(from)
	if err != nil {
		return errors.Join(errNotReplaceable, err)
	}
	inherited, err := attributes(to)
	for name := range inherited {
		if _, kept := want[name]; !kept && err == nil {
			err = removexattr(to, name)
		}
	}
	for name, value := range want {
		if old, has := inherited[name]; err == nil && (!has || !bytes.Equal(old, value)) {
			err = setxattr(to, name, value, 0)
		}
	}
	if err != nil {
		return fmt.Errorf("%w: copy its extended attributes: %w", errNotReplaceable, err)
	}
	return nil
}

func attributes(path string) (map[string][]byte, error) {
	buffer := make([]byte, maxAttribute)
	size, err := listxattr(path, buffer)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for _, name := range strings.Split(string(buffer[:size]), "\x00") {
		// The kernel derives the two that sign a file from its content.
		if name == "" || name == "security.ima" || name == "security.evm" {
			continue
		}
		if size, err = getxattr(path, name, buffer); err != nil {
			return nil, err
		}
		values[name] = bytes.Clone(buffer[:size])
	}
	return values, nil
}
