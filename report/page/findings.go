package page

import (
	"dlxbench/report"
)

type finding struct {
	report.Finding
	Run    heading
	Others []finding // their words are folded away
}

func (v *view) findings() (list []finding) {
	for _, f := range report.Fold(v.Runs...) {
		item := finding{Finding: f.Finding, Run: v.heading(f.Run)}
		for _, other := range f.Others {
			item.Others = append(item.Others, finding{Finding: other, Run: v.heading(other.Run)})
		}
		list = append(list, item)
	}
	return list
}
