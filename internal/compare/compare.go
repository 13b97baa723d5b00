// Package compare sets results against a baseline, tells a change from noise, and decides gates.
// It leaves reading a figure to package figure, and showing the outcome to package report.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"dlxbench/result"
)

// Comparison sets results, or the variants of one, against a baseline.
type Comparison struct {
	Format    int            `json:"format"`
	Verdict   result.Verdict `json:"verdict,omitempty"` // the worst of Gates; empty without any
	Scenarios []string       `json:"scenarios"`         // of the results, each once
	Pairs     []Pair         `json:"pairs"`
	Unmatched []string       `json:"unmatched"`
	LeftOut   []string       `json:"left_out"`
	Gates     []Decision     `json:"gates"`
}

// Pair is the repeats of one variant against those of its baseline.
type Pair struct {
	Name        string       `json:"name"` // what the sides have in common, such as "ladder rate=500"
	Baseline    Side         `json:"baseline"`
	Other       Side         `json:"other"`
	Differences []Difference `json:"differences"`
	Figures     []Figure     `json:"figures"`
}

// Side is a file or, within one file, a variant, broker version or value of a sweep.
type Side struct {
	Name      string `json:"name"`
	Runs      int    `json:"runs"`      // complete ones, or capacity searches
	Saturated int    `json:"saturated"` // of those; their timings are left out
}

// Title names the pair.
func (p Pair) Title() string {
	title := p.Other.Name + " against " + p.Baseline.Name
	if p.Name == "" {
		return title
	}
	return p.Name + ": " + title
}

// newComparison has no pairs yet. It refuses results that cannot be compared.
func newComparison(results []result.Named) (*Comparison, error) {
	for _, r := range results {
		// Its trials fit their load and waits to the service, so two audits did not play the same runs.
		if r.Audit != nil {
			return nil, fmt.Errorf("%s is an audit, which has no figures to compare; read its card with dlxbench report, or compare the results of dlxbench run", r.Name)
		}
		if r.Searched() != results[0].Searched() {
			return nil, fmt.Errorf("only one of %s and %s is a capacity search; compare searches with searches, and runs with runs", results[0].Name, r.Name)
		}
	}
	c := &Comparison{Format: result.Format, Scenarios: []string{}, Pairs: []Pair{}, Unmatched: []string{}, LeftOut: []string{}, Gates: []Decision{}}
	for _, r := range results {
		if c.noteLeftOut(r); r.Scenario != "" && !slices.Contains(c.Scenarios, r.Scenario) {
			c.Scenarios = append(c.Scenarios, r.Scenario)
		}
	}
	return c, nil
}

// Results sets each result against the first or, given only one, its variants against the first.
func Results(results []result.Named, gates []Gate) (*Comparison, error) {
	c, err := newComparison(results)
	if err != nil {
		return nil, err
	}
	byVersion := slices.ContainsFunc(results, func(r result.Named) bool { return len(r.BrokerVersions()) > 1 })
	files := make([][]*group, len(results))
	for i, r := range results {
		files[i] = groupRuns(r, byVersion)
	}
	if len(results) == 1 {
		if err := c.matchWithin(results[0], files[0], gates); err != nil {
			return nil, err
		}
	}
	for i := 1; i < len(results); i++ {
		c.matchFiles(files[0], files[i], results[0].Name, results[i].Name, gates)
	}
	c.decide(gates, results[0].Name)
	return c, nil
}

// decide gives the verdict, once every pair is in.
func (c *Comparison) decide(gates []Gate, baseline string) {
	if len(c.Gates) == 0 {
		c.undecided(gates, baseline, "it has no runs to compare")
	}
	for _, decision := range c.Gates {
		c.Verdict = result.Worst(cmp.Or(c.Verdict, result.Pass), decision.Verdict)
	}
}

func (c *Comparison) noteLeftOut(r result.Named) {
	for _, run := range r.Runs {
		if !run.Complete && !r.Searched() {
			c.LeftOut = append(c.LeftOut, fmt.Sprintf("%s: %s #%d is incomplete", r.Name, pointOf(run, false), max(run.Repeat, 1)))
		}
	}
	for _, name := range r.NotPlayed {
		c.LeftOut = append(c.LeftOut, fmt.Sprintf("%s: %s was not played", r.Name, name))
	}
}

func (c *Comparison) matchFiles(baselines, others []*group, baseName, otherName string, gates []Gate) {
	for _, base := range baselines {
		if other := groupAt(others, base.point); other != nil {
			c.addPair(Pair{Name: base.String(), Baseline: base.side(baseName), Other: other.side(otherName)}, base, other, gates)
			continue
		}
		c.Unmatched = append(c.Unmatched, fmt.Sprintf("%s is in %s and not in %s", base, baseName, otherName))
		c.undecided(gates, base.String(), "it is not in "+otherName)
	}
	for _, other := range others {
		if groupAt(baselines, other.point) == nil {
			c.Unmatched = append(c.Unmatched, fmt.Sprintf("%s is in %s and not in %s", other, otherName, baseName))
		}
	}
}

// matchWithin sets a file's variants against the first or, if it has only one, its broker versions.
func (c *Comparison) matchWithin(r result.Named, groups []*group, gates []Gate) error {
	for _, along := range []axis{candidateAxis, versionAxis} {
		if len(along.values(groups)) > 1 {
			c.matchAlong([]axis{along}, groups, gates)
			c.noteNotPlayed(r, gates)
			return nil
		}
	}
	if len(Sweep.axes(groups)) > 0 {
		return errors.New(r.Name + " has no two variants to compare; name a second result, or compare its sweep with --by sweep")
	}
	return errors.New(r.Name + " has no two variants to compare; name a second result")
}

func (c *Comparison) noteNotPlayed(r result.Named, gates []Gate) {
	if len(r.NotPlayed) > 0 {
		c.undecided(gates, r.Name, "some of its runs were not played")
	}
}

func (c *Comparison) addPair(pair Pair, base, other *group, gates []Gate) {
	pair.Differences, pair.Figures = differences(base, other), []Figure{}
	show := func(f Figure) {
		if !slices.ContainsFunc(pair.Figures, func(shown Figure) bool { return shown.Path == f.Path }) {
			pair.Figures = append(pair.Figures, f)
		}
	}
	for _, m := range defaultMetrics(base.file.Searched()) {
		for _, f := range m.figures(base, other) {
			show(f)
		}
	}
	for _, gate := range gates {
		figures := gate.metric.figures(base, other)
		if len(figures) == 0 {
			c.undecided([]Gate{gate}, pair.Title(), "it was not measured")
		}
		for _, f := range figures {
			show(f)
			verdict, reason := gate.decide(f)
			if doubt := cmp.Or(other.doubt(), base.doubt()); verdict == result.Pass && doubt != "" {
				verdict, reason = result.Unknown, reason+", but "+doubt
			}
			c.Gates = append(c.Gates, Decision{Gate: gate.text, Of: pair.Title(), Path: f.Path, Verdict: verdict, Reason: reason})
		}
	}
	c.Pairs = append(c.Pairs, pair)
}

func (c *Comparison) undecided(gates []Gate, of, reason string) {
	for _, gate := range gates {
		c.Gates = append(c.Gates, Decision{Gate: gate.text, Of: of, Verdict: result.Unknown, Reason: reason})
	}
}
