package runner

import (
	"cmp"
	"os"
	"runtime/debug"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// usage is what one run cost the process. The system keeps only the peak memory of its whole life.
type usage struct {
	cpuAtStart, cpuUsed time.Duration
	self                *process.Process
	before, sampled     int64
}

func (u *usage) begin() {
	debug.FreeOSMemory() // what earlier runs left
	u.self, u.before = &process.Process{Pid: int32(os.Getpid())}, lifetimePeak()
	u.cpuAtStart = cpuTime()
}

// stopCPU leaves the rest of the run out of cpu.
func (u *usage) stopCPU() { u.cpuUsed = u.cpu() }

// cpu is the time used since begin.
func (u *usage) cpu() time.Duration { return cmp.Or(u.cpuUsed, cpuTime()-u.cpuAtStart) }

func (u *usage) sample() {
	if info, err := u.self.MemoryInfo(); err == nil {
		u.sampled = max(u.sampled, int64(info.RSS))
	}
}

func (u *usage) peakMemory() *int64 {
	if peak := lifetimePeak(); peak > u.before {
		return &peak
	}
	if u.sampled == 0 {
		return nil
	}
	return new(u.sampled)
}
