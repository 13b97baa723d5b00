//go:build linux || darwin

package broker

import (
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

var errUnsupported error

const freezeSignal, thawSignal = syscall.SIGSTOP, syscall.SIGCONT

// joinGroup makes cmd start in leader's process group, or in a new one for 0.
func joinGroup(cmd *exec.Cmd, leader int) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
}

// killGroup has nothing to report: it fails only when the group is already gone.
func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }

func ownedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
