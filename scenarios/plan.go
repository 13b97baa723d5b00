// Package scenarios owns the scenario language and the bundled files: it parses,
// validates and expands a file into plans. It is pure; playing a plan is the runner's job.
package scenarios

import (
	"slices"
	"time"

	"dlxbench/result"
)

// HeaderSize is the smallest body: a message's id and scheduled time fill it.
const HeaderSize = 16

// DefaultExchange names the exchange that reaches every queue by its name.
const DefaultExchange = ""

// Plan is one variant, valid and expanded: defaults are filled in, strategies are
// written out as queues and steps, and lists keep the order of the file.
type Plan struct {
	Name        string
	Variant     string
	Description string
	Duration    time.Duration // 0 when every publisher ends by itself
	Drain       time.Duration
	Seed        int64
	MaxBacklog  int64 // bytes of bodies
	Exchanges   []Exchange
	Queues      []Queue
	Publishers  []Publisher
	Consumers   []Consumer
	Services    []Service
	Faults      []Fault
	Replays     []Replay
	Warmup      time.Duration       // the start of Duration that the distributions leave out
	Checks      []string            // as result.ParseCheck reads them
	Allow       []string            // the codes of findings that do not decide the verdict
	Scaled      []result.ScaledTime // what a time scale made of the times that the user wrote
	Expect      result.Verdict      // result.Fail for a variant that is there to show a fault; else ""

	DefinitionsFile string // as the scenario names it; "" for none
	Definitions     []byte // that file's content

	Shard Shard // set by Divide
	whole *Plan
}

// Table is an AMQP field table. Values are string, bool, int64 or float64.
// A publisher's header may also be a []any of those and nil.
type Table map[string]any

// ExchangeType is how an exchange matches messages to bindings.
type ExchangeType string

// The exchange types.
const (
	Direct  ExchangeType = "direct"
	Fanout  ExchangeType = "fanout"
	Topic   ExchangeType = "topic"
	Headers ExchangeType = "headers"
)

// BuiltIn is false for the type of a plugin, which only a definitions export can have.
func (t ExchangeType) BuiltIn() bool { return t == Direct || t == Fanout || t == Topic || t == Headers }

// Exchange is an exchange to declare; an amq.* one that the file uses is listed too.
type Exchange struct {
	Name      string
	Type      ExchangeType
	Alternate string    // "" for none; it need not exist
	Bind      []Binding // the exchanges that feed this one
	Arguments Table     // only those that no field above stands for
}

// Binding feeds its owner from Exchange.
type Binding struct {
	Exchange  string
	Key       string
	Arguments Table // what a headers exchange matches, with x-match
}

// QueueType is the broker's implementation of a queue.
type QueueType string

// The queue types.
const (
	Classic QueueType = "classic"
	Quorum  QueueType = "quorum"
)

// Role decides the fate of a message that the census finds in a queue.
type Role string

// The roles.
const (
	Work Role = "work"
	Wait Role = "wait"
	Dead Role = "dead"
)

// Overflow is what a full queue does.
type Overflow string

// The overflow modes.
const (
	DropHead         Overflow = "drop-head"
	RejectPublish    Overflow = "reject-publish"
	RejectPublishDLX Overflow = "reject-publish-dlx"
)

// Queue is a queue to declare. Pointers are nil where unset, since 0 is a real limit.
type Queue struct {
	Name            string
	Type            QueueType
	Durable         bool
	Exclusive       bool
	AutoDelete      bool
	Role            Role           // "" leaves it to the routes
	TTL             *time.Duration // whole milliseconds
	Expires         time.Duration  // whole milliseconds; 0 for never
	MaxLength       *int64
	MaxBytes        *int64
	Overflow        Overflow // "" for the broker's default
	DeliveryLimit   *int64
	MaxPriority     int
	DelayedRetry    *DelayedRetry
	ConsumerTimeout time.Duration // whole milliseconds; 0 for the broker's
	DeadLetter      *DeadLetter
	Bind            []Binding
	Arguments       Table // only those that no field above stands for
}

// Bounded tells whether the queue has a limit of length or bytes.
func (q *Queue) Bounded() bool { return q.MaxLength != nil || q.MaxBytes != nil }

// Sheds tells whether messages die in the queue when it is full, rather than only being refused.
func (q *Queue) Sheds() bool { return q.Bounded() && q.Overflow != RejectPublish }

// HasDeliveryLimit tells whether the queue has one of its own; a negative one turns it off.
func (q *Queue) HasDeliveryLimit() bool { return q.DeliveryLimit != nil && *q.DeliveryLimit >= 0 }

// DeadLetter is where a queue sends what dies in it.
type DeadLetter struct {
	Exchange    string  // it need not exist
	Key         *string // nil keeps the message's own key
	AtLeastOnce bool
}

// Target is where a publish goes. A queue is the default exchange with its name as key.
type Target struct {
	Exchange string
	Key      string
}

// Stage is a stretch of a schedule whose rate moves evenly from From to To a second.
type Stage struct {
	For      time.Duration
	From, To float64
}

// Publisher is a group of publishers that share one schedule.
type Publisher struct {
	Name       string
	To         Target
	Max        bool    // as fast as confirms allow
	Rate       float64 // per second for the group, unless Max or Stages
	Stages     []Stage
	Poisson    bool
	Messages   int64 // 0 for no limit
	Count      int
	InFlight   int             // unconfirmed publishes for each of Count
	Size       []int           // used in turn; never empty, each at least HeaderSize without a Template
	Expiration []time.Duration // used in turn; whole milliseconds
	Priority   []uint8         // used in turn
	Persistent bool
	BodyFile   string // as the scenario names it; "" for bodies of zeros
	Body       []byte // that file's content, which follows the HeaderSize bytes
	Headers    Table

	Template        *Template // the whole body, in place of HeaderSize bytes and Body; Size is then its length as written
	TemplateFile    string    // as the scenario names it; "" if the template is written out
	Malformed       Malformed
	Properties      Properties
	HeaderTemplates map[string]*Template // those of Headers that have a placeholder
}

// Consumer is a group of consumers of one queue.
type Consumer struct {
	Name      string
	Queue     string
	Count     int
	Prefetch  int           // at least 1
	Work      time.Duration // of an attempt; the mean, if Spread is set
	Spread    Spread
	AutoAck   bool
	Fail      Fail
	Strategy  string // the shorthand that OnFailure came from, if any; only a label
	OnFailure OnFailure
	// Watched is true for a service, once a run lists it here with the steps that it has been seen to take.
	Watched bool
}

// CanFail tells whether any attempt of the group can fail, by itself or through one of the faults.
func (c *Consumer) CanFail(faults ...Fault) bool {
	return c.Watched || c.Fail != Fail{Times: c.Fail.Times} || slices.ContainsFunc(faults, func(f Fault) bool {
		return f.Do == DependencyOutage && (f.Group == "" || f.Group == c.Name)
	})
}

// Fail says which attempts fail. Shares run from 0 to 1, and Poison + Transient is at most 1.
type Fail struct {
	Poison       float64
	Transient    float64
	Times        int
	Random       float64
	OverCapacity float64 // calls a second for the group; 0 for no limit
}

// Counter is how the imitated application counts a message's earlier failures.
type Counter string

// The counters.
const (
	CountHeader        Counter = "header"
	CountXDeath        Counter = "x-death"
	CountXDeathSum     Counter = "x-death-sum"
	CountXDeathLength  Counter = "x-death-length"
	CountDeliveryCount Counter = "x-delivery-count"
	CountAcquiredCount Counter = "x-acquired-count"
	CountRedelivered   Counter = "redelivered"
	CountMemory        Counter = "memory"
)

// OnFailure is what a consumer does with a failed attempt. Steps is never empty.
type OnFailure struct {
	Counter Counter
	Steps   []Step
}

// Action is one way to get rid of a failed delivery.
type Action string

// The actions.
const (
	Requeue   Action = "requeue"
	Reject    Action = "reject"
	Drop      Action = "drop"
	Republish Action = "republish"
	Hold      Action = "hold"
	Crash     Action = "crash"
)

// Step is taken for Times values of the counter; the last step holds for ever.
type Step struct {
	Times       int // at least 1
	Do          Action
	WithReject  bool           // requeue: by basic.reject, where the default is basic.nack
	To          Target         // republish
	Expiration  *time.Duration // republish; whole milliseconds
	Jitter      float64        // republish: the share of Expiration that may be taken off at random
	DropHeaders bool           // republish
	AckFirst    bool           // republish
	Declare     bool           // republish: the queues that it leads to are declared again first
	For         time.Duration  // hold
	Headers     *Table         // a service's republish: those that bindings match on, in place of the publisher's
}
