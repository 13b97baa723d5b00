package page

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestGrowthUnderAFaultIsNotProjected(t *testing.T) {
	r := &result.Result{Runs: []*result.Run{{Variant: "calm"}, {Variant: "outage", Faults: []result.Fault{{Do: "dependency-outage"}}}}}
	for _, run := range r.Runs {
		run.Queues = map[string]*result.Queue{"dlq": {Role: result.RoleDead, Growth: new(10.0), Fit: &result.Fit{To: 5}}}
	}
	s := newView(r).outlooks().Sections[0]
	if calm, outage := s.Rows[0].Cells[3].Text, s.Rows[1].Cells[3].Text; calm != "36,000" || outage != "-" || s.Note == "" {
		t.Errorf("an hour has %s and %s messages, with the note %q", calm, outage, s.Note)
	}
}

func TestOnlyAChartWithAFitExplainsOne(t *testing.T) {
	series := []result.Sample{{T: 9, Span: 1, Depth: map[string]int64{"late": 1, "unfitted": 1}}}
	charts, note := newView(&result.Result{Runs: []*result.Run{{Window: 6, Series: series, Queues: map[string]*result.Queue{
		"late":     {Role: result.RoleDead, MaxDepth: new(int64(1)), Growth: new(1.0), Fit: &result.Fit{From: 9, To: 15}},
		"unfitted": {Role: result.RoleDead, MaxDepth: new(int64(1)), Order: 1},
	}}}}).depthCharts(true)
	// A queue that fills only after publishing is fitted then.
	if fitted := charts[0].Note; fitted == "" || strings.Contains(fitted, "publishing") || charts[1].Note+note != "" {
		t.Errorf("the notes are %q, %q and %q", fitted, charts[1].Note, note)
	}
}

func TestALostMessageIsNotSaidToBeDone(t *testing.T) {
	run := &result.Run{
		Queues: map[string]*result.Queue{"q": {}},
		Flows:  []result.Flow{{Route: result.Route{From: "q", Move: result.MoveAck}, Count: 55}}, Losses: []result.Loss{{Count: 2}},
	}
	if got := newView(&result.Result{Runs: []*result.Run{run}}).diagram(run).Edges[0].Label; got != "ack 55 → done · ✕ 2 lost" {
		t.Errorf("got %q", got)
	}
}
