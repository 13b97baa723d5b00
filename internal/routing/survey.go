package routing

import (
	"cmp"
	"slices"
	"time"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// Survey is every hop that a plan's messages can make, and what follows for each queue.
type Survey struct {
	Hops   []Hop
	Queues map[string]*Place
}

// Place is what the routes say of one queue.
type Place struct {
	Role scenarios.Role
	// Expires is true if messages can expire here; Returns if they can then reach a consumer.
	Expires, Returns bool
	// OwnExpirations is true if messages can bring their own expiration.
	OwnExpirations bool
	// Strands is true if a dead letter from here can reach no queue.
	Strands bool
	// Redeclared is true if a consumer declares it again before each republish to it.
	Redeclared bool
	// Consumer is the first group to meet a message that is left here; nil if none does.
	Consumer *scenarios.Consumer
	// Chain is the longest that retries can take before messages flow in at their full rate.
	Chain time.Duration

	labels    []Label
	published bool
}

// Survey follows every publisher's messages through every failure that the plan allows.
func (t *Topology) Survey() *Survey {
	s := &Survey{Queues: make(map[string]*Place, len(t.queues))}
	for name := range t.queues {
		s.Queues[name] = &Place{}
	}
	for i := range t.plan.Publishers {
		s.Hops = append(s.Hops, t.Publish(&t.plan.Publishers[i]))
	}
	for i := 0; i < len(s.Hops); i++ {
		hop := s.Hops[i]
		for _, name := range hop.To {
			place := s.Queues[name]
			place.published = place.published || hop.Move == result.MovePublish
			if !slices.Contains(place.labels, hop.Label) {
				place.labels = append(place.labels, hop.Label)
				s.Hops = append(s.Hops, t.exits(name, hop.Label)...)
			}
		}
	}
	for name, place := range s.Queues {
		t.describe(t.queues[name], place)
	}
	for i := range t.plan.Replays {
		replay := &t.plan.Replays[i]
		place := s.Queues[replay.From]
		for _, label := range place.labels {
			for _, next := range t.Expiries(t.Replay(replay, label)).Reached {
				place.Consumer = cmp.Or(place.Consumer, s.Queues[next].Consumer)
			}
		}
	}
	for _, consumer := range t.plan.Consumers {
		for _, step := range consumer.OnFailure.Steps {
			for _, name := range t.Redeclares(consumer.Queue, step) {
				s.Queues[name].Redeclared = true
			}
		}
	}
	t.measureChains(s)
	return s
}

// CanFail tells whether any attempt of a group can fail, if only on a malformed message.
func (t *Topology) CanFail(c *scenarios.Consumer) bool {
	return c.CanFail(t.plan.Faults...) || slices.ContainsFunc(t.plan.Publishers, func(p scenarios.Publisher) bool { return p.Malformed.Share > 0 })
}

func (t *Topology) exits(name string, label Label) (hops []Hop) {
	queue := t.queues[name]
	for _, consumer := range t.consumers[name] {
		hops = append(hops, Hop{Route: result.Route{From: name, Move: result.MoveAck}})
		if !t.CanFail(consumer) {
			continue
		}
		for _, step := range consumer.OnFailure.Steps {
			hops = append(hops, t.Take(name, step, label))
		}
	}
	hops = append(hops, t.Replays(name, label)...)
	if queue.TTL != nil || label.Expiring {
		hops = append(hops, t.DeadLetter(name, result.MoveExpired, label))
	}
	if queue.Sheds() {
		hops = append(hops, t.DeadLetter(name, result.MoveMaxLen, label))
	}
	if queue.HasDeliveryLimit() {
		hops = append(hops, t.DeadLetter(name, result.MoveDeliveryLimit, label))
	}
	return hops
}

func (t *Topology) describe(queue *scenarios.Queue, place *Place) {
	consumers := t.consumers[queue.Name]
	if len(consumers) > 0 {
		place.Consumer = consumers[0]
	}
	place.Expires = queue.TTL != nil
	for _, label := range place.labels {
		onward := t.DeadLetter(queue.Name, result.MoveExpired, label)
		place.Strands = place.Strands || queue.DeadLetter != nil && len(onward.To) == 0
		if queue.TTL == nil && !label.Expiring {
			continue
		}
		place.Expires, place.OwnExpirations = true, place.OwnExpirations || label.Expiring
		for _, next := range t.Expiries(onward).Reached {
			if met := t.consumers[next]; len(met) > 0 {
				place.Returns = true
				place.Consumer = cmp.Or(place.Consumer, met[0])
			}
		}
	}
	switch {
	case queue.Role != "":
		place.Role = queue.Role
	case len(consumers) > 0:
		place.Role = scenarios.Work
	case place.Returns:
		place.Role = scenarios.Wait
	case place.published:
		place.Role = scenarios.Work
	case queue.DeadLetter != nil && (place.Expires && place.Strands || len(place.labels) == 0 && queue.TTL != nil):
		place.Role = scenarios.Wait // meant as one, though its way in or out is broken
	default:
		place.Role = scenarios.Dead
	}
}

// LongestChain is the longest that retries take to reach any queue.
func (s *Survey) LongestChain() (chain time.Duration) {
	for _, place := range s.Queues {
		chain = max(chain, place.Chain)
	}
	return chain
}
