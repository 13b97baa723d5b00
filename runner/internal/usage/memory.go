// Package usage measures and tunes what the harness's own process uses.
package usage

import (
	"cmp"
	"os"
	"runtime/debug"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Run is what one run cost the process. The system keeps only the peak memory of its whole life.
type Run struct {
	cpuAtStart, cpuUsed time.Duration
	self                *process.Process
	before, sampled     int64
}

// Begin is called as the load starts.
func (u *Run) Begin() {
	debug.FreeOSMemory() // what earlier runs left
	u.self, u.before = &process.Process{Pid: int32(os.Getpid())}, lifetimePeak()
	u.cpuAtStart = cpuTime()
}

// StopCPU leaves the rest of the run out of cpu.
func (u *Run) StopCPU() { u.cpuUsed = u.CPU() }

// CPU is the time used since begin.
func (u *Run) CPU() time.Duration { return cmp.Or(u.cpuUsed, cpuTime()-u.cpuAtStart) }

// Sample reads the memory in use.
func (u *Run) Sample() {
	if info, err := u.self.MemoryInfo(); err == nil {
		u.sampled = max(u.sampled, int64(info.RSS))
	}
}

// PeakMemory is nil if the system does not tell.
func (u *Run) PeakMemory() *int64 {
	if peak := lifetimePeak(); peak > u.before {
		return &peak
	}
	if u.sampled == 0 {
		return nil
	}
	return new(u.sampled)
}
