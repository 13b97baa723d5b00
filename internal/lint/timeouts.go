package lint

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"dlxbench/internal/advice"
	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// timeouts reports the consumers that can leave a delivery unacknowledged for longer than the broker allows.
func (g *graph) timeouts(v rabbit.Version) (findings []Finding) {
	for i := range g.Plan.Consumers {
		c := &g.Plan.Consumers[i]
		queue := g.Queue(c.Queue)
		if c.AutoAck || !v.TimesOutConsumers(queue.Type == scenarios.Quorum) {
			continue
		}
		timeout := cmp.Or(queue.ConsumerTimeout, rabbit.DefaultConsumerTimeout)
		certainty, what := Possible, ""
		// Attempts in a row take the mean each, and one of them may be the longest.
		one, tail := g.longestDelivery(c), 0.0
		if c.Spread.IsSet() {
			tail = float64(c.Spread.Quantile(1) - c.Work)
		}
		switch {
		case !c.Spread.IsSet() && c.Work > timeout:
			certainty, what = Certain, fmt.Sprintf("works on each message for %s", c.Work)
		case c.Spread.P99 > timeout:
			certainty, what = Certain, fmt.Sprintf("works on one message in a hundred for %s or more", c.Spread.P99)
		case one > float64(timeout) && one > float64(c.Work):
			what = "holds a message that fails for " + span(one)
			// A redelivery starts the holds afresh, unless the application remembers them.
			if c.Fail.Poison > 0 && c.OnFailure.Counter != scenarios.CountMemory {
				certainty = Certain
			}
		case one+tail > float64(timeout):
			what = fmt.Sprintf("can take %s over one message", span(one+tail))
		case one*float64(c.Prefetch)+tail > float64(timeout):
			what = fmt.Sprintf("can take %s over the %d messages that it prefetches", span(one*float64(c.Prefetch)+tail), c.Prefetch)
		default:
			continue
		}
		fix := advice.ConsumerTimeout
		if c.Prefetch > 1 && one+tail <= float64(timeout) {
			fix += " A lower prefetch also does."
		}
		findings = append(findings, Finding{
			Code: result.ConsumerTimeout, Certainty: certainty, Queue: c.Queue, Path: []result.Route{},
			Message: fmt.Sprintf("Consumer %q %s, beyond the consumer timeout of %s on %q. %s", c.Name, what, timeout, c.Queue, fix),
		})
	}
	return findings
}

// longestDelivery is the work and the holds in a row that one delivery can take, in nanoseconds, which may be infinite.
func (g *graph) longestDelivery(c *scenarios.Consumer) float64 {
	failures := math.Inf(1)
	if !g.CanFail(c) {
		failures = 0
	} else if others := (scenarios.Consumer{Name: c.Name, Fail: scenarios.Fail{Poison: c.Fail.Poison, Random: c.Fail.Random, OverCapacity: c.Fail.OverCapacity}}); !others.CanFail(g.Plan.Faults...) {
		failures = float64(c.Fail.Times)
	}
	var held, longest float64
	for i, step := range c.OnFailure.Steps {
		times := min(failures, float64(step.Times))
		if i == len(c.OnFailure.Steps)-1 {
			times = failures
		}
		if step.Do != scenarios.Hold {
			held = 0
		} else if round := step.For + c.Work; round > 0 {
			held += times * float64(round)
		}
		longest, failures = max(longest, held), failures-times
	}
	return longest + float64(c.Work)
}

func span(nanoseconds float64) string {
	if nanoseconds >= float64(forever) {
		return "ever"
	}
	return time.Duration(nanoseconds).Round(time.Millisecond).String()
}
