package runner

import (
	"os"
	"runtime/debug"

	"github.com/shirou/gopsutil/v4/process"
)

// memoryPeak is the most that the process held during one run. The system keeps only the peak of its whole life.
type memoryPeak struct {
	self            *process.Process
	before, sampled int64
}

func (m *memoryPeak) begin() {
	debug.FreeOSMemory() // what earlier runs left
	m.self, m.before = &process.Process{Pid: int32(os.Getpid())}, lifetimePeak()
}

func (m *memoryPeak) sample() {
	if info, err := m.self.MemoryInfo(); err == nil {
		m.sampled = max(m.sampled, int64(info.RSS))
	}
}

func (m *memoryPeak) read() *int64 {
	if peak := lifetimePeak(); peak > m.before {
		return &peak
	}
	if m.sampled == 0 {
		return nil
	}
	return new(m.sampled)
}
