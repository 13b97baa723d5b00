package scenarios

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// builtinExchanges are on every broker, so a file may use them undeclared.
var builtinExchanges = map[string]ExchangeType{
	"amq.direct": Direct, "amq.fanout": Fanout, "amq.topic": Topic, "amq.headers": Headers, "amq.match": Headers,
}

func (b *builder) addExchanges(docs named[exchangeDoc]) {
	for _, e := range docs {
		builtin := builtinExchanges[e.name]
		kind := cmp.Or(e.value.Type, builtin, Direct)
		switch {
		case e.name == "amq.default":
			b.fail(e.at, "amq.default is the default exchange and cannot be declared; remove it")
		case builtin != "" && kind != builtin:
			b.fail(e.value.at("type"), "%s is always a %s exchange; remove its type", e.name, builtin)
		}
		b.exchanges[e.name] = true
		b.plan.Exchanges = append(b.plan.Exchanges, Exchange{Name: e.name, Type: kind, Arguments: Table(e.value.Arguments)})
	}
	for i, e := range docs {
		if alternate := e.value.Alternate; alternate != nil {
			if *alternate == DefaultExchange {
				b.fail(e.value.at("alternate"), "the default exchange cannot be an alternate here; name another")
			}
			b.noteExchange(string(*alternate))
			b.plan.Exchanges[i].Alternate = string(*alternate)
		}
		bind := b.bindings(e.value.Bind) // may grow Exchanges
		b.plan.Exchanges[i].Bind = bind
	}
}

// noteExchange reports whether an exchange exists, adding a built-in one on its first use.
func (b *builder) noteExchange(name string) bool {
	if kind, ok := builtinExchanges[name]; ok && !b.exchanges[name] {
		b.exchanges[name] = true
		b.plan.Exchanges = append(b.plan.Exchanges, Exchange{Name: name, Type: kind})
	}
	return name == DefaultExchange || b.exchanges[name]
}

func (b *builder) needExchange(name string, at line) {
	if !b.noteExchange(name) && b.err == nil {
		b.fail(at, "exchange %q is not declared under exchanges; %s", name, suggest(name, slices.Sorted(maps.Keys(b.exchanges))))
	}
}

func (b *builder) findQueue(name string, at line) *queueSlot {
	slot := b.queues[name]
	if slot == nil && b.err == nil {
		b.fail(at, "queue %q is not declared under queues; %s", name, suggest(name, slices.Sorted(maps.Keys(b.queues))))
	}
	return slot
}

// useQueue is findQueue for a queue that a service may declare instead.
func (b *builder) useQueue(name string, at line) *queueSlot {
	if b.open {
		return b.queues[name]
	}
	return b.findQueue(name, at)
}

func (b *builder) bindings(docs []bindingDoc) []Binding {
	var out []Binding
	for _, d := range docs {
		if d.Exchange == DefaultExchange {
			b.fail(d.at("exchange"), "the default exchange takes no bindings; it reaches every queue by name, so remove this one")
		}
		b.needExchange(string(d.Exchange), d.at("exchange"))
		b.checkMatch(&d)
		out = append(out, Binding{Exchange: string(d.Exchange), Key: string(d.Key), Arguments: Table(d.Arguments)})
	}
	return out
}

// address resolves either form of a target; the key is nil if none was given.
func (b *builder) address(d *targetDoc) (exchange string, key *string) {
	switch {
	case d.Queue != "" && (d.Exchange != nil || d.Key != nil):
		b.fail(blame(d.at("queue"), d.at("exchange")), "give either queue, or exchange and key; in a variant, null removes a key")
	case d.Queue != "":
		b.queueUses = append(b.queueUses, givenKey{string(d.Queue), d.at("queue")})
		return DefaultExchange, new(string(d.Queue))
	case d.Exchange == nil:
		b.fail(d.start, "no destination; give queue, or exchange and key")
	}
	return string(valueOr(d.Exchange, "")), (*string)(d.Key)
}

func (b *builder) target(d *targetDoc) Target {
	exchange, key := b.address(d)
	if !b.noteExchange(exchange) && !b.open {
		b.needExchange(exchange, d.at("exchange"))
	}
	return Target{Exchange: exchange, Key: valueOr(key, "")}
}

func (b *builder) addQueue(name string, at line, d *queueDoc) {
	q := Queue{
		Name:            name,
		Type:            cmp.Or(d.Type, Classic),
		Durable:         valueOr(d.Durable, true),
		Exclusive:       d.Exclusive,
		AutoDelete:      d.AutoDelete,
		Role:            d.Role,
		TTL:             b.optionalBrokerTime(d.TTL, &d.origin, "ttl"),
		Expires:         b.brokerTime(time.Duration(d.Expires), &d.origin, "expires"),
		MaxLength:       d.MaxLength,
		MaxBytes:        optional[int64](d.MaxBytes),
		Overflow:        d.Overflow,
		DeliveryLimit:   d.DeliveryLimit,
		MaxPriority:     d.MaxPriority,
		DelayedRetry:    b.delayedRetry(d.DelayedRetry),
		ConsumerTimeout: b.brokerTime(time.Duration(d.ConsumerTimeout), &d.origin, "consumer_timeout"),
		Bind:            b.bindings(d.Bind),
		Arguments:       Table(d.Arguments),
	}
	if dl := d.DeadLetter; dl != nil {
		exchange, key := b.address(&targetDoc{dl.origin, dl.Queue, dl.Exchange, dl.Key})
		b.noteExchange(exchange)
		q.DeadLetter = &DeadLetter{Exchange: exchange, Key: key, AtLeastOnce: dl.AtLeastOnce}
	}
	b.checkQueueType(&q, d)
	b.queues[name] = &queueSlot{index: len(b.plan.Queues), at: at, ownDeadLetter: q.DeadLetter != nil}
	b.plan.Queues = append(b.plan.Queues, q)
}

// checkQueueType refuses what the broker would refuse or, worse, silently ignore.
func (b *builder) checkQueueType(q *Queue, d *queueDoc) {
	quorum := q.Type == Quorum
	atLeastOnce := q.DeadLetter != nil && q.DeadLetter.AtLeastOnce
	for _, rule := range []struct {
		broken      bool
		key, advice string
	}{
		{quorum && !q.Durable, "durable", "a quorum queue is always durable; remove durable or use type: classic"},
		{quorum && q.Exclusive, "exclusive", "a quorum queue cannot be exclusive; use type: classic"},
		{quorum && q.AutoDelete, "auto_delete", "a quorum queue cannot be auto_delete; use type: classic"},
		{quorum && q.MaxPriority > 0, "max_priority", "a quorum queue takes no max_priority; remove it or use type: classic"},
		{quorum && q.Overflow == RejectPublishDLX, "overflow", "a quorum queue treats reject-publish-dlx as drop-head; use reject-publish or type: classic"},
		{!quorum && q.DeliveryLimit != nil, "delivery_limit", "a classic queue has no delivery_limit; use type: quorum"},
		{!quorum && cmp.Or(q.Overflow, DropHead) != DropHead && !q.Bounded() && !atLeastOnce, "overflow", "overflow does nothing without a limit; add max_length or max_bytes"},
		{quorum && q.Arguments["x-queue-mode"] != nil, "arguments", "a quorum queue takes no x-queue-mode; remove it or use type: classic"},
		{!quorum && q.Arguments["x-quorum-initial-group-size"] != nil, "arguments", "a classic queue takes no x-quorum-initial-group-size; use type: quorum"},
		{!quorum && q.DelayedRetry != nil, "delayed_retry", "a classic queue has no delayed_retry; use type: quorum"},
		{q.hangsTheBroker(), "delayed_retry", wouldHang},
		{atLeastOnce && !quorum, "dead_letter", "at_least_once needs type: quorum"},
		{atLeastOnce && q.Overflow != RejectPublish, "dead_letter", "the broker ignores at_least_once without overflow: reject-publish; add that"},
	} {
		if rule.broken {
			b.fail(blame(d.at(rule.key), d.at("type")), "queue %q: %s", q.Name, rule.advice)
		}
	}
}
