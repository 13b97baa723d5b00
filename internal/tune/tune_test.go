package tune

import (
	"slices"
	"testing"

	"dlxbench/internal/figure"
	"dlxbench/internal/play"
	"dlxbench/result"
)

func TestRoomFollowsTheMachinesCPU(t *testing.T) {
	var busy, all, share float64
	r := &room{times: func() (float64, float64) { busy, all = busy+share, all+1; return busy, all }}
	beats := func(load float64, playing, count int) (changes []int) {
		for share = load; len(changes) < count; {
			changes = append(changes, r.change(playing))
		}
		return changes
	}
	for _, c := range []struct {
		name      string
		got, want []int
	}{
		{"idle", beats(0.1, 3, 3), []int{0, 1, 1}},
		{"busy", beats(0.7, 3, 5)[3:], []int{0, 0}},
		{"crowded", beats(1, 3, 4)[2:], []int{-1, -1}},
		{"the last one stays", beats(1, 1, 1), []int{0}},
		{"one always plays", beats(1, 0, 1), []int{1}},
		{"it rests after a withdrawal", beats(0, 3, restBeats)[restBeats-4:], []int{0, 1, 1, 1}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}

func TestSomeCandidatesMustPlayAlone(t *testing.T) {
	for _, c := range []struct{ more, objective, want string }{
		{"faults: [{at: 1s, do: dependency-outage, for: 1s}]", "faults[0].recovery", ""},
		{"faults: [{at: 1s, do: broker-restart}]", "latency.p99", "broker-restart would hit them all"},
		{"", "harness.cpu", "the objective is a cost"},
		{"checks: [harness.max_rss < 1GB]", "latency.p99", "harness.max_rss < 1GB is a check on a cost"},
	} {
		if got := WhyAlone([]play.Turn{{Plan: planWith(t, c.more)}}, figure.MustParsePath(c.objective)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.more, got, c.want)
		}
	}
}

func TestWhatIsInDoubtIsPlayedAlone(t *testing.T) {
	run := func(name string, recovery float64, sideBySide bool, p99 float64) *result.Run {
		r := &result.Run{
			Variant: name, SideBySide: sideBySide, Complete: true, Verdict: result.Pass, Census: result.Census{Finished: true},
			Faults: []result.Fault{{Recovery: &recovery}},
		}
		if p99 >= 0.1 {
			r.Verdict, r.Checks = result.Fail, []result.Check{{Check: "latency.p99 < 100ms", Value: &p99, Verdict: result.Fail}}
		}
		return r
	}
	for _, c := range []struct {
		name, want string
		a, b       *result.Run
	}{
		{"the leader", "b", run("a", 5, true, 0), run("b", 1, true, 0)},
		{"a confirmed leader", "", run("a", 5, true, 0), run("b", 1, false, 0)},
		{"a tie with the confirmed", "", run("a", 1, true, 0), run("b", 1.2, false, 0)},
		{"the leader was worse alone", "a", run("a", 2, true, 0), run("b", 3, false, 0)},
		{"the leader failed alone", "a", run("a", 5, true, 0), run("b", 1, false, 0.11)},
		{"a narrow miss among others", "a", run("a", 1, true, 0.11), run("b", 3, false, 0)},
		{"a wide miss", "", run("a", 1, true, 0.5), run("b", 3, false, 0)},
		{"the nearest", "b", run("a", 1, true, 0.9), run("b", 3, true, 0.5)},
	} {
		outcome := &result.Result{Runs: []*result.Run{c.a, c.b}, Tune: &result.Tune{Objective: "faults[0].recovery", Candidates: []string{"a", "b"}}}
		tuning := Tuning{Player: play.Player{Record: &play.Record{Result: outcome}}, Candidates: []play.Turn{{Label: "a"}, {Label: "b"}}}
		got := ""
		if turn := tuning.inDoubt(); turn != nil {
			got = turn.Label
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
