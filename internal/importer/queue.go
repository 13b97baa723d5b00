package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"dlxbench/internal/advice"
	"dlxbench/internal/routing"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// addQueue adds a queue as a scenario can have it, with a comment for each difference.
func (d *draft) addQueue(name string) {
	q := *d.topology.Queue(name)
	q.Name, q.Bind = d.name(name), d.bindings(q.Bind)
	if dl := q.DeadLetter; dl != nil {
		q.DeadLetter = &scenarios.DeadLetter{Exchange: d.exchangeName(dl.Exchange), AtLeastOnce: dl.AtLeastOnce}
		if dl.Key != nil {
			q.DeadLetter.Key = new(d.key(*dl.Key))
		}
	}
	note := func(format string, args ...any) { d.comment(scenarios.Path{"queues", q.Name}, format, args...) }
	if policies := d.vhost.Policies[name]; len(policies) > 0 {
		note("With settings from policy %s.", advice.Quoted(policies))
	}
	if shadow, found := d.vhost.Shadows[name]; found {
		note("Policy %q outranks %q, which would give it a dead-letter exchange.", shadow.Winner, shadow.Loser)
	}
	if doubt := d.vhost.QueueDoubts[name]; doubt != "" {
		note("May differ on the broker: %s.", doubt)
	}
	if q.Type != scenarios.Classic && q.Type != scenarios.Quorum {
		note("A classic queue stands in for type %q.", q.Type)
		q.Type = scenarios.Classic
	}
	if q.Type == scenarios.Quorum && (!q.Durable || q.AutoDelete) {
		note("A quorum queue is always durable and never auto_delete.")
		q.Durable, q.AutoDelete = true, false
	}
	if q.Type == scenarios.Classic && !q.Bounded() && cmp.Or(q.Overflow, scenarios.DropHead) != scenarios.DropHead {
		note("Left out: overflow %s, which does nothing without a limit.", q.Overflow)
		q.Overflow = ""
	}
	if q.DelayedRetry != nil && q.Sheds() {
		note("Overflow reject-publish stands in for drop-head, with which RabbitMQ 4.3 hangs once delayed messages alone pass the limit. Change it on your broker too.")
		q.Overflow = scenarios.RejectPublish
	}
	var tooHigh []string
	if r := q.DelayedRetry; r != nil {
		q.DelayedRetry = &scenarios.DelayedRetry{Type: r.Type, Min: min(r.Min, scenarios.MaxDuration), Max: *atMost(&r.Max, scenarios.MaxDuration, "delayed_retry", &tooHigh)}
	}
	q.ConsumerTimeout = *atMost(&q.ConsumerTimeout, scenarios.MaxDuration, "consumer_timeout", &tooHigh)
	q.TTL = atMost(q.TTL, scenarios.MaxDuration, "ttl", &tooHigh)
	q.Expires = *atMost(&q.Expires, scenarios.MaxDuration, "expires", &tooHigh)
	q.MaxLength = atMost(q.MaxLength, scenarios.QueueKeyLimit("max_length"), "max_length", &tooHigh)
	q.MaxBytes = atMost(q.MaxBytes, scenarios.QueueKeyLimit("max_bytes"), "max_bytes", &tooHigh)
	q.DeliveryLimit = atMost(q.DeliveryLimit, scenarios.QueueKeyLimit("delivery_limit"), "delivery_limit", &tooHigh)
	if len(tooHigh) > 0 {
		note("Lowered to the most that a scenario takes: %s.", strings.Join(tooHigh, ", "))
	}

	var omitted []string
	arguments := q.Arguments
	q.Arguments = scenarios.Table{}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		value := arguments[key]
		if key == "x-single-active-consumer" && value == true || key == "x-queue-mode" && value == "lazy" && q.Type == scenarios.Classic {
			q.Arguments[key] = value
		} else {
			omitted = append(omitted, key)
		}
	}
	if len(omitted) > 0 {
		note("Left out, as ignored by the broker here or not imitated: %s.", advice.Quoted(omitted))
	}

	// Without a consumer here, the routes would count its messages as parked.
	if d.kept.work[name] && !d.chosen[name] {
		whose := "another queue"
		if len(d.subjects) == 1 {
			whose = strconv.Quote(d.subjects[0].queue.Name)
		}
		note("Retries of %s arrive here too; its own consumers are not imitated.", whose)
		q.Role = scenarios.Work
	}
	if hop, broken := d.kept.broken[name]; broken {
		note("%s", d.explain(hop))
	} else if d.chosen[name] && q.DeadLetter == nil {
		note("It has no dead-letter exchange, so the broker discards what is rejected.")
	}
	d.plan.Queues = append(d.plan.Queues, q)
}

func atMost[T int64 | time.Duration](value *T, most T, key string, lowered *[]string) *T {
	if value == nil || *value <= most {
		return value
	}
	*lowered = append(*lowered, key)
	return &most
}

func (x *extract) explain(hop routing.Hop) string {
	if hop.DeadEnd == result.MissingExchange {
		return fmt.Sprintf("Exchange %q is not in the export, so it is missing here too.", hop.Exchange)
	}
	note := fmt.Sprintf("Its dead letters, with key %q, reach no queue.", hop.Key)
	if keys := x.boundKeys[hop.Exchange]; len(keys) > 0 {
		note += fmt.Sprintf(" Queues are bound to %q with %s.", hop.Exchange, advice.Quoted(keys))
	}
	return note
}
