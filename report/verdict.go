package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// The verdicts of a variant that is there to show a fault.
const (
	ExpectedFailure = "fail (expected)"
	UnexpectedPass  = "pass (unexpected)"
)

// RunVerdict writes a run's verdict, with what was expected of it.
func RunVerdict(run *result.Run) string { return verdictText(run.Verdict, run.Outcome()) }

func verdictText(verdict, outcome result.Verdict) string {
	switch {
	case verdict == result.Fail && outcome == result.Pass:
		return ExpectedFailure
	case verdict == result.Pass && outcome == result.Fail:
		return UnexpectedPass
	default:
		return string(verdict)
	}
}

// verdict is the PASS, FAIL or UNKNOWN line, followed by what a pass could hide.
func (labels Labels) verdict(r *result.Result) string {
	sentences := []string{strings.ToUpper(string(r.Verdict())) + ": " + labels.reasons(r) + ".", labels.keptAside(WorstFirst(r)), labels.allowed(r.Runs)}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func (labels Labels) reasons(r *result.Result) string {
	if len(r.Runs) == 0 {
		return "nothing was run"
	}
	clauses := map[result.Verdict][]string{}
	for _, run := range WorstFirst(r) {
		if RunVerdict(run) != string(result.Pass) {
			clauses[run.Outcome()] = append(clauses[run.Outcome()], labels[run]+" "+shortcoming(run))
		}
	}
	if len(r.NotPlayed) > 0 {
		clauses[result.Unknown] = append(clauses[result.Unknown], "not played: "+list(r.NotPlayed))
	}
	expected, others := clauses[result.Pass], len(r.Runs)-len(clauses[result.Pass])
	if len(expected) > 2 { // the findings say how
		expected = []string{Count(int64(len(expected))) + " runs failed as expected"}
	}
	switch {
	case r.Verdict() != result.Pass:
		return list(slices.Concat(clauses[result.Fail], clauses[result.Unknown], expected))
	case len(expected) == 0:
		return "every check holds" + lossClause(r.Runs)
	case others == 0:
		return list(expected)
	default:
		return list(expected) + "; every other run passes" + lossClause(r.Runs)
	}
}

// lossClause ends a pass, which a check, allow or expect may have granted in spite of a loss.
func lossClause(runs []*result.Run) string {
	var lost int64
	certain := true
	for _, run := range runs {
		if run.Verdict == result.Pass { // a failure speaks for itself
			lost += run.Messages.Lost
		}
		certain = certain && run.Messages.Lost == 0 && run.Census.Finished && run.Census.Held+run.Census.Untraced == 0
	}
	switch {
	case lost == 1:
		return ", though 1 message was lost"
	case lost > 0:
		return ", though " + Count(lost) + " messages were lost"
	case certain:
		return ", and no message was lost"
	default:
		return ""
	}
}

func reasonOf(run *result.Run) string {
	return judge.Reason(run, func(check result.Check) string { return check.Check + " (" + CheckEvidence(check) + ")" })
}

// shortcoming says why a run is no plain pass, as a phrase that follows its name.
func shortcoming(run *result.Run) string {
	reason := reasonOf(run)
	switch RunVerdict(run) {
	case UnexpectedPass:
		return "passed, but was expected to fail"
	case ExpectedFailure:
		return "failed as expected (it " + reason + ")"
	default:
		return reason
	}
}

// keptAside counts the good messages that a run passed without processing.
func (labels Labels) keptAside(runs []*result.Run) string {
	return listed("Good messages not processed: ", runs, ".", func(run *result.Run) (string, bool) {
		good := cmp.Or(run.Good, &result.Good{})
		var fates []string
		for _, fate := range good.Fates()[1:] {
			if fate.Count > 0 {
				fates = append(fates, Count(fate.Count)+" "+fate.Name)
			}
		}
		return fmt.Sprintf("%s of %s with %s", strings.Join(fates, " and "), Count(good.Published), labels[run]), run.Verdict == result.Pass && len(fates) > 0
	})
}

func (labels Labels) allowed(runs []*result.Run) string {
	return listed("Allowed: ", runs, ".", func(run *result.Run) (string, bool) {
		codes := slices.DeleteFunc(slices.Clone(run.Allow), func(code string) bool { return !run.Has(code) })
		return strings.Join(codes, " and ") + " with " + labels[run], len(codes) > 0
	})
}
