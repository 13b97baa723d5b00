package definitions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// applyTimers folds in the settings that only some releases and queue types have.
func (v *vhostReader) applyTimers(s *settings, q *scenarios.Queue) {
	quorum := q.Type == scenarios.Quorum
	if v.release.TimesOutConsumers(quorum) {
		q.ConsumerTimeout = valueOf(milliseconds(s.limit("consumer-timeout", 0)))
	}
	if !quorum || !v.release.DelaysRetries() {
		return
	}
	from := *s
	if strings.HasPrefix(v.Version, "4.3.0") { // the policy keys work from 4.3.1
		from.regular, from.operator = policy{}, policy{}
	}
	q.DelayedRetry = from.delayedRetry()
	s.used = from.used
}

// delayedRetry follows rabbit_quorum_queue:get_delayed_retry_config. The broker validates none of the
// arguments, and takes what it cannot use for no delay; they then stay among those without effect.
func (s *settings) delayedRetry() *scenarios.DelayedRetry {
	const typeKey, minKey, maxKey = "delayed-retry-type", "delayed-retry-min", "delayed-retry-max"
	kind := offer{s.arguments["x-"+typeKey], nil}
	for _, p := range []*policy{&s.regular, &s.operator} {
		if value := p.definition[typeKey]; value != nil {
			kind = offer{value, p}
		}
	}
	returns := scenarios.Returns(fmt.Sprint(kind.value))
	least, leastFrom := s.delay(minKey, func(operator, regular int64) bool { return operator > regular })
	most, mostFrom := s.delay(maxKey, cmp.Less[int64])
	if least <= 0 || !slices.Contains([]scenarios.Returns{scenarios.AllReturns, scenarios.FailedReturns, scenarios.OtherReturns}, returns) {
		return nil
	}
	if most <= 0 {
		most = least
	}
	for _, key := range []string{typeKey, minKey, maxKey} {
		delete(s.arguments, "x-"+key)
	}
	for _, from := range []*policy{kind.from, leastFrom, mostFrom} {
		s.credit(offer{from: from})
	}
	return &scenarios.DelayedRetry{Type: returns, Min: *milliseconds(new(min(least, most))), Max: *milliseconds(&most)}
}

// delay is the lower of a key's argument and what its two policies agree on; 0 if there is none.
func (s *settings) delay(key string, operatorWins func(operator, regular int64) bool) (ms int64, from *policy) {
	for _, p := range []*policy{&s.regular, &s.operator} {
		f, ok := notation.Number(fmt.Sprint(p.definition[key]))
		if n := int64(max(-1, min(f, 1<<62))); ok && (from == nil || operatorWins(n, ms)) {
			ms, from = n, p
		}
	}
	// An argument in quotes reaches the broker as text, which is no delay.
	if n, ok := s.arguments["x-"+key].(int64); ok && (from == nil || n <= ms) {
		return n, nil
	}
	return ms, from
}
