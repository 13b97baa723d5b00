package definitions

import (
	"maps"

	"dlxbench/scenarios"
)

// QueueArguments are those that declare a queue as it is stated, with none for what is left to the broker.
func QueueArguments(q *scenarios.Queue) scenarios.Table {
	arguments := scenarios.Table{}
	maps.Copy(arguments, q.Arguments)
	if q.Type != scenarios.Classic && q.Type != "" {
		arguments["x-queue-type"] = string(q.Type)
	}
	if d := q.DeadLetter; d != nil {
		arguments["x-dead-letter-exchange"] = d.Exchange
		if d.Key != nil {
			arguments["x-dead-letter-routing-key"] = *d.Key
		}
		if d.AtLeastOnce && q.Type == scenarios.Quorum {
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
	if r := q.DelayedRetry; r != nil {
		arguments["x-delayed-retry-type"] = string(r.Type)
		arguments["x-delayed-retry-min"], arguments["x-delayed-retry-max"] = r.Min.Milliseconds(), r.Max.Milliseconds()
	}
	if q.ConsumerTimeout > 0 {
		arguments["x-consumer-timeout"] = q.ConsumerTimeout.Milliseconds()
	}
	if q.MaxPriority > 0 {
		arguments["x-max-priority"] = int64(q.MaxPriority)
	}
	for name, limit := range map[string]*int64{"x-max-length": q.MaxLength, "x-max-length-bytes": q.MaxBytes, "x-delivery-limit": q.DeliveryLimit} {
		if limit != nil {
			arguments[name] = *limit
		}
	}
	return arguments
}

// ExchangeArguments are those that declare an exchange as it is stated.
func ExchangeArguments(e *scenarios.Exchange) scenarios.Table {
	arguments := scenarios.Table{}
	maps.Copy(arguments, e.Arguments)
	if e.Alternate != "" {
		arguments["alternate-exchange"] = e.Alternate
	}
	return arguments
}
