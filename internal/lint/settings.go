package lint

import (
	"fmt"
	"slices"

	"dlxbench/internal/rabbit"
	"dlxbench/result"
	"dlxbench/scenarios"
)

// versionedSettings are those of a queue that only some releases take.
var versionedSettings = []struct {
	fails func(*scenarios.Queue, rabbit.Version) bool
	// inExport is Possible where the broker that wrote the file may live with the setting.
	inExport Certainty
	message  string
}{
	{
		func(q *scenarios.Queue, v rabbit.Version) bool { return q.DelayedRetry != nil && !v.DelaysRetries() }, Certain,
		"Queue %q has delayed retry, which needs RabbitMQ 4.3; an older broker redelivers at once. Upgrade, or wait in a queue with a TTL.",
	},
	{
		func(q *scenarios.Queue, v rabbit.Version) bool {
			return !q.Durable && !q.Exclusive && !v.AllowsTransientQueues()
		}, Possible,
		"Queue %q is neither durable nor exclusive, which RabbitMQ denies by default from 4.3. Make it durable, with an expiry if it should go away.",
	},
	{
		func(q *scenarios.Queue, v rabbit.Version) bool {
			return q.ConsumerTimeout > 0 && q.Type == scenarios.Classic && !v.TimesOutConsumers(false)
		}, Possible,
		"Classic queue %q has a consumer timeout. From RabbitMQ 4.3 only quorum queues have one, and a classic queue refuses the argument. Remove it, or use a quorum queue.",
	},
}

// unsupported reports each setting that a release refuses or lacks, once for all the queues that have it.
func (g *graph) unsupported(v rabbit.Version) (findings []Finding) {
	for _, setting := range versionedSettings {
		var names []string
		for i := range g.Plan.Queues {
			if queue := &g.Plan.Queues[i]; setting.fails(queue, v) {
				names = append(names, queue.Name)
			}
		}
		if len(names) == 0 {
			continue
		}
		f := Finding{Code: UnsupportedSetting, Certainty: Certain, Queue: names[0], Also: names[1:], Path: []result.Route{}, Message: fmt.Sprintf(setting.message, names[0])}
		if g.export {
			f.Certainty = setting.inExport
		}
		findings = append(findings, f)
	}
	for _, c := range g.Plan.Consumers {
		if c.OnFailure.Counter == scenarios.CountAcquiredCount && len(c.OnFailure.Steps) > 1 && !v.DelaysRetries() {
			findings = append(findings, Finding{
				Code: UnsupportedSetting, Certainty: Possible, Queue: c.Queue, Path: []result.Route{},
				Message: fmt.Sprintf("Consumer %q counts by x-acquired-count, which no broker before RabbitMQ 4.3 sets. Count by x-delivery-count there.", c.Name),
			})
		}
	}
	return findings
}

// undelayed reports the consumers that requeue with the one verb that their queue's delayed retry leaves out.
func (g *graph) undelayed(v rabbit.Version) (findings []Finding) {
	for _, c := range g.Plan.Consumers {
		retry := g.Queue(c.Queue).DelayedRetry
		if retry == nil || !v.DelaysRetries() {
			continue
		}
		// A consumer that uses both verbs means one of them to come back at once.
		delayed := func(step scenarios.Step) bool {
			return step.Do == scenarios.Requeue && retry.Delay(step.WithReject, 1) > 0
		}
		i := slices.IndexFunc(c.OnFailure.Steps, func(step scenarios.Step) bool { return step.Do == scenarios.Requeue })
		if i < 0 || slices.ContainsFunc(c.OnFailure.Steps, delayed) {
			continue
		}
		used, other := "basic.nack", "basic.reject"
		if c.OnFailure.Steps[i].WithReject {
			used, other = other, used
		}
		findings = append(findings, Finding{
			Code: RetryNotDelayed, Certainty: Possible, Queue: c.Queue, Path: []result.Route{{From: c.Queue, Move: result.MoveRequeue, To: []string{c.Queue}}},
			Message: fmt.Sprintf("Consumer %q requeues with %s, and delayed retry of type %s on %q delays only %s, so its retries come at once. Use type all.",
				c.Name, used, retry.Type, c.Queue, other),
		})
	}
	return findings
}

// hangs reports an export's queues that have delayed retry and drop their head. A scenario cannot have one.
func (g *graph) hangs(v rabbit.Version) (findings []Finding) {
	for i := range g.Plan.Queues {
		if queue := &g.Plan.Queues[i]; queue.DelayedRetry != nil && queue.Sheds() && v.DelaysRetries() {
			findings = append(findings, Finding{
				Code: QueueHangs, Certainty: Certain, Queue: queue.Name, Path: []result.Route{},
				Message: fmt.Sprintf("Queue %q has delayed retry and a drop-head limit. On RabbitMQ 4.3.5 it hangs once its delayed messages alone pass that limit. Use overflow reject-publish.", queue.Name),
			})
		}
	}
	return findings
}
