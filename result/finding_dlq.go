package result

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// dlqRise is the least rise over a fit, in messages, that gives a rate worth projecting.
const dlqRise = 3

// Projection is where a dead queue is heading if the load goes on as measured.
type Projection struct {
	MessagesPerHour float64
	BytesPerHour    float64  // of bodies
	Limit           string   // the setting that it reaches first, such as "max_length 1,000"; empty if none
	FullIn          *float64 // seconds from the end of publishing until then; 0 if it is full already
	LevelsAt        *float64 // the depth at which its TTL holds it, if that comes before any limit
}

// Projection extends the growth of a dead queue. It is nil for any other queue, and for one that is not growing.
func (r *Run) Projection(queue string) *Projection {
	q := r.Queues[queue]
	if q == nil || q.Role != RoleDead || q.Growth == nil || q.Fit == nil {
		return nil
	}
	growth, span, least := *q.Growth, q.Fit.To-q.Fit.From, float64(dlqRise)
	if slices.ContainsFunc(r.Consumers, func(c Consumer) bool { return c.Queue == queue }) {
		least = noiseMessages
	}
	// A queue that has outlived its TTL has levelled off, whatever the slope of its filling.
	if growth*span < least || q.TTL != nil && *q.TTL < span {
		return nil
	}
	p := &Projection{MessagesPerHour: growth * 3600, BytesPerHour: growth * 3600 * r.Publish.MeanSize}
	switch messages, limit := room(r, q); {
	case limit != "" && q.MaxDepth != nil && float64(*q.MaxDepth) >= messages:
		p.Limit, p.FullIn = limit, new(0.0)
	case q.TTL != nil && (limit == "" || growth**q.TTL < messages):
		p.LevelsAt = new(growth * *q.TTL)
	case limit != "":
		p.Limit, p.FullIn = limit, new(max((messages-q.Fit.Depth)/growth-span, 0))
	}
	return p
}

func findDLQGrowing(run *Run) []Finding {
	var found ranking
	for name := range run.Queues {
		p := run.Projection(name)
		// The slope of a queue that filled up during the fit understates its inflow.
		if p == nil || p.FullIn != nil && *p.FullIn == 0 {
			continue
		}
		outlook := "It has no limit. Alert on its depth, and drain it or give it a max_length or ttl."
		switch {
		case p.FullIn != nil:
			outlook = fmt.Sprintf("It would reach its %s in another %s. Alert on its depth, and drain it before then.", p.Limit, roundedTime(*p.FullIn))
		case p.LevelsAt != nil:
			outlook = fmt.Sprintf("Its ttl would hold it at about %s messages. Drain it before they expire.", roundedCount(*p.LevelsAt))
		}
		found.add(name, p.MessagesPerHour, "Dead queue %q grows by %s/s: %s messages and %s of bodies an hour. %s",
			name, roundedRate(p.MessagesPerHour/3600), roundedCount(p.MessagesPerHour), humanize.IBytes(uint64(p.BytesPerHour)), outlook)
	}
	return found.worstFirst()
}
