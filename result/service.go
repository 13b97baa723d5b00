package result

// Service is what only the user's own program shows. Its messages are counted in the Consumer of the same name.
type Service struct {
	Name   string `json:"name" merge:"key"`
	Done   string `json:"done" merge:"same"`              // the kind of proof
	Output string `json:"output,omitempty" merge:"same"`  // a file beside the result
	Calls  int64  `json:"calls" unit:"count" merge:"sum"` // attempts that called the dependency
	// Exits counts those that no fault asked for.
	Exits    int64    `json:"exits" unit:"count" merge:"sum" is:"accrues"`
	CPU      *float64 `json:"cpu,omitempty" unit:"seconds" merge:"sum" is:"untimed"`
	MaxRSS   *int64   `json:"max_rss,omitempty" unit:"bytes" merge:"max"`   // of one process, with its children
	Prefetch *int     `json:"prefetch,omitempty" unit:"count" merge:"same"` // as it first subscribed: 0 for no limit, nil if it polls
	// Away is how long, at the end, one of its processes had been running without taking from the queue.
	Away float64 `json:"away,omitempty" unit:"seconds" merge:"max" is:"untimed"`
	// IdleStops counts the times that a fault sent it SIGTERM when no message was left to settle.
	IdleStops int64 `json:"idle_stops,omitempty" unit:"count" merge:"sum"`
	// NoProof is true if it acked good messages, and Done was never seen.
	NoProof bool `json:"no_proof,omitempty" merge:"all"`

	// Messages that are unknown: acked just before a crash with only that as proof, and acked and perhaps still at work at the end.
	AckedAtCrash int64 `json:"acked_at_crash,omitempty" unit:"count" merge:"sum"`
	AckedAtEnd   int64 `json:"acked_at_end,omitempty" unit:"count" merge:"sum"`
	// Under done: ack, good messages that were acked and published aside: those that nothing shows to be parked, and those that may be.
	Results        int64 `json:"results,omitempty" unit:"count" merge:"sum"`
	UnclearResults int64 `json:"unclear_results,omitempty" unit:"count" merge:"sum"`
	// AckedUndone counts deliveries whose ack came before the dependency's answer or an outgoing proof.
	AckedUndone int64 `json:"acked_undone,omitempty" unit:"count" merge:"sum"`
	// Good messages that were acked, never proved and never sent on: at a SIGTERM, and at a crash.
	LostAtStop      int64 `json:"lost_at_stop,omitempty" unit:"count" merge:"sum"`
	LostAtCrash     int64 `json:"lost_at_crash,omitempty" unit:"count" merge:"sum"`
	PoisonAcked     int64 `json:"poison_acked,omitempty" unit:"count" merge:"sum"`     // poison that was acked and never sent on
	PoisonDiscarded int64 `json:"poison_discarded,omitempty" unit:"count" merge:"sum"` // poison that the broker dropped, with no dead-letter exchange
	PoisonKills     int64 `json:"poison_kills,omitempty" unit:"count" merge:"max"`     // the most connections that ended with one poison message in hand
	PoisonAtLast    int64 `json:"poison_at_last,omitempty" unit:"count" merge:"max"`   // the most attempts after which poison was put aside
	PoisonOpen      int64 `json:"poison_open,omitempty" unit:"count" merge:"sum"`      // poison that had failed, and was still to be retried at the end

	TransientQueues []string    `json:"transient_queues,omitempty" merge:"same"` // those of its messages that are not durable
	Republishes     Republishes `json:"republishes"`
	// RetryGaps are the times from a failed attempt to the next, for the first attempt, the second, and so on.
	RetryGaps []RetryGap `json:"retry_gaps,omitempty" merge:"same"`
	Strikes   []Strike   `json:"strikes,omitempty" merge:"same"`
	// Losses has what its crashes and stops have cost, by the code of the finding that explains it. No message is in two.
	Losses map[string]Gone `json:"losses,omitempty" merge:"same"`
}

// Gone counts messages that were neither processed nor kept.
type Gone struct {
	Lost          int64 `json:"lost" unit:"count"`
	GoodDropped   int64 `json:"good_dropped" unit:"count"`
	PoisonDropped int64 `json:"poison_dropped" unit:"count"`
}

// Plus is the sum of the two.
func (g Gone) Plus(more Gone) Gone {
	return Gone{g.Lost + more.Lost, g.GoodDropped + more.GoodDropped, g.PoisonDropped + more.PoisonDropped}
}

// Republishes counts the failed messages that a service sent on, and those of them that it sent unsafely.
type Republishes struct {
	Count       int64 `json:"count" unit:"count" merge:"sum"`
	AfterAck    int64 `json:"after_ack" unit:"count" merge:"sum"`
	Unconfirmed int64 `json:"unconfirmed" unit:"count" merge:"sum"` // the original was acked after it, and before any confirm
	Transient   int64 `json:"transient" unit:"count" merge:"sum"`   // the original was persistent
}

// RetryGap is the time between two attempts.
type RetryGap struct {
	Count int64   `json:"count" unit:"count"`
	Min   float64 `json:"min" unit:"seconds"`
	Mean  float64 `json:"mean" unit:"seconds"`
	Max   float64 `json:"max" unit:"seconds"`
}

// Strike is a crash point that a message reached.
type Strike struct {
	Path   string   `json:"path"`
	Point  string   `json:"point"`
	Frames []string `json:"frames"` // what passed for that message, in order
	Fate   string   `json:"fate"`
	// Cause is the code of the finding that explains a message that did not survive.
	Cause string `json:"cause,omitempty"`
	Twice bool   `json:"twice,omitempty"` // it was processed more than once
}

// Service is nil for a name that is none.
func (r *Run) Service(name string) *Service {
	for i := range r.Services {
		if r.Services[i].Name == name {
			return &r.Services[i]
		}
	}
	return nil
}
