package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"testing"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// judged is a stored run that passed, unless it is edited.
func judged(variant string, edits ...func(*result.Run)) *result.Run {
	run := &result.Run{
		Variant: variant, Verdict: result.Pass, Complete: true, Census: result.Census{Finished: true},
		Messages: result.Ledger{Published: 100}, Good: &result.Good{Ledger: result.Ledger{Published: 90, Processed: 90}},
		Checks: []result.Check{{Check: judge.NothingLost, Value: new(0.0), Verdict: result.Pass, Implied: true}},
	}
	for _, edit := range edits {
		edit(run)
	}
	return run
}

func meantToFail(r *result.Run) { r.Expect = result.Fail }

func looping(r *result.Run) {
	r.Verdict, r.Findings = result.Fail, append(r.Findings, result.Finding{Code: result.PoisonLoop, Queue: "q", Verdict: result.Fail})
}

func losing(r *result.Run) {
	r.Verdict, r.Messages.Lost, r.Checks[0].Verdict = result.Fail, 5, result.Fail
}

func allowingLoss(r *result.Run) {
	r.Messages.Lost, r.Checks, r.Allow = 5, nil, []string{result.MessagesLost, result.PoisonLoop}
	r.Findings = []result.Finding{{Code: result.DeadLettersGrowing}, {Code: result.MessagesLost}}
}

func TestVerdictLineGivesTheRealReason(t *testing.T) {
	parking := func(r *result.Run) { r.Good.Processed, r.Good.Parked, r.Good.Refused = 60, 20, 10 }
	for want, runs := range map[string][]*result.Run{
		"FAIL: a kept poison looping through q.":    {judged("a", looping), judged("b")},
		"FAIL: a passed, but was expected to fail.": {judged("a", meantToFail)},
		"PASS: a failed as expected (it kept poison looping through q); every other run passes, and no message was lost.":       {judged("a", looping, meantToFail), judged("b")},
		"PASS: a failed as expected (it lost 5 of 100 messages); every other run passes.":                                       {judged("a", losing, meantToFail), judged("b")},
		"PASS: a failed as expected (it lost 5 of 100 messages).":                                                               {judged("a", losing, meantToFail)},
		"FAIL: b lost 5 of 100 messages; a failed as expected (it kept poison looping through q).":                              {judged("a", looping, meantToFail), judged("b", losing)},
		"PASS: every check holds, though 5 messages were lost. Allowed: messages-lost with a.":                                  {judged("a", allowingLoss)},
		"PASS: every check holds, and no message was lost. Good messages not processed: 20 parked and 10 refused of 90 with a.": {judged("a", parking)},
	} {
		if got := Summarise(&result.Result{Runs: runs}).Verdict; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDecidingFindingsComeFirstAndAreMarked(t *testing.T) {
	var got []string
	for _, f := range Findings(judged("a", allowingLoss), judged("b", looping, meantToFail), judged("c", looping)) {
		got = append(got, f.Run.Variant+" "+f.Heading())
	}
	if want := []string{"c [fail] poison-loop", "b [fail (expected)] poison-loop", "a [allowed] messages-lost", "a dlq-growing"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJUnitFollowsWhatWasExpected(t *testing.T) {
	undecided := func(r *result.Run) { r.Checks[0].Verdict = result.Unknown }
	for _, c := range []struct {
		run             *result.Run
		counts, message string
	}{
		{judged("a", losing, meantToFail), "{2 0 0 0}", "the run failed as expected (it lost 5 of 100 messages)"},
		{judged("a", looping, undecided, meantToFail), "{2 0 0 0}", "unknown: cannot be decided"},
		{judged("a", meantToFail), "{2 1 0 0}", `<failure message="the run passed, but was expected to fail">`},
		{judged("a", looping, undecided), "{2 1 1 0}", `<failure message="the run kept poison looping through q">[fail] poison-loop`},
	} {
		text := exported(t, JUnit, &result.Result{Runs: []*result.Run{c.run}})
		var read junitSuites
		if err := xml.Unmarshal([]byte(text), &read); err != nil || fmt.Sprint(read.junitCounts) != c.counts {
			t.Errorf("want %s, got %v in\n%s", c.counts, err, text)
		}
		mustSay(t, text, c.message)
	}
}
