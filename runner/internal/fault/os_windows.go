package fault

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// detach keeps the console's Ctrl-C from a command.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}
