package scenarios

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// strategy is shorthand for some queues and an on_failure.
type strategy struct {
	expand   func(*expansion) OnFailure
	required []string // keys beside type
	optional []string
}

var strategies = map[string]strategy{
	"requeue":        {expand: expandRequeue},
	"drop":           {expand: expandDrop},
	"dlx":            {expand: expandDLX},
	"delay":          {expand: expandDelay, required: []string{"delay"}, optional: []string{"retries"}},
	"ladder":         {expand: expandLadder, required: []string{"delays"}},
	"backoff":        {expand: expandBackoff, required: []string{"delay"}, optional: []string{"factor", "max", "jitter", "retries"}},
	"delivery-limit": {expand: expandDeliveryLimit, optional: []string{"retries"}},
	"delayed-retry":  {expand: expandDelayedRetry, required: []string{"delay"}, optional: []string{"max", "retries"}},
	"in-process":     {expand: expandInProcess, required: []string{"delay"}, optional: []string{"retries"}},
}

func (s strategy) takes(key string) bool {
	return key == "type" || slices.Contains(s.required, key) || slices.Contains(s.optional, key)
}

// expansion is one use of a strategy on a work queue.
type expansion struct {
	*builder
	doc  *strategyDoc
	kind string
	slot *queueSlot
}

func (b *builder) expand(doc *strategyDoc, work *queueSlot) (label string, onFailure OnFailure) {
	kind := strings.ToLower(string(doc.Type))
	s, ok := strategies[kind]
	if !ok {
		b.fail(doc.at("type"), "strategy: %s is unknown; %s", doc.Type, suggest(kind, slices.Sorted(maps.Keys(strategies))))
		return "", OnFailure{}
	}
	for _, given := range doc.given {
		if !s.takes(given.key) {
			b.fail(blame(given.at, doc.at("type")), "strategy %s takes no %s; remove it", kind, given.key)
		}
	}
	for _, key := range s.required {
		if !doc.has(key) {
			b.fail(doc.at("type"), "strategy %s needs a %s key; write {type: %s, %s: ...}", kind, key, kind, key)
		}
	}
	return kind, s.expand(&expansion{builder: b, doc: doc, kind: kind, slot: work})
}

// work is valid until the next queue is generated.
func (e *expansion) work() *Queue { return &e.plan.Queues[e.slot.index] }

// generate adds q under the work queue's name plus suffix, with its type and
// durability, and returns that name. Groups that ask for the same queue share it.
func (e *expansion) generate(suffix string, q Queue) string {
	work, at := e.work(), e.doc.at("type")
	q.Name, q.Type, q.Durable = work.Name+suffix, work.Type, work.Durable
	switch other := e.queues[q.Name]; {
	case len(q.Name) > MaxNameBytes:
		e.fail(at, "strategy %s adds %q to the queue's name, which passes %d bytes; shorten the name", e.kind, suffix, MaxNameBytes)
	case other == nil && len(e.plan.Queues) >= maxQueues:
		e.fail(at, "strategy %s takes the scenario past the limit of %d queues", e.kind, maxQueues)
	case other == nil:
		e.queues[q.Name] = &queueSlot{index: len(e.plan.Queues), at: at, generated: true, ownDeadLetter: q.DeadLetter != nil}
		e.plan.Queues = append(e.plan.Queues, q)
	case !other.generated:
		e.fail(other.at, "queue %q collides with the one that strategy %s generates (%s); rename it, or write on_failure by hand", q.Name, e.kind, e.place(at))
	case !reflect.DeepEqual(e.plan.Queues[other.index], q):
		e.fail(at, "strategy %s needs a different %q from the strategy at %s; give both groups the same settings", e.kind, q.Name, e.place(other.at))
	}
	return q.Name
}

// parkingQueue generates Q.dlq.
func (e *expansion) parkingQueue() string { return e.generate(".dlq", Queue{Role: Dead}) }

// park is the step that republishes to Q.dlq.
func (e *expansion) park() Step {
	return Step{Times: 1, Do: Republish, To: Target{Key: e.parkingQueue()}}
}

// waitQueue generates a queue that dead-letters back to the work queue.
func (e *expansion) waitQueue(suffix string, ttl *time.Duration) string {
	return e.generate(suffix, Queue{Role: Wait, TTL: ttl, DeadLetter: intoQueue(e.work().Name)})
}

func (e *expansion) retries() int { return valueOr(e.doc.Retries, defaultRetries) }

// retry takes step once for each retry, so not at all for retries: 0.
func (e *expansion) retry(step Step) []Step {
	if step.Times = e.retries(); step.Times == 0 {
		return nil
	}
	return []Step{step}
}

// rejectInto makes the work queue dead-letter into a queue.
func (e *expansion) rejectInto(queue string) {
	work, at := e.work(), e.doc.at("type")
	switch {
	case e.slot.ownDeadLetter:
		e.fail(at, "strategy %s must dead-letter %q into %q, but it has its own dead_letter; remove that, or the strategy", e.kind, work.Name, queue)
	case work.DeadLetter != nil && *work.DeadLetter.Key != queue:
		e.fail(at, "strategy %s must dead-letter %q into %q, but another group needs %q; give both the same strategy", e.kind, work.Name, queue, *work.DeadLetter.Key)
	default:
		work.DeadLetter = intoQueue(queue)
	}
}

func intoQueue(queue string) *DeadLetter { return &DeadLetter{Exchange: DefaultExchange, Key: &queue} }

// always meets every failure with the same action.
func always(do Action) OnFailure {
	return OnFailure{Counter: CountHeader, Steps: []Step{{Times: 1, Do: do}}}
}
