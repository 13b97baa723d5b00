package scenarios

import (
	"cmp"
	"time"
)

const (
	defaultDrain      = 30 * time.Second
	defaultSeed       = 1
	defaultMaxBacklog = 1 << 30
	defaultInFlight   = 1000
	defaultSize       = 256
	defaultPrefetch   = 100
	defaultRetries    = 3
)

// builder turns a document into a plan, checking the rules that span keys.
type builder struct {
	*problems
	plan      *Plan
	scale     float64 // what times are divided by
	exchanges map[string]bool
	queues    map[string]*queueSlot
	// queueUses are checked last, since a strategy may yet generate the queue.
	queueUses []givenKey

	// open is true with services, which declare queues and exchanges that the file need not.
	open bool

	nodes       int
	allowExec   bool
	faults      []faultDoc
	occurrences int64 // of the faults so far
}

// queueSlot is what the builder knows of a queue beyond the plan.
type queueSlot struct {
	index         int // in Plan.Queues
	at            line
	generated     bool
	ownDeadLetter bool
	consumers     int
}

func build(p *problems, doc *document, options Options) (*Plan, []strayCheck) {
	b := &builder{problems: p, scale: options.TimeScale, nodes: options.Nodes, allowExec: options.AllowExec, faults: doc.Faults, open: len(doc.Services) > 0,
		exchanges: map[string]bool{}, queues: map[string]*queueSlot{}, plan: &Plan{
			Name:        string(doc.Name),
			Description: doc.Description,
			Seed:        valueOr(doc.Seed, defaultSeed),
			MaxBacklog:  int64(cmp.Or(doc.MaxBacklog, defaultMaxBacklog)),
		}}
	b.plan.Duration = b.clockTime(time.Duration(doc.Duration))
	b.plan.Drain = b.clockTime(time.Duration(valueOr(doc.Drain, duration(defaultDrain))))
	b.addExchanges(doc.Exchanges)
	for _, q := range doc.Queues {
		b.addQueue(q.name, q.at, &q.value)
	}
	if len(doc.Publishers) == 0 {
		b.fail(doc.at("publishers"), "there are no publishers; add one, such as shop: {to: orders, rate: 1000}")
	}
	for _, pub := range doc.Publishers {
		b.addPublisher(pub.name, &pub.value)
	}
	b.addConsumers(doc.Consumers)
	b.addServices(doc)
	b.checkPriorities(doc.Publishers)
	for _, fault := range doc.Faults {
		b.addFault(&fault)
	}
	for _, replay := range doc.Replays {
		b.addReplay(replay.name, &replay.value)
	}
	for _, use := range b.queueUses {
		b.useQueue(use.key, use.at)
	}
	b.addWarmup(doc)
	b.addOverrules(doc)
	return b.plan, b.addChecks(doc.Checks)
}

func valueOr[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}

// optional converts an optional number or duration.
func optional[To, From ~int64](from *From) *To {
	if from == nil {
		return nil
	}
	return new(To(*from))
}

// each converts a list of numbers or durations, keeping nil as nil.
func each[To, From ~int | ~int64 | ~uint8](from []From) []To {
	var to []To
	for _, v := range from {
		to = append(to, To(v))
	}
	return to
}
