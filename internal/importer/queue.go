package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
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
	var tooHigh []string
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
	if d.work[name] && name != d.queue.Name {
		note("Retries of %q arrive here too; its own consumers are not imitated.", d.queue.Name)
		q.Role = scenarios.Work
	}
	if hop, broken := d.broken[name]; broken {
		note("%s", d.explain(hop))
	} else if name == d.queue.Name && q.DeadLetter == nil {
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
	if keys := x.boundKeys(hop.Exchange); len(keys) > 0 {
		note += fmt.Sprintf(" Queues are bound to %q with %s.", hop.Exchange, advice.Quoted(keys))
	}
	return note
}
