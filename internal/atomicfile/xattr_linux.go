package atomicfile

import "syscall"

var listxattr, getxattr, setxattr, removexattr = syscall.Listxattr, syscall.Getxattr, syscall.Setxattr, syscall.Removexattr
