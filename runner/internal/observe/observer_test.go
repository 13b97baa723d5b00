package observe

import (
	"slices"
	"testing"
	"time"

	"dlxbench/internal/retry"
	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

const ms = time.Millisecond

// story is an observer of one publisher and one consumer, to which a test tells what happened.
type story struct {
	*Observer
	publisher, consumer *Reporter
}

func newStory(t testing.TB, fail string) story {
	return storyOf(t, "queues: {q: {}}\nconsumers: {c: {queue: q, fail: {"+fail+"}, strategy: {type: delay, delay: 100ms, retries: 1}}}")
}

func storyOf(t testing.TB, text string) story {
	file, err := scenarios.Parse("story.yaml", []byte("duration: 1s\npublishers: {p: {to: q, rate: 10, size: 100}}\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	o, err := New(plans[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	o.Begin("4.2.5")
	return story{o, o.NewReporter(nil), o.NewReporter(o.Groups[0])}
}

func (s story) publish(number int64, answer ledger.Answer) Delivery {
	marker := s.publisher.Published(s.Sources[0], number, 100, NoExpiration, 0, ms)
	s.publisher.Answered(s.Sources[0], number, answer, ms, 2*ms)
	return Delivery{Marker: marker, Key: "q"}
}

func (s story) succeed(d Delivery, at time.Duration) {
	m, _ := s.consumer.Delivered(&d, s.Queue("q"), at)
	s.consumer.Attempted(&m)
	s.consumer.Done(&m, at)
	s.consumer.Released(1)
}

func (s story) reject(d Delivery, at time.Duration) {
	m, _ := s.consumer.Delivered(&d, s.Queue("q"), at)
	s.consumer.Attempted(&m)
	step := &s.Groups[0].OnFailure.Steps[0]
	s.consumer.Failed(&m, false)
	s.consumer.Chose(&m, at, retry.Choice{Step: step})
	move := s.consumer.Settled(&m, step)
	s.consumer.Written(&move, at)
	s.consumer.Released(1)
}

func (s story) end(censusFinished bool) *result.Run {
	s.EndPublishing(true, time.Hour)
	s.EndWork()
	return s.FinalTotals(censusFinished)
}

func TestEventsGiveEachMessageItsFate(t *testing.T) {
	s := newStory(t, "transient: 50%")
	twice := s.publish(0, ledger.Confirmed)
	s.succeed(twice, 5*ms)
	s.succeed(twice, 6*ms)
	s.publisher.Counted(new(s.publish(1, ledger.Confirmed)), s.Queue("q"))
	s.publisher.Counted(new(s.publish(2, ledger.Confirmed)), s.Queue("q.dlq"))
	s.publish(3, ledger.Nacked)
	s.publish(4, ledger.Unanswered)
	s.publish(5, ledger.Confirmed)
	s.reject(s.publish(6, ledger.Nacked), 7*ms) // it was seen, so the nack was not for this copy
	if _, ours := s.consumer.Delivered(&Delivery{Marker: ledger.Marker{ID: ledger.NewID(0, 0, 99)}}, s.Queue("q"), 0); ours {
		t.Error("a message that was never sent is taken for ours")
	}

	run := s.end(true)
	if want := (result.Ledger{Published: 7, Processed: 1, Pending: 1, Parked: 1, Refused: 1, Unknown: 1, Lost: 2, Duplicates: 1}); run.Messages != want || run.Good.Ledger != want {
		t.Errorf("got %+v, of them good %+v", run.Messages, run.Good.Ledger)
	}
	if last := []result.Move{run.Flows[run.Losses[0].Flow].Move, run.Flows[run.Losses[1].Flow].Move}; !slices.Equal(last, []result.Move{"publish", "reject"}) {
		t.Errorf("the lost were last seen at %v", last)
	}
	if got := s.FinalTotals(false).Messages; got.Lost != 0 || got.Unknown != 3 {
		t.Errorf("with no whole census: %+v", got)
	}
}

func TestAWaitRunsFromTheWriteToTheReturn(t *testing.T) {
	s := newStory(t, "transient: 100%")
	d := s.publish(0, ledger.Confirmed)
	s.reject(d, 10*ms)
	d.Deaths, d.Death = 2, Death{Queue: "q.retry", Reason: "expired", Key: "q.retry"}
	s.succeed(d, 113*ms)

	run := s.end(true)
	delay := run.Delays["q.retry"]
	if got := [4]float64{delay.Nominal.Max, delay.Actual.Max, delay.Late.Max, run.RetriedLatency.Max}; got != [4]float64{0.1, 0.103, 0.003, 0.113} || run.Latency != nil {
		t.Errorf("nominal, actual, late and latency are %v; healthy latency is %v", got, run.Latency)
	}
}

func TestAHealthyMessageAllocatesNothing(t *testing.T) {
	s, number := newStory(t, "poison: 0%"), int64(0)
	if allocations := testing.AllocsPerRun(2000, func() { s.succeed(s.publish(number, ledger.Confirmed), ms); number++ }); allocations > 0 {
		t.Errorf("%v allocations a message", allocations)
	}
}

func TestADelayedRetryIsTimedOrElseCountedByThePurge(t *testing.T) {
	s := storyOf(t, "queues: {q: {type: quorum}}\nconsumers: {c: {queue: q, fail: {transient: 100%}, strategy: {type: delayed-retry, delay: 100ms, max: 1s}}}")
	for number := range int64(4) {
		d := s.publish(number, ledger.Confirmed)
		d.Redelivered, d.DeliveryCount = true, 1
		if s.reject(d, 10*ms); number == 0 {
			s.succeed(d, 213*ms)
		}
	}
	s.Queue("q").Purged.Add(2)

	run := s.end(true)
	if delay := run.Delays["q"]; delay.Late.Count != 1 || delay.Nominal.Max != 0.2 || delay.Late.Max != 0.003 {
		t.Errorf("nominal %+v, late %+v", delay.Nominal, delay.Late)
	}
	if want := (result.Ledger{Published: 4, Processed: 1, Pending: 2, Lost: 1}); run.Messages != want {
		t.Errorf("got %+v, want %+v", run.Messages, want)
	}
}
