package result

// Move is a way in which a message enters or leaves a queue.
type Move string

// Moves that clients make.
const (
	MovePublish   Move = "publish"
	MoveAck       Move = "ack"
	MoveRequeue   Move = "requeue"
	MoveReject    Move = "reject"
	MoveRepublish Move = "republish"
	MoveDrop      Move = "drop"
	MoveHold      Move = "hold"
	MoveCrash     Move = "crash"
)

// Moves that the broker makes, named as x-death names them.
const (
	MoveExpired       Move = "expired"
	MoveMaxLen        Move = "maxlen"
	MoveDeliveryLimit Move = "delivery_limit"
)

// ByBroker tells whether no client asked for the move.
func (m Move) ByBroker() bool { return m == MoveExpired || m == MoveMaxLen || m == MoveDeliveryLimit }

// DeadEnd is why a move reaches no queue.
type DeadEnd string

// The dead ends.
const (
	NoDeadLetter    DeadEnd = "no-dead-letter" // the queue has no dead-letter exchange
	MissingExchange DeadEnd = "missing-exchange"
	Unroutable      DeadEnd = "unroutable"
	ExpiryCycle     DeadEnd = "expiry-cycle" // back to a queue that it expired from, with no reject between
)

// Route is where a move leads.
type Route struct {
	From     string   `json:"from" merge:"key"` // a queue, or for a publish the publisher group
	Move     Move     `json:"move" merge:"key"`
	To       []string `json:"to,omitempty" merge:"key"`
	Exchange string   `json:"exchange,omitempty" merge:"key"`
	Key      string   `json:"key,omitempty" merge:"key"`
	DeadEnd  DeadEnd  `json:"dead_end,omitempty" merge:"same"`
	// Kept is true at a dead end of an at-least-once queue, which goes on holding what it cannot pass on.
	Kept bool `json:"kept,omitempty" merge:"same"`
	// Through is, for a cycle, the move that closes it unnoticed: a republish that copies x-death, or a delivery limit.
	Through Move `json:"through,omitempty" merge:"same"`
}

// Flow is an edge of the topology with the moves seen on it. The broker's own moves
// are counted only where the message was seen afterwards.
type Flow struct {
	Route    `merge:"key"`
	Count    int64 `json:"count" unit:"count" merge:"sum"`
	Returned int64 `json:"returned,omitempty" unit:"count" merge:"sum"` // publishes that the broker could not route
	Nacked   int64 `json:"nacked,omitempty" unit:"count" merge:"sum"`
	Held     int64 `json:"held,omitempty" unit:"count" merge:"sum"` // messages that an at-least-once queue may have, whose last known move it was
	Unasked  bool  `json:"unasked,omitempty" merge:"same"`          // a move by the broker, for a limit that the scenario did not set
	// Onward is the first dead end that messages meet if they are left to expire after this move.
	Onward *Route `json:"onward,omitempty" merge:"same"`
	Doomed bool   `json:"doomed,omitempty" merge:"same"` // no consumer can take them before Onward
}
