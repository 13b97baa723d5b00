package importer

import (
	"time"

	"dlxbench/scenarios"
)

// The load: messages a second for one queue and for all, and the share that fails.
const (
	queueRate, totalRate = 100, 1000
	failing              = 0.05
)

// delayedReturns is how often a failure is requeued where that is delayed: enough to show the delay grow.
const delayedReturns = 2

func (d *draft) addLoad() {
	d.comment(scenarios.Path{"publishers"}, "An export holds no rates and no failures: replace these with your own.")
	for _, s := range d.subjects {
		publisher, consumer := "producers", "workers"
		if len(d.subjects) > 1 {
			publisher, consumer = d.name(s.queue.Name), d.name(s.queue.Name)
		}
		d.addPublisher(publisher, s)
		d.addConsumer(consumer, s)
	}
}

func (d *draft) target(to scenarios.Target) scenarios.Target {
	return scenarios.Target{Exchange: d.exchangeName(to.Exchange), Key: d.key(to.Key)}
}

func (d *draft) addPublisher(name string, s *subject) {
	p := s.entry.Publisher
	p.Name, p.Persistent, p.Headers, p.To = name, true, d.table(p.Headers), d.target(p.To)
	p.Rate = float64(max(1, min(queueRate, totalRate/len(d.subjects))))
	to := scenarios.Path{"publishers", p.Name, "to"}
	if n := len(s.queue.Bind); n > 1 {
		d.comment(to, "One of the queue's %d bindings.", n)
	}
	if s.entry.guessed {
		d.comment(to, "The binding leaves the key open, so this one is a guess; dead letters may keep it.")
	}
	d.plan.Publishers = append(d.plan.Publishers, p)
}

func (d *draft) addConsumer(name string, s *subject) {
	c := scenarios.Consumer{
		Name: name, Queue: d.name(s.queue.Name), Fail: scenarios.Fail{Poison: failing},
		OnFailure: scenarios.OnFailure{Steps: []scenarios.Step{{Do: scenarios.Reject}}},
	}
	steps := scenarios.Path{"consumers", name, "on_failure"}
	wait, failures := s.wait, 1
	switch retry := s.queue.DelayedRetry; {
	case len(s.rungs) > 0:
		c.OnFailure.Steps, wait = d.ladderSteps(s, steps)
	case retry != nil:
		d.comment(steps, "The queue delays what is requeued. The export does not show how often your application does that.")
		// Only basic.reject is a failed return, and only basic.nack is another.
		failed := retry.Type != scenarios.OtherReturns
		requeue := scenarios.Step{Times: delayedReturns, Do: scenarios.Requeue, WithReject: failed}
		c.OnFailure = scenarios.OnFailure{Counter: scenarios.CountAcquiredCount, Steps: []scenarios.Step{requeue, {Do: scenarios.Reject}}}
		for count := range int64(delayedReturns) {
			wait += retry.Delay(failed, count+1)
		}
		failures += delayedReturns
	}
	if s.returns && len(s.rungs) == 0 {
		d.comment(scenarios.Path{"consumers", name, "fail"}, "Rejected messages come back, and the export does not show when your application gives up.")
		c.Fail = scenarios.Fail{Transient: failing, Times: failures}
	}
	d.longestWait = min(max(d.longestWait, wait), scenarios.MaxDuration)
	d.plan.Consumers = append(d.plan.Consumers, c)
}

// ladderSteps republishes through each rung, and then parks.
func (d *draft) ladderSteps(s *subject, at scenarios.Path) (steps []scenarios.Step, wait time.Duration) {
	d.comment(at, "These wait queues lead back to %q. The export does not show how your application uses them: here a failure takes each in turn.", s.queue.Name)
	for _, r := range s.rungs {
		if r.queue.Expires > 0 {
			d.comment(at, "%q expires, so it is taken to be declared again at each retry.", r.queue.Name)
		}
		steps = append(steps, scenarios.Step{Do: scenarios.Republish, To: d.target(r.to), Declare: r.queue.Expires > 0})
		wait += r.wait
	}
	if s.parksByReject() {
		return append(steps, scenarios.Step{Do: scenarios.Reject}), wait + s.wait
	}
	var parking string
	if s.parking != nil {
		parking = d.name(s.parking.Name)
		d.comment(at, "That it ends in %q is a guess from the name.", s.parking.Name)
	} else {
		for parking = s.queue.Name + ".parked"; d.topology.Queue(parking) != nil; {
			parking += "_"
		}
		parking = d.name(parking)
		d.comment(scenarios.Path{"queues", parking}, "Not in the export: it holds what fails after the last wait.")
		d.plan.Queues = append(d.plan.Queues, scenarios.Queue{Name: parking, Type: scenarios.Classic, Durable: true})
	}
	return append(steps, scenarios.Step{Do: scenarios.Republish, To: scenarios.Target{Key: parking}}), wait
}
