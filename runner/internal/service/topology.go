package service

import (
	"fmt"
	"slices"
	"sync"

	"dlxbench/internal/definitions"
	"dlxbench/internal/routing"
	"dlxbench/runner/internal/observe"
	"dlxbench/runner/internal/proxy"
	"dlxbench/scenarios"
)

// mostSteps bounds the steps that are learnt of a service, which may put an id in its routing keys.
const mostSteps = 200

// learner keeps the topology that the scenario, its definitions and the services' declares add up to.
type learner struct {
	mu       sync.Mutex
	plan     *scenarios.Plan
	live     *definitions.Live
	takers   []scenarios.Consumer // each service once for each queue from which it has had a message
	steps    map[stepKey]*scenarios.Step
	observer *observe.Observer // nil until the services are ready
	stale    bool              // the observer has yet to hear of a change
	// matched are the names of the headers on which some binding depends.
	matched []string
}

type stepKey struct {
	taker    int
	do       scenarios.Action
	reject   bool
	to       scenarios.Target
	expiring bool
	headers  string
}

func newLearner(plan *scenarios.Plan, live *definitions.Live) *learner {
	l := &learner{plan: plan, live: live, steps: map[stepKey]*scenarios.Step{}}
	for _, s := range plan.Services {
		s.Watched = true
		l.takers = append(l.takers, s.Consumer)
	}
	for _, p := range plan.Publishers {
		live.UseExchange(p.To.Exchange)
	}
	return l
}

func (l *learner) declared(d proxy.Declaration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var changed bool
	switch d.Method {
	case proxy.QueueDeclare:
		changed = l.live.DeclareQueue(d.Name, d.Durable, d.Exclusive, d.AutoDelete, d.Arguments)
	case proxy.ExchangeDeclare:
		changed = l.live.DeclareExchange(d.Name, d.Type, d.Arguments)
	case proxy.QueueBind, proxy.ExchangeBind:
		changed = l.live.Bind(d.Source, d.Name, d.Method == proxy.ExchangeBind, d.Key, d.Arguments)
	case proxy.QueueUnbind, proxy.ExchangeUnbind:
		changed = l.live.Unbind(d.Source, d.Name, d.Method == proxy.ExchangeUnbind, d.Key, d.Arguments)
	case proxy.QueueDelete, proxy.ExchangeDelete: // the poller and the census find that it is gone
	}
	l.stale = l.stale || changed
}

// catchUp tells the observer what has changed. Declares come in bursts, so it is called only before a route is needed.
func (l *learner) catchUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tell()
}

func (l *learner) tell() {
	if l.stale && l.observer != nil {
		l.observer.Learn(l.known())
	}
}

// known is the plan as far as it has been learnt.
func (l *learner) known() *scenarios.Plan {
	plan := *l.plan
	plan.Exchanges, plan.Queues = l.live.Topology()
	plan.Consumers, l.stale, l.matched = slices.Concat(plan.Consumers, l.takers), false, nil
	note := func(bindings []scenarios.Binding) {
		for _, b := range bindings {
			for name := range b.Arguments {
				l.matched = append(l.matched, name)
			}
		}
	}
	for _, e := range plan.Exchanges {
		note(e.Bind)
	}
	for _, q := range plan.Queues {
		note(q.Bind)
	}
	slices.Sort(l.matched)
	l.matched = slices.Compact(l.matched)
	return &plan
}

// taker notes that a service has had a message from a queue, and returns its place among the takers.
func (l *learner) taker(service *scenarios.Service, queue string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.takers, func(c scenarios.Consumer) bool { return c.Name == service.Name && c.Queue == queue })
	if i < 0 {
		further := service.Consumer
		further.Queue, further.Watched = queue, true
		i, l.takers, l.stale = len(l.takers), append(l.takers, further), true
	}
	l.tell()
	return i
}

// stepOf is the step that a publish would be.
func (l *learner) stepOf(m *proxy.Message) *scenarios.Step {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stale = l.live.UseExchange(m.Exchange) || l.stale
	l.tell()
	// Whoever gives a wait queue x-expires declares it again for each retry, or the census shows the loss.
	step := &scenarios.Step{Times: 1, Do: scenarios.Republish, To: scenarios.Target{Exchange: m.Exchange, Key: m.Key}, Declare: true}
	if expiration, has := observe.ParseExpiration(m.Expiration); has {
		step.Expiration = &expiration
	}
	if len(l.matched) > 0 {
		step.Headers = &scenarios.Table{}
		for _, name := range l.matched {
			switch header := m.Headers().Get(name); value := header.Decode().(type) {
			case string, bool, float64:
				(*step.Headers)[name] = value
			case int8, int16, int32, int64:
				(*step.Headers)[name] = header.Integer()
			}
		}
	}
	return step
}

// adopt notes a step that a taker has taken, and returns the one value that stands for all like it.
func (l *learner) adopt(taker int, step *scenarios.Step) *scenarios.Step {
	key := stepKey{taker: taker, do: step.Do, reject: step.WithReject, to: step.To, expiring: step.Expiration != nil}
	if step.Headers != nil {
		key.headers = fmt.Sprint(*step.Headers)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.tell()
	if known := l.steps[key]; known != nil {
		return known
	}
	steps := &l.takers[taker].OnFailure.Steps
	if len(*steps) >= mostSteps {
		routes := l.observer.Topology()
		leadsTo := func(s *scenarios.Step) []string { return routes.Take(l.takers[taker].Queue, *s, routing.Label{}).To }
		to := leadsTo(step)
		for like, known := range l.steps {
			if like.taker == taker && like.do == key.do && like.expiring == key.expiring && slices.Equal(leadsTo(known), to) {
				return known
			}
		}
	}
	l.steps[key], *steps, l.stale = step, append(slices.Clip(*steps), *step), true
	return step
}
