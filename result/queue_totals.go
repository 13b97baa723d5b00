package result

// The roles of a queue.
const (
	RoleWork = "work"
	RoleWait = "wait"
	RoleDead = "dead"
)

// Load is how the messages for a consumed queue fell due, if their rate was steady.
type Load string

// The steady loads.
const (
	EvenLoad    Load = "even"
	PoissonLoad Load = "poisson"
)

// Queue is one of the scenario's queues. A depth counts ready and unacknowledged messages.
type Queue struct {
	Role     string           `json:"role" merge:"same"`
	Depth    *int64           `json:"depth" unit:"count" merge:"sum,every" is:"accrues"`
	MaxDepth *int64           `json:"max_depth" unit:"count" merge:"derived" is:"accrues"`
	Growth   *float64         `json:"growth" unit:"rate" merge:"sum,every"`
	Fit      *Fit             `json:"fit,omitempty" merge:"derived"`
	Reasons  map[string]int64 `json:"reasons,omitempty" unit:"count" merge:"sum" is:"census,accrues"`
	Gone     bool             `json:"gone,omitempty" merge:"any"`    // the census found no such queue
	Rekeyed  bool             `json:"rekeyed,omitempty" merge:"any"` // its dead letters took another way, by a key that it does not set
	Load     Load             `json:"load,omitempty" merge:"same"`
	Chain    float64          `json:"chain,omitempty" unit:"seconds" merge:"same" is:"untimed"` // the longest that retries take to get here
	// Memory and Disk are nil unless the broker's clearly rose with this queue's depth.
	Memory *Footprint `json:"memory,omitempty" merge:"derived"`
	Disk   *Footprint `json:"disk,omitempty" merge:"derived"`

	Order           int      `json:"order" unit:"plain" merge:"same"` // its place in the scenario
	Type            string   `json:"type" merge:"same"`
	TTL             *float64 `json:"ttl,omitempty" unit:"seconds" merge:"same" is:"untimed"`
	Fleeting        bool     `json:"fleeting,omitempty" merge:"same"` // exclusive or auto-delete
	Expires         *float64 `json:"expires,omitempty" unit:"seconds" merge:"same" is:"untimed"`
	MaxLength       *int64   `json:"max_length,omitempty" unit:"count" merge:"sum,every"`
	MaxBytes        *int64   `json:"max_bytes,omitempty" unit:"bytes" merge:"sum,every"`
	Overflow        string   `json:"overflow,omitempty" merge:"same"`
	AtLeastOnce     bool     `json:"at_least_once,omitempty" merge:"same"`
	KeepsKey        bool     `json:"keeps_key,omitempty" merge:"same"`  // it dead-letters with no key of its own
	Redeclared      bool     `json:"redeclared,omitempty" merge:"same"` // consumers declare it again at each republish
	DelaysRetries   bool     `json:"delays_retries,omitempty" merge:"same"`
	ConsumerTimeout *float64 `json:"consumer_timeout,omitempty" unit:"seconds" merge:"same" is:"untimed"`
	DeliveryLimit   *int64   `json:"delivery_limit,omitempty" unit:"count" merge:"same"`
}

// Fit is the line whose slope is a queue's growth: it has Depth at From, and ends at To.
type Fit struct {
	From  float64 `json:"from" unit:"seconds"`
	To    float64 `json:"to" unit:"seconds"`
	Depth float64 `json:"depth" unit:"plain"`
}
