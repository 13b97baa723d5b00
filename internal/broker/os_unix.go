//go:build linux || darwin

package broker

import (
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"dlxbench/internal/procgroup"
)

var errUnsupported error

const freezeSignal, thawSignal = syscall.SIGSTOP, syscall.SIGCONT

func startInGroup(cmd *exec.Cmd) (kill func(), err error) {
	group, err := procgroup.Start(cmd)
	if err != nil {
		return nil, err
	}
	return group.Close, nil
}

func ownedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
