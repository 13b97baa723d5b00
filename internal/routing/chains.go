package routing

import (
	"slices"
	"time"

	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// measureChains finds, for each queue, how long after the first publish its inflow is complete.
func (t *Topology) measureChains(s *Survey) {
	for i := range t.plan.Publishers {
		publisher := &t.plan.Publishers[i]
		var expiration *time.Duration
		if len(publisher.Expiration) > 0 {
			expiration = new(slices.Max(publisher.Expiration))
		}
		t.extendChains(s, t.Publish(publisher), expiration, 0)
	}
	// A consumer's chain starts when its queue is first fed, which may be by another consumer.
	fed := map[string]time.Duration{}
	for range min(len(t.plan.Consumers), maxPipeline) {
		for name, place := range s.Queues {
			if _, known := fed[name]; !known && (place.published || place.Chain > 0) {
				fed[name] = place.Chain
			}
		}
		for i := range t.plan.Consumers {
			consumer := &t.plan.Consumers[i]
			for _, label := range s.Queues[consumer.Queue].labels {
				t.followSteps(s, consumer, label, fed[consumer.Queue])
			}
		}
	}
}

// maxPipeline is the most consumers in a row whose retry chains are added up.
const maxPipeline = 4

func (t *Topology) followSteps(s *Survey, consumer *scenarios.Consumer, label Label, elapsed time.Duration) {
	if !t.CanFail(consumer) {
		return
	}
	if t.queues[consumer.Queue].DelayedRetry != nil && !consumer.Watched {
		elapsed += t.PlayPoison(consumer, label, rabbit.Current).Waited
		s.Queues[consumer.Queue].Chain = max(s.Queues[consumer.Queue].Chain, elapsed)
		t.extendChains(s, t.DeadLetter(consumer.Queue, result.MoveDeliveryLimit, label), nil, elapsed)
	}
	for _, step := range consumer.OnFailure.Steps {
		hop := t.Take(consumer.Queue, step, label)
		round := consumer.Work + step.For
		stays := step.Do != scenarios.Reject && step.Do != scenarios.Republish
		if !stays {
			round += t.untouchedFor(hop, step.Expiration)
		}
		// The last round of a step is the last to begin feeding the queues on its way.
		elapsed += time.Duration(step.Times-1) * round
		if !stays {
			t.extendChains(s, hop, step.Expiration, elapsed+consumer.Work)
		}
		elapsed += round
	}
}

// untouchedFor is the longest that a message waits after a hop before a consumer can meet it.
func (t *Topology) untouchedFor(hop Hop, expiration *time.Duration) (longest time.Duration) {
	for _, wait := range t.Expiries(hop).Waits {
		if wait.Untouched {
			longest = max(longest, wait.Nominal(expiration))
		}
	}
	return longest
}

func (t *Topology) extendChains(s *Survey, hop Hop, expiration *time.Duration, at time.Duration) {
	extend := func(names []string, to time.Duration) {
		for _, name := range names {
			s.Queues[name].Chain = max(s.Queues[name].Chain, to)
		}
	}
	extend(hop.To, at)
	for _, wait := range t.Expiries(hop).Waits {
		if !wait.Untouched {
			continue
		}
		expiry := at + wait.Nominal(expiration)
		if s.Queues[wait.Queue].Role != scenarios.Dead {
			extend([]string{wait.Queue}, expiry) // it fills until then, by design
		}
		for _, label := range s.Queues[wait.Queue].labels {
			extend(t.DeadLetter(wait.Queue, result.MoveExpired, label).To, expiry)
		}
	}
}
