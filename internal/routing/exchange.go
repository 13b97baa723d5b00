package routing

import (
	"slices"
	"strings"

	"dlxbench/scenarios"
)

type destination struct {
	name     string
	exchange bool
}

// exchange matches a label against its own bindings.
type exchange struct {
	kind      scenarios.ExchangeType
	alternate string
	byKey     map[string][]destination
	topics    topicNode
	byHeaders []headersBinding
}

type headersBinding struct {
	wanted scenarios.Table
	to     []destination
}

func newExchange(kind scenarios.ExchangeType, alternate string) *exchange {
	return &exchange{kind: kind, alternate: alternate, byKey: map[string][]destination{}}
}

func (e *exchange) bind(b scenarios.Binding, to destination) {
	switch e.kind {
	case scenarios.Topic:
		e.topics.insert(words(b.Key), to)
	case scenarios.Headers:
		e.byHeaders = append(e.byHeaders, headersBinding{b.Arguments, []destination{to}})
	case scenarios.Fanout:
		e.byKey[""] = append(e.byKey[""], to)
	default:
		e.byKey[b.Key] = append(e.byKey[b.Key], to)
	}
}

func (e *exchange) route(label Label) []destination {
	matched := slices.Concat(e.match(label, false)...)
	if len(matched) == 0 && e.alternate != "" {
		return []destination{{name: e.alternate, exchange: true}}
	}
	return matched
}

// match returns the exchange's own lists of destinations, none of them empty. If the label's
// key is a topic pattern, it returns those that every key of that pattern reaches.
func (e *exchange) match(label Label, pattern bool) (matched [][]destination) {
	key := label.Key
	switch {
	case e.kind == scenarios.Topic:
		return e.topics.match(words(key), pattern)
	case e.kind == scenarios.Headers:
		for _, b := range e.byHeaders {
			if b.matches(label.Headers) {
				matched = append(matched, b.to)
			}
		}
		return matched
	case e.kind == scenarios.Fanout:
		key = ""
	case pattern:
		return nil
	}
	if to := e.byKey[key]; len(to) > 0 {
		matched = append(matched, to)
	}
	return matched
}

func (b headersBinding) matches(headers *scenarios.Table) bool {
	mode, _ := b.wanted["x-match"].(string)
	mode, withX := strings.CutSuffix(mode, "-with-x")
	for name, want := range b.wanted {
		if name == "x-match" || !withX && strings.HasPrefix(name, "x-") {
			continue
		}
		// One match decides "any", and one mismatch decides "all".
		if match := headers != nil && (*headers)[name] == want; match == (mode == "any") {
			return match
		}
	}
	return mode != "any"
}

// words splits a topic key. The empty key has no words, so that "*" does not match it.
func words(key string) []string {
	if key == "" {
		return nil
	}
	return strings.Split(key, ".")
}

// topicNode is a trie of binding patterns.
type topicNode struct {
	next map[string]*topicNode
	to   []destination
}

func (n *topicNode) insert(pattern []string, to destination) {
	for _, word := range pattern {
		if n.next == nil {
			n.next = map[string]*topicNode{}
		}
		if n.next[word] == nil {
			n.next[word] = &topicNode{}
		}
		n = n.next[word]
	}
	n.to = append(n.to, to)
}

func (n *topicNode) match(key []string, pattern bool) (matched [][]destination) {
	type position struct {
		node *topicNode
		word int
	}
	seen := map[position]bool{} // keeps patterns with many "#" from taking exponential time
	var walk func(*topicNode, int)
	walk = func(node *topicNode, word int) {
		if node == nil || seen[position{node, word}] {
			return
		}
		seen[position{node, word}] = true
		for rest := word; rest <= len(key); rest++ {
			walk(node.next["#"], rest)
		}
		if word == len(key) {
			if len(node.to) > 0 {
				matched = append(matched, node.to)
			}
			return
		}
		walk(node.next[key[word]], word+1)
		if !pattern || key[word] != "#" {
			walk(node.next["*"], word+1)
		}
	}
	walk(n, 0)
	return matched
}
