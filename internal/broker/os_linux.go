package broker

import (
	"fmt"
	"os"
)

// environmentOf returns a live process's environment, separated by NULs.
func environmentOf(pid int) ([]byte, error) {
	return os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
}
