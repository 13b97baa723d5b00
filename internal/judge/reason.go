package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dlxbench/result"
)

// How many findings and checks one reason names; the report lists them all.
const maxCauses, maxNamedChecks = 2, 4

// Reason says why a judged run did not pass, as a phrase that follows its name: "lost 5 of 100 messages".
// It reads the stored checks and findings, and leaves the wording of a check to the caller.
func Reason(run *result.Run, word func(result.Check) string) string {
	r := evidenceOf(run)
	switch {
	case r.Verdict == result.Fail:
	case !r.Complete:
		return "stopped early (" + cmp.Or(r.Stopped, "no reason recorded") + ")"
	case !r.Census.Finished:
		return "could not finish its census"
	}
	causes := r.causes()
	if checks := r.decidingChecks(word); checks != "" {
		causes = append(causes, checks)
	}
	switch {
	case len(causes) > 0:
		return strings.Join(causes, " and ")
	case r.Has(result.PolicyInterference): // in a result from before findings had a verdict
		return r.cause(result.Finding{Code: result.PolicyInterference})
	case r.Census.Held > 0:
		return fmt.Sprintf("may still have %s messages in an at-least-once queue", comma(r.Census.Held))
	case r.Census.Untraced > 0:
		return fmt.Sprintf("cannot tell whether %s messages were dropped as asked or lost during a fault", comma(r.Census.Untraced))
	default:
		return "has no recorded reason for its verdict"
	}
}

// implied also knows the implied check of a result from before the good ledger, which does not mark it.
func (r evidence) implied(c result.Check) bool {
	return c.Implied || r.Good == nil && c.Check == NothingLost
}

// causes words the findings that gave the run its verdict, one for each code.
func (r evidence) causes() (causes []string) {
	deciding := where(r.Findings, func(f result.Finding) bool { return f.Verdict == r.Verdict })
	if slices.ContainsFunc(r.Checks, func(c result.Check) bool { return c.Verdict == result.Fail && r.implied(c) }) {
		deciding = slices.Insert(deciding, 0, result.Finding{Code: result.MessagesLost})
	}
	// Stuck messages tell of the loop and of the backlog behind it.
	stuck := slices.ContainsFunc(deciding, func(f result.Finding) bool { return f.Code == result.GoodStuck })
	told := map[string]bool{result.PoisonLoop: stuck, result.BacklogGrowing: stuck}
	for _, f := range deciding {
		if !told[f.Code] && len(causes) < maxCauses {
			told[f.Code], causes = true, append(causes, r.cause(f))
		}
	}
	return causes
}

func (r evidence) cause(f result.Finding) string {
	for _, finder := range finders {
		if finder.code == f.Code && finder.phrase != nil {
			return finder.phrase(r, cmp.Or(f.Queue, "a publisher"))
		}
	}
	return "met " + f.Code
}

// decidingChecks words the scenario's own checks that have the run's verdict, or is "" if none has.
func (r evidence) decidingChecks(word func(result.Check) string) string {
	var named []string
	for _, c := range r.Checks {
		if c.Verdict == r.Verdict && !r.implied(c) {
			named = append(named, word(c))
		}
	}
	if more := len(named) - maxNamedChecks; more > 0 {
		named = append(named[:maxNamedChecks], strconv.Itoa(more)+" more")
	}
	switch {
	case len(named) == 0:
		return ""
	case r.Verdict == result.Fail:
		return "failed " + strings.Join(named, " and ")
	default:
		return "could not decide " + strings.Join(named, " and ")
	}
}
