package runner

import (
	"time"
)

// depthHistory is what the polls of one queue add up to.
type depthHistory struct {
	known, final, ever    bool
	readAt                time.Duration
	ready, depth, deepest int64
	trend                 trend
	inflow                ring[inflowPoint]
}

// inflowPoint says how many messages had entered a queue by a time.
type inflowPoint struct {
	at      time.Duration
	entered int64
}

func (h *depthHistory) add(ready, held int64) {
	h.ever, h.ready, h.depth = true, ready, ready+held
	h.deepest = max(h.deepest, h.depth)
}

// headAge is how long the next message to be delivered has queued. A queue is first in,
// first out, so that one entered when the inflow stood where the outflow stands now.
func (h *depthHistory) headAge(now time.Duration, delivered int64) time.Duration {
	// Messages that expired or overflowed never reach the outflow, so they leave the inflow too.
	if last := h.inflow.size - 1; last >= 0 && h.inflow.at(last).entered > delivered+h.ready {
		left := h.inflow.at(last).entered - delivered - h.ready
		for i := range h.inflow.size {
			h.inflow.at(i).entered -= left
		}
	}
	h.inflow.push(inflowPoint{now, delivered + h.ready})
	for h.inflow.size > 1 && h.inflow.at(1).entered <= delivered {
		h.inflow.pop()
	}
	before := h.inflow.first()
	if h.inflow.size == 1 || before.entered > delivered {
		return now - before.at
	}
	after := h.inflow.at(1)
	share := float64(delivered-before.entered) / float64(after.entered-before.entered)
	return now - before.at - time.Duration(share*float64(after.at-before.at))
}
