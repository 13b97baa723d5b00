package runner_test

import (
	"regexp"
	"slices"
	"strings"

	"dlxbench/runner"
	"dlxbench/scenarios"
)

// model predicts fates. It shares no routing with the product, so that the two can disagree.
type model struct{ *scenarios.Plan }

func (m model) route(exchange, key string, seen []string) (queues []string) {
	if slices.Contains(seen, exchange) {
		return nil
	}
	at := slices.IndexFunc(m.Exchanges, func(e scenarios.Exchange) bool { return e.Name == exchange })
	if at < 0 {
		if exchange == "" && slices.ContainsFunc(m.Queues, func(q scenarios.Queue) bool { return q.Name == key }) {
			return []string{key}
		}
		return nil
	}
	matches := func(b scenarios.Binding) bool {
		pattern := strings.NewReplacer(`\.#`, `(\.[^.]+)*`, `\*`, `[^.]+`).Replace(regexp.QuoteMeta("." + b.Key))
		kind := m.Exchanges[at].Type
		return b.Exchange == exchange && (kind == scenarios.Fanout || b.Key == key ||
			kind == scenarios.Topic && regexp.MustCompile("^"+pattern+"$").MatchString("."+key))
	}
	matched, seen := false, append(slices.Clip(seen), exchange)
	for _, q := range m.Queues {
		if slices.ContainsFunc(q.Bind, matches) {
			matched, queues = true, append(queues, q.Name)
		}
	}
	for _, e := range m.Exchanges {
		if slices.ContainsFunc(e.Bind, matches) {
			matched, queues = true, append(queues, m.route(e.Name, key, seen)...)
		}
	}
	if alternate := m.Exchanges[at].Alternate; !matched && alternate != "" {
		queues = m.route(alternate, key, seen)
	}
	slices.Sort(queues)
	return slices.Compact(queues)
}

// predict returns "" for a message that loops, is copied on its way, or meets a rule that differs between brokers.
func (m model) predict(message runner.Copy, key string) string {
	if message.Queue == "" {
		return "refused"
	}
	var attempt, header int64
	var expiredFrom, copiedDeaths []string
	memory, to := map[string]int64{}, []string{message.Queue}
	for range 12 {
		if len(to) != 1 {
			return map[bool]string{true: "lost"}[len(to) == 0]
		}
		q := m.Queues[slices.IndexFunc(m.Queues, func(q scenarios.Queue) bool { return q.Name == to[0] })]
		at := slices.IndexFunc(m.Consumers, func(c scenarios.Consumer) bool { return c.Queue == q.Name })
		switch {
		case at >= 0:
			c := m.Consumers[at]
			if attempt++; !runner.Fails(m.Seed, message, &c.Fail, attempt) {
				return "processed"
			}
			believed := header
			if c.OnFailure.Counter == scenarios.CountMemory {
				believed = memory[c.Name]
				memory[c.Name]++
			}
			step := c.OnFailure.Steps[1]
			if first := c.OnFailure.Steps[0]; believed < int64(first.Times) {
				step = first
			}
			switch step.Do {
			case scenarios.Drop:
				return "dropped"
			case scenarios.Requeue:
				continue
			case scenarios.Republish:
				if c.OnFailure.Counter == scenarios.CountHeader {
					header++
				} else if step.DropHeaders {
					header = 0
				}
				copiedDeaths, expiredFrom = append(copiedDeaths, expiredFrom...), nil
				key = step.To.Key
				to = m.route(step.To.Exchange, key, nil)
				continue
			}
			expiredFrom, copiedDeaths = nil, nil
		case q.TTL != nil:
			expiredFrom = append(expiredFrom, q.Name)
		case q.Role == scenarios.Dead:
			return "parked"
		default:
			return "pending"
		}
		if q.DeadLetter == nil {
			return "dropped"
		}
		if q.DeadLetter.Key != nil {
			key = *q.DeadLetter.Key
		}
		to = slices.DeleteFunc(m.route(q.DeadLetter.Exchange, key, nil), func(name string) bool { return slices.Contains(expiredFrom, name) })
		if slices.ContainsFunc(to, func(name string) bool { return slices.Contains(copiedDeaths, name) }) {
			return ""
		}
	}
	return ""
}
