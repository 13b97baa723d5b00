package page

import (
	"fmt"
	"slices"

	"dlxbench/report"
	"dlxbench/result"
)

// card is an audit's, with the runs behind it.
type card struct {
	report.Card
	Runs  []trialRun
	Fates []result.Fate // that its lines may name
}

// trialRun is one run by itself: trials differ by design, so they share no chart or table.
type trialRun struct {
	ID, Name string
	Findings []result.Finding
	Sections []section
}

// Anchor is for the template: the ID of a trial's run, or "" if it was not played.
func (c *card) Anchor(trial string) string {
	if i := slices.IndexFunc(c.Runs, func(run trialRun) bool { return run.Name == trial }); i >= 0 {
		return c.Runs[i].ID
	}
	return ""
}

func auditDocument(r *result.Result) *document {
	d := &document{
		Title: r.Scenario, Description: report.Description(r), Verdict: r.Audit.Verdict(),
		Answer: report.Summarise(r), Card: &card{Card: report.NewCard(r.Audit), Fates: fatesMet(r.Runs)},
	}
	for i, run := range r.Runs {
		alone := *r
		alone.Runs, alone.Ranking = r.Runs[i:i+1], nil
		v := newView(&alone)
		played := trialRun{ID: fmt.Sprint("trial-", i+1), Name: run.Variant, Findings: run.Findings}
		played.Sections = d.settle([]section{v.ledger(), v.faults(), v.delays(), v.poison(), v.depths(), v.topology(), v.figures()})
		for j := range played.Sections {
			played.Sections[j].ID = played.ID + "-" + played.Sections[j].ID
		}
		d.Card.Runs = append(d.Card.Runs, played)
	}
	whole := newView(r)
	whole.charted = r.Runs // so that each trial's scenario is listed
	d.Sections = []section{whole.method()}
	return d
}
