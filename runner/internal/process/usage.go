package process

import (
	"os"
	"sync"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

// Samples start close together, so that a short life is seen too.
const (
	firstSample = 10 * time.Millisecond
	sampleEvery = 500 * time.Millisecond
)

// usage adds up samples of a group. Memory comes from samples alone: the peak that Linux reports
// at exit includes what the harness held when it forked.
type usage struct {
	mu     sync.Mutex
	seen   map[int32]time.Duration // each member's CPU time at the last sample
	cpu    time.Duration
	maxRSS int64
}

func (u *usage) watch(g *group, ended <-chan struct{}) {
	for wait := firstSample; ; wait = min(2*wait, sampleEvery) {
		select {
		case <-ended:
			return
		case <-time.After(wait):
			u.sample(g)
		}
	}
}

func (u *usage) sample(g *group) {
	u.mu.Lock()
	defer u.mu.Unlock()
	seen := map[int32]time.Duration{}
	var rss int64
	for _, pid := range g.members() {
		member := ps.Process{Pid: pid}
		seen[pid] = u.seen[pid]
		if times, err := member.Times(); err == nil {
			seen[pid] = time.Duration((times.User + times.System) * float64(time.Second))
			u.cpu += max(0, seen[pid]-u.seen[pid])
		}
		if memory, err := member.MemoryInfo(); err == nil {
			rss += int64(memory.RSS)
		}
	}
	u.seen, u.maxRSS = seen, max(u.maxRSS, rss)
}

// settle takes the larger of two counts that can only fall short: samples miss the last moments,
// and the system's count misses children that the command did not wait for.
func (u *usage) settle(state *os.ProcessState) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if state != nil {
		u.cpu = max(u.cpu, state.UserTime()+state.SystemTime())
	}
}

func (u *usage) totals() (time.Duration, int64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.cpu, u.maxRSS
}
