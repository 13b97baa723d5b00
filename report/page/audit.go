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

// trialRun is one run by itself: trials differ by design, so they share no chart.
type trialRun struct {
	ID, Name string
	Findings []result.Finding
	Part     part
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
	v := newView(r)
	v.charted = r.Runs // so that each trial has its diagram and its scenario
	firstIn := map[[2]string]string{}
	for i, run := range r.Runs {
		played := trialRun{ID: fmt.Sprint("trial-", i+1), Name: run.Variant, Part: v.trialCharts(run)}
		for _, f := range run.Findings {
			// Two losses of one trial may read alike.
			if key := [2]string{f.Code, f.Message}; firstIn[key] == "" || firstIn[key] == run.Variant {
				firstIn[key] = run.Variant
			} else {
				f.Message = "as under " + firstIn[key] + "."
			}
			played.Findings = append(played.Findings, f)
		}
		d.number(&played.Part)
		d.Card.Runs = append(d.Card.Runs, played)
	}
	// Tables, and the words that explain them, are given once for all the trials.
	figures := v.figures()
	figures.Intro = "Trials differ by design, so their columns are not to be compared. " + recoveryDefined
	d.Sections = []section{v.ledger(), v.topology(), tablesOf(v.delays()), tablesOf(v.depths()), figures, v.method()}
	return d
}

// trialCharts are the charts of one run, without those that have a single point, which the tables give.
func (v *view) trialCharts(run *result.Run) (all part) {
	alone := &view{Result: &result.Result{Runs: []*result.Run{run}}, labels: v.labels, colours: v.colours, charted: []*result.Run{run}}
	add := func(title string, c *chart) {
		if c.Title = title; slices.ContainsFunc(c.Lines, hasCourse) {
			all.Charts = append(all.Charts, c)
		}
	}
	add(wasteTitle, alone.usefulAgainstWasted(run))
	for _, c := range append(alone.healthyCharts(), alone.blocked()) {
		add(c.Title, c)
	}
	for _, p := range alone.delays().Parts {
		for _, c := range p.Charts {
			add(p.Title+": "+c.Title, c)
		}
	}
	for _, p := range alone.depths().Parts {
		for _, c := range p.Charts {
			add(c.Title, c)
		}
		all.Note += p.Note
	}
	return all
}

func tablesOf(s section) section {
	for i, p := range s.Parts {
		s.Parts[i] = part{Title: p.Title, Table: p.Table}
	}
	return s
}
