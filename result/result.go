// Package result owns the stored format: its types, its file, and the recorder and series that fill it.
// It leaves judging, ranking, comparing, merging and showing to other packages.
//
// Times are seconds, rates are per second and sizes are bytes. What was not measured
// is a nil pointer, never 0.
//
// The tags of a field of a run say all that other packages need to know of it: unit is a figure.Unit,
// merge is one of package merge's rules for joining shards, and is lists package figure's traits.
package result

import (
	"cmp"
	"time"
)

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
	Capacity    []Capacity `json:"capacity,omitempty"` // of a capacity search, whose trials are Runs
	Audit       *Audit     `json:"audit,omitempty"`
	Tune        *Tune      `json:"tune,omitempty"`
	NotPlayed   []string   `json:"not_played,omitempty"` // runs that were asked for and never started
	Ranking     []Rank     `json:"ranking,omitempty"`    // with several variants, the best first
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
	Variant       string       `json:"variant" merge:"same"`
	Sweep         *Sweep       `json:"sweep,omitempty" merge:"same"`
	Trial         string       `json:"trial,omitempty" merge:"same"`                   // in a capacity search: Held, or what failed; in a tuning, the check that stopped it
	Set           Set          `json:"set,omitempty" merge:"same"`                     // the values of --try, or of each --sweep but the one in Sweep
	SideBySide    bool         `json:"side_by_side,omitempty" merge:"same"`            // other candidates played at the same time
	Repeat        int          `json:"repeat,omitempty" unit:"plain" merge:"same"`     // from 1; 0 if the run was played only once
	TimeScale     float64      `json:"time_scale,omitempty" unit:"plain" merge:"same"` // as in Result
	Scaled        []ScaledTime `json:"scaled,omitempty" merge:"same" is:"untimed"`
	Verdict       Verdict      `json:"verdict" merge:"derived"`
	Expect        Verdict      `json:"expect,omitempty" merge:"same"` // Fail for a variant that is there to show a fault
	Allow         []string     `json:"allow,omitempty" merge:"same"`  // the codes of findings that do not decide Verdict
	Complete      bool         `json:"complete" merge:"all" is:"useful"`
	Stopped       string       `json:"stopped,omitempty" merge:"any"` // why it is not complete
	Broker        Broker       `json:"broker"`
	Started       time.Time    `json:"started" merge:"same"`                                // when the first publish was due
	StartSkew     float64      `json:"start_skew,omitempty" unit:"seconds" merge:"derived"` // merged: from the first shard's start to the last's
	MissingShards []int        `json:"missing_shards,omitempty" unit:"plain" merge:"derived"`
	Expanded      string       `json:"expanded" merge:"same"`                                     // the scenario as played, in YAML
	Window        float64      `json:"window" unit:"seconds" merge:"latest"`                      // how long publishers sent; rates are taken over it
	Warmup        float64      `json:"warmup,omitempty" unit:"seconds" merge:"same" is:"untimed"` // the start of Window that the distributions leave out
	Elapsed       float64      `json:"elapsed" unit:"seconds" merge:"latest"`                     // from the first publish to the start of the census

	Messages       Ledger             `json:"messages"`
	Good           *Good              `json:"good,omitempty" merge:"every"` // nil until the census
	Census         Census             `json:"census"`
	Losses         []Loss             `json:"losses,omitempty" merge:"derived"`
	Doomed         []Doomed           `json:"doomed,omitempty"`
	Publish        Publish            `json:"publish"`
	Deliveries     Deliveries         `json:"deliveries"`
	Latency        *Latency           `json:"latency,omitempty"`
	RetriedLatency *Dist              `json:"retried_latency,omitempty" is:"waited"`
	Delays         map[string]*Delay  `json:"delays,omitempty"`
	Poison         Poison             `json:"poison"`
	Attempts       []Attempts         `json:"attempts,omitempty"`
	Queues         map[string]*Queue  `json:"queues"`
	Consumers      []Consumer         `json:"consumers,omitempty"`
	Services       []Service          `json:"services,omitempty"`
	Replays        map[string]*Replay `json:"replays,omitempty" is:"waited"`
	Flows          []Flow             `json:"flows"`
	Faults         []Fault            `json:"faults,omitempty" merge:"nth"`
	Findings       []Finding          `json:"findings" merge:"derived"`
	Checks         []Check            `json:"checks" merge:"same"`
	Harness        Harness            `json:"harness" is:"untimed"`
	Series         []Sample           `json:"series" merge:"derived"`
}

// Ledger counts messages: Published is the sum of the seven fates after it.
type Ledger struct {
	Published  int64 `json:"published" unit:"count" merge:"sum" is:"useful"`
	Processed  int64 `json:"processed" unit:"count" merge:"sum" is:"useful"`
	Parked     int64 `json:"parked" unit:"count" merge:"sum" is:"census"`
	Pending    int64 `json:"pending" unit:"count" merge:"sum" is:"census"`
	Dropped    int64 `json:"dropped" unit:"count" merge:"sum" is:"census"`
	Refused    int64 `json:"refused" unit:"count" merge:"sum" is:"census"`
	Unknown    int64 `json:"unknown" unit:"count" merge:"sum"`
	Lost       int64 `json:"lost" unit:"count" merge:"sum" is:"census"`
	Duplicates int64 `json:"duplicates" unit:"count" merge:"sum"`
}

// Good describes the messages that are bound for a consumer and are not poison.
type Good struct {
	Ledger
	// Latency has those that were retried too. One that was pending, parked or unsent at the end enters at its age.
	Latency *Latency `json:"latency,omitempty"`
}

// Doomed is a number of messages that the census found waiting to expire into a dead end.
type Doomed struct {
	Queue  string  `json:"queue" merge:"key"`
	Count  int64   `json:"count" unit:"count" merge:"sum"`
	Good   int64   `json:"good" unit:"count" merge:"sum"`
	Within float64 `json:"within" unit:"seconds" merge:"max" is:"untimed"` // the longest that they have left
	End    Route   `json:"end" merge:"key"`
}

// Replay is what one of the scenario's replays did.
type Replay struct {
	Moved   int64    `json:"moved" unit:"count" merge:"sum" is:"useful"`
	Took    *float64 `json:"took" unit:"seconds" merge:"max,every"` // nil if it had not finished
	Latency *Latency `json:"latency,omitempty"`                     // from the replay's own publish
}

// Census says how far the ledger can be trusted.
type Census struct {
	Finished bool  `json:"finished" merge:"all" is:"useful"` // if not, what it did not find is unknown rather than lost
	Held     int64 `json:"held" unit:"count" merge:"sum"`    // unknown messages that an at-least-once queue may still hold
	// Copies counts what it found of messages that were already processed or found.
	Copies int64 `json:"copies" unit:"count" merge:"sum" is:"census"`
	// Untraced counts unknown messages that may have been dropped as asked while the sink was out of reach.
	Untraced int64 `json:"untraced" unit:"count" merge:"sum"`
	// SinkLimited is true if the broker discarded some of what was on its way to the sink.
	SinkLimited bool `json:"sink_limited,omitempty" merge:"any"`
}

// Loss is a number of lost messages with the last thing known of them.
type Loss struct {
	Flow  int   `json:"flow" unit:"plain"` // index in Flows of their last known move
	Count int64 `json:"count" unit:"count"`
}

// Publish describes the first publishes; republishes are in Flows.
type Publish struct {
	Count      int64    `json:"count" unit:"count" merge:"sum" is:"useful"`
	TargetRate *float64 `json:"target_rate" unit:"rate" merge:"sum,every" is:"useful"` // nil if a publisher runs at max
	Rate       float64  `json:"rate" unit:"rate" merge:"rate" is:"windowed,useful"`
	// ScheduledRate is the rate of the messages that fell due, which differs from
	// TargetRate by chance under Poisson arrivals.
	ScheduledRate *float64 `json:"scheduled_rate" unit:"rate" merge:"sum,every" is:"useful"`
	Unsent        int64    `json:"unsent" unit:"count" merge:"sum"` // scheduled, but never sent
	Nacked        int64    `json:"nacked" unit:"count" merge:"sum"`
	Returned      int64    `json:"returned" unit:"count" merge:"sum"`
	Blocked       float64  `json:"blocked" unit:"seconds" merge:"max"` // time during which the broker blocked any connection that publishes
	BlockedBy     string   `json:"blocked_by,omitempty" merge:"any"`   // the broker's reason, such as "low on memory"
	MeanSize      float64  `json:"mean_size" unit:"bytes" merge:"derived"`
	Lag           *Dist    `json:"lag,omitempty"`
	Confirm       *Dist    `json:"confirm,omitempty"`
}

// Deliveries counts what handlers were given. A retry in the consumer is an attempt, but no delivery.
type Deliveries struct {
	Count         int64    `json:"count" unit:"count" merge:"sum"`
	Attempts      int64    `json:"attempts" unit:"count" merge:"sum"`
	Rate          float64  `json:"rate" unit:"rate" merge:"rate" is:"windowed,useful"`
	Failed        int64    `json:"failed" unit:"count" merge:"sum"` // attempts
	Goodput       float64  `json:"goodput" unit:"rate" merge:"rate" is:"windowed,useful"`
	Amplification *float64 `json:"amplification" unit:"plain" merge:"derived"` // deliveries per published message
}

// Delay sets the time that messages spent in a queue against the time asked for.
type Delay struct {
	Nominal *Dist `json:"nominal" is:"untimed"`
	Actual  *Dist `json:"actual" is:"waited"`
	Late    *Dist `json:"late"`
	Early   int64 `json:"early" unit:"count" merge:"sum"`
	// Backlog is the part of Late spent queueing for a consumer after the expiry,
	// estimated from sampled depths; nil where that queue cannot be polled.
	Backlog *Dist `json:"backlog,omitempty"`
	// Blocked counts messages that were late because one with a later deadline was ahead of them.
	Blocked int64 `json:"blocked" unit:"count" merge:"sum"`
}

// Poison describes the messages that can never succeed.
type Poison struct {
	*Ledger     `merge:"every"` // nil until the census
	Messages    int64           `json:"messages" unit:"count" merge:"sum" is:"accrues"`
	Deliveries  int64           `json:"deliveries" unit:"count" merge:"sum"`
	Rate        float64         `json:"rate" unit:"rate" merge:"rate" is:"windowed"`
	Share       *float64        `json:"share" unit:"share" merge:"derived"`
	MaxAttempts int64           `json:"max_attempts" unit:"count" merge:"max"`
}

// Attempts is a bar of the histogram of attempts per message; From and To are inclusive.
type Attempts struct {
	From     int64 `json:"from" unit:"count" merge:"key"`
	To       int64 `json:"to" unit:"count" merge:"same"`
	Messages int64 `json:"messages" unit:"count" merge:"sum"`
}

// Consumer is what one consumer group did, and the evidence on how its retries went.
type Consumer struct {
	Name     string `json:"name" merge:"key"`
	Queue    string `json:"queue" merge:"same"`
	Strategy string `json:"strategy,omitempty" merge:"same"`
	Counter  string `json:"counter" merge:"same"`
	// Good has the good messages that the group processed, and those of its queue that nobody did.
	Good           *Good    `json:"good,omitempty" merge:"every"`
	Latency        *Latency `json:"latency,omitempty"`
	RetriedLatency *Dist    `json:"retried_latency,omitempty" is:"waited"`
	Goodput        *float64 `json:"goodput,omitempty" unit:"rate" merge:"rate,every" is:"useful"`
	// Planned is the attempt at which the last step should first be taken.
	Planned int64 `json:"planned" unit:"count" merge:"same"`
	// Overrun counts messages that failed their Planned attempt and the next one,
	// while the counter still chose an earlier step.
	Overrun           int64   `json:"overrun" unit:"count" merge:"sum"`
	MaxAttempts       int64   `json:"max_attempts" unit:"count" merge:"max"`
	MaxPoisonAttempts int64   `json:"max_poison_attempts" unit:"count" merge:"max"`
	Busy              float64 `json:"busy" unit:"share" merge:"mean" is:"windowed"`  // the share of Window that its handlers worked or held
	Held              float64 `json:"held,omitempty" unit:"share" merge:"mean"`      // the part of Busy in which they held a message that fails outside any outage
	Handlers          int     `json:"handlers,omitempty" unit:"count" merge:"sum"`   // its count
	Variation         float64 `json:"variation,omitempty" unit:"plain" merge:"same"` // of a spread of work: its standard deviation over its mean
	Untried           bool    `json:"untried,omitempty" merge:"all"`                 // one of its kinds of failure never came up
	Slots             int     `json:"slots" unit:"count" merge:"sum"`                // its prefetch times its count
	Endless           bool    `json:"endless" merge:"any"`                           // it met poison, which its steps never put aside
	DeadEnd           *Route  `json:"dead_end,omitempty" merge:"same"`               // where its steps lose a message that keeps failing
	Nacks             bool    `json:"nacks,omitempty" merge:"same"`                  // it requeues with basic.nack
	AutoAck           bool    `json:"auto_ack,omitempty" merge:"same"`
	AcksFirst         bool    `json:"acks_first,omitempty" merge:"same"`                              // it acks before a republish
	LongestHold       float64 `json:"longest_hold,omitempty" unit:"seconds" merge:"max" is:"untimed"` // from a delivery to the end of a hold
	Timeouts          int64   `json:"timeouts,omitempty" unit:"count" merge:"sum"`                    // how often the broker ended one of them for a late ack
	MaxCounter        int64   `json:"max_counter" unit:"count" merge:"max"`                           // the highest count that the application read
	Attempts          int64   `json:"attempts" unit:"count" merge:"sum"`
	Retries           int64   `json:"retries" unit:"count" merge:"sum"`       // attempts after a message's first
	OverCapacity      int64   `json:"over_capacity" unit:"count" merge:"sum"` // attempts that the dependency turned away
	// RetriesOverCapacity is the part of OverCapacity that hit retries.
	RetriesOverCapacity int64 `json:"retries_over_capacity" unit:"count" merge:"sum"`
}

// Fault is one occurrence of a fault, as it really happened.
type Fault struct {
	Do     string   `json:"do" merge:"key"`
	Target string   `json:"target,omitempty" merge:"key"` // a group, or "node 2"
	At     float64  `json:"at" unit:"seconds" merge:"earliest"`
	End    *float64 `json:"end" unit:"seconds" merge:"latest,every"` // when it had been undone; nil while it lasts
	// Recovery is the time from End until goodput and backlog were back; nil if they never were.
	Recovery *float64 `json:"recovery" unit:"seconds" merge:"max,every" is:"waited"`
	Late     *Dist    `json:"late,omitempty"` // lateness of the waits that overlapped it
}

// EndOf is when a fault was undone, or the run's end if it never was.
func (r *Run) EndOf(f Fault) float64 { return *cmp.Or(f.End, &r.Elapsed) }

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
	CPU            float64  `json:"cpu" unit:"seconds" merge:"sum"` // from the first publish to the end of the drain
	CPUPerDelivery *float64 `json:"cpu_per_delivery" unit:"seconds" merge:"derived"`
	MaxRSS         *int64   `json:"max_rss" unit:"bytes" merge:"max"`
	Saturated      bool     `json:"saturated" merge:"any"`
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
