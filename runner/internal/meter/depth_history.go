package meter

import (
	"time"

	"dlxbench/runner/internal/fifo"
)

// DepthHistory is what the polls of one queue add up to.
type DepthHistory struct {
	Known, Final, Ever    bool
	ReadAt                time.Duration
	Ready, Depth, Deepest int64
	Trend                 trend
	inflow                fifo.Ring[inflowPoint]
}

// inflowPoint says how many messages had entered a queue by a time.
type inflowPoint struct {
	at      time.Duration
	entered int64
}

// Add takes one reading.
func (h *DepthHistory) Add(ready, held int64) {
	h.Ever, h.Ready, h.Depth = true, ready, ready+held
	h.Deepest = max(h.Deepest, h.Depth)
}

// HeadAge is how long the next message to be delivered has queued. A queue is first in,
// first out, so that one entered when the inflow stood where the outflow stands now.
func (h *DepthHistory) HeadAge(now time.Duration, delivered int64) time.Duration {
	// Messages that expired or overflowed never reach the outflow, so they leave the inflow too.
	if last := h.inflow.Size - 1; last >= 0 && h.inflow.At(last).entered > delivered+h.Ready {
		left := h.inflow.At(last).entered - delivered - h.Ready
		for i := range h.inflow.Size {
			h.inflow.At(i).entered -= left
		}
	}
	h.inflow.Push(inflowPoint{now, delivered + h.Ready})
	for h.inflow.Size > 1 && h.inflow.At(1).entered <= delivered {
		h.inflow.Pop()
	}
	before := h.inflow.First()
	if h.inflow.Size == 1 || before.entered > delivered {
		return now - before.at
	}
	after := h.inflow.At(1)
	share := float64(delivered-before.entered) / float64(after.entered-before.entered)
	return now - before.at - time.Duration(share*float64(after.at-before.at))
}
