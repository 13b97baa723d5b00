//go:build unix

package fault

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl-C from a command, and ends its children with it.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
