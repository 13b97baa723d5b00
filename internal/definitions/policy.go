package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// policy is a regular or an operator policy. The zero value stands for none.
type policy struct {
	name, applyTo string
	pattern       *pattern
	priority      float64
	definition    fields
}

// subject is the kind of thing that a policy may cover. The zero value is an exchange.
type subject struct {
	queue   scenarios.QueueType
	refuses []string
}

var queuesOfType = map[string]scenarios.QueueType{"classic_queues": scenarios.Classic, "quorum_queues": scenarios.Quorum, "streams": Stream}

// policySet holds policies by the text that a name must start with, so that a broker with
// a policy for each queue does not try each on all.
type policySet struct {
	byPrefix map[string][]*policy
	byName   map[string]*policy
}

func (s *policySet) add(e exportedPolicy, timeLeft *time.Duration) error {
	p := &policy{name: string(e.Name), applyTo: strings.ToLower(string(cmp.Or(e.ApplyTo, "all"))), definition: e.Definition}
	var ok bool
	if p.priority, ok = notation.Number(string(cmp.Or(e.Priority, "0"))); !ok {
		return errors.New("priority must be a number")
	}
	if queuesOfType[p.applyTo] == "" && !slices.Contains([]string{"all", "queues", "exchanges"}, p.applyTo) {
		return errors.New("apply-to must be all, exchanges, queues, classic_queues, quorum_queues or streams")
	}
	p.pattern = newPattern(string(e.Pattern), timeLeft)
	if s.byName == nil {
		s.byName, s.byPrefix = map[string]*policy{}, map[string][]*policy{}
	}
	prefix := requiredPrefix(string(e.Pattern))
	s.byName[p.name], s.byPrefix[prefix] = p, append(s.byPrefix[prefix], p)
	return nil
}

// choice is the policy that applies to a name.
type choice struct {
	policy
	doubt  string    // why the broker might choose one with another effect
	beaten []*policy // those that match with a lower priority
}

// choose finds the one policy that applies: the match of the highest priority (rabbit_policy:match).
func (s *policySet) choose(name string, to subject) (chosen choice) {
	if s.byName == nil {
		return choice{}
	}
	matching, unread := s.candidates(name, to)
	var best *policy
	for _, p := range matching {
		if best == nil || p.priority > best.priority {
			best, chosen.policy = p, *p
		}
	}
	differs := func(p *policy) bool { return !maps.Equal(p.effect(to), chosen.effect(to)) }
	for _, p := range matching {
		if p.priority < best.priority {
			chosen.beaten = append(chosen.beaten, p)
		} else if p != best && differs(p) {
			chosen.doubt = fmt.Sprintf("policies %q and %q match it with the same priority, and the broker may take either", best.name, p.name)
		}
	}
	for _, p := range unread {
		if (best == nil || p.priority >= best.priority) && differs(p) {
			chosen.doubt = fmt.Sprintf("policy %q may cover it, but has a pattern that dlxbench cannot read, or cannot match in time", p.name)
			break
		}
	}
	return chosen
}

// candidates lists the policies that match a name, and those of which that is not known.
func (s *policySet) candidates(name string, to subject) (matching, unread []*policy) {
	asBytes := bytewise(name)
	for end := range len(name) + 1 {
		for _, p := range s.byPrefix[name[:end]] {
			// A later policy of the same name replaces an earlier one.
			if s.byName[p.name] != p || !p.covers(to) {
				continue
			}
			if matches, known := p.pattern.match(asBytes); !known {
				unread = append(unread, p)
			} else if matches {
				matching = append(matching, p)
			}
		}
	}
	return matching, unread
}

// shadow is the first in priority of the beaten policies that name a dead-letter exchange.
func (c choice) shadow() (_ Shadow, found bool) {
	var loser *policy
	for _, p := range c.beaten {
		if p.definition["dead-letter-exchange"] != nil && (loser == nil || p.priority > loser.priority) {
			loser = p
		}
	}
	if loser == nil {
		return Shadow{}, false
	}
	lost := settings{regular: *loser}
	return Shadow{c.name, loser.name, *lost.deadLetter()}, true
}

// covers is false for a policy with even one key that the queue's type does not support: the broker
// passes over all of it (rabbit_queue_type:is_policy_applicable).
func (p *policy) covers(to subject) bool {
	if to.queue == "" {
		return p.applyTo == "all" || p.applyTo == "exchanges"
	}
	return (p.applyTo == "all" || p.applyTo == "queues" || queuesOfType[p.applyTo] == to.queue) &&
		!slices.ContainsFunc(to.refuses, func(key string) bool { _, has := p.definition[key]; return has })
}

// effect is the part of a definition that bears on routes.
func (p *policy) effect(on subject) fields {
	keys := []string{"alternate-exchange"}
	if on.queue != "" {
		keys = []string{"dead-letter-exchange", "dead-letter-routing-key", "dead-letter-strategy", "message-ttl", "expires", "max-length", "max-length-bytes", "overflow", "delivery-limit"}
	}
	if on.queue == scenarios.Quorum {
		keys = append(keys, "delayed-retry-type", "delayed-retry-min", "delayed-retry-max")
	}
	effect := fields{}
	for _, key := range keys {
		if value := p.definition[key]; value != nil {
			effect[key] = value
		}
	}
	return effect
}
