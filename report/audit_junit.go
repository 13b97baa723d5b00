package report

import (
	"fmt"
	"strings"

	"dlxbench/result"
)

// addAudit adds one suite with a case for each trial.
func (all *junitSuites) addAudit(r *result.Result) {
	var cases []junitCase
	tested := false
	for _, trial := range r.Audit.Trials {
		cases, tested = append(cases, trialCase(trial)), tested || trial.Verdict != ""
	}
	if !tested { // skipped cases alone would pass a gate
		cases = append(cases, newCase("played", result.Unknown, "no trial was tested", ""))
	}
	var seconds float64
	for _, run := range r.Runs {
		seconds += run.Elapsed
	}
	all.add("audit", seconds, cases...)
	card := NewCard(r.Audit)
	all.Suites[len(all.Suites)-1].Output = Plain(strings.TrimSpace(card.Headline + " " + card.Behaviour))
}

// trialCase spells out every defect, even one that an earlier trial has, since CI shows each case alone.
func trialCase(trial result.Trial) junitCase {
	if trial.Verdict == "" {
		return junitCase{Name: Plain(trial.Name), Skipped: &junitProblem{Message: Plain(trial.Says)}}
	}
	var detail strings.Builder
	for _, d := range trial.Defects {
		detail.WriteString(Plain(cardDefect(d).Heading()+": "+d.Message) + "\n")
		for i, frame := range d.Frames {
			fmt.Fprintf(&detail, "  %d. %s\n", i+1, Plain(frame))
		}
	}
	c := newCase(trial.Name, trial.Verdict, trial.Says, detail.String())
	if trial.Verdict == result.Pass && detail.Len() > 0 {
		c.Output += "\n" + detail.String()
	}
	return c
}
