package scenarios

import (
	"fmt"
	"slices"
)

// The rules here span several parts of a scenario, and refuse what the broker would refuse or silently ignore.

// checkConsumption holds a consumer group to what its queue can give.
func (b *builder) checkConsumption(c *Consumer, d *consumerDoc, slot *queueSlot) {
	q := &b.plan.Queues[slot.index]
	if slot.consumers += c.Count; q.Exclusive && slot.consumers > 1 {
		b.fail(d.at("count"), "consumer %q: exclusive queue %q belongs to one connection, so it takes one consumer; use count: 1 and one group, or remove exclusive", c.Name, q.Name)
	}
	if d.OnFailure != nil && (d.OnFailure.Counter == CountDeliveryCount || d.OnFailure.Counter == CountAcquiredCount) && q.Type != Quorum {
		b.fail(d.OnFailure.at("counter"), "consumer %q: classic queue %q never sets %s; give it type: quorum, or use another counter", c.Name, q.Name, d.OnFailure.Counter)
	}
}

// checkPriorities looks at every queue, since a message keeps its priority when it is dead-lettered.
func (b *builder) checkPriorities(docs named[publisherDoc]) {
	if b.open || slices.ContainsFunc(b.plan.Queues, func(q Queue) bool { return q.MaxPriority > 0 || q.Type == Quorum }) {
		return
	}
	for _, d := range docs {
		if slices.ContainsFunc(d.value.Priority, func(priority int) bool { return priority > 0 }) {
			b.fail(d.value.at("priority"), "publisher %q: every queue here ignores priority; give one a max_priority, or remove priority", d.name)
		}
	}
}

var matchModes = []string{"all", "any", "all-with-x", "any-with-x"}

func (b *builder) checkMatch(d *bindingDoc) {
	given, ok := d.Arguments["x-match"]
	if mode := fmt.Sprint(given); ok && !slices.Contains(matchModes, mode) {
		b.fail(d.at("arguments"), "x-match: %s is unknown; %s", excerpt(mode), suggest(mode, matchModes))
	}
}
