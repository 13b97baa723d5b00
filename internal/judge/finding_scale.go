package judge

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

// findScaledLimits looks for limits and failures that a scaled run did not meet only because it was short.
func findScaledLimits(run evidence) []finding {
	if run.TimeScale <= 1 {
		return nil
	}
	return deciding(result.Unknown, perQueue(run, func(name string, q *result.Queue) string {
		sign := cmp.Or(run.scaledReturns(name), run.scaledDepth(name, q), run.scaledHandlers(name, q))
		if sign == "" {
			return ""
		}
		return fmt.Sprintf("In real time, %s. Rates and limits are not scaled: run with a lower --time-scale, or none.", sign)
	}))
}

// scaledReturns is for failures that last for a time, during which a requeued message comes straight back.
func (r evidence) scaledReturns(name string) string {
	limit, limited := r.deliveryLimit(name)
	if !limited || r.Queues[name].DelaysRetries || r.moved(name, result.MoveRequeue, result.MoveCrash) == 0 {
		return ""
	}
	for _, c := range r.consumersOf(name) {
		timed := c.OverCapacity > 0 || slices.ContainsFunc(r.Faults, func(f result.Fault) bool {
			return f.Do == "dependency-outage" && cmp.Or(f.Target, c.Name) == c.Name
		})
		if attempts := float64(c.MaxAttempts) * r.TimeScale; timed && attempts > float64(limit) {
			return fmt.Sprintf("a message could go back to %q about %s times, past its delivery limit of %d", name, comma(int64(attempts)), limit)
		}
	}
	return ""
}

func (r evidence) scaledDepth(name string, q *result.Queue) string {
	if q.MaxLength == nil && q.MaxBytes == nil {
		return ""
	}
	// Depths are samples, which can miss a short wait or fault, so what flowed in meanwhile counts too.
	var inflow, longest float64
	for _, flow := range r.flowsInto(name) {
		if (flow.From != name || flow.Move == result.MovePublish) && r.Window > 0 {
			inflow += float64(flow.Count) / r.Window
		}
	}
	for _, f := range r.Faults {
		longest = max(longest, r.EndOf(f)-f.At)
	}
	if delay := r.Delays[name]; delay != nil && delay.Nominal != nil && !r.consumed(name) {
		longest = max(longest, delay.Nominal.Max)
	}
	// What is delivered does not count toward a limit.
	slots := sum(r.consumersOf(name), func(c result.Consumer) float64 { return float64(c.Slots) })
	deepest := inflow * r.Window
	if q.MaxDepth != nil {
		deepest = max(float64(*q.MaxDepth), inflow*longest)
	}
	if depth := deepest*r.TimeScale - slots; depth > r.FullAt(q) {
		return fmt.Sprintf("%q could fill to about %s messages, past its limit of %s", name, comma(int64(depth)), comma(int64(r.FullAt(q))))
	}
	return ""
}

// nearlyAlwaysBusy is where a short run can no longer tell whether handlers keep up.
const nearlyAlwaysBusy = 0.9

func (r evidence) scaledHandlers(name string, q *result.Queue) string {
	for _, c := range r.consumersOf(name) {
		timeout, limited := r.ackTimeout(c)
		switch busy := c.Busy + c.Held*(r.TimeScale-1); {
		case limited && q.ConsumerTimeout == nil && c.LongestHold*r.TimeScale > timeout:
			return fmt.Sprintf("%q would hold a delivery beyond the consumer timeout of %s", c.Name, notation.Span(timeout))
		case c.Untried:
			return fmt.Sprintf("%q would meet a kind of failure that these few messages did not have", c.Name)
		case busy >= nearlyAlwaysBusy && q.Load != "" && (len(r.Faults) == 0 || c.Held > 0):
			return fmt.Sprintf("the handlers of %q would need %.0f%% of their time or more, and may fall behind", c.Name, 100*busy)
		}
	}
	return ""
}
