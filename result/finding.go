package result

// The finding codes.
const (
	RateNotReached = "rate-not-reached"
	MessagesLost   = "messages-lost"
)

// finders lists, in the order of a report, what a run is searched for. Each returns
// nothing unless the run's evidence shows its case, and leaves Code to this table.
var finders = []struct {
	code string
	find func(*Run) []Finding
}{
	{RateNotReached, findRateNotReached},
	{MessagesLost, findMessagesLost},
}

func find(run *Run) []Finding {
	findings := []Finding{}
	for _, finder := range finders {
		for _, finding := range finder.find(run) {
			finding.Code = finder.code
			findings = append(findings, finding)
		}
	}
	return findings
}
