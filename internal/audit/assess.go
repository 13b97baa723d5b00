package audit

import (
	"cmp"
	"fmt"
	"slices"

	"dlxbench/result"
)

// GoodParked is the code of the note on good messages that ran out of retries.
const GoodParked = "good-parked"

// assess turns a judged run into its line of the card.
func (a *Audit) assess(t *trial, run *result.Run) result.Trial {
	line := result.Trial{Name: t.name, Verdict: result.Unknown, Says: run.Stopped}
	if !run.Complete || !run.Census.Finished {
		if run.Verdict == result.Fail {
			line.Verdict = result.Fail
		}
		return line
	}
	losses := attribute(t, run)
	line.Says, line.Defects, line.Verdict = t.says(a, run), a.defects(t, run, losses), result.Pass
	for _, d := range line.Defects {
		line.Verdict = result.Worst(line.Verdict, cmp.Or(d.Verdict, result.Pass))
	}
	if line.Verdict == result.Fail { // what a fault leaves open is no news
		line.Defects = slices.DeleteFunc(line.Defects, func(d result.Defect) bool {
			return d.Verdict == result.Unknown || d.Code == result.GoodStuck && (run.Has(result.CrashLoop) || run.Has(result.PoisonLoop))
		})
	}
	for _, c := range run.Checks {
		if c.Verdict.Severity() > line.Verdict.Severity() && !losses.explainCheck(c) {
			line.Verdict, line.Says = c.Verdict, fmt.Sprintf("%s; %s does not hold", line.Says, c.Check)
		}
	}
	if line.Verdict == result.Pass {
		if doubt := a.doubt(t, run); doubt != "" {
			line.Verdict, line.Says = result.Unknown, line.Says+"; "+doubt
		}
	}
	if run.Has(result.PoisonPending) {
		line.Says += "; " + overBudget(a.rule.unfinished)
	}
	if t.name == healthyTrial && line.Verdict != result.Pass && run.Good.Processed == 0 {
		a.stopped = "no healthy message was seen to be processed, so this would tell nothing"
	}
	return line
}

// doubt says why a run with no fault is still no pass.
func (a *Audit) doubt(t *trial, run *result.Run) string {
	if missed := t.missed(a, run); missed != "" {
		return missed
	}
	if run.Messages.Unknown > 0 {
		return fmt.Sprintf("the fate of %d messages is unknown", run.Messages.Unknown)
	}
	return ""
}

// defects are the findings that decide a run, and the notes that belong to its trial.
func (a *Audit) defects(t *trial, run *result.Run, losses losses) (defects []result.Defect) {
	s := &run.Services[0]
	for _, f := range run.Findings {
		d := result.Defect{Finding: f}
		if i := slices.IndexFunc(s.Strikes, func(strike result.Strike) bool { return strike.Cause == f.Code }); i >= 0 {
			d.Frames = append(slices.Clone(s.Strikes[i].Frames), "the message is in no queue")
		}
		proven := losses.byCause[f.Code] != result.Gone{} || f.Code == result.LostAtStop || f.Code == result.AckBeforeDone && s.LostAtCrash > 0
		if (proven || f.Code == result.PoisonDropped) && !slices.Contains(run.Allow, f.Code) {
			d.Verdict = result.Fail
		}
		if count := losses.counts[f.Code]; count.allExplained() {
			continue // its causes stand in for it
		} else if count.explained > 0 {
			d.Message += fmt.Sprintf(" The other findings explain only %d of the %d.", count.explained, count.all)
		}
		if d.Verdict != "" || proven || a.belongs(f.Code, t) {
			defects = append(defects, d)
		}
	}
	if run.Good.Parked > 0 && t.name != healthyTrial {
		defects = append(defects, result.Defect{Finding: result.Finding{Code: GoodParked, Queue: a.service.Queue, Message: fmt.Sprintf(
			"%d good messages ran out of attempts and were parked, so someone has to replay them. Retry for as long as an outage can last.", run.Good.Parked)}})
	}
	return defects
}

// belongs tells whether a note is shown under a trial: its own, or the first to meet it if its own cannot be played.
func (a *Audit) belongs(code string, t *trial) bool {
	own := slices.IndexFunc(trials, func(other trial) bool { return slices.Contains(other.finds, code) })
	if own < 0 {
		return code == result.CrashLoop || code == result.ServiceExited || slices.Contains(a.base.Allow, code)
	}
	shown := slices.ContainsFunc(a.lines, func(line result.Trial) bool {
		return slices.ContainsFunc(line.Defects, func(d result.Defect) bool { return d.Code == code })
	})
	if code == result.RetryStorm && (a.rule.endless || shown) {
		return false // a loop is the greater fault
	}
	return slices.Contains(t.finds, code) || trials[own].lacks(a) != "" && !shown
}
