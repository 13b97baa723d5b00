package result

import "slices"

// Limit is what kept a variant from a higher rate.
type Limit string

// The limits.
const (
	ByBroker    Limit = "broker"
	ByConsumers Limit = "consumers"
	ByHarness   Limit = "harness"
	// ByChecks is a check or a fault of the topology, with nothing running out of room.
	ByChecks Limit = "checks"
	// ByUnknown is where nothing that was measured ran out of room.
	ByUnknown Limit = "unknown"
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
	Expect    Verdict  `json:"expect,omitempty"` // as in its trials
}

// Outcome is what a search adds to the verdict of its result. A variant that is
// expected to fail at its own rate may well hold a lower one.
func (c Capacity) Outcome() Verdict {
	if c.Expect == Fail && c.Verdict == Fail {
		return Pass
	}
	return c.Verdict
}

// Focus narrows a search to the trial that shows each variant at its capacity, or else failing at its lowest.
// It narrows a tuning to its leader, and returns any other result as it is.
func (r *Result) Focus() *Result {
	narrowed := *r
	if r.Tune != nil && r.Leader() != nil {
		narrowed.Runs, narrowed.Ranking = []*Run{r.Leader()}, nil
		return &narrowed
	}
	if !r.Searched() {
		return r
	}
	narrowed.Runs = nil
	for _, c := range r.Capacity {
		rate := c.Rate
		if rate == nil || *rate == 0 {
			rate = c.FailedAt
		}
		for _, run := range slices.Backward(r.Runs) {
			if rate != nil && run.Variant == c.Variant && run.Offered() == *rate {
				narrowed.Runs = append(narrowed.Runs, run)
				break
			}
		}
	}
	return &narrowed
}

// Offered is the rate that a trial was played at.
func (r *Run) Offered() float64 {
	if r.Sweep == nil || r.Sweep.Number == nil {
		return 0
	}
	return *r.Sweep.Number
}

// Searched tells whether the result is that of a capacity search.
func (r *Result) Searched() bool { return len(r.Capacity) > 0 }
