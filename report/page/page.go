// Package page renders a result as one HTML file that makes no network request. Go decides
// every figure and every point of a chart; the page's script only draws them.
package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"

	"dlxbench/report"
	"dlxbench/result"
)

//go:embed page.html *.css *.js uplot
var assets embed.FS

// layout is parsed on first use, so that other commands do not pay for it.
var layout = sync.OnceValue(func() *template.Template {
	read := func(name string) (string, error) {
		data, err := assets.ReadFile(name)
		return string(data), err
	}
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"plain": report.Plain,
		"tone":  report.VerdictTone,
		"text":  read,
		"style": func(name string) (template.CSS, error) { text, err := read(name); return template.CSS(text), err },
		"code":  func(name string) (template.JS, error) { text, err := read(name); return template.JS(text), err },
	}).ParseFS(assets, "page.html"))
})

// document is all that the template shows.
type document struct {
	Title, Description string
	Verdict            result.Verdict
	Answer             report.Answer
	Card               *card
	Lead               *table
	Scope              string // which runs the findings and sections are of, if not of all
	Findings           []finding
	Sections           []section
	Charts             []*chart
}

// section is a heading with its parts. One without any is left out.
type section struct {
	ID, Title, Intro string
	Parts            []part
}

// part is a titled group; each of its fields may be empty.
type part struct {
	Title, Note string
	Table       *table
	Bars        []ledgerBar
	Charts      []*chart
	Diagrams    []diagram
	Fates       []result.Fate // to be defined
	Facts       []fact
	Sources     []fact
}

type fact struct{ Name, Value string }

// maxCharted is how many runs share a chart.
const maxCharted = 8

// view is a result with how its runs are told apart.
type view struct {
	*result.Result
	labels  report.Labels
	colours map[string]int // by variant
	charted []*result.Run
}

// colours is the size of the palette in page.css.
const colours = 8

// newView is of a result's Focus.
func newView(whole *result.Result) *view {
	r := whole.Focus()
	v := &view{Result: r, labels: report.LabelFocus(whole), colours: map[string]int{}, charted: r.Runs}
	for i, runs := range result.GroupRuns(r.Runs, (*result.Run).Candidate) {
		v.colours[runs[0].Candidate()] = i % colours
	}
	if len(v.charted) > maxCharted {
		v.charted = chartedOf(r)
	}
	return v
}

// chartedOf gives up to half the room to the worst runs that did not pass,
// and the rest to the last, which in a sweep have the highest values.
func chartedOf(r *result.Result) []*result.Run {
	worst := slices.DeleteFunc(report.WorstFirst(r), func(run *result.Run) bool { return run.Verdict == result.Pass })
	worst = worst[:min(len(worst), maxCharted/2)]
	runs := slices.DeleteFunc(slices.Clone(r.Runs), func(run *result.Run) bool { return run.Repeat > 1 && !slices.Contains(worst, run) })
	return report.Highest(runs, maxCharted, func(run *result.Run) int {
		if slices.Contains(worst, run) {
			return len(runs)
		}
		return slices.Index(runs, run)
	})
}

// Write renders the report of a result.
func Write(w io.Writer, r *result.Result) error {
	if r.Audit != nil {
		return auditDocument(r).write(w)
	}
	v := newView(r)
	var scope string
	if r.Tune != nil && r.Leader() != nil {
		scope = "The findings, and the sections from “Fate of every message” on, are those of " + v.labels[r.Leader()] + " alone."
	}
	d := document{
		Title: r.Scenario, Description: report.Description(r), Verdict: r.Verdict(),
		Answer: report.Summarise(r), Lead: v.lead(r), Scope: scope, Findings: v.findings(),
	}
	if note := report.ShardNote(r); note != "" {
		d.Title += ", " + note
	}
	d.Sections = []section{v.tuning(r), v.capacity(r), v.sweep(), v.ledger(), v.faults(), v.delays(), v.poison(), v.depths(), v.broker(), v.topology(), v.figures(), v.method()}
	return d.write(w)
}

// number leaves out a part's empty charts, and numbers those that remain.
func (d *document) number(p *part) {
	p.Charts = slices.DeleteFunc(p.Charts, func(c *chart) bool { return len(c.Lines) == 0 })
	for _, c := range p.Charts {
		c.Index, d.Charts = len(d.Charts), append(d.Charts, c)
	}
}

// settle leaves out what is empty.
func (d *document) settle(sections []section) []section {
	for i := range sections {
		s := &sections[i]
		for j := range s.Parts {
			d.number(&s.Parts[j])
		}
		s.Parts = slices.DeleteFunc(s.Parts, func(p part) bool {
			return p.Table == nil && len(p.Bars)+len(p.Charts)+len(p.Diagrams)+len(p.Facts) == 0
		})
	}
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.Parts) == 0 })
}

func (d *document) write(w io.Writer) error {
	d.Sections = d.settle(d.Sections)
	if err := layout().Execute(w, d); err != nil {
		return fmt.Errorf("rendering the report: %w", err)
	}
	return nil
}
