package runner_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/result"
)

func TestDLXParksWhatTheBrokerReports(t *testing.T) {
	t.Parallel()
	cluster := brokertest.Shared(t)
	options, reported := optionsFor(t, cluster), -1
	options.Observe = at(result.Counting, func() {
		state, err := bystander(t, cluster).QueueDeclarePassive(brokerName(t, cluster, "parking.dlq"), true, false, false, false, nil)
		must(t, err)
		reported = state.Messages
	})
	run := playWith(t.Context(), t, plan(t, `
queues: {parking: {}}
publishers: {p: {to: parking, rate: max, messages: 10000, count: 3}}
consumers: {c: {queue: parking, count: 4, fail: {poison: 1%}, strategy: dlx}}`), options)

	poison := run.Poison.Messages
	if poison < 60 || poison > 140 {
		t.Errorf("%d of 10,000 messages are poison, want about 100", poison)
	}
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 10000, Processed: 10000 - poison, Parked: poison})
	equal(t, "the broker's depth", int64(reported), poison)
	equal(t, "our depth", *run.Queues["parking.dlq"].Depth, poison)
	equal(t, "rejected", run.Queues["parking.dlq"].Reasons["rejected"], poison)
	equal(t, "latency.count", run.Latency.Count, 10000-poison)
	equal(t, "the verdict", verdict(run), result.Pass)
	var delivered int64
	for _, sample := range run.Series {
		delivered += sample.Delivered
	}
	equal(t, "the sum of the series", delivered, 10000)
}

func TestEveryStrategyMeetsTheSameBadMessages(t *testing.T) {
	t.Parallel()
	const scenario = `
queues: {q: {}}
publishers: {p: {to: q, rate: max, messages: 1000}}
consumers: {c: {queue: q, fail: {poison: 5%, transient: 10%, times: 2}, strategy: dlx}}`
	dlx, drop, requeue := play(t, scenario), play(t, scenario, "consumers.c.strategy=drop"), play(t, scenario, "consumers.c.strategy=requeue")
	poison, bad := dlx.Poison.Messages, dlx.Messages.Parked
	equal(t, "drop", drop.Messages, result.Ledger{Published: 1000, Processed: 1000 - bad, Dropped: bad})
	equal(t, "requeue", requeue.Messages, result.Ledger{Published: 1000, Processed: 1000 - poison, Pending: poison})
	equal(t, "retried", requeue.RetriedLatency.Count, bad-poison)
}

func TestDelayDeliversPoisonFourTimesAndAgreesWithAPlainClient(t *testing.T) {
	t.Parallel()
	plain := make(chan [2]time.Duration)
	channel := bystander(t, brokertest.Shared(t))
	go func() {
		defer close(plain)
		plain <- timePlainWait(t, channel)
	}()
	run := play(t, `
queues: {q: {}}
publishers: {p: {to: q, rate: 200, messages: 400}}
consumers: {c: {queue: q, fail: {poison: 10%}, strategy: {type: delay, delay: 1s, retries: 3}}}`)

	poison, delay := run.Poison.Messages, run.Delays["q.retry"]
	equal(t, "the ledger", run.Messages, result.Ledger{Published: 400, Processed: 400 - poison, Parked: poison})
	equal(t, "poison.deliveries", run.Poison.Deliveries, 4*poison)
	equal(t, "poison.max_attempts", run.Poison.MaxAttempts, 4)
	equal(t, "republished", run.Queues["q.dlq"].Reasons["republished"], poison)
	equal(t, "delay samples", delay.Actual.Count, 3*poison)
	equal(t, "nominal", delay.Nominal.P50, 1)
	// A busy machine widens both ranges, and cannot part them.
	if theirs := <-plain; delay.Actual.Min < 0.999 || delay.Actual.Min > theirs[1].Seconds() || delay.Actual.Max < theirs[0].Seconds() {
		t.Errorf("our delays are from %v to %v, and a plain client's %v", delay.Actual.Min, delay.Actual.Max, theirs)
	}
	if fit := run.Queues["q.dlq"].Fit; fit == nil || fit.From < 2.5 {
		t.Errorf("growth was fitted over %+v, and poison takes 3 s to get there", fit)
	}
}

// timePlainWait rejects messages through a wait of 1 s, with nothing of the runner, and returns the least and the greatest delay.
func timePlainWait(t *testing.T, channel *amqp.Channel) (span [2]time.Duration) {
	const count = 60
	_, err1 := channel.QueueDeclare("plain", false, false, true, false, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "plain.wait"})
	_, err2 := channel.QueueDeclare("plain.wait", false, false, true, false, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "plain", "x-message-ttl": int64(1000)})
	deliveries, err3 := channel.Consume("plain", "", false, false, false, false, nil)
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Error(err)
		return span
	}
	var rejected [count]time.Time
	var waits []time.Duration
	pace, limit := time.Tick(50*time.Millisecond), time.After(time.Minute)
	for sent := 0; len(waits) < count; {
		select {
		case <-pace:
			if sent < count {
				_ = channel.Publish("", "plain", false, false, amqp.Publishing{Body: []byte{byte(sent)}})
				sent++
			}
		case d := <-deliveries:
			if since := &rejected[d.Body[0]]; since.IsZero() {
				*since = time.Now()
				_ = d.Reject(false)
			} else {
				waits = append(waits, time.Since(*since))
				_ = d.Ack(false)
			}
		case <-limit:
			t.Error("the plain client's messages did not come back")
			return span
		}
	}
	return [2]time.Duration{slices.Min(waits), slices.Max(waits)}
}

func TestRequeueStarvesHealthyMessagesAndLosesNone(t *testing.T) {
	t.Parallel()
	run := play(t, `
duration: 2s
drain: 1m
queues: {q: {}}
publishers: {p: {to: q, rate: 500}}
consumers: {c: {queue: q, prefetch: 5, work: 1ms, fail: {poison: 10%}, strategy: requeue}}`)

	m := run.Messages
	equal(t, "the ledger", m, result.Ledger{Published: 1000, Processed: m.Processed, Pending: 1000 - m.Processed})
	equal(t, "starved", run.Latency.Unfinished, m.Pending-run.Poison.Messages)
	equal(t, "depth", *run.Queues["q"].Depth, m.Pending)
	if m.Processed > 200 || run.Poison.MaxAttempts < 10 {
		t.Errorf("%d were processed and poison was tried %d times: no collapse", m.Processed, run.Poison.MaxAttempts)
	}
	if !run.Latency.LowerBound(run.Latency.P50) || run.Latency.P50 < 1 {
		t.Errorf("the median latency hides the starved: %+v", run.Latency)
	}
	if run.Elapsed > 30 {
		t.Errorf("the drain waited %v s for a loop that cannot end", run.Elapsed)
	}
}

func TestDLQGrowthIsTheRateOfPoison(t *testing.T) {
	t.Parallel()
	run := play(t, `
duration: 4s
queues: {q: {}}
publishers: {p: {to: q, rate: 200}}
consumers: {c: {queue: q, fail: {poison: 100%}, strategy: {type: delay, delay: 500ms, retries: 2}}}`)

	dlq := run.Queues["q.dlq"]
	if math.Abs(*dlq.Growth-200) > 30 || dlq.Fit.From < 1 {
		t.Errorf("growth is %v from %v s, want 200 from the end of the 1 s chain", *dlq.Growth, dlq.Fit.From)
	}
	equal(t, "published", run.Publish.Count, 800)
	equal(t, "target_rate", *run.Publish.TargetRate, 200)
	if run.Latency != nil {
		t.Errorf("latency is %+v though no message was healthy", run.Latency)
	}
}

func TestLatenessSaysHowMuchIsBacklog(t *testing.T) {
	t.Parallel()
	// The consumer does 100 a second of the 300 that it is sent.
	run := play(t, `
duration: 1s
queues: {q: {}}
publishers: {p: {to: q, rate: 300}}
consumers: {c: {queue: q, prefetch: 2, work: 10ms, fail: {transient: 20%}, strategy: {type: delay, delay: 100ms}}}`)

	if delay := run.Delays["q.retry"]; delay.Late.P50 < 0.7 || delay.Backlog.P50 < delay.Late.P50/2 {
		t.Errorf("the median is %v late, of which %v is backlog", delay.Late.P50, delay.Backlog.P50)
	}
}
