package definitions

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"dlxbench/scenarios"
)

// Document is what a broker is given to import into one vhost. It has no place for users or parameters.
type Document struct {
	Policies  []loadedPolicy   `json:"policies"`
	Queues    []loadedQueue    `json:"queues,omitempty"`
	Exchanges []loadedExchange `json:"exchanges,omitempty"`
	Bindings  []loadedBinding  `json:"bindings,omitempty"`
}

type loadedPolicy struct {
	Name       string   `json:"name"`
	Pattern    string   `json:"pattern"`
	ApplyTo    string   `json:"apply-to"`
	Priority   int64    `json:"priority"`
	Definition verbatim `json:"definition"`
}

type loadedQueue struct {
	Name       string   `json:"name"`
	Durable    bool     `json:"durable"`
	AutoDelete bool     `json:"auto_delete"`
	Arguments  verbatim `json:"arguments"`
}

type loadedExchange struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Durable    bool     `json:"durable"`
	AutoDelete bool     `json:"auto_delete"`
	Internal   bool     `json:"internal"`
	Arguments  verbatim `json:"arguments"`
}

type loadedBinding struct {
	Source          string   `json:"source"`
	Destination     string   `json:"destination"`
	DestinationType string   `json:"destination_type"`
	RoutingKey      string   `json:"routing_key"`
	Arguments       verbatim `json:"arguments"`
}

// MarshalJSON writes an absent table as an empty one, since the broker takes no null.
func (v verbatim) MarshalJSON() ([]byte, error) {
	if v == nil {
		return []byte("{}"), nil
	}
	return json.Marshal(map[string]json.RawMessage(v))
}

// with is a copy that has one more text.
func (v verbatim) with(key, value string) verbatim {
	more := verbatim{}
	maps.Copy(more, v)
	more[key], _ = json.Marshal(value)
	return more
}

// Document is the plan's definitions, with policies that make sink the dead-letter exchange of each
// queue that has none. No policy of the definitions reaches the spared queues.
func (l *Live) Document(sink string, spared ...string) Document {
	const key = "dead-letter-exchange"
	d := l.document
	d.Policies = slices.Clone(d.Policies)
	var lowest, highest int64
	for i, p := range d.Policies {
		lowest, highest = min(lowest, p.Priority), max(highest, p.Priority)
		// Only one policy applies to a queue, so each needs the key.
		if p.Definition[key] == nil && l.canDeadLetter(p.Name) {
			d.Policies[i].Definition = p.Definition.with(key, sink)
		}
	}
	var patterns []string
	for _, name := range spared {
		patterns = append(patterns, regexp.QuoteMeta(name))
	}
	d.Policies = append(d.Policies,
		loadedPolicy{"~drops", ".*", "queues", lowest - 1, verbatim{}.with(key, sink)},
		// A policy must set something, and this is the default.
		loadedPolicy{"~spared", "^(" + strings.Join(patterns, "|") + ")$", "queues", highest + 1, verbatim{}.with("overflow", string(scenarios.DropHead))},
	)
	return d
}

// canDeadLetter is false of a policy for exchanges or streams. A stream passes over one that has a dead-letter exchange.
func (l *Live) canDeadLetter(policy string) bool {
	return slices.ContainsFunc([]scenarios.QueueType{scenarios.Classic, scenarios.Quorum}, func(kind scenarios.QueueType) bool {
		return l.reader.regular.byName[policy].covers(l.reader.subject(kind))
	})
}
