//go:build unix

package usage

import (
	"runtime"
	"syscall"
	"time"
)

func rusage() (u syscall.Rusage) {
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // it fails only for a bad argument
	return u
}

// cpuTime is the user and system time that this process has used.
func cpuTime() time.Duration {
	u := rusage()
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// lifetimePeak is the most memory that this process has held.
func lifetimePeak() int64 {
	peak := int64(rusage().Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak
}
