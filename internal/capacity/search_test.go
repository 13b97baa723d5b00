package capacity

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"dlxbench/result"
	"dlxbench/scenarios"
)

func search(s Search, trial func(rate float64) *Failure) result.Capacity {
	for rate, more := s.Next(); more; rate, more = s.Next() {
		s.Record(rate, trial(rate), Aim{})
	}
	return s.Outcome()
}

func limitOf(capacity float64) func(float64) *Failure {
	return func(rate float64) *Failure {
		if rate > capacity {
			return &Failure{Limit: result.ByConsumers}
		}
		return nil
	}
}

func TestSearchBracketsAnyCapacityInADozenTrials(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		truth := rapid.Float64Range(4, 250_000).Draw(t, "capacity")
		c := search(Search{Start: 1000, Precision: 0.05}, limitOf(truth))
		if !c.Confirmed || *c.Rate > truth || *c.FailedAt <= truth || *c.FailedAt > *c.Rate*1.05 || c.Trials > 12 {
			t.Fatalf("%v to %v in %d trials", *c.Rate, *c.FailedAt, c.Trials)
		}
	})
}

func TestARateThatFailsItsRepeatIsNotTheAnswer(t *testing.T) {
	tried := map[float64]bool{}
	c := search(Search{Start: 1000, Precision: 0.05}, func(rate float64) *Failure {
		defer func() { tried[rate] = true }()
		if tried[rate] {
			return limitOf(380)(rate)
		}
		return limitOf(400)(rate)
	})
	if !c.Confirmed || *c.Rate > 380 || *c.Rate < 360 {
		t.Errorf("got %v, confirmed %v", *c.Rate, c.Confirmed)
	}
}

func TestVerdicts(t *testing.T) {
	always := func(f Failure) func(float64) *Failure { return func(float64) *Failure { return &f } }
	for name, c := range map[string]struct {
		trial  func(float64) *Failure
		want   result.Verdict
		trials int
	}{
		"enough":            {limitOf(1000), result.Pass, 8},
		"too little":        {limitOf(260), result.Fail, 8},
		"a poison loop":     {always(Failure{AtAnyRate: true}), result.Fail, 1},
		"nothing holds":     {always(Failure{}), result.Fail, 6},
		"nothing is judged": {always(Failure{Undecided: true}), result.Unknown, 6},
	} {
		if got := search(Search{Start: 1000, Precision: 0.05, AtLeast: 500}, c.trial); got.Verdict != c.want || got.Trials != c.trials {
			t.Errorf("%s: %s after %d trials, want %s after %d", name, got.Verdict, got.Trials, c.want, c.trials)
		}
	}
}

func TestTrialKeepsProportionsAndOutlastsItsRetries(t *testing.T) {
	file, err := scenarios.Parse("t.yaml", []byte(`
name: t
duration: 5s
queues: {q: {}}
publishers: {a: {to: q, rate: 300, messages: 5}, b: {to: q, stages: [{for: 1s, ramp_to: 100}]}}
consumers: {c: {queue: q, fail: {poison: 1%}, strategy: {type: ladder, delays: [1s, 9s]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := file.Plans(scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if first, again := Trial(plans[0], 1, 0.05, false), Trial(plans[0], 1, 0.05, true); first.Duration >= time.Minute || again.Duration != 3*time.Minute {
		t.Errorf("1/s is tried for %v and confirmed for %v", first.Duration, again.Duration)
	}
	trial := Trial(plans[0], 40, 0.05, false)
	if a, b := trial.Publishers[0], trial.Publishers[1]; a.Rate != 30 || a.Messages != 0 || b.Rate != 10 || b.Stages != nil || trial.Duration != 24*time.Second {
		t.Errorf("got %v with %+v", trial.Duration, trial.Publishers)
	}
}

func TestAssessNamesTheLimit(t *testing.T) {
	growing := []result.Finding{{Code: result.BacklogGrowing}}
	idle := []result.Consumer{{Busy: 0.2, Slots: 100}}
	brokerUsed := func(publishing, draining float64) []result.Sample {
		return []result.Sample{{T: 1, Span: 1, Broker: &result.BrokerSample{Cores: publishing}}, {T: 10, Span: 9, Broker: &result.BrokerSample{Cores: draining}}}
	}
	for blocked, want := range map[float64]result.Limit{0: result.ByUnknown, 2: result.ByBroker} {
		unmetered := result.Run{Complete: true, Elapsed: 10, Findings: growing, Publish: result.Publish{Blocked: blocked}}
		if got := Assess(&unmetered, 2); got == nil || got.Limit != want {
			t.Errorf("blocked for %v s: got %+v, want %s", blocked, got, want)
		}
	}
	for want, run := range map[result.Limit]result.Run{
		result.ByConsumers: {Findings: growing, Consumers: []result.Consumer{{Busy: 0.99}}},
		result.ByHarness:   {Findings: growing, Harness: result.Harness{CPU: 19}},
		result.ByBroker:    {Findings: growing, Consumers: idle, Window: 1, Series: brokerUsed(0.95, 0.01)},
		result.ByUnknown:   {Findings: growing, Consumers: idle, Window: 1, Series: brokerUsed(0.3, 2)},
		result.ByChecks:    {Checks: []result.Check{{Check: "messages.parked < 5", Verdict: result.Fail}}},
	} {
		run.Complete, run.Elapsed = true, 10
		if got := Assess(&run, 2); got == nil || got.Limit != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
