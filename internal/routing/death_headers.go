package routing

import (
	"fmt"
	"maps"
	"sync"

	"dlxbench/result"
	"dlxbench/scenarios"
)

// DeathHeaders are those that the broker adds to a dead letter, and by which a headers exchange can route it.
var DeathHeaders = []string{
	"x-first-death-reason", "x-first-death-queue", "x-first-death-exchange",
	"x-last-death-reason", "x-last-death-queue", "x-last-death-exchange",
}

// deathTables keeps one table for each content, so that labels go on comparing by pointer.
type deathTables struct {
	mu    sync.Mutex
	known map[string]*scenarios.Table
}

// RoutesByDeath tells whether a label needs the DeathHeaders of its message.
func (t *Topology) RoutesByDeath() bool { return t.deaths != nil }

// WithHeaders is the label with further headers. It is for a topology that RoutesByDeath.
func (t *Topology) WithHeaders(label Label, more scenarios.Table) Label {
	if len(more) == 0 {
		return label
	}
	all := scenarios.Table{}
	if label.Headers != nil {
		maps.Copy(all, *label.Headers)
	}
	maps.Copy(all, more)
	content := fmt.Sprintf("%#v", all)
	t.deaths.mu.Lock()
	defer t.deaths.mu.Unlock()
	if t.deaths.known[content] == nil {
		t.deaths.known[content] = &all
	}
	label.Headers = t.deaths.known[content]
	return label
}

func (t *Topology) afterDeath(label Label, queue string, reason result.Move) Label {
	if t.deaths == nil {
		return label
	}
	if reason == result.MoveReject {
		reason = "rejected"
	}
	added, values := scenarios.Table{}, []string{string(reason), queue, label.Via}
	for i, name := range DeathHeaders {
		if last := i >= len(values); last || label.Headers == nil || (*label.Headers)[name] == nil {
			added[name] = values[i%len(values)]
		}
	}
	return t.WithHeaders(label, added)
}
