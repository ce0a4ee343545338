//go:build linux

// Command novsock execs its arguments with socket(AF_VSOCK) failing with EAFNOSUPPORT.
// adbd opens an unauthenticated vsock listener next to its TCP one, and a
// network namespace cannot be relied on to confine vsock. linux/amd64 only.
package main

import (
	"log"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

func main() {
	runtime.LockOSThread()
	const ld, jeq, ret = 0x20, 0x15, 0x06
	f := []syscall.SockFilter{
		{Code: ld, K: 0}, // syscall number
		{Code: jeq, K: syscall.SYS_SOCKET, Jf: 3},
		{Code: ld, K: 16},         // first argument
		{Code: jeq, K: 40, Jf: 1}, // AF_VSOCK
		{Code: ret, K: 0x00050000 | uint32(syscall.EAFNOSUPPORT)},
		{Code: ret, K: 0x7fff0000}, // allow
	}
	p := syscall.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	if _, _, e := syscall.RawSyscall6(syscall.SYS_PRCTL, 38, 1, 0, 0, 0, 0); e != 0 { // NO_NEW_PRIVS
		log.Fatal(e)
	}
	if _, _, e := syscall.RawSyscall(syscall.SYS_PRCTL, 22, 2, uintptr(unsafe.Pointer(&p))); e != 0 { // SECCOMP filter
		log.Fatal(e)
	}
	log.Fatal(syscall.Exec(os.Args[1], os.Args[1:], os.Environ()))
}
