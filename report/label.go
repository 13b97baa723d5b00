package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dlxbench/result"
)

// Labels holds the name of each run of a result.
type Labels map[*result.Run]string

// labelParts are what can differ between runs; a part is "" where a run has none.
var labelParts = []func(*result.Run) string{
	func(r *result.Run) string { return r.Variant },
	func(r *result.Run) string { return r.Set.Short() },
	func(r *result.Run) string {
		if r.Sweep == nil {
			return ""
		}
		return result.PathEnd(r.Sweep.Path) + "=" + r.Sweep.Value
	},
	func(r *result.Run) string { return r.Broker.Version },
	func(r *result.Run) string {
		if r.Repeat == 0 {
			return ""
		}
		return fmt.Sprintf("#%d", r.Repeat)
	},
}

// Label names each run by only what differs among them, such as "ladder rate=500 4.2.5 #2",
// and by its variant if nothing does.
func Label(runs []*result.Run) Labels {
	differing := slices.DeleteFunc(slices.Clone(labelParts), func(part func(*result.Run) string) bool {
		return !slices.ContainsFunc(runs, func(run *result.Run) bool { return part(run) != part(runs[0]) })
	})
	labels := Labels{}
	for _, run := range runs {
		var words []string
		for _, part := range differing {
			if word := part(run); word != "" {
				words = append(words, word)
			}
		}
		labels[run] = cmp.Or(strings.Join(words, " "), run.Set.Short(), run.Variant, "run")
	}
	return labels
}

// LabelFocus labels the runs of a result's Focus. The first of a tuning keeps the name that
// it has among all the candidates, though it is then alone.
func LabelFocus(r *result.Result) Labels {
	if leader := r.Leader(); r.Tune != nil && leader != nil {
		return Labels{leader: r.NameOf(r.Ranking[0])}
	}
	return Label(r.Focus().Runs)
}

func (labels Labels) of(runs []*result.Run) (names []string) {
	for _, run := range runs {
		names = append(names, labels[run])
	}
	return names
}
