package page

import (
	"dlxbench/report"
	"dlxbench/result"
)

func (v *view) capacity(search *result.Result) section {
	if len(search.Capacity) == 0 {
		return section{}
	}
	var charts []*chart
	for _, f := range []figure{goodputFigure, latencyFigure, latenessFigure} {
		c := v.curves(search.Runs, f, axis{Label: "offered rate", Unit: unitRate}, (*result.Run).Offered)
		for _, found := range search.Capacity {
			if found.Rate != nil && *found.Rate > 0 && found.FailedAt != nil {
				c.Marks = append(c.Marks, mark{From: *found.Rate, To: *found.FailedAt, Label: report.Plain(found.Variant) + " " + report.Rate(*found.Rate)})
			}
		}
		charts = append(charts, c)
	}
	return section{
		ID: "capacity", Title: "The search", Parts: []part{{Charts: charts}, {Table: v.newTable("variant", report.Trials(search))}},
		Intro: "Each point is a trial, and the band is the final bracket. A trial that had plainly failed was stopped early, " +
			"so its latency would have risen further. The sections below show each variant at its capacity.",
	}
}
