package atomicfile

import "golang.org/x/sys/unix"

var listxattr, getxattr, setxattr, removexattr = unix.Listxattr, unix.Getxattr, unix.Setxattr, unix.Removexattr
