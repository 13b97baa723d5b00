package routing

import (
	"math"
	"slices"
	"sync"
	"time"

	"dlxbench/internal/rabbit"
	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// Bounds on playing a poison message through a consumer's steps.
const (
	maxAttempts   = 10_000
	stuckAttempts = 50 // with no new highest count; more than the default delivery limit
)

// poison is a message that always fails, with all that a counter can read from it.
type poison struct {
	retry.Evidence
	label Label
	// Since it last left the queue: how often it went back, and how often that counted toward a delivery limit.
	returns, counted int64
	deaths           []death // the latest last
}

type death struct {
	queue  string
	reason result.Move
	copied bool // a republish has carried it over
}

// PoisonFate is how a message that always fails fares with a consumer.
type PoisonFate struct {
	Loops   bool
	Stuck   bool           // it loops short of the last step
	Highest int64          // that the counter read
	Path    []result.Route // its last round
	Waited  time.Duration  // in delayed retries
	// Failures is how many it takes to reach the end of Path; 0 if it loops.
	Failures int64
}

// GoesBack tells whether the last round only returns the message to its queue, where it keeps its deadline.
func (f PoisonFate) GoesBack() bool {
	return f.Path[0].Move == result.MoveRequeue || f.Path[0].Move == result.MoveCrash
}

// PutsBack tells whether a step returns the message to its queue.
func PutsBack(step scenarios.Step) bool {
	return step.Do == scenarios.Requeue || step.Do == scenarios.Crash
}

// CountsToLimit tells whether a step raises a quorum queue's delivery count.
func CountsToLimit(step scenarios.Step, version rabbit.Version) bool {
	return step.Do == scenarios.Crash || step.Do == scenarios.Requeue && (step.WithReject || version.CountsNacks())
}

// rules are used again, since each holds 4 KB of locks and a scenario may have 10,000 consumers.
var rules = sync.Pool{New: func() any { return new(retry.Rule) }}

// PlayPoison follows one such message through a group's steps, on a broker of this version.
func (t *Topology) PlayPoison(c *scenarios.Consumer, label Label, version rabbit.Version) PoisonFate {
	type start struct {
		step  *scenarios.Step
		label Label
	}
	queue, rule := t.queues[c.Queue], rules.Get().(*retry.Rule)
	defer rules.Put(rule)
	rule.OnFailure = c.OnFailure
	rule.Crashed() // so that it remembers nothing
	limit, limited := version.DeliveryLimit(queue.Type == scenarios.Quorum, queue.DeliveryLimit)
	p, ways := &poison{label: label}, map[start][]Hop{}
	var highest int64
	var waited time.Duration
	var repeated bool
	for attempt, rose := 0, 0; attempt < maxAttempts; attempt++ {
		choice := rule.Choose(0, &p.Evidence)
		if choice.Count > highest {
			highest, rose = choice.Count, attempt
		}
		step, hop := choice.Step, choice.Step
		requeues, counts := PutsBack(*step), CountsToLimit(*step, version)
		repeats := choice.Last || attempt-rose > stuckAttempts
		overLimit := counts && limited && !c.AutoAck && (p.counted >= limit || repeats && limit > stuckAttempts)
		failures := int64(attempt) + 1
		if overLimit {
			hop, failures = nil, failures+min(limit-p.counted, math.MaxInt32) // a high limit is not played out
		}
		id := start{hop, p.label}
		if ways[id] == nil && overLimit {
			ways[id] = t.roundTrip(c.Queue, t.DeadLetter(c.Queue, result.MoveDeliveryLimit, p.label))
		} else if ways[id] == nil {
			ways[id] = t.roundTrip(c.Queue, t.Take(c.Queue, *step, p.label))
		}
		way := ways[id]
		path := routesOf(way)
		if overLimit {
			path = slices.Insert(path, 0, t.Take(c.Queue, *step, p.label).Route)
		}
		if cycle, through := p.take(step, way, counts, version); cycle >= 0 {
			path = path[:len(path)-len(way)+cycle+1]
			last := &path[len(path)-1]
			last.DeadEnd, last.Through, last.Kept = result.ExpiryCycle, through, t.queues[last.From].DeadLetter.AtLeastOnce
			return PoisonFate{Path: path, Waited: waited, Failures: failures}
		}
		if requeues && !overLimit {
			waited += queue.DelayedRetry.Delay(counts, p.counted)
		}
		if queue.Type == scenarios.Quorum {
			if p.DeliveryCount = p.counted; version.DelaysRetries() {
				p.AcquiredCount = p.returns
			}
		}
		switch {
		case !slices.Contains(way[len(way)-1].To, c.Queue) || requeues && c.AutoAck:
			return PoisonFate{Path: path, Waited: waited, Failures: failures}
		case counts && limited: // the limit is still to come
		case repeats && repeated: // a second round, since the first may leave what makes a cycle
			return PoisonFate{Loops: true, Stuck: !choice.Last, Highest: highest, Path: path}
		default:
			repeated = repeats
		}
	}
	return PoisonFate{}
}

// PoisonEnd tells whether a group's steps keep poison that comes with this label for ever, or else the dead end that they lose it at.
func (t *Topology) PoisonEnd(c *scenarios.Consumer, label Label, brokerVersion string) (endless bool, lostAt *result.Route) {
	version, _ := rabbit.ParseVersion(brokerVersion)
	fate := t.PlayPoison(c, label, version)
	if len(fate.Path) == 0 {
		return false, nil
	}
	if last := &fate.Path[len(fate.Path)-1]; last.DeadEnd != "" && last.DeadEnd != result.NoDeadLetter {
		return false, last
	}
	return fate.Loops && (!fate.GoesBack() || t.queues[c.Queue].TTL == nil && !label.Expiring), nil
}

// take leaves on the message what the application and the broker write during one round. It returns
// the hop at which the broker takes the message for one in a cycle, or -1, and the move that misled it.
func (p *poison) take(step *scenarios.Step, way []Hop, counts bool, version rabbit.Version) (cycle int, through result.Move) {
	switch way[0].Move { //nolint:exhaustive // the rest leave the queue
	case result.MoveHold:
		p.Holds++
		return -1, ""
	case result.MoveRequeue, result.MoveCrash:
		if p.returns++; counts {
			p.counted++
		}
	case result.MoveRepublish:
		if p.Header = p.NextHeader(); step.DropHeaders || !version.KeepsCopiedDeaths() {
			p.Rejections, p.Deaths, p.deaths = 0, 0, nil
		}
		for i := range p.deaths {
			p.deaths[i].copied = true
		}
		fallthrough
	default:
		p.returns, p.counted = 0, 0
	}
	for i, hop := range way {
		if hop.Move != result.MoveReject && !hop.Move.ByBroker() {
			continue
		}
		if p.Deaths++; hop.Move == result.MoveReject {
			p.Rejections++
		}
		p.deaths = append(slices.DeleteFunc(p.deaths, func(d death) bool { return d.queue == hop.From && d.reason == hop.Move }), death{queue: hop.From, reason: hop.Move})
		// The broker looks back as far as the last reject for a death in the queue that the message is bound for.
		for _, d := range slices.Backward(p.deaths) {
			if d.reason == result.MoveReject {
				break
			}
			next := hop.To
			if i+1 < len(way) {
				next = []string{way[i+1].From}
			}
			if slices.Contains(next, d.queue) {
				return i, map[bool]result.Move{true: result.MoveRepublish, false: d.reason}[d.copied]
			}
		}
	}
	p.Holds, p.label, p.DeathEntries, p.Redelivered = 0, way[len(way)-1].Label, int64(len(p.deaths)), p.returns > 0
	return -1, ""
}

// roundTrip is a hop and the expiries after it that bring a message back to a queue with no
// consumer in between; or the hop alone if none do.
func (t *Topology) roundTrip(queue string, first Hop) []Hop {
	seen := map[string]bool{}
	for ways := [][]Hop{{first}}; len(ways) > 0; ways = ways[1:] {
		way := ways[0]
		hop := way[len(way)-1]
		if slices.Contains(hop.To, queue) {
			return way
		}
		for _, name := range hop.To {
			if !seen[name] && t.waitsIn(name, hop.Label) {
				seen[name] = true
				ways = append(ways, append(slices.Clip(way), t.DeadLetter(name, result.MoveExpired, hop.Label)))
			}
		}
	}
	return []Hop{first}
}

// waitsIn tells whether a message stays in a queue until it expires.
func (t *Topology) waitsIn(queue string, label Label) bool {
	return len(t.consumers[queue]) == 0 && (t.queues[queue].TTL != nil || label.Expiring)
}

func routesOf(hops []Hop) (path []result.Route) {
	for _, hop := range hops {
		path = append(path, hop.Route)
	}
	return path
}
