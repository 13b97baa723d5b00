package definitions

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/rabbit"
	"dlxbench/scenarios"
)

// Live is the topology of a run's vhost: the plan's, its definitions', and what a service declares
// as it goes. It is not safe for concurrent use.
type Live struct {
	file     string
	document Document
	reader   *vhostReader // has the policies, and resolves declares

	queues              []liveQueue
	exchanges           []liveExchange
	queueAt, exchangeAt map[string]int
	bindings            map[bindingEnd][]scenarios.Binding
}

type liveQueue struct {
	declared exportedQueue
	scenarios.Queue
}

type liveExchange struct {
	declared exportedExchange
	scenarios.Exchange
}

// bindingEnd is what a binding feeds.
type bindingEnd struct {
	name       string
	isExchange bool
}

// NewLive starts from the plan's queues and exchanges, in their order, and then those of its definitions.
func NewLive(plan *scenarios.Plan) (*Live, error) {
	chosen, err := load(plan)
	if err != nil {
		return nil, err
	}
	l := &Live{
		file: plan.DefinitionsFile, document: chosen.document, reader: chosen.reader,
		queueAt: map[string]int{}, exchangeAt: map[string]int{}, bindings: map[bindingEnd][]scenarios.Binding{},
	}
	for i := range plan.Exchanges {
		e := &plan.Exchanges[i]
		l.DeclareExchange(e.Name, string(e.Type), amqp.Table(ExchangeArguments(e)))
	}
	for i := range plan.Queues {
		q := &plan.Queues[i]
		if l.DeclareQueue(q.Name, q.Durable, q.Exclusive, q.AutoDelete, amqp.Table(QueueArguments(q))) {
			l.queues[len(l.queues)-1].Role = q.Role
		}
	}
	if err := chosen.addTo(l, plan); err != nil {
		return nil, err
	}
	for _, e := range plan.Exchanges {
		l.bindAll(e.Name, true, e.Bind)
	}
	for _, q := range plan.Queues {
		l.bindAll(q.Name, false, q.Bind)
	}
	return l, nil
}

func (l *Live) bindAll(destination string, toExchange bool, bindings []scenarios.Binding) {
	for _, b := range bindings {
		l.Bind(b.Exchange, destination, toExchange, b.Key, amqp.Table(b.Arguments))
	}
}

// File names the plan's definitions; "" if it has none.
func (l *Live) File() string { return l.file }

// DefaultQueueType is that of a queue which names none: the one of the definitions' vhost, else classic.
func (l *Live) DefaultQueueType() scenarios.QueueType {
	return cmp.Or(l.reader.defaultType, scenarios.Classic)
}

// SetVersion names the broker's version, which decides what a policy does.
func (l *Live) SetVersion(brokerVersion string) {
	l.reader.Version = brokerVersion
	l.reader.release, _ = rabbit.ParseVersion(brokerVersion)
	for _, q := range l.queues {
		l.putQueue(q.declared, q.Exclusive)
	}
}

// DeclareQueue notes a declare that the broker accepted, and tells whether the topology changed.
func (l *Live) DeclareQueue(name string, durable, exclusive, autoDelete bool, arguments amqp.Table) (changed bool) {
	if at, known := l.queueAt[name]; known {
		if q := &l.queues[at]; q.Durable == durable && q.Exclusive == exclusive && q.AutoDelete == autoDelete && q.declared.Arguments.equal(arguments) {
			return false
		}
	}
	declared := exportedQueue{Name: text(name), Durable: text(strconv.FormatBool(durable)), AutoDelete: text(strconv.FormatBool(autoDelete)), Arguments: fieldsOf(arguments)}
	if exclusive {
		declared.Type = text(scenarios.Classic) // whatever the vhost's default
	}
	return name != "" && l.putQueue(declared, exclusive)
}

// putQueue replaces a queue of the same name, which must have been deleted for the broker to accept another.
func (l *Live) putQueue(declared exportedQueue, exclusive bool) (changed bool) {
	consumed := declared
	consumed.Arguments = maps.Clone(declared.Arguments)
	q, _ := l.reader.resolveQueue(consumed) // what cannot be read is left unset
	q.Exclusive = exclusive
	at, known := l.queueAt[q.Name]
	if !known {
		l.queueAt[q.Name], l.queues = len(l.queues), append(l.queues, liveQueue{declared, q})
		return true
	}
	q.Role = l.queues[at].Role
	changed = !reflect.DeepEqual(q, l.queues[at].Queue)
	l.queues[at] = liveQueue{declared, q}
	return changed
}

// DeclareExchange notes a declare that the broker accepted, and tells whether the topology changed.
func (l *Live) DeclareExchange(name, kind string, arguments amqp.Table) (changed bool) {
	at, known := l.exchangeAt[name]
	if name == scenarios.DefaultExchange || known && l.exchanges[at].declared.Type == text(kind) && l.exchanges[at].declared.Arguments.equal(arguments) {
		return false
	}
	e := liveExchange{
		exportedExchange{Name: text(name), Type: text(kind), Arguments: fieldsOf(arguments)},
		l.reader.resolveExchange(exportedExchange{Name: text(name), Type: text(kind), Arguments: fieldsOf(arguments)}),
	}
	if !known {
		l.exchangeAt[name], l.exchanges = len(l.exchanges), append(l.exchanges, e)
		return true
	}
	changed = !reflect.DeepEqual(e.Exchange, l.exchanges[at].Exchange)
	l.exchanges[at] = e
	return changed
}

// UseExchange lists an amq.* exchange, which nobody declares, and tells whether it was new.
func (l *Live) UseExchange(name string) (changed bool) {
	if _, known := l.exchangeAt[name]; known {
		return false
	}
	standard := standardExchange(text(name))
	return standard != nil && l.DeclareExchange(name, string(standard.Type), nil)
}

// Bind notes a binding, and tells whether it was new.
func (l *Live) Bind(source, destination string, toExchange bool, key string, arguments amqp.Table) (changed bool) {
	end, binding, at := l.findBinding(source, destination, toExchange, key, arguments)
	if at >= 0 || source == scenarios.DefaultExchange {
		return false
	}
	if l.UseExchange(source); toExchange {
		l.UseExchange(destination)
	}
	l.bindings[end] = append(l.bindings[end], binding)
	return true
}

// Unbind forgets a binding, and tells whether there was one.
func (l *Live) Unbind(source, destination string, toExchange bool, key string, arguments amqp.Table) (changed bool) {
	end, _, at := l.findBinding(source, destination, toExchange, key, arguments)
	if at >= 0 {
		l.bindings[end] = slices.Delete(l.bindings[end], at, at+1)
	}
	return at >= 0
}

func (l *Live) findBinding(source, destination string, toExchange bool, key string, arguments amqp.Table) (end bindingEnd, binding scenarios.Binding, at int) {
	end, binding = bindingEnd{destination, toExchange}, scenarios.Binding{Exchange: source, Key: key, Arguments: fieldsOf(arguments).table()}
	return end, binding, slices.IndexFunc(l.bindings[end], func(b scenarios.Binding) bool {
		return b.Exchange == source && b.Key == key && maps.Equal(b.Arguments, binding.Arguments)
	})
}

// Topology gives lists that no later call changes, in order of first appearance, with the definitions' policies folded in.
func (l *Live) Topology() ([]scenarios.Exchange, []scenarios.Queue) {
	exchanges, queues := make([]scenarios.Exchange, len(l.exchanges)), make([]scenarios.Queue, len(l.queues))
	for i, e := range l.exchanges {
		exchanges[i] = e.Exchange
		exchanges[i].Bind = slices.Clone(l.bindings[bindingEnd{e.Name, true}])
	}
	for i, q := range l.queues {
		queues[i] = q.Queue
		queues[i].Bind = slices.Clone(l.bindings[bindingEnd{q.Name, false}])
	}
	return exchanges, queues
}

func fieldsOf(arguments amqp.Table) fields {
	if len(arguments) == 0 {
		return nil
	}
	f := make(fields, len(arguments))
	for key, value := range arguments {
		f[key] = wireValue(value)
	}
	return f
}

func (f fields) equal(arguments amqp.Table) bool {
	return maps.EqualFunc(f, arguments, func(ours, theirs any) bool { return ours == wireValue(theirs) })
}

// wireValue is a value as a scenarios.Table holds it, or nil. Clients differ in the width of their integers.
func wireValue(value any) any {
	switch v := value.(type) {
	case string, bool, int64, float64:
		return value
	case []byte:
		return string(v)
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return int64(v.Uint())
	case v.CanFloat():
		return v.Float()
	}
	return nil
}
