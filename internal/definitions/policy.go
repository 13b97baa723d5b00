package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"dlxbench/internal/notation"
	"dlxbench/scenarios"
)

// policy is a regular or an operator policy. The zero value stands for none.
type policy struct {
	name, applyTo string
	pattern       *regexp.Regexp // nil for PCRE that Go lacks, such as a lookahead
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

func (s *policySet) add(e exportedPolicy) error {
	p := &policy{name: string(e.Name), applyTo: strings.ToLower(string(cmp.Or(e.ApplyTo, "all"))), definition: e.Definition}
	var ok bool
	if p.priority, ok = notation.Number(string(cmp.Or(e.Priority, "0"))); !ok {
		return errors.New("priority must be a number")
	}
	if queuesOfType[p.applyTo] == "" && !slices.Contains([]string{"all", "queues", "exchanges"}, p.applyTo) {
		return errors.New("apply-to must be all, exchanges, queues, classic_queues, quorum_queues or streams")
	}
	if pattern, err := regexp.Compile(string(e.Pattern)); err == nil {
		p.pattern = pattern
	}
	if s.byName == nil {
		s.byName, s.byPrefix = map[string]*policy{}, map[string][]*policy{}
	}
	prefix := requiredPrefix(string(e.Pattern))
	s.byName[p.name], s.byPrefix[prefix] = p, append(s.byPrefix[prefix], p)
	return nil
}

var anchoredText = regexp.MustCompile(`^\^((?:[\w :/-]|\\[./-])*)([?*{]?)`)

// requiredPrefix is text that every match starts with. It needs no valid Go pattern.
func requiredPrefix(pattern string) string {
	match := anchoredText.FindStringSubmatch(pattern)
	if match == nil || strings.Contains(pattern, "|") {
		return ""
	}
	prefix := strings.ReplaceAll(match[1], `\`, "")
	if match[2] != "" && prefix != "" {
		return prefix[:len(prefix)-1] // the last character is optional
	}
	return prefix
}

// choose finds the one policy that applies: the match of the highest priority (rabbit_policy:match).
// The doubt says why the broker might choose one with another effect.
func (s *policySet) choose(name string, to subject) (chosen policy, doubt string) {
	if s.byName == nil {
		return policy{}, ""
	}
	var candidates []*policy
	for end := range len(name) + 1 {
		for _, p := range s.byPrefix[name[:end]] {
			// A later policy of the same name replaces an earlier one.
			if s.byName[p.name] == p && p.covers(to) && (p.pattern == nil || p.pattern.MatchString(name)) {
				candidates = append(candidates, p)
			}
		}
	}
	var best *policy
	for _, p := range candidates {
		if p.pattern != nil && (best == nil || p.priority > best.priority) {
			best, chosen = p, *p
		}
	}
	for _, p := range candidates {
		switch {
		case p == best, best != nil && p.priority < best.priority, maps.Equal(p.effect(to), chosen.effect(to)):
		case p.pattern == nil:
			return chosen, fmt.Sprintf("policy %q may cover it, but has a pattern that dlxbench cannot read", p.name)
		default:
			doubt = fmt.Sprintf("policies %q and %q match it with the same priority, and the broker may take either", best.name, p.name)
		}
	}
	return chosen, doubt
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
	effect := fields{}
	for _, key := range keys {
		if value := p.definition[key]; value != nil {
			effect[key] = value
		}
	}
	return effect
}
