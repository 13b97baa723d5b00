package scenarios

import (
	"cmp"
	"fmt"
	"time"

	"dlxbench/internal/rabbit"
)

// Returns says which ways of putting a message back are delayed.
type Returns string

// The types of delayed retry.
const (
	AllReturns    Returns = "all"
	FailedReturns Returns = "failed"   // basic.reject, and a lost connection
	OtherReturns  Returns = "returned" // basic.nack, and a consumer timeout
	noReturns     Returns = "disabled"
)

// DelayedRetry keeps a requeued message inside its quorum queue for a time. Times are whole milliseconds.
type DelayedRetry struct {
	Type     Returns
	Min, Max time.Duration
}

// Delay is how long a message waits that has this x-delivery-count once it is back; 0 if it does not.
// failed is true for a return that raises that count. It takes nil.
func (d *DelayedRetry) Delay(failed bool, deliveryCount int64) time.Duration {
	if d == nil || d.Type != AllReturns && failed != (d.Type == FailedReturns) {
		return 0
	}
	return min(d.Min*time.Duration(min(max(deliveryCount, 1), int64(d.Max/d.Min)+1)), d.Max)
}

// delayedRetry refuses what the broker would silently take for no delay at all.
func (b *builder) delayedRetry(d *delayedRetryDoc) *DelayedRetry {
	switch {
	case d == nil || d.Type == noReturns:
		return nil
	case !d.has("min"):
		b.fail(d.start, "delayed_retry has no min, without which the broker delays nothing; add one such as min: 1s")
	case d.has("max") && d.Max < d.Min:
		b.fail(blame(d.at("max"), d.at("min")), "delayed_retry: max is below min; raise it to %s or more", time.Duration(d.Min))
	}
	return &DelayedRetry{
		Type: cmp.Or(d.Type, AllReturns),
		Min:  b.brokerTime(time.Duration(d.Min), &d.origin, "min"), Max: b.brokerTime(time.Duration(cmp.Or(d.Max, d.Min)), &d.origin, "max"),
	}
}

// hangsTheBroker is true where RabbitMQ 4.3 would try for ever to drop a head that is not there.
func (q *Queue) hangsTheBroker() bool { return q.DelayedRetry != nil && q.Sheds() }

const wouldHang = "on RabbitMQ 4.3 the queue hangs once its delayed messages alone pass a drop-head limit; add overflow: reject-publish"

// expandDelayedRetry is delivery-limit with a wait inside the queue, which grows from delay to max.
func expandDelayedRetry(e *expansion) OnFailure {
	onFailure, d, work := expandDeliveryLimit(e), e.doc, e.work()
	if d.has("max") && d.Max < d.Delay {
		e.fail(blame(d.at("max"), d.at("delay")), "strategy delayed-retry: max is below delay; raise it to %s or more", time.Duration(d.Delay))
	}
	wanted := DelayedRetry{AllReturns, e.brokerTime(time.Duration(d.Delay), &d.origin, "delay"), e.brokerTime(time.Duration(cmp.Or(d.Max, d.Delay)), &d.origin, "max")}
	if work.DelayedRetry != nil && *work.DelayedRetry != wanted {
		e.fail(d.at("type"), "strategy delayed-retry needs another delayed_retry than %q has; remove that, or the strategy", work.Name)
	}
	if work.DelayedRetry = &wanted; work.hangsTheBroker() {
		e.fail(d.at("type"), "strategy delayed-retry on %q: %s", work.Name, wouldHang)
	}
	return onFailure
}

// RunsOn says why a broker of this version cannot play the plan, or returns nil.
func (p *Plan) RunsOn(brokerVersion string) error {
	version, _ := rabbit.ParseVersion(brokerVersion)
	for _, q := range p.Queues {
		switch {
		case q.DelayedRetry != nil && !version.DelaysRetries():
			return fmt.Errorf("variant %s: queue %q has delayed retry, which needs RabbitMQ 4.3, and the broker is %s; give --url of a newer one, or use the strategy delay or ladder", p.Variant, q.Name, brokerVersion)
		case q.ConsumerTimeout > 0 && !version.TimesOutConsumers(q.Type == Quorum):
			return fmt.Errorf("variant %s: classic queue %q has a consumer timeout, which RabbitMQ %s refuses; remove it, or use type: quorum", p.Variant, q.Name, brokerVersion)
		}
	}
	return nil
}
