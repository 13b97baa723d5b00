package capacity

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"dlxbench/result"
	"dlxbench/scenarios"
)

func aimedSearch(s Search, truth float64, aim func(failure *Failure) Aim) result.Capacity {
	for rate, more := s.Next(); more; rate, more = s.Next() {
		failure := limitOf(truth)(rate)
		s.Record(rate, failure, aim(failure))
	}
	return s.Outcome()
}

func mustBracket(t *rapid.T, c result.Capacity, truth, precision float64) {
	if !c.Confirmed || *c.Rate > truth || *c.FailedAt <= truth || *c.FailedAt > *c.Rate*(1+precision) {
		t.Fatalf("%v to %v in %d trials, confirmed %t", *c.Rate, *c.FailedAt, c.Trials, c.Confirmed)
	}
}

// anyRate is spread evenly over the orders of magnitude.
func anyRate(t *rapid.T, label string, least, most float64) float64 {
	return least * math.Pow(most/least, float64(rapid.Uint64().Draw(t, label)*0x9e3779b97f4a7c15>>11)/(1<<53))
}

func anySearch(t *rapid.T) Search {
	return Search{Start: anyRate(t, "start", 1, 1e6), Precision: rapid.SampledFrom([]float64{0.01, 0.05, 0.1, 0.5}).Draw(t, "precision")}
}

func TestAGoodAimTakesFourTrialsFromAnyStart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, served := anySearch(t), anyRate(t, "service rate", 4, safeRate)
		truth := served * anyRate(t, "error", 1-s.Precision/5, 1+s.Precision/3)
		c := aimedSearch(s, truth, func(*Failure) Aim { return Aim{served, true} })
		if mustBracket(t, c, truth, s.Precision); c.Trials > 4 {
			t.Fatalf("%d trials", c.Trials)
		}
	})
}

func TestAWrongAimCostsOnlyTrials(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, truth := anySearch(t), anyRate(t, "capacity", 4, 250_000)
		s.Start = min(max(s.Start, truth/200), truth*200) // further off, no search has the trials for 1%
		off, steady := rapid.SampledFrom([]float64{1.1, 2, 100}).Draw(t, "off"), rapid.Bool().Draw(t, "steady")
		var aim Aim
		c := aimedSearch(s, truth, func(*Failure) Aim {
			if !steady || aim.Rate == 0 {
				aim = Aim{truth * anyRate(t, "error", 1/off, off), true}
			}
			return aim
		})
		mustBracket(t, c, truth, s.Precision)
	})
}

// Until the broker gives out, each trial suggests that the consumers will.
func TestAimingCostsABrokerBoundSearchNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, truth := anySearch(t), anyRate(t, "capacity", safeRate, 250_000)
		s.Start = max(s.Start, 1000)
		served := truth * anyRate(t, "room", 1+s.Precision/2, 1000)
		c := aimedSearch(s, truth, func(failure *Failure) Aim {
			if failure != nil {
				return Aim{}
			}
			return Aim{Rate: served}
		})
		if mustBracket(t, c, truth, s.Precision); c.Trials > search(s, limitOf(truth)).Trials {
			t.Fatalf("%d trials, and %d without an aim", c.Trials, search(s, limitOf(truth)).Trials)
		}
	})
}

func TestAimIsThePublishRateThatUsesUpTheConsumers(t *testing.T) {
	const (
		one     = "consumers: {c: {queue: q, count: 2, "
		retries = "fail: {poison: 10%, transient: 20%}, strategy: {type: delay, delay: 1s, retries: 3}"
	)
	strained := []result.Finding{{Code: result.BacklogGrowing}}
	for name, c := range map[string]struct {
		handlers string
		failure  *Failure
		findings []result.Finding
		want     Aim
	}{
		"plain work":         {handlers: one + "work: 10ms}}", want: Aim{800, true}},
		"a spread":           {handlers: one + "work: {p50: 5ms, p99: 80ms}}}", want: Aim{788, true}},
		"retries":            {handlers: one + "work: 10ms, " + retries + "}}", want: Aim{533, true}},
		"random failures":    {handlers: one + "work: 10ms, fail: {random: 50%}, strategy: requeue}}", want: Aim{400, true}},
		"holds":              {handlers: one + "fail: {poison: 10%}, strategy: {type: in-process, delay: 50ms, retries: 2}}}", want: Aim{800, true}},
		"a dependency":       {handlers: one + "work: 1ms, fail: {over_capacity: 90, transient: 50%}, strategy: requeue}}", want: Aim{240, true}},
		"two groups":         {handlers: one + "work: 10ms}, d: {queue: q, work: 10ms}}", want: Aim{1200, true}},
		"a slower queue":     {handlers: one + "work: 10ms}, d: {queue: r, work: 10ms}}", want: Aim{133, true}},
		"beyond some broker": {handlers: one + "work: 1ms}}", want: Aim{8000, false}},
		"round trips":        {one + "work: 10ms}}", &Failure{Limit: result.ByConsumers}, strained, Aim{640, true}},
		"a service":          {"services: {c: {queue: q, listen: '127.0.0.1:5673'}}", &Failure{Limit: result.ByConsumers}, strained, Aim{80, true}},
		"a service at ease":  {handlers: "services: {c: {queue: q, listen: '127.0.0.1:5673', work: 10ms}}"},
		"no work":            {handlers: one + "}}"},
		"a fault":            {handlers: one + "work: 10ms}}\nfaults: [{at: 1s, do: consumer-pause, for: 1s}]"},
		"the broker":         {handlers: one + "work: 10ms}}", failure: &Failure{Limit: result.ByBroker}, findings: strained},
		"a check":            {handlers: one + "work: 10ms}}", failure: &Failure{Limit: result.ByConsumers}},
	} {
		file, err := scenarios.Parse("t.yaml", []byte("duration: 5s\nqueues: {q: {}, r: {}}\npublishers: {a: {to: q, rate: 1}, b: {to: r, rate: 3}}\n"+c.handlers))
		if err != nil {
			t.Fatal(name, err)
		}
		plans, err := file.Plans(scenarios.Options{})
		if err != nil {
			t.Fatal(name, err)
		}
		run := &result.Run{
			Complete: true, Window: 1, Findings: c.findings, Consumers: []result.Consumer{{Name: "c", Busy: 0.8, Attempts: 500, Retries: 100}},
			Series: []result.Sample{{T: 1, Span: 1, Processed: 80, Failed: 20}, {T: 2, Span: 1, Processed: 1}},
		}
		if got := AimFrom(Trial(plans[0], 40, 0.05, false), run, c.failure); math.Round(got.Rate) != c.want.Rate || got.Safe != c.want.Safe {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
