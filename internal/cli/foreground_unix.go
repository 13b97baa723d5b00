//go:build unix

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground is false for a background job, which would be stopped for taking the terminal.
func inForeground(terminal *os.File) bool {
	owner, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // cannot fail for the caller itself
	return err == nil && owner == own
}
