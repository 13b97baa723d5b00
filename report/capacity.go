package report

import (
	"cmp"
	"fmt"
	"strings"

	"dlxbench/result"
)

var limitNames = map[result.Limit]string{
	result.ByBroker:    "the broker",
	result.ByConsumers: "the consumers",
	result.ByHarness:   "dlxbench itself, so the true capacity may be higher",
	result.ByChecks:    "the scenario's checks or topology",
	result.ByUnknown:   "not known, since nothing that was measured ran out of room",
}

// capacityAnswer is the answer of a search, whose trials fail by design.
func capacityAnswer(r *result.Result) Answer {
	answer := Answer{Choice: recommendation(r)}
	var clauses []string
	for _, c := range r.Capacity {
		clause := c.Variant + " sustains " + Optional(c.Rate, Rate)
		switch {
		case c.Rate == nil:
			clause = c.Variant + " has no known capacity"
		case *c.Rate == 0:
			clause = c.Variant + " sustains no rate"
		case !c.Confirmed:
			clause += ", unconfirmed"
		case *c.Rate < c.AtLeast:
			clause += " of the " + Rate(c.AtLeast) + " asked for"
		}
		if verdictText(c.Verdict, c.Outcome()) == ExpectedFailure {
			clause += ", a failure that was expected"
		}
		clauses = append(clauses, clause)
		if c.FailedAt != nil {
			answer.Notes = append(answer.Notes,
				fmt.Sprintf("%s at %s: %s; the limit is %s.", c.Variant, Rate(*c.FailedAt), c.Failure, limitNames[c.LimitedBy]))
		}
	}
	answer.Verdict = strings.ToUpper(string(r.Verdict())) + ": " + list(clauses) + "."
	return answer
}

// capacityTable has a row for each variant that was searched.
func capacityTable(r *result.Result) Table {
	var section Section
	for _, c := range r.Capacity {
		section.Rows = append(section.Rows, Row{c.Variant, append([]Cell{verdictCell(verdictText(c.Verdict, c.Outcome()))}, Texts(
			Optional(c.Rate, Rate), Optional(c.FailedAt, Rate), cmp.Or(string(c.LimitedBy), NotMeasured), Count(int64(c.Trials)),
		)...)})
	}
	return Table{Columns: []string{"verdict", "capacity", "failed at", "limited by", "trials"}, Sections: []Section{section}}
}

// Trials has a row for each trial of a search, in the order of play.
func Trials(r *result.Result) Table {
	section := Section{Title: "Trials"}
	for _, run := range r.Runs {
		rate := NotMeasured
		if run.Sweep != nil {
			rate = Optional(run.Sweep.Number, Rate)
		}
		section.Rows = append(section.Rows, Row{run.Variant, Texts(
			rate, goodputCell(run), HealthyP99(run), latenessCell(run), cmp.Or(run.Trial, run.Stopped, NotMeasured),
		)})
	}
	return Table{Columns: []string{"offered", "goodput", "p99", "late p99", "outcome"}, Sections: []Section{section}}
}
