package tune

import (
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
)

const (
	// beat is how often the room is looked at. It also keeps the candidates' faults from falling together.
	beat = 250 * time.Millisecond
	// The shares of the machine's CPU, over the last beatsSeen, below which one more starts and above which one leaves.
	spare, crowded = 0.65, 0.85
	beatsSeen      = 4
	// restBeats pass after a withdrawal before another starts, so that the same crowd does not form again at once.
	restBeats = 20
	// MostAtOnce bounds the connections and queues on the broker.
	MostAtOnce = 64
)

// room says how many candidates can play at once. A throwaway broker shares the harness's machine,
// so the machine's CPU speaks for both.
type room struct {
	fixed   int // 0 to go by the CPU
	times   func() (busy, all float64)
	seen    [][2]float64
	resting int
}

func newRoom(fixed int) *room { return &room{fixed: fixed, times: machineTimes} }

func machineTimes() (busy, all float64) {
	times, err := cpu.Times(false)
	if err != nil || len(times) == 0 {
		return 0, 0
	}
	t := times[0]
	busy = t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
	return busy, busy + t.Idle + t.Iowait
}

// change is called at each beat. It returns 1 if one more can start, -1 if one must leave, and else 0.
func (r *room) change(playing int) int {
	busy, all := r.times()
	r.seen = append(r.seen[max(len(r.seen)-beatsSeen, 0):], [2]float64{busy, all})
	r.resting = max(r.resting-1, 0)
	elapsed := all - r.seen[0][1] // 0 where the CPU cannot be read, and then one plays at a time
	share := (busy - r.seen[0][0]) / elapsed
	switch {
	case playing == 0, playing < r.fixed:
		return 1
	case r.fixed > 0, elapsed <= 0:
		return 0
	case share > crowded && playing > 1:
		r.resting = restBeats
		return -1
	case share < spare && r.resting == 0 && playing < MostAtOnce:
		return 1
	default:
		return 0
	}
}
