package page

import (
	"strings"
	"testing"

	"dlxbench/internal/compare"
	"dlxbench/report"
	"dlxbench/result"
)

func TestOnlyHarmIsColouredBad(t *testing.T) {
	for _, c := range [][3]string{
		{"lost", "10", bad}, {"lost", "0", ""}, {"lost", "-", ""}, {"good not processed", "760 parked", bad},
		{"poison", "12 parked", ""}, {"poison", "3 lost, 9 parked", bad}, {"recovery from pause", "never (1 of 2)", bad}, {"queue", "never", ""},
	} {
		if got := cellTone(c[0], c[1]); got != c[2] {
			t.Errorf("%s %q is %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestATableDefinesTheFatesThatItNames(t *testing.T) {
	lead := new(view).newTable("variant", report.Table{
		Columns:  []string{"verdict", "lost", "poison"},
		Sections: []report.Section{{Rows: []report.Row{{Label: "dropped", Cells: []string{"unknown", "0", "3 refused, 9 parked"}}}}},
	})
	var names []string
	for _, fate := range lead.Fates() {
		names = append(names, fate.Name)
	}
	if got := strings.Join(names, " "); got != "parked refused lost" {
		t.Errorf("it defines %s", got)
	}
	for _, fate := range (result.Ledger{}).Fates() {
		if fate.Meaning() == "" {
			t.Errorf("%s has no meaning", fate.Name)
		}
	}
}

func TestAComparisonColoursWhatGotWorseAndDrawsIt(t *testing.T) {
	side := func(name string, goodputs ...float64) result.Named {
		r := &result.Result{Scenario: "<orders>"}
		for _, goodput := range goodputs {
			r.Runs = append(r.Runs, &result.Run{Complete: true, Window: 1, Deliveries: result.Deliveries{Goodput: goodput}})
		}
		return result.Named{Name: name, Result: r}
	}
	c, err := compare.Results([]result.Named{side("a", 95, 96, 97, 98, 99, 100), side("b", 50, 51, 52, 53, 54, 55)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var html strings.Builder
	if err := WriteComparison(&html, c); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`<h1>Comparison: &lt;orders&gt;</h1>`, `<td class="bad">-46.2%</td>`, `class="band" x1="86.8%" x2="96%"`, `class="band" x1="4%" x2="13.2%"`} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("%s is missing", want)
		}
	}
}
