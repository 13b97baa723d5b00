package runner

import (
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/scenarios"
)

// crew is a consumer group: what its members share.
type crew struct {
	*scenarios.Consumer
	queue       *queue
	dependency  dependency
	memory      sharded[int64] // failures by message, for the counter "memory"
	planned     int64          // the attempt at which the last step should first be taken
	republishes bool
	loopsPoison bool // nothing will ever take requeued poison away
	members     []*consumer
	ailments
	endless      atomic.Bool // its steps never put poison aside
	metTransient atomic.Bool
	heldFor      atomic.Int64 // the part of worked in which handlers held a message, outside any outage
	latencies

	deliveries, attempts, retries, failures, successes, duplicates        atomic.Int64
	poisonDeliveries, poisonDuplicates, overCapacity, retriesOverCapacity atomic.Int64
	maxAttempts, maxPoisonAttempts, maxCounter, overrun                   atomic.Int64
	worked                                                                atomic.Int64 // time that handlers were busy
	progress                                                              atomic.Int64 // deliveries that were not turns of a poison loop
}

func (r *run) newCrew(spec *scenarios.Consumer) *crew {
	g := &crew{Consumer: spec, queue: r.queues[spec.Queue], planned: 1}
	if spec.Fail.OverCapacity > 0 {
		g.dependency.interval = time.Duration(float64(time.Second) / spec.Fail.OverCapacity)
	}
	steps := spec.OnFailure.Steps
	for i, step := range steps {
		g.republishes = g.republishes || step.Do == scenarios.Republish
		if i < len(steps)-1 {
			g.planned += int64(step.Times)
		}
	}
	g.loopsPoison = len(steps) == 1 && steps[0].Do == scenarios.Requeue && len(r.topology.Consumers(spec.Queue)) == 1 &&
		g.queue.Type == scenarios.Classic && !g.queue.place.Expires
	for range spec.Count {
		g.members = append(g.members, &consumer{
			crew: g, witness: r.newWitness(), exits: map[exit]*flow{}, ownHeaders: amqp.Table{},
			wake: make(chan struct{}, 1), timer: time.NewTimer(never),
		})
		g.members[len(g.members)-1].notes.group = &g.latencies
	}
	return g
}

func (g *crew) wakeAll() {
	for _, c := range g.members {
		signal(c.wake)
	}
}
