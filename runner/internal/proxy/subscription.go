package proxy

import (
	"cmp"
	"slices"
)

// rememberedConsumers is how many cancelled consumers a channel knows, for the deliveries that were on their way.
const rememberedConsumers = 64

// subscriptions are the ways in which a channel takes from queues.
type subscriptions struct {
	consumerPrefetch, channelPrefetch int

	consumers, gone []consumer
	polled          []Subscription
	got             Subscription // of the basic.get that was answered last
}

type consumer struct {
	tag string // empty until the first delivery, if the broker made it under no-wait
	Subscription
}

func indexOfTag(consumers []consumer, tag string) int {
	return slices.IndexFunc(consumers, func(c consumer) bool { return c.tag == tag })
}

func (ch *channel) qos(args *fields) {
	args.long() // a size, which RabbitMQ does not implement
	count, limit := int(args.short()), &ch.consumerPrefetch
	if global := args.bits()[0]; global {
		limit = &ch.channelPrefetch
	}
	ch.ask(basicQos, false, func(fields) { *limit = count })
}

// prefetch is the tighter of the two limits, where 0 is none.
func (s *subscriptions) prefetch() int {
	return cmp.Or(min(s.consumerPrefetch, s.channelPrefetch), s.consumerPrefetch, s.channelPrefetch)
}

func (ch *channel) consume(args *fields) {
	args.short()
	queue, tag, bits := args.name(), args.name(), args.bits()
	if args.bad {
		return
	}
	ch.ask(basicConsume, bits[3], func(answer fields) {
		c := consumer{cmp.Or(tag, answer.name()), Subscription{Queue: ch.queueNamed(queue), AutoAck: bits[1]}}
		if !c.AutoAck { // no limit applies without acks
			c.Prefetch = ch.prefetch()
		}
		ch.consumers = append(ch.consumers, c)
		ch.watcher.Taking(c.Subscription)
	})
}

func (ch *channel) cancel(args *fields) {
	if tag, noWait := args.name(), args.bits()[0]; !args.bad {
		ch.ask(basicCancel, noWait, func(fields) { ch.cancelled(tag) })
	}
}

func (ch *channel) cancelled(tag string) {
	i := indexOfTag(ch.consumers, tag)
	if i < 0 {
		return
	}
	c := ch.consumers[i]
	ch.consumers = slices.Delete(ch.consumers, i, i+1)
	ch.gone = slices.Insert(ch.gone[:min(len(ch.gone), rememberedConsumers-1)], 0, c)
	ch.watcher.Left(c.Subscription)
}

func (ch *channel) get(args *fields) {
	args.short()
	queue, autoAck := args.name(), args.bits()[0]
	ch.ask(basicGet, false, func(fields) {
		ch.got = Subscription{Queue: ch.queueNamed(queue), AutoAck: autoAck, Polls: true}
		if !slices.ContainsFunc(ch.polled, func(s Subscription) bool { return s.Queue == ch.got.Queue }) {
			ch.polled = append(ch.polled, ch.got)
			ch.watcher.Taking(ch.got)
		}
	})
}

// subscriptionOf finds what a delivery answers.
func (ch *channel) subscriptionOf(c *content) (s Subscription, known bool) {
	if c.id == basicGetOk {
		known = ch.answer(basicGetOk, fields{})
		return ch.got, known
	}
	if i := indexOfTag(ch.consumers, c.consumer); i >= 0 {
		return ch.consumers[i].Subscription, true
	}
	if i := indexOfTag(ch.gone, c.consumer); i >= 0 {
		return ch.gone[i].Subscription, true
	}
	if i := indexOfTag(ch.consumers, ""); i >= 0 {
		ch.consumers[i].tag = c.consumer
		return ch.consumers[i].Subscription, true
	}
	return s, false
}

func (ch *channel) leaveAll() {
	for _, c := range ch.consumers {
		ch.watcher.Left(c.Subscription)
	}
	for _, s := range ch.polled {
		ch.watcher.Left(s)
	}
}
