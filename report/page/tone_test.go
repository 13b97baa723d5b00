package page

import (
	"regexp"
	"strings"
	"testing"

	"dlxbench/internal/compare"
	"dlxbench/result"
)

func TestOnlyHarmAndVerdictsAreColoured(t *testing.T) {
	// Its names read like a verdict, a count of lost messages and a measure.
	sound := &result.Run{
		Variant: "goodput", Verdict: result.Pass, Complete: true, Census: result.Census{Finished: true},
		Good: &result.Good{Ledger: result.Ledger{Published: 9, Processed: 9}}, Poison: result.Poison{Ledger: &result.Ledger{Published: 12, Parked: 12}},
		Faults: []result.Fault{{Do: "exec", Target: "fail fast", Recovery: new(1.0)}}, Services: []result.Service{{Name: "s", Output: "3 lost"}},
	}
	hurt := &result.Run{
		Variant: "hurt", Verdict: result.Fail, Expect: result.Fail, Complete: true, Census: result.Census{Finished: true}, Messages: result.Ledger{Lost: 3},
		Good: &result.Good{Ledger: result.Ledger{Published: 760, Parked: 760}}, Poison: result.Poison{Messages: 12, Ledger: &result.Ledger{Published: 12, Parked: 9, Lost: 3}},
		Faults: []result.Fault{{Do: "exec"}},
	}
	for run, want := range map[*result.Run]string{
		sound: "pass pass|pass pass",
		hurt:  "expected fail (expected)|bad 3|bad 760 parked|bad 3 lost, 9 parked|bad never|bad never|bad 760|bad 3|bad never|bad 3|expected fail (expected)",
	} {
		var html strings.Builder
		if err := Write(&html, &result.Result{Runs: []*result.Run{run}}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, match := range regexp.MustCompile(`<td class="([a-z]+)">([^<-]+)`).FindAllStringSubmatch(html.String(), -1) {
			got = append(got, match[1]+" "+match[2])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s colours %q", run.Variant, got)
		}
		if strings.Contains(html.String(), `<th scope="row"><span><i class="swatch c0"></i>goodput</span></th><td>`) {
			t.Error("a measure has the colour of a variant")
		}
	}
}

func TestATableDefinesTheFatesThatItCounts(t *testing.T) {
	r := &result.Result{Runs: []*result.Run{{
		Variant: "dropped", Verdict: result.Unknown, Poison: result.Poison{Ledger: &result.Ledger{Published: 13, Unknown: 1, Refused: 3, Parked: 9}},
	}}}
	var names []string
	for _, fate := range newView(r).lead(r).Fates() {
		names = append(names, fate.Name)
	}
	if got := strings.Join(names, " "); got != "parked refused unknown" {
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
