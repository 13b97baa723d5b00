package cost

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// cpuTime reads the process's CPU clock. /proc counts in steps of 10 ms, which is several seconds' worth of an idle node.
func cpuTime(p *process.Process) (time.Duration, error) {
	const scheduled = 2 // the kind of clock that clock_getcpuclockid(3) gives
	var used unix.Timespec
	err := unix.ClockGettime(^p.Pid<<3|scheduled, &used)
	return time.Duration(used.Nano()), err
}
