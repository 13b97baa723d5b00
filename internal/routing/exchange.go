package routing

import (
	"cmp"
	"strings"

	"dlxbench/scenarios"
)

// Exchange matches a label against its own bindings.
type Exchange struct {
	Name, Alternate string
	Type            scenarios.ExchangeType
	ReadsDeaths     bool // a binding matches on the DeathHeaders

	byKey     map[string]*Targets
	topics    topicNode
	byHeaders []headersBinding
	// A direct exchange's keys that look like patterns, as a topic exchange would read them.
	asTopics  topicNode
	wildcards map[*Targets]string
}

// Targets are all that an exchange binds in the same way. They compare by pointer.
type Targets struct {
	Queues    []*scenarios.Queue
	Exchanges []string
}

type headersBinding struct {
	wanted scenarios.Table
	to     *Targets
}

// bind returns the targets for the binding's owner to join.
func (e *Exchange) bind(b scenarios.Binding) *Targets {
	switch e.Type {
	case scenarios.Topic:
		return e.topics.insert(Words(b.Key))
	case scenarios.Headers:
		mode, _ := b.Arguments["x-match"].(string)
		e.ReadsDeaths = e.ReadsDeaths || strings.HasSuffix(mode, "-with-x")
		e.byHeaders = append(e.byHeaders, headersBinding{b.Arguments, &Targets{}})
		return e.byHeaders[len(e.byHeaders)-1].to
	case scenarios.Fanout:
		b.Key = ""
	case scenarios.Direct:
		e.noteWildcard(b.Key)
	}
	if e.byKey[b.Key] == nil {
		e.byKey[b.Key] = &Targets{}
	}
	return e.byKey[b.Key]
}

// HeaderBindings counts those that match by headers, each of which a message is tried on.
func (e *Exchange) HeaderBindings() int { return len(e.byHeaders) }

// ChoosesByKey tells whether some binding takes a message for its key.
func (e *Exchange) ChoosesByKey() bool {
	return e.Type == scenarios.Direct && len(e.byKey) > 0 || e.topics.next != nil
}

// Takes tells whether this one binding of the exchange matches a label.
func (e *Exchange) Takes(b scenarios.Binding, label Label) bool {
	alone := Exchange{Type: e.Type, byKey: map[string]*Targets{}}
	alone.bind(b)
	return len(alone.match(label, false)) > 0
}

// match returns the exchange's own targets. If the label's key
// is a topic pattern, it returns those that every key of that pattern reaches.
func (e *Exchange) match(label Label, pattern bool) (matched []*Targets) {
	key := label.Key
	switch {
	case e.Type == scenarios.Topic:
		return e.topics.match(Words(key), pattern)
	case e.Type == scenarios.Headers:
		for _, b := range e.byHeaders {
			if b.matches(label.Headers) {
				matched = append(matched, b.to)
			}
		}
		return matched
	case e.Type == scenarios.Fanout:
		key = ""
	case pattern:
		return nil
	}
	if to := e.byKey[key]; to != nil {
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

// Words splits a topic key. The empty key has no words, so that "*" does not match it.
func Words(key string) []string {
	if key == "" {
		return nil
	}
	return strings.Split(key, ".")
}

// KeyFor is a key that fits a topic pattern; with no wildcard, the pattern itself.
func KeyFor(pattern string) string {
	if !strings.ContainsAny(pattern, "*#") {
		return pattern
	}
	parts := Words(pattern)
	for i, word := range parts {
		if word == "*" || word == "#" {
			parts[i] = "any"
		}
	}
	return strings.Join(parts, ".")
}

// topicNode is a trie of binding patterns.
type topicNode struct {
	next map[string]*topicNode
	to   *Targets
}

func (n *topicNode) insert(pattern []string) *Targets {
	for _, word := range pattern {
		if n.next == nil {
			n.next = map[string]*topicNode{}
		}
		if n.next[word] == nil {
			n.next[word] = &topicNode{}
		}
		n = n.next[word]
	}
	n.to = cmp.Or(n.to, &Targets{})
	return n.to
}

func (n *topicNode) match(key []string, pattern bool) (matched []*Targets) {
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
			if node.to != nil {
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
