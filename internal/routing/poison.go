package routing

import (
	"slices"
	"sync"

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
	label   Label
	returns int64 // to the queue, since it last left it
	deaths  map[death]bool
}

type death struct {
	queue  string
	reason result.Move
}

// PoisonFate is how a message that always fails fares with a consumer.
type PoisonFate struct {
	Loops   bool
	Stuck   bool           // it loops short of the last step
	Highest int64          // that the counter read
	Path    []result.Route // its last round
}

// GoesBack tells whether the last round only returns the message to its queue, where it keeps its deadline.
func (f PoisonFate) GoesBack() bool {
	return f.Path[0].Move == result.MoveRequeue || f.Path[0].Move == result.MoveCrash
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
	p, ways := &poison{label: label, deaths: map[death]bool{}}, map[start][]Hop{}
	var highest int64
	for attempt, rose := 0, 0; attempt < maxAttempts; attempt++ {
		choice := rule.Choose(0, &p.Evidence)
		if choice.Count > highest {
			highest, rose = choice.Count, attempt
		}
		step, id := choice.Step, start{choice.Step, p.label}
		if ways[id] == nil {
			ways[id] = t.roundTrip(c.Queue, t.Take(c.Queue, *step, p.label))
		}
		way := ways[id]
		requeues := step.Do == scenarios.Requeue || step.Do == scenarios.Crash
		repeats := choice.Last || attempt-rose > stuckAttempts
		switch {
		case !slices.Contains(way[len(way)-1].To, c.Queue) || requeues && c.AutoAck:
			return PoisonFate{Path: routesOf(way)}
		case requeues && limited && (repeats || p.returns >= limit):
			return PoisonFate{Path: []result.Route{way[0].Route, t.DeadLetter(c.Queue, result.MoveDeliveryLimit, p.label).Route}}
		case repeats:
			return PoisonFate{Loops: true, Stuck: !choice.Last, Highest: highest, Path: routesOf(way)}
		}
		p.take(step, way, queue, version)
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

// take leaves on the message what the application and the broker write during one round.
func (p *poison) take(step *scenarios.Step, way []Hop, queue *scenarios.Queue, version rabbit.Version) {
	switch step.Do {
	case scenarios.Hold:
		p.Holds++
		return
	case scenarios.Republish:
		p.Header, p.returns = p.NextHeader(), 0
		if step.DropHeaders || !version.KeepsCopiedDeaths() {
			p.Rejections, p.Deaths = 0, 0
			clear(p.deaths)
		}
	case scenarios.Reject:
		p.Rejections, p.returns = p.Rejections+1, 0
	default:
		p.returns++
	}
	for _, hop := range way {
		if hop.Move == result.MoveReject || hop.Move == result.MoveExpired {
			p.Deaths, p.deaths[death{hop.From, hop.Move}] = p.Deaths+1, true
		}
	}
	p.Holds, p.label, p.DeathEntries, p.Redelivered = 0, way[len(way)-1].Label, int64(len(p.deaths)), p.returns > 0
	if queue.Type == scenarios.Quorum {
		p.DeliveryCount = p.returns
	}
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
			if !seen[name] && len(t.consumers[name]) == 0 && (t.queues[name].TTL != nil || hop.Label.Expiring) {
				seen[name] = true
				ways = append(ways, append(slices.Clip(way), t.DeadLetter(name, result.MoveExpired, hop.Label)))
			}
		}
	}
	return []Hop{first}
}

func routesOf(hops []Hop) (path []result.Route) {
	for _, hop := range hops {
		path = append(path, hop.Route)
	}
	return path
}
