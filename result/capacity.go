package result

// Limit is what kept a variant from a higher rate.
type Limit string

// The limits.
const (
	ByBroker    Limit = "broker"
	ByConsumers Limit = "consumers"
	ByHarness   Limit = "harness"
	// ByChecks is a check or a fault of the topology, with nothing running out of room.
	ByChecks Limit = "checks"
)

// Held is the Trial of a run that sustained its rate.
const Held = "held"

// Capacity is the outcome of a search for one variant's highest sustainable publish rate.
type Capacity struct {
	Variant string `json:"variant"`
	// Rate is the highest that held: 0 if none did, and nil if the search was cut short before any.
	Rate *float64 `json:"rate"`
	// FailedAt is the lowest rate that did not hold; with Rate it brackets the capacity.
	FailedAt  *float64 `json:"failed_at"`
	Failure   string   `json:"failure,omitempty"` // what failed first at FailedAt
	LimitedBy Limit    `json:"limited_by,omitempty"`
	Confirmed bool     `json:"confirmed"` // the bracket is as narrow as asked, and Rate held twice
	Trials    int      `json:"trials"`
	AtLeast   float64  `json:"at_least,omitempty"` // the rate that the user asked for
	Verdict   Verdict  `json:"verdict"`
}
