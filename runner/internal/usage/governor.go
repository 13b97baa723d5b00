package usage

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"dlxbench/runner/internal/await"
)

const (
	governorTick = 100 * time.Millisecond
	// busyShare of the threads in use is the load at which they are doubled.
	busyShare = 0.7
	// calmTicks with half of the threads enough must pass before they are halved.
	calmTicks = 20
	// heapRoom is how far the heap grows between collections.
	heapRoom = 8 << 20
	// Large bodies use that up in moments, so the room is also what is allocated in roomLasts.
	roomLasts         = 40 * time.Millisecond
	mostRoomForBodies = 48 << 20
)

// Govern tunes the Go runtime for the whole process until stop is called. Passing a message between
// threads costs more than handling it, so it runs on the fewest that keep up; and it collects garbage
// by a fixed amount of growth, so that a small heap is not swept constantly nor a large ledger doubled.
// GOMAXPROCS or GOGC in the environment turns the matching half off.
func Govern() (stop func()) {
	g := governor{most: runtime.GOMAXPROCS(0), percent: 100}
	g.threads = g.most
	tuneThreads, tuneHeap := os.Getenv("GOMAXPROCS") == "", os.Getenv("GOGC") == ""
	if tuneThreads {
		g.setThreads(1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for cpu, at := cpuTime(), time.Now(); await.Sleep(ctx, governorTick); cpu, at = cpuTime(), time.Now() {
			if tuneThreads {
				g.fitThreads(float64(cpuTime()-cpu) / float64(time.Since(at)))
			}
			if tuneHeap {
				g.fitHeap()
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
		g.setThreads(g.most)
	}
}

type governor struct {
	threads, most, calm int
	percent             int
	allocated, live     uint64
}

func (g *governor) setThreads(n int) {
	if g.calm = 0; n != g.threads {
		g.threads = n
		runtime.GOMAXPROCS(n)
	}
}

func (g *governor) fitThreads(coresUsed float64) {
	switch half := max(g.threads/2, 1); {
	case coresUsed > busyShare*float64(g.threads):
		g.setThreads(min(2*g.threads, g.most))
	case coresUsed > 0.85*busyShare*float64(half):
		g.calm = 0
	default:
		if g.calm++; g.calm == calmTicks {
			g.setThreads(half)
		}
	}
}

func (g *governor) fitHeap() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	live, scanned, allocated := sample[0].Value.Uint64(), sample[1].Value.Uint64(), sample[2].Value.Uint64()
	// Go takes 4 MB as the least heap. A recent peak counts, or its return would multiply the room.
	g.live = max(live, g.live*9/10, 4<<20)
	forBodies := min((allocated-g.allocated)*uint64(roomLasts)/uint64(governorTick), mostRoomForBodies)
	g.allocated = allocated
	room := max(heapRoom, forBodies, scanned/2) // a collection costs what it scans
	if percent := max(int(100*room/g.live), 10); percent*4 < g.percent*3 || percent*3 > g.percent*4 {
		g.percent = percent
		debug.SetGCPercent(percent)
	}
}
