// Package result owns the stored format: its types, its file, and the recorder and series that fill it.
// It leaves judging, ranking, comparing, merging and showing to other packages.
//
// Times are seconds, rates are per second and sizes are bytes. What was not measured
// is a nil pointer, never 0.
package result

import "time"

// Format is the version of the stored format that this release writes.
const Format = 1

// Result is the content of result.json.
type Result struct {
	Format      int        `json:"format"`
	Scenario    string     `json:"scenario"`
	Description string     `json:"description,omitempty"`
	Version     string     `json:"version"` // of dlxbench
	Started     time.Time  `json:"started"`
	Command     []string   `json:"command"` // the arguments that repeat it, without passwords
	Machine     Machine    `json:"machine"`
	TimeScale   float64    `json:"time_scale,omitempty"` // what the scenario's times were divided by; 0 if they were not
	Shard       *Shard     `json:"shard,omitempty"`
	Shards      int        `json:"shards,omitempty"` // in a merged result: how many the run had
	Runs        []*Run     `json:"runs"`
	Capacity    []Capacity `json:"capacity,omitempty"`   // of a capacity search, whose trials are Runs
	NotPlayed   []string   `json:"not_played,omitempty"` // runs that were asked for and never started
	Ranking     []Rank     `json:"ranking,omitempty"`    // with several variants, the best first
}

// Rank is a variant's place in the recommendation. Variants that tie share a rank.
type Rank struct {
	Variant string `json:"variant"`
	Rank    int    `json:"rank"` // from 1
	Why     string `json:"why"`
	// HoldsUpTo is, in a sweep over a rate, the highest value that held with all below it; 0 if none did.
	HoldsUpTo *float64 `json:"holds_up_to,omitempty"`
}

// Machine is where the harness ran.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Cores int    `json:"cores"`
}

// Verdict is the answer of a check, a run or a whole result.
type Verdict string

// The verdicts.
const (
	Pass    Verdict = "pass"
	Fail    Verdict = "fail"
	Unknown Verdict = "unknown"
)

// Run is one variant played once.
type Run struct {
	Variant       string    `json:"variant"`
	Sweep         *Sweep    `json:"sweep,omitempty"`
	Trial         string    `json:"trial,omitempty"`      // in a capacity search: Held, or what failed
	Repeat        int       `json:"repeat,omitempty"`     // from 1; 0 if the run was played only once
	TimeScale     float64   `json:"time_scale,omitempty"` // as in Result
	Verdict       Verdict   `json:"verdict"`
	Expect        Verdict   `json:"expect,omitempty"` // Fail for a variant that is there to show a fault
	Allow         []string  `json:"allow,omitempty"`  // the codes of findings that do not decide Verdict
	Complete      bool      `json:"complete"`
	Stopped       string    `json:"stopped,omitempty"` // why it is not complete
	Broker        Broker    `json:"broker"`
	Started       time.Time `json:"started"`              // when the first publish was due
	StartSkew     float64   `json:"start_skew,omitempty"` // merged: from the first shard's start to the last's
	MissingShards []int     `json:"missing_shards,omitempty"`
	Expanded      string    `json:"expanded"`         // the scenario as played, in YAML
	Window        float64   `json:"window"`           // how long publishers sent; rates are taken over it
	Warmup        float64   `json:"warmup,omitempty"` // the start of Window that the distributions leave out
	Elapsed       float64   `json:"elapsed"`          // from the first publish to the start of the census

	Messages       Ledger             `json:"messages"`
	Good           *Good              `json:"good,omitempty"` // nil until the census
	Census         Census             `json:"census"`
	Losses         []Loss             `json:"losses,omitempty"`
	Doomed         []Doomed           `json:"doomed,omitempty"`
	Publish        Publish            `json:"publish"`
	Deliveries     Deliveries         `json:"deliveries"`
	Latency        *Latency           `json:"latency,omitempty"`
	RetriedLatency *Dist              `json:"retried_latency,omitempty"`
	Delays         map[string]*Delay  `json:"delays,omitempty"`
	Poison         Poison             `json:"poison"`
	Attempts       []Attempts         `json:"attempts,omitempty"`
	Queues         map[string]*Queue  `json:"queues"`
	Consumers      []Consumer         `json:"consumers,omitempty"`
	Replays        map[string]*Replay `json:"replays,omitempty"`
	Flows          []Flow             `json:"flows"`
	Faults         []Fault            `json:"faults,omitempty"`
	Findings       []Finding          `json:"findings"`
	Checks         []Check            `json:"checks"`
	Harness        Harness            `json:"harness"`
	Series         []Sample           `json:"series"`
}

// Sweep is the value that one path of the scenario had in a run.
type Sweep struct {
	Path   string   `json:"path"`
	Value  string   `json:"value"`            // as typed
	Number *float64 `json:"number,omitempty"` // the value before any time scale, if it is a quantity
}

// Broker is what the run was played against.
type Broker struct {
	Version string `json:"version"`
	Nodes   *int   `json:"nodes"` // known only for a broker that dlxbench started
}

// Ledger counts messages: Published is the sum of the seven fates after it.
type Ledger struct {
	Published  int64 `json:"published"`
	Processed  int64 `json:"processed"`
	Parked     int64 `json:"parked"`
	Pending    int64 `json:"pending"`
	Dropped    int64 `json:"dropped"`
	Refused    int64 `json:"refused"`
	Unknown    int64 `json:"unknown"`
	Lost       int64 `json:"lost"`
	Duplicates int64 `json:"duplicates"`
}

// Good describes the messages that are bound for a consumer and are not poison.
type Good struct {
	Ledger
	// Latency has those that were retried too. One that was pending, parked or unsent at the end enters at its age.
	Latency *Latency `json:"latency,omitempty"`
}

// Doomed is a number of messages that the census found waiting to expire into a dead end.
type Doomed struct {
	Queue  string  `json:"queue"`
	Count  int64   `json:"count"`
	Good   int64   `json:"good"`
	Within float64 `json:"within"` // the longest that they have left
	End    Route   `json:"end"`
}

// Replay is what one of the scenario's replays did.
type Replay struct {
	Moved   int64    `json:"moved"`
	Took    *float64 `json:"took"`              // nil if it had not finished
	Latency *Latency `json:"latency,omitempty"` // from the replay's own publish
}

// Census says how far the ledger can be trusted.
type Census struct {
	Finished bool  `json:"finished"` // if not, what it did not find is unknown rather than lost
	Held     int64 `json:"held"`     // unknown messages that an at-least-once queue may still hold
	// Copies counts what it found of messages that were already processed or found.
	Copies int64 `json:"copies"`
	// Untraced counts unknown messages that may have been dropped as asked while the sink was out of reach.
	Untraced int64 `json:"untraced"`
	// SinkLimited is true if the broker discarded some of what was on its way to the sink.
	SinkLimited bool `json:"sink_limited,omitempty"`
}

// Loss is a number of lost messages with the last thing known of them.
type Loss struct {
	Flow  int   `json:"flow"` // index in Flows of their last known move
	Count int64 `json:"count"`
}

// Publish describes the first publishes; republishes are in Flows.
type Publish struct {
	Count      int64    `json:"count"`
	TargetRate *float64 `json:"target_rate"` // nil if a publisher runs at max
	Rate       float64  `json:"rate"`
	// ScheduledRate is the rate of the messages that fell due, which differs from
	// TargetRate by chance under Poisson arrivals.
	ScheduledRate *float64 `json:"scheduled_rate"`
	Unsent        int64    `json:"unsent"` // scheduled, but never sent
	Nacked        int64    `json:"nacked"`
	Returned      int64    `json:"returned"`
	Blocked       float64  `json:"blocked"`              // time during which the broker blocked any connection that publishes
	BlockedBy     string   `json:"blocked_by,omitempty"` // the broker's reason, such as "low on memory"
	MeanSize      float64  `json:"mean_size"`
	Lag           *Dist    `json:"lag,omitempty"`
	Confirm       *Dist    `json:"confirm,omitempty"`
}

// Deliveries counts what handlers were given. A retry in the consumer is an attempt, but no delivery.
type Deliveries struct {
	Count         int64    `json:"count"`
	Attempts      int64    `json:"attempts"`
	Rate          float64  `json:"rate"`
	Failed        int64    `json:"failed"` // attempts
	Goodput       float64  `json:"goodput"`
	Amplification *float64 `json:"amplification"` // deliveries per published message
}

// Delay sets the time that messages spent in a queue against the time asked for.
type Delay struct {
	Nominal *Dist `json:"nominal"`
	Actual  *Dist `json:"actual"`
	Late    *Dist `json:"late"`
	Early   int64 `json:"early"`
	// Backlog is the part of Late spent queueing for a consumer after the expiry,
	// estimated from sampled depths; nil where that queue cannot be polled.
	Backlog *Dist `json:"backlog,omitempty"`
	// Blocked counts messages that were late because one with a later deadline was ahead of them.
	Blocked int64 `json:"blocked"`
}

// Poison describes the messages that can never succeed.
type Poison struct {
	*Ledger              // nil until the census
	Messages    int64    `json:"messages"`
	Deliveries  int64    `json:"deliveries"`
	Rate        float64  `json:"rate"`
	Share       *float64 `json:"share"`
	MaxAttempts int64    `json:"max_attempts"`
}

// Attempts is a bar of the histogram of attempts per message; From and To are inclusive.
type Attempts struct {
	From     int64 `json:"from"`
	To       int64 `json:"to"`
	Messages int64 `json:"messages"`
}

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
	Role     string           `json:"role"`
	Depth    *int64           `json:"depth"`
	MaxDepth *int64           `json:"max_depth"`
	Growth   *float64         `json:"growth"`
	Fit      *Fit             `json:"fit,omitempty"`
	Reasons  map[string]int64 `json:"reasons,omitempty"`
	Gone     bool             `json:"gone,omitempty"` // the census found no such queue
	Load     Load             `json:"load,omitempty"`
	Chain    float64          `json:"chain,omitempty"` // the longest that retries take to get here

	Order         int      `json:"order"` // its place in the scenario
	Type          string   `json:"type"`
	TTL           *float64 `json:"ttl,omitempty"`
	Fleeting      bool     `json:"fleeting,omitempty"` // exclusive or auto-delete
	Expires       *float64 `json:"expires,omitempty"`
	MaxLength     *int64   `json:"max_length,omitempty"`
	MaxBytes      *int64   `json:"max_bytes,omitempty"`
	Overflow      string   `json:"overflow,omitempty"`
	DeliveryLimit *int64   `json:"delivery_limit,omitempty"`
}

// Fit is the line whose slope is a queue's growth: it has Depth at From, and ends at To.
type Fit struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Depth float64 `json:"depth"`
}

// Consumer is what one consumer group did, and the evidence on how its retries went.
type Consumer struct {
	Name     string `json:"name"`
	Queue    string `json:"queue"`
	Strategy string `json:"strategy,omitempty"`
	Counter  string `json:"counter"`
	// Good has the good messages that the group processed, and those of its queue that nobody did.
	Good           *Good    `json:"good,omitempty"`
	Latency        *Latency `json:"latency,omitempty"`
	RetriedLatency *Dist    `json:"retried_latency,omitempty"`
	Goodput        *float64 `json:"goodput,omitempty"`
	// Planned is the attempt at which the last step should first be taken.
	Planned int64 `json:"planned"`
	// Overrun counts messages that failed their Planned attempt and the next one,
	// while the counter still chose an earlier step.
	Overrun           int64   `json:"overrun"`
	MaxAttempts       int64   `json:"max_attempts"`
	MaxPoisonAttempts int64   `json:"max_poison_attempts"`
	Busy              float64 `json:"busy"`               // the share of Window that its handlers worked or held
	Held              float64 `json:"held,omitempty"`     // the part of Busy in which they held a message that fails outside any outage
	Handlers          int     `json:"handlers,omitempty"` // its count
	Untried           bool    `json:"untried,omitempty"`  // one of its kinds of failure never came up
	Slots             int     `json:"slots"`              // its prefetch times its count
	Endless           bool    `json:"endless"`            // it met poison, which its steps never put aside
	MaxCounter        int64   `json:"max_counter"`        // the highest count that the application read
	Attempts          int64   `json:"attempts"`
	Retries           int64   `json:"retries"`       // attempts after a message's first
	OverCapacity      int64   `json:"over_capacity"` // attempts that the dependency turned away
	// RetriesOverCapacity is the part of OverCapacity that hit retries.
	RetriesOverCapacity int64 `json:"retries_over_capacity"`
}

// Fault is one occurrence of a fault, as it really happened.
type Fault struct {
	Do     string   `json:"do"`
	Target string   `json:"target,omitempty"` // a group, or "node 2"
	At     float64  `json:"at"`
	End    *float64 `json:"end"` // when it had been undone; nil while it lasts
	// Recovery is the time from End until goodput and backlog were back; nil if they never were.
	Recovery *float64 `json:"recovery"`
	Late     *Dist    `json:"late,omitempty"` // lateness of the waits that overlapped it
}

// Finding explains something that the run's evidence shows.
type Finding struct {
	Code    string `json:"code"`
	Queue   string `json:"queue,omitempty"`
	Message string `json:"message"`
	// Verdict is what the finding makes of its run; "" if it only explains, or was overruled.
	Verdict Verdict `json:"verdict,omitempty"`
}

// Check is one condition with its measured value.
type Check struct {
	Check   string   `json:"check"`
	Value   *float64 `json:"value"`
	Verdict Verdict  `json:"verdict"`
	Implied bool     `json:"implied,omitempty"` // the scenario does not have it
	// At is the path of Value, the worst of those that a [*] matched.
	At         string `json:"at,omitempty"`
	LowerBound bool   `json:"lower_bound,omitempty"`
	Reason     string `json:"reason,omitempty"` // why it is unknown, or failed without a value
}

// Harness is what the run cost dlxbench itself.
type Harness struct {
	CPU            float64  `json:"cpu"` // from the first publish to the end of the drain
	CPUPerDelivery *float64 `json:"cpu_per_delivery"`
	MaxRSS         *int64   `json:"max_rss"`
	Saturated      bool     `json:"saturated"`
	WakeLag        *Dist    `json:"wake_lag,omitempty"`  // how late the harness's own timers fired
	PacerLag       *Dist    `json:"pacer_lag,omitempty"` // how late publishers woke for a message that was due
	StampLag       *Dist    `json:"stamp_lag,omitempty"` // from reading a delivery off its socket to stamping its arrival
}

// OwnDelay is the worst p99 of the harness's own lags.
func (h Harness) OwnDelay() (worst float64) {
	for _, lag := range []*Dist{h.WakeLag, h.PacerLag, h.StampLag} {
		if lag != nil {
			worst = max(worst, lag.P99)
		}
	}
	return worst
}

// Shard says which part of a run a result holds.
type Shard struct {
	Index int `json:"index"` // from 0
	Count int `json:"count"`
}
