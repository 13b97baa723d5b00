package page

import (
	"strings"
	"testing"

	"dlxbench/result"
)

func TestAnAuditOpensWithItsCardAndRanksNothing(t *testing.T) {
	r := &result.Result{
		Runs:    []*result.Run{{Variant: "<i>a", Verdict: result.Fail}, {Variant: "b"}},
		Ranking: []result.Rank{{Variant: "b", Rank: 1}, {Variant: "<i>a", Rank: 2}},
		Audit: &result.Audit{Trials: []result.Trial{
			{Name: "<i>a", Verdict: result.Pass, Defects: []result.Defect{{Frames: []string{"<i>ack"}}}}, {Name: "c"},
		}},
	}
	var out strings.Builder
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		`class="banner pass"`: true, `<a href="#trial-1">&lt;i&gt;a</a>`: true, `id="trial-1"`: true, `id="trial-2"`: true,
		"<li>&lt;i&gt;ack</li>": true, ">note<": true, ">not tested<": true, "<b>c</b>": true,
		`id="recommendation"`: false, `id="choice"`: false, ">rank<": false, `<td class="fail">`: false,
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestAnAuditSaysNothingTwice(t *testing.T) {
	r := &result.Result{Audit: &result.Audit{}}
	for _, name := range []string{"first", "second", "third"} {
		r.Runs = append(r.Runs, &result.Run{
			Variant: name, Messages: result.Ledger{Published: 9, Processed: 9}, Deliveries: result.Deliveries{Count: 9},
			Queues:   map[string]*result.Queue{"q": {}},
			Findings: []result.Finding{{Code: "code", Message: "It acks too soon."}, {Code: "lost", Message: name}, {Code: "lost", Message: name}},
			Attempts: []result.Attempts{{From: 1, To: 1, Messages: 9}},
			Series:   []result.Sample{{T: 1, Span: 1, Processed: 4}, {T: 2, Span: 1, Processed: 5}},
		})
	}
	var out strings.Builder
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"It acks too soon.": 1, "as under": 2, "as under first.": 2, "Each arrow has": 1, ">extra copies in queues<": 1, "<h2>Fate of every message": 1,
		"Topology of": 3, "<figcaption>Useful against wasted attempts": 3, "Attempts a message": 0,
	} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%q is there %d times, want %d", text, got, want)
		}
	}
}
