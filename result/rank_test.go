package result

import (
	"fmt"
	"testing"
)

func TestPlacingsHaveTheirOwnRunsAndNames(t *testing.T) {
	a, b := Set{"a.retries": "1"}, Set{"a.retries": "2"}
	r := &Result{
		Runs:    []*Run{{Variant: "v", Set: a, Repeat: 1}, {Variant: "v", Set: b, Repeat: 2}, {Variant: "v", Set: a, Repeat: 3}},
		Ranking: []Rank{{Variant: "v", Set: b}, {Variant: "v", Set: a}},
	}
	for _, want := range []string{"retries=2 #2; retries=1 #1 #3; ", "v retries=2 #2; v retries=1 #1 #3; w; "} {
		got := ""
		for _, placed := range r.Placings() {
			got += placed.Name
			for _, run := range placed.Runs {
				got += fmt.Sprint(" #", run.Repeat)
			}
			got += "; "
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		r.Ranking = append(r.Ranking, Rank{Variant: "w"})
	}
}
