package rank

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

type rankEdit = func(*result.Run)

// rankedRun passes with 10,000 good messages processed in 10 ms and 100 poison parked, unless it is edited.
func rankedRun(variant string, edits ...rankEdit) *result.Run {
	run := &result.Run{
		Variant: variant, Verdict: result.Pass, Complete: true, Census: result.Census{Finished: true},
		Messages: result.Ledger{Published: 10100}, Deliveries: result.Deliveries{Count: 10100},
		Good:   &result.Good{Ledger: result.Ledger{Published: 10000, Processed: 10000}},
		Poison: result.Poison{Ledger: &result.Ledger{Published: 100, Parked: 100}},
	}
	for _, edit := range append([]rankEdit{taking(10, 10000)}, edits...) {
		edit(run)
	}
	return run
}

func taking(millis time.Duration, count int64) rankEdit {
	var recorder result.Recorder
	recorder.RecordMany(millis*time.Millisecond, count)
	return func(r *result.Run) { r.Good.Latency = &result.Latency{Dist: *recorder.Dist()} }
}

func parking(parked, of int64) rankEdit {
	return func(r *result.Run) {
		r.Good.Ledger = result.Ledger{Published: of, Processed: of - parked, Parked: parked}
	}
}

func delivering(n int64) rankEdit { return func(r *result.Run) { r.Deliveries.Count = n } }

func costing(micros float64) rankEdit {
	return func(r *result.Run) {
		r.Publish.Count, r.Broker = 10100, result.Broker{Source: result.FromProcesses, CPUPerMessage: new(micros / 1e6)}
	}
}

func restartOf(seconds float64) rankEdit {
	return func(r *result.Run) { r.Faults = []result.Fault{{Do: "broker-restart", At: 1, End: new(1 + seconds)}} }
}

func inRepeat(n int) rankEdit { return func(r *result.Run) { r.Repeat = n } }

func offering(rate float64) rankEdit {
	return func(r *result.Run) {
		r.Sweep = &result.Sweep{Path: "publishers.shop.rate", Value: fmt.Sprint(rate), Number: &rate}
	}
}

func decidedBy(verdict result.Verdict, codes ...string) rankEdit {
	return func(r *result.Run) {
		r.Verdict = verdict
		for _, code := range codes {
			r.Findings = append(r.Findings, result.Finding{Code: code, Queue: "orders", Verdict: verdict})
		}
	}
}

func droppingPoison(r *result.Run) { r.Poison.Ledger = &result.Ledger{Published: 100, Dropped: 100} }

func TestRankingOrdersAndTies(t *testing.T) {
	run, growing := rankedRun, decidedBy(result.Fail, result.BacklogGrowing)
	lowerBound := func(r *result.Run) { r.Good.Latency.Unfinished, r.Good.Latency.Youngest = 200, new(0.001) }
	saturated := func(r *result.Run) { r.Harness = result.Harness{Saturated: true, WakeLag: &result.Dist{P99: 0.05}} }
	tenants := func(r *result.Run) { r.Broker.Source = result.FromMetrics }
	thrice := func(variant string, micros ...float64) (runs []*result.Run) {
		for i, each := range micros {
			runs = append(runs, run(variant, inRepeat(i+1), costing(each)))
		}
		return runs
	}
	noHistogram := func(r *result.Run) { r.Good.Latency.Histogram = nil }
	for _, c := range []struct {
		name, want string
		runs       []*result.Run
	}{
		{"one variant", "", []*result.Run{run("a"), run("a", inRepeat(2))}},
		{"no good ledger", "", []*result.Run{{Variant: "a"}, {Variant: "b"}}},
		{"verdict first", "1c 2b 3a", []*result.Run{run("a", growing), run("b", decidedBy(result.Unknown)), run("c", parking(9, 10))}},
		{"worst repeat", "1b 2a", []*result.Run{run("a"), run("b", delivering(20000)), run("a", inRepeat(2), growing)}},
		{"none against one", "1b 2a", []*result.Run{run("a", parking(1, 10000)), run("b", droppingPoison)}},
		{"none against one in any repeat", "1b 2a", []*result.Run{run("a"), run("a", inRepeat(2), parking(1, 10000)), run("b"), run("b", inRepeat(2))}},
		{"counts within noise", "1a 1b", []*result.Run{run("a", parking(125, 10000)), run("b", parking(100, 10000))}},
		{"counts beyond noise", "1b 2a", []*result.Run{run("a", parking(135, 10000)), run("b", parking(100, 10000))}},
		{"shares, not counts", "1b 2a", []*result.Run{run("a", parking(100, 1000)), run("b", parking(200, 100000))}},
		{"no good messages", "1b 2a", []*result.Run{run("a", parking(0, 0)), run("b", parking(5, 100))}},
		{"poison before latency", "1b 2a", []*result.Run{run("a", droppingPoison), run("b", taking(900, 1))}},
		{"20 ms", "1a 1b 3c", []*result.Run{run("a", taking(30, 1)), run("b"), run("c", taking(31, 1))}},
		{"25% of the leader, not of a neighbour", "1a 1b 3c", []*result.Run{run("a", taking(1000, 1)), run("b", taking(1250, 1)), run("c", taking(1300, 1))}},
		{"own delay", "1a 1b", []*result.Run{run("a", taking(75, 1), saturated), run("b")}},
		{"a slower restart", "1a 1b", []*result.Run{run("a", taking(9000, 1), restartOf(8)), run("b", taking(5000, 1), restartOf(4))}},
		{"a restart as long", "1b 2a", []*result.Run{run("a", taking(9000, 1), restartOf(4)), run("b", taking(5000, 1), restartOf(4))}},
		{"lower bound", "1b 2a", []*result.Run{run("a", lowerBound), run("b", taking(900, 1), delivering(20000))}},
		{"1% of deliveries", "1a 1b 3c", []*result.Run{run("a", delivering(10201)), run("b"), run("c", delivering(10202))}},
		{"merged histograms, not a mean of p99s", "1a 2b", []*result.Run{run("b", taking(9500, 1)), run("a"), run("a", inRepeat(2), taking(9000, 1)), run("b", inRepeat(2), taking(9500, 1))}},
		{"a slow repeat of one message leaves the p99", "1a 2b", []*result.Run{run("a"), run("a", taking(9000, 1)), run("b", taking(100, 1))}},
		{"no histogram to pool", "1b 2a", []*result.Run{run("a", noHistogram), run("a", inRepeat(2)), run("b", taking(900, 1))}},
		{"overlapping repeats", "1a 1b", []*result.Run{run("a"), run("b", delivering(11000)), run("a", inRepeat(2), delivering(12000)), run("b", inRepeat(2), delivering(15000))}},
		{"the broker's CPU", "1a 1c 3b", []*result.Run{run("a", costing(290)), run("b", costing(310)), run("c", costing(100))}},
		{"less CPU in every repeat", "1b 2a", slices.Concat(thrice("a", 160, 170, 180), thrice("b", 90, 100, 110))},
		{"less CPU in most repeats", "1a 1b", slices.Concat(thrice("a", 105, 200, 200), thrice("b", 90, 100, 110))},
		{"too little CPU to tell", "1a 1b", []*result.Run{run("a", costing(25)), run("b", costing(5))}},
		{"deliveries before CPU", "1b 2a", []*result.Run{run("a", costing(100), delivering(20000)), run("b", costing(900))}},
		{"CPU of only one", "1a 1b", []*result.Run{run("a"), run("b", costing(900))}},
		{"CPU with other tenants", "1a 1b", []*result.Run{run("a", costing(900), tenants), run("b", costing(100), tenants)}},
		{"repeats apart", "1a 2b", []*result.Run{run("a"), run("b", delivering(13000)), run("a", inRepeat(2), delivering(12000)), run("b", inRepeat(2), delivering(15000))}},
	} {
		var got []string
		for _, rank := range Variants(&result.Result{Runs: c.runs}) {
			got = append(got, fmt.Sprint(rank.Rank, rank.Variant))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRankingSaysWhy(t *testing.T) {
	run, growing := rankedRun, decidedBy(result.Fail, result.BacklogGrowing)
	stuck := func(r *result.Run) {
		r.Expect, r.Good.Processed, r.Good.Pending = result.Fail, 6210, 3790
		decidedBy(result.Fail, result.PoisonLoop, result.GoodStuck, result.BacklogGrowing)(r)
	}
	search := func(variant string, rate, failedAt *float64) result.Capacity {
		return result.Capacity{Variant: variant, Rate: rate, FailedAt: failedAt}
	}
	for _, c := range []struct {
		result result.Result
		want   []string
	}{
		{result.Result{Runs: []*result.Run{
			run("requeue", stuck), run("drop", droppingPoison), run("dlx"), run("delay", delivering(10504)), run("slow", taking(2000, 1)), run("park", parking(300, 10000)),
		}}, []string{
			"1 dlx processed every good message and kept the poison, with the fewest deliveries (1.00 a message)",
			"2 delay costs 4% more deliveries",
			"3 slow has a p99 of 2s, against 10ms",
			"4 drop discards 100 poison messages",
			"5 park leaves 300 good messages (3%) unprocessed",
			"6 requeue fails, as expected: it left 3,790 good messages stuck behind a poison loop",
		}},
		{result.Result{Runs: []*result.Run{run("a", taking(500, 1)), run("b", taking(500, 1)), run("c", taking(900, 1)), run("d", droppingPoison), run("d", inRepeat(2))}}, []string{
			"1 a processed every good message and kept the poison, with a p99 of 500ms (a tie)",
			"1 b processed every good message and kept the poison, with a p99 of 500ms (a tie)",
			"3 c has a p99 of 900ms, against 500ms",
			"4 d discards 100 poison messages over 2 runs",
		}},
		{result.Result{Runs: []*result.Run{run("a", offering(2000)), run("a", offering(500)), run("a", offering(1000)), run("a", offering(1000), inRepeat(2), growing)}}, []string{
			"1 a holds up to 500/s (at 1,000/s the backlog kept growing) =500",
		}},
		{result.Result{Runs: []*result.Run{
			run("none", offering(1), decidedBy(result.Fail, result.PoisonLoop)), run("none", offering(2)),
			run("dear", offering(1), delivering(20200)), run("dear", offering(2), growing),
			run("cheap", offering(1)), run("cheap", offering(2), growing, parking(9, 10)),
			run("far", offering(1), droppingPoison), run("far", offering(2)),
		}}, []string{
			"1 far holds up to 2/s (the highest rate tried), where it processed every good message and discarded 100 poison messages over 2 runs =2",
			"2 cheap holds up to 1/s (at 2/s the backlog kept growing) =1",
			"3 dear holds up to 1/s (at 2/s the backlog kept growing) =1",
			"4 none holds no rate (at 1/s it kept poison looping through orders) =0",
		}},
		{result.Result{Capacity: []result.Capacity{
			search("cut", nil, nil), search("zero", new(0.0), new(10.0)), search("low", new(900.0), new(1000.0)),
			search("near", new(980.0), new(1020.0)), search("top", new(1000.0), new(1050.0)), search("open", new(100.0), nil),
		}}, []string{
			"1 top sustains 1,000/s (a tie)", "1 near sustains 980/s (a tie)", "3 low sustains 900/s",
			"4 open sustains at least 100/s", "5 zero sustains no rate", "6 cut has no known capacity",
		}},
	} {
		var got []string
		for _, rank := range Variants(&c.result) {
			line := fmt.Sprint(rank.Rank, " ", rank.Variant, " ", rank.Why)
			if rank.HoldsUpTo != nil {
				line += fmt.Sprint(" =", *rank.HoldsUpTo)
			}
			got = append(got, line)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
		}
	}
}

func TestReasonNamesWhatDecided(t *testing.T) {
	lost := func(check result.Check) rankEdit {
		return func(r *result.Run) { r.Verdict, r.Messages.Lost, r.Checks = result.Fail, 5, []result.Check{check} }
	}
	for want, edits := range map[string][]rankEdit{
		"lost 5 of 10,100 messages and routed messages from orders to a missing exchange": {
			lost(result.Check{Check: judge.NothingLost, Verdict: result.Fail, Implied: true}), decidedBy(result.Fail, result.MessagesLost, result.ExchangeMissing, result.PoisonLoop),
		},
		"failed messages.lost == 0":              {lost(result.Check{Check: judge.NothingLost, Verdict: result.Fail})},
		"lost 5 of 10,100 messages":              {lost(result.Check{Check: judge.NothingLost, Verdict: result.Fail}), func(r *result.Run) { r.Good = nil }},
		"dropped 1 good message":                 {decidedBy(result.Unknown, result.RateNotReached), decidedBy(result.Fail, result.GoodDropped), func(r *result.Run) { r.Good.Dropped = 1 }},
		"stopped early (q)":                      {decidedBy(result.Unknown, result.RateNotReached), func(r *result.Run) { r.Complete, r.Stopped = false, "q" }},
		"met newer-code":                         {decidedBy(result.Fail, "newer-code")},
		"retried messages of orders without end": {decidedBy(result.Fail, result.UnboundedRetry, result.UnboundedRetry)},
	} {
		if got := judge.Reason(rankedRun("a", edits...), checkText); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheTrialsOfAnAuditAreNotRanked(t *testing.T) {
	r := &result.Result{Runs: []*result.Run{{Variant: "a", Good: &result.Good{}}, {Variant: "b", Good: &result.Good{}}}}
	if len(Variants(r)) != 2 {
		t.Fatal("the same runs are ranked without an audit")
	}
	if r.Audit = new(result.Audit); Variants(r) != nil {
		t.Errorf("got %v", Variants(r))
	}
}

func TestAPublishThatARestartCaughtDecidesNothing(t *testing.T) {
	caught := func(r *result.Run) { r.Good.Processed, r.Good.Unknown = 9998, 2 }
	ranking := Variants(&result.Result{Runs: []*result.Run{rankedRun("a"), rankedRun("b", caught), rankedRun("c", parking(2, 10000))}})
	if got := fmt.Sprint(ranking[0].Rank, ranking[1].Rank, ranking[2].Rank, ranking[2].Variant); got != "1 1 3c" {
		t.Errorf("got %v", ranking)
	}
}
