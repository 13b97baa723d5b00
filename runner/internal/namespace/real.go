package namespace

import (
	"strings"

	"dlxbench/internal/definitions"
	"dlxbench/scenarios"
)

// Real gives the names for a run in a vhost of its own: those of the scenario, unchanged.
func (n Names) Real() Names { return Names{RunID: n.RunID, real: true} }

// realBlueprint has the plan's objects just as it states them, since a service must be able to declare them again.
func (n Names) realBlueprint(plan *scenarios.Plan) Blueprint {
	loadedQueues, loadedExchanges := definitions.Loaded(plan)
	b := Blueprint{exchanges: []exchangeSpec{{name: voidName, kind: string(scenarios.Fanout)}, {name: SinkName, kind: string(scenarios.Fanout)}}}
	for i := range plan.Exchanges {
		e := &plan.Exchanges[i]
		b.exchanges = append(b.exchanges, exchangeSpec{
			name: e.Name, kind: string(e.Type), arguments: table(definitions.ExchangeArguments(e)), bindings: n.bindings(e.Bind),
			exists: loadedExchanges[e.Name] || strings.HasPrefix(e.Name, "amq."),
		})
	}
	for i := range plan.Queues {
		q := &plan.Queues[i]
		spec := n.statedQueue(q)
		spec.exists = loadedQueues[q.Name]
		b.Queues = append(b.Queues, spec)
	}
	sink, spill := n.sinkSpecs()
	b.Queues = append(b.Queues, sink, spill)
	return b
}
