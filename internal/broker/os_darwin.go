package broker

import "golang.org/x/sys/unix"

// environmentOf returns a live process's arguments and environment, separated by NULs.
func environmentOf(pid int) ([]byte, error) {
	return unix.SysctlRaw("kern.procargs2", pid)
}
