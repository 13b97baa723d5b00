// Package namespace owns a run's objects on the broker: their names or their vhost, declaring and removing them,
// and the journal that outlives a crash.
package namespace

import (
	"cmp"
	"crypto/rand"
	"maps"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/definitions"
	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// The run's private objects. A scenario's names cannot start with "~".
const (
	// defaultName stands in for the default exchange, which would reach the owner's queues too.
	defaultName = "~default"
	// SinkName is an exchange and a queue: it takes what dies in a queue with no
	// dead-letter exchange, and what taps copy.
	SinkName = "~sink"
	// voidName is bound to nothing. Naming it keeps a catch-all policy from naming something else.
	voidName = "~void"
	// SpillName is a queue that gets what a policy's limit discards from the sink.
	SpillName = "~spill"
	tapPrefix = "~tap."
)

// Names turns a plan into the objects of one run.
type Names struct {
	RunID, Prefix string
	real          bool
}

// New draws the id of a run.
func New() Names {
	id := strings.ToLower(rand.Text()[:10])
	return Names{RunID: id, Prefix: prefixOf(id)}
}

func prefixOf(runID string) string { return "dlxbench." + runID + "." }

// Queue is the broker's name for a queue.
func (n Names) Queue(name string) string { return n.Prefix + name }

// Exchange is the broker's name for an exchange.
func (n Names) Exchange(name string) string {
	if name == scenarios.DefaultExchange && !n.real {
		name = defaultName
	}
	return n.Prefix + name
}

// Own is the scenario's name for a queue or exchange of the run.
func (n Names) Own(name string) string {
	if name = strings.TrimPrefix(name, n.Prefix); name == defaultName && !n.real {
		return scenarios.DefaultExchange
	}
	return name
}

type exchangeSpec struct {
	name, kind string
	arguments  amqp.Table
	bindings   []bindingSpec
	exists     bool // the broker or the definitions made it, so it is only bound
}

// QueueSpec is a queue as it is declared.
type QueueSpec struct {
	Name                           string
	durable, exclusive, autoDelete bool
	arguments                      amqp.Table
	bindings                       []bindingSpec
	exists                         bool // the definitions made it, so it is only bound
}

type bindingSpec struct {
	source, key string
	arguments   amqp.Table
}

// Blueprint is all that a run declares.
type Blueprint struct {
	exchanges []exchangeSpec
	Queues    []QueueSpec // the plan's in its order, then the sink and its spill
}

// Blueprint adds the private objects to a plan. tapped tells which queues need their expiries copied to the sink;
// with real names none does, and it is not called.
func (n Names) Blueprint(plan *scenarios.Plan, tapped func(queue string) bool) Blueprint {
	if n.real {
		return n.realBlueprint(plan)
	}
	sink, spill := n.sinkSpecs()
	spill.bindings = n.bindings([]scenarios.Binding{{Key: SpillName}})
	exchanges := append([]scenarios.Exchange{
		{Name: voidName, Type: scenarios.Fanout},
		{Name: SinkName, Type: scenarios.Fanout},
		{Name: scenarios.DefaultExchange, Type: scenarios.Direct},
	}, plan.Exchanges...)

	var b Blueprint
	tapsInto := map[string][]scenarios.Binding{}
	for i := range plan.Queues {
		q, tap := &plan.Queues[i], ""
		if tapped(q.Name) {
			// The tap is a fanout in front of the real exchange, which sees the same key and headers.
			tap = tapPrefix + q.Name
			exchanges = append(exchanges, scenarios.Exchange{Name: tap, Type: scenarios.Fanout})
			tapsInto[q.DeadLetter.Exchange] = append(tapsInto[q.DeadLetter.Exchange], scenarios.Binding{Exchange: tap})
			sink.bindings = append(sink.bindings, bindingSpec{source: n.Exchange(tap)})
		}
		spec := n.queueSpec(q, tap)
		spec.bindings = append(spec.bindings, bindingSpec{source: n.Exchange(scenarios.DefaultExchange), key: q.Name})
		b.Queues = append(b.Queues, spec)
	}
	b.Queues = append(b.Queues, sink, spill)
	for _, e := range exchanges {
		arguments := table(e.Arguments)
		arguments["alternate-exchange"] = n.Exchange(cmp.Or(e.Alternate, voidName))
		b.exchanges = append(b.exchanges, exchangeSpec{
			name: n.Exchange(e.Name), kind: string(e.Type), arguments: arguments,
			bindings: append(n.bindings(e.Bind), n.bindings(tapsInto[e.Name])...),
		})
	}
	return b
}

func (n Names) sinkSpecs() (sink, spill QueueSpec) {
	sink = n.queueSpec(&scenarios.Queue{
		Name: SinkName, Type: scenarios.Classic, Durable: true,
		DeadLetter: &scenarios.DeadLetter{Key: new(SpillName)}, Bind: []scenarios.Binding{{Exchange: SinkName}},
	}, "")
	spill = n.queueSpec(&scenarios.Queue{
		Name: SpillName, Type: scenarios.Classic, Durable: true, MaxLength: new(int64(1)),
		DeadLetter: &scenarios.DeadLetter{Exchange: voidName},
	}, "")
	return sink, spill
}

func (n Names) bindings(bindings []scenarios.Binding) (specs []bindingSpec) {
	for _, b := range bindings {
		if n.real && b.Exchange == scenarios.DefaultExchange {
			continue // the broker allows no binding to it
		}
		arguments := amqp.Table(maps.Clone(b.Arguments))
		// The broker writes its own names for queues and exchanges into a dead letter's headers.
		for _, header := range routing.DeathHeaders {
			if name, wanted := arguments[header].(string); wanted && !strings.HasSuffix(header, "-reason") {
				arguments[header] = n.Exchange(name)
			}
		}
		specs = append(specs, bindingSpec{n.Exchange(b.Exchange), b.Key, arguments})
	}
	return specs
}

func (n Names) statedQueue(q *scenarios.Queue) QueueSpec {
	return QueueSpec{
		Name: n.Queue(q.Name), durable: q.Durable, exclusive: q.Exclusive, autoDelete: q.AutoDelete,
		arguments: amqp.Table(definitions.QueueArguments(q)), bindings: n.bindings(q.Bind),
	}
}

// queueSpec names the defaults too, so that the broker's own settings cannot supply others.
func (n Names) queueSpec(q *scenarios.Queue, tap string) QueueSpec {
	spec := n.statedQueue(q)
	arguments := spec.arguments
	arguments["x-queue-type"] = string(q.Type) // a vhost may have another default
	deadLetter := cmp.Or(q.DeadLetter, &scenarios.DeadLetter{Exchange: SinkName})
	arguments["x-dead-letter-exchange"] = n.Exchange(cmp.Or(tap, deadLetter.Exchange))
	if q.Type == scenarios.Quorum && !deadLetter.AtLeastOnce {
		arguments["x-dead-letter-strategy"] = "at-most-once"
	}
	// Naming the default keeps a policy's from a classic queue. On a quorum queue the policy wins.
	arguments["x-overflow"] = string(cmp.Or(q.Overflow, scenarios.DropHead))
	if q.DelayedRetry != nil {
		// A policy's length limit would hang a drop-head queue whose messages are delayed.
		arguments["x-overflow"] = string(scenarios.RejectPublish)
	}
	return spec
}

func table(from scenarios.Table) amqp.Table {
	copied := amqp.Table{}
	maps.Copy(copied, from)
	return copied
}
