package result

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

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

// Consumer is the group of that name, or nil.
func (r *Run) Consumer(name string) *Consumer {
	if i := slices.IndexFunc(r.Consumers, func(c Consumer) bool { return c.Name == name }); i >= 0 {
		return &r.Consumers[i]
	}
	return nil
}

// FullAt is the number of messages at which a queue is full, or 0 if it has no limit.
func (r *Run) FullAt(q *Queue) (messages float64) {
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
	if capacity := r.FullAt(q); capacity > 0 && !q.OverLimit() {
		outlook.FullIn, outlook.Full = new(capacity / *q.Growth), q.MaxDepth != nil && float64(*q.MaxDepth)+1 > capacity
	}
	return outlook, true
}

// OverLimit tells whether a dead-letter queue took in far more than its length limit, which a refusing quorum queue does not hold against dead letters.
func (q *Queue) OverLimit() bool {
	return q.Role == RoleDead && q.Type == "quorum" && q.Overflow == "reject-publish" && q.MaxLength != nil && q.MaxDepth != nil && *q.MaxDepth > *q.MaxLength+1
}
