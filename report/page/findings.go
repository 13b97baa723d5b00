package page

import "dlxbench/result"

type finding struct {
	result.Finding
	Run heading
	// Others raised the same code for the same queue; their words are folded away.
	Others []finding
	// Notice is true for what is expected of a working topology.
	Notice bool
}

func (v *view) findings() []finding {
	type topic struct{ code, queue string }
	var list, notices []finding
	first := map[topic]int{}
	for _, run := range v.Runs {
		for _, f := range run.Findings {
			item, into := finding{Finding: f, Run: v.heading(run), Notice: f.Code == result.DeadLettersGrowing}, &list
			if item.Notice {
				into = &notices
			}
			if at, seen := first[topic{f.Code, f.Queue}]; seen {
				(*into)[at].Others = append((*into)[at].Others, item)
			} else {
				first[topic{f.Code, f.Queue}], *into = len(*into), append(*into, item)
			}
		}
	}
	return append(list, notices...)
}
