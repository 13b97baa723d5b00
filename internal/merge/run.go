package merge

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"dlxbench/result"
)

// merger joins one run of several shards. Times become times since the earliest start.
type merger struct {
	runs    []*result.Run
	offsets []float64
	window  float64
	err     error
}

func highest[T any, N int64 | float64](items []T, of func(T) N) (most N) {
	for _, item := range items {
		most = max(most, of(item))
	}
	return most
}

// sumKnown is nil unless every item has the value.
func sumKnown[T any, N int64 | float64](items []T, of func(T) *N) *N {
	if slices.ContainsFunc(items, func(item T) bool { return of(item) == nil }) {
		return nil
	}
	return new(total(items, func(item T) N { return *of(item) }))
}

// gather takes a part of each run that has it.
func gather[W, T any](wholes []W, of func(W) *T) (parts []*T) {
	for _, whole := range wholes {
		if part := of(whole); part != nil {
			parts = append(parts, part)
		}
	}
	return parts
}

// joinDists merges histograms; percentiles are never averaged.
func joinDists[T any](m *merger, items []T, of func(T) *result.Dist) *result.Dist {
	var all result.Recorder
	for _, item := range items {
		m.err = errors.Join(m.err, all.Merge(of(item)))
	}
	return all.Dist()
}

// rate spreads each shard's count over the common window, so that shards which did not overlap do not add up.
func (m *merger) rate(of func(*result.Run) float64) float64 {
	if m.window <= 0 {
		return 0
	}
	return total(m.runs, func(r *result.Run) float64 { return of(r) * r.Window }) / m.window
}

func mergeRuns(runs []*result.Run) (*result.Run, error) {
	m := &merger{runs: runs}
	out := *slices.MinFunc(runs, func(a, b *result.Run) int { return a.Started.Compare(b.Started) })
	for _, run := range runs {
		offset := run.Started.Sub(out.Started).Seconds()
		m.offsets, m.window = append(m.offsets, offset), max(m.window, offset+run.Window)
		out.Elapsed, out.StartSkew = max(out.Elapsed, offset+run.Elapsed), max(out.StartSkew, offset)
		out.Complete, out.Stopped = out.Complete && run.Complete, cmp.Or(out.Stopped, run.Stopped)
	}
	out.Window = m.window
	count := func(of func(*result.Run) int64) int64 { return total(runs, of) }

	out.Messages, out.Census = result.Ledger{}, result.Census{Finished: true}
	for _, run := range runs {
		out.Messages.Add(run.Messages)
		c := &out.Census
		*c = result.Census{c.Finished && run.Census.Finished, c.Held + run.Census.Held, c.Copies + run.Census.Copies, c.Untraced + run.Census.Untraced, c.SinkLimited || run.Census.SinkLimited}
	}
	out.Publish = m.publish()
	out.Deliveries = result.Deliveries{
		Count: count(func(r *result.Run) int64 { return r.Deliveries.Count }), Attempts: count(func(r *result.Run) int64 { return r.Deliveries.Attempts }),
		Failed: count(func(r *result.Run) int64 { return r.Deliveries.Failed }),
		Rate:   m.rate(func(r *result.Run) float64 { return r.Deliveries.Rate }), Goodput: m.rate(func(r *result.Run) float64 { return r.Deliveries.Goodput }),
	}
	out.Deliveries.Amplification = result.Ratio(out.Deliveries.Count, out.Messages.Published)
	out.Poison = result.Poison{
		Messages: count(func(r *result.Run) int64 { return r.Poison.Messages }), Deliveries: count(func(r *result.Run) int64 { return r.Poison.Deliveries }),
		Rate: m.rate(func(r *result.Run) float64 { return r.Poison.Rate }), MaxAttempts: highest(runs, func(r *result.Run) int64 { return r.Poison.MaxAttempts }),
	}
	out.Poison.Share = result.Ratio(out.Poison.Deliveries, out.Deliveries.Count)
	if ledgers := gather(runs, func(r *result.Run) *result.Ledger { return r.Poison.Ledger }); len(ledgers) == len(runs) {
		out.Poison.Ledger = new(result.Ledger)
		for _, ledger := range ledgers {
			out.Poison.Add(*ledger)
		}
	}
	out.Good, out.Doomed, out.Replays = m.good(gather(runs, func(r *result.Run) *result.Good { return r.Good })), m.doomed(), m.replays()
	out.Latency, out.RetriedLatency = m.latency(gather(runs, func(r *result.Run) *result.Latency { return r.Latency })), joinDists(m, runs, func(r *result.Run) *result.Dist { return r.RetriedLatency })
	out.Delays, out.Attempts, out.Consumers, out.Faults = m.delays(), m.attempts(), m.consumers(), m.faults()
	out.Harness = m.harness(out.Deliveries.Count)
	var places [][]int
	out.Flows, out.Losses, places = m.flows()
	out.Series = m.series(len(out.Flows), places)
	out.Queues = m.queues(out.Series)
	return &out, m.err
}

func (m *merger) publish() result.Publish {
	all := gather(m.runs, func(r *result.Run) *result.Publish { return &r.Publish })
	out := result.Publish{
		TargetRate:    sumKnown(all, func(p *result.Publish) *float64 { return p.TargetRate }),
		ScheduledRate: sumKnown(all, func(p *result.Publish) *float64 { return p.ScheduledRate }),
		Rate:          m.rate(func(r *result.Run) float64 { return r.Publish.Rate }),
		Lag:           joinDists(m, all, func(p *result.Publish) *result.Dist { return p.Lag }),
		Confirm:       joinDists(m, all, func(p *result.Publish) *result.Dist { return p.Confirm }),
	}
	for _, p := range all {
		out.Count, out.Unsent, out.Nacked, out.Returned = out.Count+p.Count, out.Unsent+p.Unsent, out.Nacked+p.Nacked, out.Returned+p.Returned
		out.BlockedBy = cmp.Or(out.BlockedBy, p.BlockedBy)
		out.Blocked, out.MeanSize = max(out.Blocked, p.Blocked), out.MeanSize+p.MeanSize*float64(p.Count)
	}
	out.MeanSize /= float64(max(out.Count, 1))
	return out
}

func (m *merger) latency(all []*result.Latency) *result.Latency {
	joined := joinDists(m, all, func(l *result.Latency) *result.Dist { return &l.Dist })
	if joined == nil {
		return nil
	}
	out := &result.Latency{Dist: *joined}
	for _, l := range all {
		out.Unfinished += l.Unfinished
		out.Youngest = either(out.Youngest, l.Youngest, func(a, b float64) float64 { return min(a, b) })
	}
	return out
}

// good is nil unless every shard has it.
func (m *merger) good(all []*result.Good) *result.Good {
	if len(all) < len(m.runs) {
		return nil
	}
	out := &result.Good{Latency: m.latency(gather(all, func(g *result.Good) *result.Latency { return g.Latency }))}
	for _, good := range all {
		out.Add(good.Ledger)
	}
	return out
}

func (m *merger) doomed() (out []result.Doomed) {
	for _, run := range m.runs {
		for _, d := range run.Doomed {
			if i := slices.IndexFunc(out, func(o result.Doomed) bool { return o.Queue == d.Queue && reflect.DeepEqual(o.End, d.End) }); i >= 0 {
				out[i].Count, out[i].Good, out[i].Within = out[i].Count+d.Count, out[i].Good+d.Good, max(out[i].Within, d.Within)
			} else {
				out = append(out, d)
			}
		}
	}
	return out
}

func (m *merger) replays() map[string]*result.Replay {
	out := maps.Clone(m.runs[0].Replays)
	for name := range out {
		all := gather(m.runs, func(r *result.Run) *result.Replay { return r.Replays[name] })
		out[name] = &result.Replay{Moved: total(all, func(r *result.Replay) int64 { return r.Moved }), Latency: m.latency(gather(all, func(r *result.Replay) *result.Latency { return r.Latency }))}
		if sumKnown(all, func(r *result.Replay) *float64 { return r.Took }) != nil {
			out[name].Took = new(highest(all, func(r *result.Replay) float64 { return *r.Took }))
		}
	}
	return out
}

func (m *merger) delays() map[string]*result.Delay {
	out := map[string]*result.Delay{}
	for _, run := range m.runs {
		maps.Copy(out, run.Delays)
	}
	for name := range out {
		all := gather(m.runs, func(r *result.Run) *result.Delay { return r.Delays[name] })
		out[name] = &result.Delay{
			Nominal: joinDists(m, all, func(d *result.Delay) *result.Dist { return d.Nominal }), Actual: joinDists(m, all, func(d *result.Delay) *result.Dist { return d.Actual }),
			Late: joinDists(m, all, func(d *result.Delay) *result.Dist { return d.Late }), Backlog: joinDists(m, all, func(d *result.Delay) *result.Dist { return d.Backlog }),
			Early: total(all, func(d *result.Delay) int64 { return d.Early }), Blocked: total(all, func(d *result.Delay) int64 { return d.Blocked }),
		}
	}
	return out
}

func (m *merger) attempts() []result.Attempts {
	bars := map[int64]result.Attempts{}
	for _, run := range m.runs {
		for _, bar := range run.Attempts {
			bar.Messages += bars[bar.From].Messages
			bars[bar.From] = bar
		}
	}
	return slices.SortedFunc(maps.Values(bars), func(a, b result.Attempts) int { return cmp.Compare(a.From, b.From) })
}

func (m *merger) consumers() []result.Consumer {
	out := slices.Clone(m.runs[0].Consumers)
	for _, run := range m.runs[1:] {
		for i := range min(len(out), len(run.Consumers)) {
			c, o := &out[i], run.Consumers[i]
			c.Overrun, c.Attempts, c.Retries, c.Slots, c.Busy = c.Overrun+o.Overrun, c.Attempts+o.Attempts, c.Retries+o.Retries, c.Slots+o.Slots, c.Busy+o.Busy
			c.OverCapacity, c.RetriesOverCapacity = c.OverCapacity+o.OverCapacity, c.RetriesOverCapacity+o.RetriesOverCapacity
			c.MaxAttempts, c.MaxPoisonAttempts = max(c.MaxAttempts, o.MaxAttempts), max(c.MaxPoisonAttempts, o.MaxPoisonAttempts)
			c.Held, c.Handlers, c.Untried = c.Held+o.Held, c.Handlers+o.Handlers, c.Untried && o.Untried
			c.MaxCounter, c.Endless = max(c.MaxCounter, o.MaxCounter), c.Endless || o.Endless
		}
	}
	for i := range out {
		c, all := &out[i], gather(m.runs, func(r *result.Run) *result.Consumer { return r.Consumer(out[i].Name) })
		c.Busy, c.Held = c.Busy/float64(len(m.runs)), c.Held/float64(len(m.runs))
		c.Good = m.good(gather(all, func(c *result.Consumer) *result.Good { return c.Good }))
		c.Latency = m.latency(gather(all, func(c *result.Consumer) *result.Latency { return c.Latency }))
		c.RetriedLatency = joinDists(m, all, func(c *result.Consumer) *result.Dist { return c.RetriedLatency })
		if c.Goodput = nil; len(gather(all, func(c *result.Consumer) *float64 { return c.Goodput })) == len(m.runs) {
			c.Goodput = new(m.rate(func(r *result.Run) float64 { return *r.Consumer(c.Name).Goodput }))
		}
	}
	return out
}

// faults joins the nth occurrence of each fault: it spans them all, and is over when the last shard has recovered.
func (m *merger) faults() []result.Fault {
	type occurrence struct {
		do, target string
		nth        int
	}
	all := map[occurrence][]result.Fault{}
	for i, run := range m.runs {
		seen := map[occurrence]int{}
		for _, fault := range run.Faults {
			key := occurrence{do: fault.Do, target: fault.Target}
			seen[key]++
			if key.nth, fault.At = seen[key], fault.At+m.offsets[i]; fault.End != nil {
				fault.End = new(*fault.End + m.offsets[i])
			}
			all[key] = append(all[key], fault)
		}
	}
	var out []result.Fault
	for _, faults := range all {
		joined := slices.MinFunc(faults, func(a, b result.Fault) int { return cmp.Compare(a.At, b.At) })
		latest := func(of func(result.Fault) *float64) *float64 {
			if sumKnown(faults, of) == nil {
				return nil
			}
			return new(highest(faults, func(f result.Fault) float64 { return *of(f) }))
		}
		joined.End, joined.Recovery = latest(func(f result.Fault) *float64 { return f.End }), latest(func(f result.Fault) *float64 { return f.Recovery })
		joined.Late = joinDists(m, faults, func(f result.Fault) *result.Dist { return f.Late })
		out = append(out, joined)
	}
	slices.SortFunc(out, func(a, b result.Fault) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Do, b.Do)) })
	return out
}

func (m *merger) harness(deliveries int64) result.Harness {
	all := gather(m.runs, func(r *result.Run) *result.Harness { return &r.Harness })
	out := result.Harness{
		WakeLag:  joinDists(m, all, func(h *result.Harness) *result.Dist { return h.WakeLag }),
		PacerLag: joinDists(m, all, func(h *result.Harness) *result.Dist { return h.PacerLag }),
		StampLag: joinDists(m, all, func(h *result.Harness) *result.Dist { return h.StampLag }),
	}
	for _, h := range all {
		out.CPU, out.Saturated = out.CPU+h.CPU, out.Saturated || h.Saturated
		out.MaxRSS = either(out.MaxRSS, h.MaxRSS, func(a, b int64) int64 { return max(a, b) })
	}
	if deliveries > 0 {
		out.CPUPerDelivery = new(out.CPU / float64(deliveries))
	}
	return out
}

// flows matches edges by their route, since each shard numbers those it discovers. places maps its numbers to the new.
func (m *merger) flows() (flows []result.Flow, losses []result.Loss, places [][]int) {
	type route struct {
		from, exchange, key, to string
		move                    result.Move
	}
	index, lost := map[route]int{}, map[int]int64{}
	for _, run := range m.runs {
		var place []int
		for _, flow := range run.Flows {
			key := route{flow.From, flow.Exchange, flow.Key, strings.Join(flow.To, "\n"), flow.Move}
			if at, known := index[key]; known {
				f := &flows[at]
				f.Count, f.Returned, f.Nacked = f.Count+flow.Count, f.Returned+flow.Returned, f.Nacked+flow.Nacked
			} else {
				index[key], flows = len(flows), append(flows, flow)
			}
			place = append(place, index[key])
		}
		for _, loss := range run.Losses {
			if loss.Flow >= 0 && loss.Flow < len(place) {
				lost[place[loss.Flow]] += loss.Count
			}
		}
		places = append(places, place)
	}
	for _, flow := range slices.Sorted(maps.Keys(lost)) {
		losses = append(losses, result.Loss{flow, lost[flow]})
	}
	return flows, losses, places
}

func (m *merger) queues(series []result.Sample) map[string]*result.Queue {
	out := map[string]*result.Queue{}
	for name, first := range m.runs[0].Queues {
		all, q := gather(m.runs, func(r *result.Run) *result.Queue { return r.Queues[name] }), *first
		q.Depth, q.Growth = sumKnown(all, func(q *result.Queue) *int64 { return q.Depth }), sumKnown(all, func(q *result.Queue) *float64 { return q.Growth })
		q.MaxLength, q.MaxBytes = sumKnown(all, func(q *result.Queue) *int64 { return q.MaxLength }), sumKnown(all, func(q *result.Queue) *int64 { return q.MaxBytes })
		q.Reasons = map[string]int64{}
		for _, part := range all {
			q.Gone, q.Reasons = q.Gone || part.Gone, byName(q.Reasons, part.Reasons, func(a, b int64) int64 { return a + b })
		}
		if q.MaxDepth != nil { // the shards' peaks need not coincide
			q.MaxDepth = new(max(highest(series, func(s result.Sample) int64 { return s.Depth[name] }), *cmp.Or(q.Depth, new(int64))))
		}
		if q.Fit = m.fit(name); q.Fit == nil {
			q.Growth = nil
		}
		out[name] = &q
	}
	return out
}

// fit adds the shards' lines over the time that they all cover; nil if there is none.
func (m *merger) fit(name string) *result.Fit {
	out := result.Fit{To: m.window}
	for i, run := range m.runs {
		q := run.Queues[name]
		if q == nil || q.Fit == nil || q.Growth == nil {
			return nil
		}
		out.From, out.To = max(out.From, m.offsets[i]+q.Fit.From), min(out.To, m.offsets[i]+q.Fit.To)
	}
	if out.To <= out.From {
		return nil
	}
	for i, run := range m.runs {
		q := run.Queues[name]
		out.Depth += q.Fit.Depth + *q.Growth*(out.From-m.offsets[i]-q.Fit.From)
	}
	return &out
}

func total[T any, N int64 | float64](items []T, of func(T) N) (n N) {
	for _, item := range items {
		n += of(item)
	}
	return n
}

func either[T any](a, b *T, join func(T, T) T) *T {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return new(join(*a, *b))
}

func byName[T any](a, b map[string]T, join func(T, T) T) map[string]T {
	joined := make(map[string]T, len(a))
	for name, v := range a {
		joined[name] = v
	}
	for name, v := range b {
		if earlier, ok := joined[name]; ok {
			v = join(earlier, v)
		}
		joined[name] = v
	}
	return joined
}
