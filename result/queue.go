package result

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
)

// DefaultDeliveryLimit is a quorum queue's since RabbitMQ 4.0.
const DefaultDeliveryLimit = 20

// QueuesInOrder yields the queues as the scenario lists them.
func (r *Run) QueuesInOrder() iter.Seq2[string, *Queue] {
	return func(yield func(string, *Queue) bool) {
		for _, name := range slices.SortedFunc(maps.Keys(r.Queues), func(a, b string) int {
			return cmp.Or(cmp.Compare(r.Queues[a].Order, r.Queues[b].Order), cmp.Compare(a, b))
		}) {
			if !yield(name, r.Queues[name]) {
				return
			}
		}
	}
}

func (r *Run) consumed(queue string) bool {
	return slices.ContainsFunc(r.Consumers, func(c Consumer) bool { return c.Queue == queue })
}

func (r *Run) consumer(name string) *Consumer {
	if i := slices.IndexFunc(r.Consumers, func(c Consumer) bool { return c.Name == name }); i >= 0 {
		return &r.Consumers[i]
	}
	return nil
}

func (r *Run) publishes(group string) bool {
	return slices.ContainsFunc(r.Flows, func(f Flow) bool { return f.Move == MovePublish && f.From == group })
}

// deliveryLimit is how often a queue takes a message back; false if there is no limit.
func (r *Run) deliveryLimit(name string) (int64, bool) {
	switch q := r.Queues[name]; {
	case q == nil:
		return 0, false
	case q.DeliveryLimit != nil:
		return *q.DeliveryLimit, *q.DeliveryLimit >= 0
	default:
		return DefaultDeliveryLimit, q.Type == "quorum" && !strings.HasPrefix(r.Broker.Version, "3.")
	}
}

// moved counts the messages that left a queue by any of the moves.
func (r *Run) moved(from string, moves ...Move) int64 {
	return sum(r.Flows, func(f Flow) int64 {
		if f.From == from && slices.Contains(moves, f.Move) {
			return f.Count
		}
		return 0
	})
}

func (q *Queue) expired() bool { return q != nil && q.Gone && q.Expires != nil }

func (q *Queue) refusesWhenFull() bool {
	return q != nil && strings.HasPrefix(q.Overflow, "reject-publish") && (q.MaxLength != nil || q.MaxBytes != nil)
}

// capacity is the number of messages at which a queue is full, or 0 if it has no limit.
func (r *Run) capacity(q *Queue) (messages float64) {
	if q.MaxLength != nil {
		messages = float64(*q.MaxLength)
	}
	if q.MaxBytes != nil && r.Publish.MeanSize > 0 {
		if byBytes := float64(*q.MaxBytes) / r.Publish.MeanSize; q.MaxLength == nil || byBytes < messages {
			messages = byBytes
		}
	}
	return messages
}

// wasFull allows for depths being samples, and sizes a mean.
func (r *Run) wasFull(name string) bool {
	q := r.Queues[name]
	return q.MaxDepth != nil && float64(*q.MaxDepth) >= 0.9*r.capacity(q)
}

// Outlook is where a queue is heading at its fitted growth.
type Outlook struct {
	MessagesPerHour, BytesPerHour float64
	// FullIn is the time from empty to its length or byte limit; nil if it has none.
	FullIn *float64
	Full   bool // it got there during the run, so its growth understates its inflow
}

// Outlook projects a queue's growth. It returns false unless the fitted line gained at least two messages.
func (r *Run) Outlook(name string) (Outlook, bool) {
	q := r.Queues[name]
	if q == nil || q.Growth == nil || q.Fit == nil || *q.Growth*(q.Fit.To-q.Fit.From) < 2 {
		return Outlook{}, false
	}
	outlook := Outlook{MessagesPerHour: *q.Growth * 3600, BytesPerHour: *q.Growth * 3600 * r.Publish.MeanSize}
	if capacity := r.capacity(q); capacity > 0 {
		outlook.FullIn, outlook.Full = new(capacity / *q.Growth), q.MaxDepth != nil && float64(*q.MaxDepth)+1 > capacity
	}
	return outlook, true
}
