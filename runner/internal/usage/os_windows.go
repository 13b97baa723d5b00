package usage

import (
	"time"

	"golang.org/x/sys/windows"
)

// cpuTime is the user and system time that this process has used.
func cpuTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // our own handle is always valid
	ticks := func(t windows.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100
}

// lifetimePeak is not known here.
func lifetimePeak() int64 { return 0 }
