package scenarios

import (
	"fmt"
	"slices"
	"time"
)

// MaxShards is the most parts that a run can be divided into.
const MaxShards = 1000

// Shard is one of Count equal parts of a run, from 0. The zero value is the whole.
type Shard struct {
	Index, Count int
}

// Divide returns the plan that one shard plays on its own copy of the topology. Publishers keep
// the whole run's schedule, of which the runner sends every Count-th message; all that gives
// capacity is divided, so that the shards together have the whole run's.
func (p *Plan) Divide(shard Shard) (*Plan, error) {
	n := int64(shard.Count)
	refuse := func(format string, values ...any) (*Plan, error) {
		return nil, fmt.Errorf("variant %s cannot be divided into %d shards: %s", p.Variant, n, fmt.Sprintf(format, values...))
	}
	if n > 1 && len(p.Services) > 0 {
		return refuse("a service uses real queue names behind one proxy, so it has no copy for each; run it in one process, and raise its count")
	}
	part := *p
	part.Shard, part.whole, part.MaxBacklog = shard, p, p.MaxBacklog/n
	part.Consumers, part.Queues, part.Replays = slices.Clone(p.Consumers), slices.Clone(p.Queues), slices.Clone(p.Replays)
	for i := range part.Consumers {
		c := &part.Consumers[i]
		if c.Count%shard.Count != 0 {
			return refuse("consumer %q has count: %d; make it a multiple of %d", c.Name, c.Count, n)
		}
		c.Count /= shard.Count
		c.Fail.OverCapacity /= float64(n)
	}
	for i := range part.Queues {
		q := &part.Queues[i]
		if q.MaxLength != nil {
			if *q.MaxLength%n != 0 {
				return refuse("queue %q has max_length: %d; make it a multiple of %d", q.Name, *q.MaxLength, n)
			}
			q.MaxLength = new(*q.MaxLength / n)
		}
		if q.MaxBytes != nil {
			q.MaxBytes = new(*q.MaxBytes / n)
		}
	}
	for i := range part.Replays {
		part.Replays[i].Rate /= float64(n)
	}
	if n > 1 && slices.ContainsFunc(p.Faults, func(f Fault) bool { return f.Do == Exec }) {
		return refuse("each would run its exec fault; run that command once, from outside, at a time after --start-at")
	}
	return &part, nil
}

// Whole is the plan that p is a shard of, or else p.
func (p *Plan) Whole() *Plan {
	if p.whole != nil {
		return p.whole
	}
	return p
}

// Length is how long publishers send, as far as the plan says: 0 for a number of messages at max.
func (p *Plan) Length() time.Duration {
	length, _ := p.publishingTime()
	return length
}
