package proxy

import "slices"

// channel is what the proxy knows of one open channel.
type channel struct {
	number  uint16
	watcher Watcher
	closing bool // the client has sent channel.close
	doomed  bool // the broker will close it, and ignores what the client sends from here on

	requests  []request
	lastQueue string // for which the empty name stands

	subscriptions
	deliveries
	confirms
	tx *transaction // nil without tx.select
}

// request is a method of the client's that takes effect when the broker has accepted it.
type request struct {
	answer   method // 0 with no-wait
	accepted func(answer fields)
}

// ask notes a request. One with no-wait takes effect as soon as those before it have, which may name its queue.
func (ch *channel) ask(id method, noWait bool, accepted func(answer fields)) {
	r := request{accepted: accepted}
	if !noWait {
		r.answer = id.ok()
	}
	ch.requests = append(ch.requests, r)
	ch.acceptUnanswered()
}

// answer gives a method of the broker's to the oldest request that awaits it, and reports whether there was one.
func (ch *channel) answer(id method, args fields) bool {
	i := slices.IndexFunc(ch.requests, func(r request) bool { return r.answer == id })
	if i >= 0 {
		ch.accept(i, args)
		ch.acceptUnanswered()
	}
	return i >= 0
}

func (ch *channel) acceptUnanswered() {
	for len(ch.requests) > 0 && ch.requests[0].answer == 0 {
		ch.accept(0, fields{})
	}
}

func (ch *channel) accept(i int, args fields) {
	r := ch.requests[i]
	ch.requests = slices.Delete(ch.requests, i, i+1)
	r.accepted(args)
}

func (ch *channel) queueNamed(name string) string {
	if name == "" {
		return ch.lastQueue
	}
	return name
}

// fromClient follows a method without content. What it appends to out goes to the broker in its place,
// if the verdict is Withhold.
func (ch *channel) fromClient(id method, args *fields, out *[]byte) Verdict {
	if id == channelClose {
		ch.closing = true
		ch.abandon()
	}
	if ch.closing || ch.doomed {
		return Pass
	}
	switch id {
	case basicAck, basicNack, basicReject:
		return ch.acknowledge(id, args)
	case basicRecover, basicRecoverAsync:
		ch.recover(id)
	case basicQos:
		ch.qos(args)
	case basicConsume:
		ch.consume(args)
	case basicCancel:
		ch.cancel(args)
	case basicGet:
		ch.get(args)
	case confirmSelect:
		ch.confirming = true
	case txSelect:
		if ch.tx == nil {
			ch.tx = &transaction{}
		}
	case txCommit:
		return ch.commit(out)
	case txRollback:
		ch.rollBack()
	default:
		ch.declare(id, args)
	}
	return Pass
}

// fromBroker is the same for the other direction.
func (ch *channel) fromBroker(id method, args *fields, out *[]byte) Verdict {
	switch id {
	case basicAck, basicNack:
		return ch.confirm(id, args, out)
	case txCommit.ok(), txRollback.ok():
		return ch.transactionEnded()
	case basicCancel:
		ch.cancelled(args.name())
	case basicGetEmpty:
		ch.answer(basicGetOk, *args)
	default:
		ch.answer(id, *args)
	}
	return Pass
}

func (ch *channel) end() {
	ch.abandon()
	ch.breakPromises()
	ch.leaveAll()
}
