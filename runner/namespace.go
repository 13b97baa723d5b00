package runner

import (
	"cmp"
	"crypto/rand"
	"maps"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// The run's private objects. A scenario's names cannot start with "~".
const (
	// defaultName stands in for the default exchange, which would reach the owner's queues too.
	defaultName = "~default"
	// sinkName is an exchange and a queue: it takes what dies in a queue with no
	// dead-letter exchange, and what taps copy.
	sinkName = "~sink"
	// voidName is bound to nothing. Naming it keeps a catch-all policy from naming something else.
	voidName = "~void"
	// spillName is a queue that gets what a policy's limit discards from the sink.
	spillName = "~spill"
	tapPrefix = "~tap."
)

// namespace turns a plan into the objects of one run.
type namespace struct {
	id, prefix string
}

func newNamespace() namespace {
	id := strings.ToLower(rand.Text()[:10])
	return namespace{id: id, prefix: prefixOf(id)}
}

func prefixOf(runID string) string { return "dlxbench." + runID + "." }

func (n namespace) queue(name string) string { return n.prefix + name }

func (n namespace) exchange(name string) string {
	if name == scenarios.DefaultExchange {
		name = defaultName
	}
	return n.prefix + name
}

// own is the scenario's name for a queue or exchange of the run.
func (n namespace) own(name string) string {
	if name = strings.TrimPrefix(name, n.prefix); name == defaultName {
		return scenarios.DefaultExchange
	}
	return name
}

type exchangeSpec struct {
	name, kind string
	arguments  amqp.Table
	bindings   []bindingSpec
}

type queueSpec struct {
	name                           string
	durable, exclusive, autoDelete bool
	arguments                      amqp.Table
	bindings                       []bindingSpec
}

type bindingSpec struct {
	source, key string
	arguments   amqp.Table
}

// blueprint is all that a run declares.
type blueprint struct {
	exchanges []exchangeSpec
	queues    []queueSpec // the plan's in its order, then the sink and its spill
}

func (n namespace) blueprint(plan *scenarios.Plan, tapped func(queue string) bool) blueprint {
	sink := n.queueSpec(&scenarios.Queue{
		Name: sinkName, Type: scenarios.Classic, Durable: true,
		Overflow: scenarios.DropHead, DeadLetter: &scenarios.DeadLetter{Key: new(spillName)}, Bind: []scenarios.Binding{{Exchange: sinkName}},
	}, "")
	spill := n.queueSpec(&scenarios.Queue{
		Name: spillName, Type: scenarios.Classic, Durable: true, MaxLength: new(int64(1)),
		DeadLetter: &scenarios.DeadLetter{Exchange: voidName}, Bind: []scenarios.Binding{{Key: spillName}},
	}, "")
	exchanges := append([]scenarios.Exchange{
		{Name: voidName, Type: scenarios.Fanout},
		{Name: sinkName, Type: scenarios.Fanout},
		{Name: scenarios.DefaultExchange, Type: scenarios.Direct},
	}, plan.Exchanges...)

	var b blueprint
	tapsInto := map[string][]scenarios.Binding{}
	for i := range plan.Queues {
		q, tap := &plan.Queues[i], ""
		if tapped(q.Name) {
			// The tap is a fanout in front of the real exchange, which sees the same key and headers.
			tap = tapPrefix + q.Name
			exchanges = append(exchanges, scenarios.Exchange{Name: tap, Type: scenarios.Fanout})
			tapsInto[q.DeadLetter.Exchange] = append(tapsInto[q.DeadLetter.Exchange], scenarios.Binding{Exchange: tap})
			sink.bindings = append(sink.bindings, bindingSpec{source: n.exchange(tap)})
		}
		spec := n.queueSpec(q, tap)
		spec.bindings = append(spec.bindings, bindingSpec{source: n.exchange(scenarios.DefaultExchange), key: q.Name})
		b.queues = append(b.queues, spec)
	}
	b.queues = append(b.queues, sink, spill)
	for _, e := range exchanges {
		arguments := table(e.Arguments)
		arguments["alternate-exchange"] = n.exchange(cmp.Or(e.Alternate, voidName))
		b.exchanges = append(b.exchanges, exchangeSpec{
			name: n.exchange(e.Name), kind: string(e.Type), arguments: arguments,
			bindings: append(n.bindings(e.Bind), n.bindings(tapsInto[e.Name])...),
		})
	}
	return b
}

func (n namespace) bindings(bindings []scenarios.Binding) (specs []bindingSpec) {
	for _, b := range bindings {
		arguments := amqp.Table(maps.Clone(b.Arguments))
		// The broker writes its own names for queues and exchanges into a dead letter's headers.
		for _, header := range routing.DeathHeaders {
			if name, wanted := arguments[header].(string); wanted && !strings.HasSuffix(header, "-reason") {
				arguments[header] = n.exchange(name)
			}
		}
		specs = append(specs, bindingSpec{n.exchange(b.Exchange), b.Key, arguments})
	}
	return specs
}

func (n namespace) queueSpec(q *scenarios.Queue, tap string) queueSpec {
	arguments := table(q.Arguments)
	arguments["x-queue-type"] = string(q.Type) // a vhost may have another default
	deadLetter := cmp.Or(q.DeadLetter, &scenarios.DeadLetter{Exchange: sinkName})
	arguments["x-dead-letter-exchange"] = n.exchange(cmp.Or(tap, deadLetter.Exchange))
	if deadLetter.Key != nil {
		arguments["x-dead-letter-routing-key"] = *deadLetter.Key
	}
	if q.Type == scenarios.Quorum {
		arguments["x-dead-letter-strategy"] = "at-most-once"
		if deadLetter.AtLeastOnce {
			arguments["x-dead-letter-strategy"] = "at-least-once"
		}
	}
	if q.TTL != nil {
		arguments["x-message-ttl"] = q.TTL.Milliseconds()
	}
	if q.Expires > 0 {
		arguments["x-expires"] = q.Expires.Milliseconds()
	}
	if q.Overflow != "" {
		arguments["x-overflow"] = string(q.Overflow)
	}
	if q.MaxPriority > 0 {
		arguments["x-max-priority"] = int64(q.MaxPriority)
	}
	for name, limit := range map[string]*int64{"x-max-length": q.MaxLength, "x-max-length-bytes": q.MaxBytes, "x-delivery-limit": q.DeliveryLimit} {
		if limit != nil {
			arguments[name] = *limit
		}
	}
	return queueSpec{n.queue(q.Name), q.Durable, q.Exclusive, q.AutoDelete, arguments, n.bindings(q.Bind)}
}

func table(from scenarios.Table) amqp.Table {
	copied := amqp.Table{}
	maps.Copy(copied, from)
	return copied
}
