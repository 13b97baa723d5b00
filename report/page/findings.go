package page

import (
	"dlxbench/report"
	"dlxbench/result"
)

type finding struct {
	report.Finding
	Run heading
	// Others raised the same code for the same queue, to the same effect; their words are folded away.
	Others []finding
	// Notice is true for what is expected of a working topology.
	Notice bool
}

func (v *view) findings() []finding {
	type topic struct{ code, queue, mark string }
	var list, notices []finding
	first := map[topic]int{}
	for _, f := range report.Findings(v.Runs...) {
		item, into := finding{Finding: f, Run: v.heading(f.Run), Notice: f.Code == result.DeadLettersGrowing && f.Mark == ""}, &list
		if item.Notice {
			into = &notices
		}
		about := topic{f.Code, f.Queue, f.Mark}
		if at, seen := first[about]; seen {
			(*into)[at].Others = append((*into)[at].Others, item)
		} else {
			first[about], *into = len(*into), append(*into, item)
		}
	}
	return append(list, notices...)
}
