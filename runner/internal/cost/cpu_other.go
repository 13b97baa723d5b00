//go:build !linux

package cost

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"dlxbench/result"
)

func cpuTime(p *process.Process) (time.Duration, error) {
	times, err := p.Times()
	if err != nil {
		return 0, err
	}
	return result.Duration(times.User + times.System), nil
}
