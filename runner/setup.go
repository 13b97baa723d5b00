package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"dlxbench/internal/routing"
	"dlxbench/scenarios"
)

// newRun builds all of a run that needs no broker.
func newRun(plan *scenarios.Plan, options Options) (*run, error) {
	for _, fault := range plan.Faults {
		if fault.Do.OnBroker() && options.Nodes == nil {
			return nil, fmt.Errorf("fault %s needs a broker that dlxbench started", fault.Do)
		}
	}
	options.Patience = cmp.Or(options.Patience, 30*time.Second)
	r := &run{
		options: options, plan: plan, topology: routing.New(plan), names: newNamespace(), networks: networksOf(plan),
		ledger: ledger{shard: int64(plan.Shard.Index), shards: int64(max(plan.Shard.Count, 1))},
		meters: meters{warmup: plan.Warmup, delays: map[*queue]*delayMeter{}},

		stopSending: make(chan struct{}), stopWorking: make(chan struct{}), stopPolling: make(chan struct{}), leave: make(chan struct{}),
		publisherDone: make(chan struct{}, 1), finalDepths: make(chan struct{}, 1), failing: make(chan struct{}, 1),
	}
	r.dialer = newDialer(options.Endpoints, r.names.id)
	r.dialer.unbatched = options.Unbatched
	r.meters.recordWaits = r.chaos.recordWaits

	survey := r.topology.Survey()
	r.addTopology(survey)
	r.flows.topology, r.flows.queues, r.flows.known = r.topology, r.queues, map[flowKey]*flow{}
	for _, hop := range survey.Hops {
		r.flows.of(hop)
	}
	if len(r.flows.list) > maxFlows*3/4 {
		return nil, fmt.Errorf("the scenario has over %d different routes; split it", maxFlows*3/4)
	}
	r.addClients()
	r.linkNeighbours(survey.Hops)
	r.backlog.locates = len(r.polled) < len(r.queueList)
	r.backlog.allowed.Store(plan.MaxBacklog)
	r.backlog.sinkAllowed.Store(r.roomForSink())
	return r, nil
}

func (r *run) addTopology(survey *routing.Survey) {
	r.blueprint = r.names.blueprint(r.plan, survey)
	r.exchanges = map[string]string{scenarios.DefaultExchange: r.names.exchange(scenarios.DefaultExchange)}
	for _, e := range r.plan.Exchanges {
		r.exchanges[e.Name] = r.names.exchange(e.Name)
	}
	r.queues, r.declared = map[string]*queue{}, map[string]*queue{}
	for i := range r.plan.Queues {
		spec := &r.plan.Queues[i]
		q := &queue{Queue: spec, place: survey.Queues[spec.Name], index: i, spec: r.blueprint.queues[i], reasons: map[string]int64{}}
		q.traced = q.tracedNames()
		r.queueList, r.queues[q.Name], r.declared[q.spec.name] = append(r.queueList, q), q, q
		if q.polled() {
			r.polled = append(r.polled, q)
		}
	}
	for _, q := range r.queueList {
		if c := q.place.Consumer; c != nil {
			q.servedIn = r.queues[c.Queue]
		}
		// What one of its groups would get through is no poison.
		if groups := r.topology.Consumers(q.Name); len(groups) > 0 {
			q.poisonShare = slices.MinFunc(groups, func(a, b *scenarios.Consumer) int { return cmp.Compare(a.Fail.Poison, b.Fail.Poison) }).Fail.Poison
		}
	}
}

func (r *run) addClients() {
	for i := range r.plan.Publishers {
		s := r.newSource(i)
		r.sources, r.largestBody = append(r.sources, s), max(r.largestBody, slices.Max(s.Size))
		r.smallestBody = min(cmp.Or(r.smallestBody, r.largestBody), slices.Min(s.Size))
		r.plannedEnd = max(r.plannedEnd, s.scheduleEnd())
		for member := range s.Count {
			r.publishers = append(r.publishers, r.newPublisher(s, member))
		}
	}
	r.scheduleEnd = r.plannedEnd
	for i := range r.plan.Consumers {
		r.crews = append(r.crews, r.newCrew(&r.plan.Consumers[i]))
	}
	for i := range r.plan.Replays {
		r.shovels = append(r.shovels, r.newShovel(&r.plan.Replays[i]))
	}
}
