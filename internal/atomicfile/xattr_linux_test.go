package atomicfile_test

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const accessACL, defaultACL = "system.posix_acl_access", "system.posix_acl_default"

// setACL does "setfacl -m u:$UID:r" on something of mode 0600, and returns the list.
func setACL(t *testing.T, path, attribute string) []byte {
	t.Helper()
	const version, owner, user, group, mask, other, noID = 2, 1, 2, 4, 16, 32, math.MaxUint32
	acl, err := binary.Append([]byte{version, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Permissions uint16
		ID               uint32
	}{{owner, 6, noID}, {user, 4, uint32(os.Geteuid())}, {group, 0, noID}, {mask, 4, noID}, {other, 0, noID}})
	require.NoError(t, err)
	err = syscall.Setxattr(path, attribute, acl, 0)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip("this file system has no access control lists")
	}
	require.NoError(t, err)
	return acl
}

func TestKeepsACL(t *testing.T) {
	path := oldFile(t, 0o600)
	want := setACL(t, path, accessACL)
	before := lstat(t, path)
	require.NoError(t, write(path, []byte("new")))

	got := make([]byte, len(want))
	_, err := syscall.Getxattr(path, accessACL, got)
	require.NoError(t, err, "the whole group may now read the file")
	assert.Equal(t, want, got)
	assert.False(t, os.SameFile(before, lstat(t, path)), "written in place")
}

func TestGainsNoACLFromTheDirectory(t *testing.T) {
	path := oldFile(t, 0o640)
	setACL(t, filepath.Dir(path), defaultACL)
	require.NoError(t, write(path, []byte("new")))

	_, err := syscall.Getxattr(path, accessACL, nil)
	assert.ErrorIs(t, err, syscall.ENODATA)
}

func TestKeepsExtendedAttributes(t *testing.T) {
	path := oldFile(t, 0o600)
	if err := syscall.Setxattr(path, "user.note", []byte("kept"), 0); errors.Is(err, errors.ErrUnsupported) {
		t.Skip("this file system has no extended attributes")
	}
	before := lstat(t, path)
	require.NoError(t, write(path, []byte("new")))

	got := make([]byte, len("kept"))
	_, err := syscall.Getxattr(path, "user.note", got)
	require.NoError(t, err)
	assert.Equal(t, "kept", string(got))
	assert.False(t, os.SameFile(before, lstat(t, path)), "written in place")
}
