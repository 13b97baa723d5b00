package scenarios

import (
	"cmp"
	"time"
)

// stepKeys gives the action that each of a step's optional keys belongs to.
var stepKeys = map[string]Action{
	"with": Requeue, "for": Hold,
	"to": Republish, "expiration": Republish, "jitter": Republish, "headers": Republish, "order": Republish, "declare": Republish,
}

// addConsumers leaves the consumers of generated queues until those exist.
func (b *builder) addConsumers(docs named[consumerDoc]) {
	if len(docs) == 0 {
		return
	}
	b.plan.Consumers = make([]Consumer, len(docs))
	var later []int
	for i, d := range docs {
		if b.queues[string(d.value.Queue)] == nil {
			later = append(later, i)
			continue
		}
		b.plan.Consumers[i] = b.consumer(d.name, &d.value)
	}
	for _, i := range later {
		b.plan.Consumers[i] = b.consumer(docs[i].name, &docs[i].value)
	}
}

func (b *builder) consumer(name string, d *consumerDoc) Consumer {
	c := Consumer{
		Name:     name,
		Queue:    string(d.Queue),
		Count:    cmp.Or(d.Count, 1),
		Prefetch: cmp.Or(d.Prefetch, defaultPrefetch),
		Work:     d.Work.mean(),
		Spread:   d.Work.spread(),
		AutoAck:  d.Ack == "auto",
		Fail:     b.failures(&d.Fail),
	}
	work := b.findQueue(c.Queue, d.at("queue"))
	if work == nil {
		return c
	}
	b.checkConsumption(&c, d, work)
	failsAt, canFail := b.firstFailure(&c, d)
	switch {
	case d.Strategy != nil && d.OnFailure != nil:
		b.fail(blame(d.at("strategy"), d.at("on_failure")), "consumer %q has both strategy and on_failure; keep one", name)
	case d.OnFailure != nil:
		c.Strategy, c.OnFailure = string(d.OnFailure.Label), b.onFailure(d.OnFailure)
	case d.Strategy != nil:
		c.Strategy, c.OnFailure = b.expand(d.Strategy, work)
	case !canFail && c.AutoAck:
		c.OnFailure = always(Drop)
	case !canFail || work.ownDeadLetter || c.AutoAck:
		c.OnFailure = always(Reject)
	default:
		c.Strategy, c.OnFailure = b.expand(&strategyDoc{origin: origin{start: failsAt}, Type: "dlx"}, work)
	}
	for _, step := range c.OnFailure.Steps {
		if c.AutoAck && (step.Do == Requeue || step.Do == Reject) {
			b.fail(d.at("ack"), "consumer %q: ack: auto leaves nothing to %s; use ack: manual, or only drop, republish, hold and crash", name, step.Do)
		}
	}
	return c
}

// firstFailure is the line that lets a group fail. The plan has no faults yet, so it reads them as written.
func (b *builder) firstFailure(c *Consumer, d *consumerDoc) (line, bool) {
	if !c.CanFail() {
		for _, fault := range b.faults {
			if c.CanFail(Fault{Do: fault.Do, Group: fault.Target}) {
				return fault.at("do"), true
			}
		}
	}
	return d.at("fail"), c.CanFail()
}

func (b *builder) failures(d *failDoc) Fail {
	if d.Poison+d.Transient > 1 {
		b.fail(blame(d.at("poison"), d.at("transient")), "poison and transient add up to more than 100%%; lower one")
	}
	return Fail{
		Poison:       float64(d.Poison),
		Transient:    float64(d.Transient),
		Times:        cmp.Or(d.Times, 1),
		Random:       float64(d.Random),
		OverCapacity: float64(d.OverCapacity),
	}
}

func (b *builder) onFailure(d *onFailureDoc) OnFailure {
	out := OnFailure{Counter: cmp.Or(d.Counter, CountHeader)}
	for _, step := range d.Steps {
		out.Steps = append(out.Steps, b.step(&step))
	}
	return out
}

func (b *builder) step(d *stepDoc) Step {
	for _, given := range d.given {
		if owner, ok := stepKeys[given.key]; ok && owner != d.Do {
			b.fail(given.at, "%s belongs to do: %s, not do: %s; remove it", given.key, owner, d.Do)
		}
	}
	step := Step{
		Times:       cmp.Or(d.Times, 1),
		Do:          d.Do,
		WithReject:  d.With == "reject",
		Expiration:  b.optionalBrokerTime(d.Expiration, &d.origin, "expiration"),
		Jitter:      float64(d.Jitter),
		DropHeaders: d.Headers == "drop",
		Declare:     d.Declare,
		AckFirst:    d.Order == "ack-first",
		For:         b.clockTime(time.Duration(d.For)),
	}
	switch {
	case d.Do == Republish && d.To == nil:
		b.fail(d.start, "do: republish needs a destination; add to: QUEUE or to: {exchange, key}")
	case d.Do == Hold && d.For == 0:
		b.fail(d.at("for"), "do: hold needs a time above 0; write one such as for: 1s")
	case d.Jitter > 0 && d.Expiration == nil:
		b.fail(d.at("jitter"), "jitter shortens an expiration, and this step has none; add one")
	case d.To != nil:
		step.To = b.target(d.To)
	}
	return step
}
